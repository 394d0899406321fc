"""The user's verdicts on facts: keep, reject, forget."""

from typing import NamedTuple

from docedit.memory import catalog, proposals, shelf
from docedit.memory.conflicts import rivals
from docedit.memory.conversations import conversations
from docedit.memory.forgotten import note_forgotten, note_kept_again
from docedit.memory.index import sync_items, sync_sessions
from docedit.memory.item import Item
from docedit.memory.patterns.ledger import update_patterns
from docedit.memory.redaction import redact_own_keys
from docedit.memory.store import Store
from docedit.text.digest import digest


class Kept(NamedTuple):
    item: Item
    # False where it was known already, and the old item was reinforced.
    is_new: bool


def keep(store: Store, item: Item) -> Kept:
    item = item._replace(text=redact_own_keys(item.text), tags=tuple(map(redact_own_keys, item.tags)))
    if old := catalog.duplicate_of(store, item):
        catalog.reinforce(store, old)
        return Kept(catalog.one(store, old.id), is_new=False)
    note_kept_again(store, item)
    number = shelf.shelve(store, item._replace(conflicts_with=tuple(old.id for old in rivals(store, item))))
    sync_items(store)
    return Kept(catalog.one(store, str(number)), is_new=True)


def approve(store: Store, place: int) -> Kept | None:
    """None if the proposal was dealt with meanwhile."""
    item = proposals.take(store, place)
    return keep(store, item) if item else None


def reject(store: Store, place: int) -> None:
    if item := proposals.take(store, place):
        proposals.refuse(store, item)


def forget(store: Store, items: list[Item]) -> None:
    """Delete the files, and see that the facts come back neither from a session nor as a proposal."""
    sync_sessions(store)
    items = list(dict.fromkeys(one for item in items for one in (item, *catalog.copies_of(store, item))))
    for item in items:
        proposals.refuse(store, item)
        store.db.execute("DELETE FROM vectors WHERE digest = ?", (digest(item.text),))
    note_forgotten(store, items)
    shelf.remove(store, items)
    sync_items(store)
    update_patterns(store, conversations(store))
    # Until its segments are merged, FTS5 keeps the words of a deleted row.
    store.db.execute("INSERT INTO item_terms (item_terms) VALUES ('optimize')")
