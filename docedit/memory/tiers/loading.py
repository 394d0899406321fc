"""Reads the tiers for a person or an agent."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.memory.conversations import conversations
from docedit.memory.inbox import reminder
from docedit.memory.store import has_memory, opened
from docedit.memory.tiers.files import TIERS, tier_path
from docedit.memory.tiers.large import lines_of, without_openings
from docedit.memory.tiers.manifest import Manifest, manifest_of
from docedit.memory.tiers.page import without_stamp
from docedit.memory.tiers.refresh import refresh_tiers
from docedit.storage.files import explained

__all__ = ["TIERS", "Survey", "read_tier", "survey"]


class Survey(NamedTuple):
    manifest: Manifest
    # Files that could not be brought up to date, and why.
    warnings: list[str]

    @property
    def waiting(self) -> int:
        return int(self.manifest["sessions"]["pending_inbox"])

    @property
    def reminder(self) -> str:
        return reminder(self.waiting)


def survey(project: Path) -> Survey:
    """Brings the files up to date first."""
    if not has_memory(project):
        raise DoceditError(f"{project} has no memory yet. Start one with `docedit memory init`.")
    with opened(project) as store:
        refresh_tiers(store)
        return Survey(manifest_of(store, conversations(store)), store.warnings)


def read_tier(project: Path, name: str) -> Iterator[str]:
    """Its lines, each with its line feed, less docedit's own bookkeeping."""
    with opened(project) as store:
        path = tier_path(store, name)
    with explained(f"read {path}"):
        for line in without_openings(lines_of(path)):
            if (shown := without_stamp(line)) == line or shown.strip():
                yield shown
