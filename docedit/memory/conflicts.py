"""Facts that contradict each other. The newer one's file names the older until the user has chosen."""

from typing import Literal, NamedTuple

from docedit.memory import catalog, proposals
from docedit.memory.index import sync_items
from docedit.memory.item import Item
from docedit.memory.likeness import may_contradict
from docedit.memory.patterns.pattern import is_formulaic
from docedit.memory.shelf import amend
from docedit.memory.store import Store
from docedit.memory.terms import terms

Keep = Literal["new", "both", "old"]
_MOST_RIVALS = 3


class Conflict(NamedTuple):
    old: Item
    new: Item


def rivals(store: Store, item: Item) -> list[Item]:
    """The items in force that `item` seems to contradict, or that the model said it does."""
    named = [old for name in item.conflicts_with for old in catalog.with_id(store, name)]
    alike = (old for _, old in catalog.matching(store, terms(item.text)) if may_contradict(item.text, old.text))
    alike = (old for old in alike if not (is_formulaic(item) and is_formulaic(old)))
    found = [
        old
        for old in dict.fromkeys([*named, *alike])
        if old.file != item.file and old.in_force and _overlap_in_time(old, item)
        if old.id not in item.agrees_with and item.id not in old.agrees_with
    ]
    return found[:_MOST_RIVALS]


def open_conflicts(store: Store) -> list[Conflict]:
    return [
        Conflict(old, new)
        for new in catalog.everything(store)
        for name in new.conflicts_with
        for old in catalog.with_id(store, name)
        if old.file != new.file and old.in_force and new.in_force
    ]


def settle(store: Store, conflict: Conflict, keep: Keep) -> None:
    old, new = (catalog.one(store, item.id) for item in conflict)
    still_open = [name for name in new.conflicts_with if name not in (old.id, str(old.number))]
    if keep == "both":
        amend(store, new, conflicts_with=still_open, agrees_with=[*new.agrees_with, old.id])
    else:
        winner, loser = (new, old) if keep == "new" else (old, new)
        amend(store, loser, status="superseded", superseded_by=winner.id)
        amend(store, new, conflicts_with=still_open)
        if keep == "old":
            proposals.refuse(store, new)
    sync_items(store)


def _overlap_in_time(first: Item, second: Item) -> bool:
    return not any("" < one.valid_until < other.valid_from for one, other in ((first, second), (second, first)))
