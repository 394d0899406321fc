"""Keeps memory tidy without a model. It archives, and never deletes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from docedit.memory.db import index, state
from docedit.memory.db.store import Store
from docedit.memory.items import files, queries
from docedit.memory.items.model import DAY, Item
from docedit.memory.items.summaries import is_resting
from docedit.memory.likeness import identity
from docedit.memory.projects import has_memory

DAYS_BETWEEN = {"nightly": 1, "weekly": 7, "monthly": 30}
_OFTEN = 5
_SELDOM_IDLE_DAYS = 90
_IDLE_DAYS = 180
_PROMOTED_UP_TO = 0.9


class Chore(NamedTuple):
    action: str
    # The item's id, or empty.
    id: str
    reason: str
    do: Callable[[], object]


def due(store: Store) -> list[str]:
    if not has_memory(store.project):
        return []
    return [kind for kind, days in DAYS_BETWEEN.items() if store.now - state.get_mark(store, kind) >= days * DAY]


def maintain(store: Store, kinds: Sequence[str] | None, *, dry_run: bool = False) -> list[Chore]:
    """With no `kinds`, the upkeep that is due.

    Everything is planned first, with one chore at most for each item, so a dry run lists what a run does.
    """
    kinds = kinds or due(store)
    items = queries.all_items(store)
    active = [item for item in items if item.status == "active"]
    planned: list[Chore] = []
    if "nightly" in kinds:
        planned += [*_merges(store, active), *_renumberings(store, items)]
    if "weekly" in kinds:
        planned += _archivals(store, active, _SELDOM_IDLE_DAYS, _OFTEN)
    if "monthly" in kinds:
        planned += _archivals(store, active, _IDLE_DAYS, None)
    # These come last, since an item that is archived needs neither.
    if "nightly" in kinds:
        planned += _promotions(store, active)
    if "weekly" in kinds:
        planned += _compressions(store, active)
    if "monthly" in kinds:
        planned.append(Chore("reindex", "", "from the files", partial(index.clear, store)))
    first: dict[str, Chore] = {}
    for chore in planned:
        first.setdefault(chore.id, chore)
    if not dry_run:
        for chore in first.values():
            chore.do()
        for kind in kinds:
            state.raise_mark(store, kind, store.now)
    return list(first.values())


def _grouped(items: list[Item], key: Callable[[Item], object]) -> Iterable[list[Item]]:
    groups = defaultdict(list)
    for item in sorted(items, key=lambda item: (item.created, item.file)):
        groups[key(item)].append(item)
    return groups.values()


def _merges(store: Store, items: list[Item]) -> Iterator[Chore]:
    def merge(copy: Item, kept: Item) -> None:
        files.set_fields(store, copy, status="archived", superseded_by=kept.id)
        queries.reinforce(store, kept)

    for group in _grouped(items, lambda item: (identity(item.text), item.valid_from, item.valid_until)):
        kept = max(group, key=lambda item: item.confidence)
        for copy in group:
            if copy != kept:
                yield Chore("merge", copy.id, f"it repeats {kept.id}", partial(merge, copy, kept))


def _renumberings(store: Store, items: list[Item]) -> Iterator[Chore]:
    for first, *later in _grouped(items, lambda item: item.number):
        for item in later:
            yield Chore("renumber", item.id, f"{first.file} has the same id", partial(files.renumber, store, item))


def _promotions(store: Store, items: list[Item]) -> Iterator[Chore]:
    for item in items:
        if item.uses > _OFTEN and item.confidence < _PROMOTED_UP_TO and item.touched > state.get_mark(store, "nightly"):
            yield Chore("promote", item.id, f"it was used {item.uses} times", partial(queries.promote, store, item))


def _archivals(store: Store, items: list[Item], idle_days: int, most_uses: int | None) -> Iterator[Chore]:
    for item in items:
        archive = partial(files.set_fields, store, item, status="archived")
        idle = store.now - item.touched > idle_days * DAY and item.state == "active"
        if item.state == "expired":
            yield Chore("archive", item.id, f"it held until {item.valid_until}", archive)
        elif idle and not item.standing and (most_uses is None or item.uses <= most_uses):
            yield Chore("archive", item.id, f"it was not used for {idle_days} days", archive)


def _compressions(store: Store, items: list[Item]) -> Iterator[Chore]:
    # Summaries fold what was at rest when weekly upkeep last ran.
    fold = partial(state.raise_mark, store, "weekly", store.now)
    for item in items:
        if is_resting(item, store.now) and not is_resting(item, state.get_mark(store, "weekly")):
            yield Chore("compress", item.id, "its summary keeps only its topic", fold)
