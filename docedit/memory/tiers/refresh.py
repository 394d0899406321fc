"""Brings the tier files up to date."""

from docedit.memory.index import sync_sessions
from docedit.memory.store import Store


def refresh_tiers(store: Store) -> None:
    sync_sessions(store)
