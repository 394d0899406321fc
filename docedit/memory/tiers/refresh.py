"""Brings the tier files up to date."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from docedit.errors import DoceditError
from docedit.memory.conversations import Conversation, conversations
from docedit.memory.index import sync_items, sync_sessions
from docedit.memory.outline import abridged
from docedit.memory.patterns.ledger import update_patterns
from docedit.memory.store import Store, has_memory
from docedit.memory.tiers.files import tier_path
from docedit.memory.tiers.large import write_large
from docedit.memory.tiers.medium import write_medium
from docedit.memory.tiers.page import TOP, Page, plain
from docedit.memory.tiers.small import write_small
from docedit.storage.files import write_private


def refresh_tiers(store: Store) -> None:
    """A file that cannot be read is left as it is, and named in `store.warnings`."""
    if not has_memory(store.project):
        return
    sync_items(store)
    sync_sessions(store)
    history = conversations(store)
    if _is_behind(store, "patterns"):
        update_patterns(store, history)
        _catch_up(store, "patterns")
    with _warning(store):
        if _is_behind(store, "large") or not tier_path(store, "large").exists():
            write_large(store)
            _catch_up(store, "large")
    # Small comes last, since it describes the others.
    for write in (_write_inbox, write_medium, write_small):
        with _warning(store):
            write(store, history)


def _is_behind(store: Store, view: str) -> bool:
    """Whether any session has changed since the view was made."""
    query = (
        "SELECT 1 FROM folders AS view JOIN folders USING (digest) WHERE view.name = ? AND folders.name = 'sessions'"
    )
    return not store.db.execute(query, (view,)).fetchone()


def _catch_up(store: Store, view: str) -> None:
    store.db.execute("REPLACE INTO folders SELECT ?, digest FROM folders WHERE name = 'sessions'", (view,))


@contextmanager
def _warning(store: Store) -> Iterator[None]:
    try:
        yield
    except DoceditError as error:
        store.warnings.append(f"Not brought up to date: {error}")


def _write_inbox(store: Store, history: Sequence[Conversation]) -> None:
    path = tier_path(store, "inbox")
    page = Page(path, ())
    lines = [
        plain(f"- NEEDS_PROCESSING {one.started} {abridged(one.outline.subject, 80)} ({one.id})")
        for one in reversed(history)
        if one.waiting
    ]
    text = page.rendered({TOP: ["# Inbox", "", *(lines or ["No session is waiting."])]})
    if text != page.raw:
        write_private(path, text)
