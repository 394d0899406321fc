"""Keeps memory tidy without a model. It archives, and never deletes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from docedit.memory import catalog, shelf
from docedit.memory.conflicts import rivals
from docedit.memory.index import sync_items, sync_sessions
from docedit.memory.item import Item
from docedit.memory.likeness import fingerprint
from docedit.memory.store import Store
from docedit.memory.summaries import is_resting

DAYS_BETWEEN = {"nightly": 1, "weekly": 7, "monthly": 30}
_OFTEN = 5
_SELDOM_IDLE_DAYS = 90
_IDLE_DAYS = 180
_PROMOTED_UP_TO = 0.9
_MOST_CHECKED_FOR_CONFLICTS = 200


class Chore(NamedTuple):
    action: str
    # The item's id, or empty.
    id: str
    reason: str
    do: Callable[[], object]


def due(store: Store) -> list[str]:
    return [kind for kind, days in DAYS_BETWEEN.items() if store.now - store.mark(kind) >= days * catalog.DAY]


def maintain(store: Store, kinds: Sequence[str], *, dry_run: bool = False) -> list[Chore]:
    """Everything is planned first, with one chore at most for each item, so a dry run lists what a run does."""
    items = catalog.everything(store)
    active = [item for item in items if item.status == "active"]
    plans: dict[str, Iterable[Iterable[Chore]]] = {
        "nightly": (_merges(store, active), _renumberings(store, items), _flags(store, active)),
        "weekly": (_archivals(store, active, _SELDOM_IDLE_DAYS, _OFTEN),),
        "monthly": (_archivals(store, active, _IDLE_DAYS, None),),
    }
    planned = [chore for kind in kinds for plan in plans[kind] for chore in plan]
    if "nightly" in kinds:
        planned += _promotions(store, active)
    if "weekly" in kinds:
        planned += _compressions(store, active)
    if "monthly" in kinds:
        planned.append(Chore("reindex", "", "from the files", partial(_reindex, store)))
    first: dict[str, Chore] = {}
    for chore in planned:
        first.setdefault(chore.id, chore)
    if not dry_run:
        for chore in first.values():
            chore.do()
        for kind in kinds:
            store.raise_mark(kind, store.now)
    return list(first.values())


def _grouped(items: list[Item], key: Callable[[Item], object]) -> Iterable[list[Item]]:
    groups = defaultdict(list)
    for item in sorted(items, key=lambda item: (item.created, item.file)):
        groups[key(item)].append(item)
    return groups.values()


def _merges(store: Store, items: list[Item]) -> Iterator[Chore]:
    def merge(copy: Item, kept: Item) -> None:
        shelf.amend(store, copy, status="archived", superseded_by=kept.id)
        catalog.reinforce(store, kept)

    for group in _grouped(items, lambda item: (fingerprint(item.text), item.valid_from, item.valid_until)):
        kept = max(group, key=lambda item: item.confidence)
        for copy in group:
            if copy != kept:
                yield Chore("merge", copy.id, f"it repeats {kept.id}", partial(merge, copy, kept))


def _renumberings(store: Store, items: list[Item]) -> Iterator[Chore]:
    for first, *later in _grouped(items, lambda item: item.number):
        for item in later:
            yield Chore("renumber", item.id, f"{first.file} has the same id", partial(shelf.renumber, store, item))


def _flags(store: Store, items: list[Item]) -> Iterator[Chore]:
    """Contradictions that came in by hand or by git."""
    fresh = [item for item in items if item.touched >= store.mark("nightly") and not item.conflicts_with]
    for item in sorted(fresh, key=lambda item: -item.touched)[:_MOST_CHECKED_FOR_CONFLICTS]:
        older = [old for old in rivals(store, item) if (old.created, old.number) < (item.created, item.number)]
        if names := [old.id for old in older if item.id not in old.conflicts_with]:
            flag = partial(shelf.amend, store, item, conflicts_with=names)
            yield Chore("flag", item.id, f"it may contradict {', '.join(names)}", flag)


def _promotions(store: Store, items: list[Item]) -> Iterator[Chore]:
    for item in items:
        if item.uses > _OFTEN and item.confidence < _PROMOTED_UP_TO and item.touched > store.mark("nightly"):
            yield Chore("promote", item.id, f"it was used {item.uses} times", partial(catalog.promote, store, item))


def _archivals(store: Store, items: list[Item], idle_days: int, most_uses: int | None) -> Iterator[Chore]:
    for item in items:
        archive = partial(shelf.amend, store, item, status="archived")
        idle = store.now - item.touched > idle_days * catalog.DAY and item.state == "active"
        if item.state == "expired":
            yield Chore("archive", item.id, f"it held until {item.valid_until}", archive)
        elif idle and not item.standing and (most_uses is None or item.uses <= most_uses):
            yield Chore("archive", item.id, f"it was not used for {idle_days} days", archive)


def _compressions(store: Store, items: list[Item]) -> Iterator[Chore]:
    # Summaries fold what was at rest when weekly upkeep last ran.
    fold = partial(store.raise_mark, "weekly", store.now)
    for item in items:
        if is_resting(item, store.now) and not is_resting(item, store.mark("weekly")):
            yield Chore("compress", item.id, "its summary keeps only its topic", fold)


def _reindex(store: Store) -> None:
    store.clear_index()
    sync_items(store)
    sync_sessions(store)
