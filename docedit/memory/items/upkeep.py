"""Keeps memory tidy without a model, and writes a page for each category. It archives, and never deletes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from docedit.memory.db import index
from docedit.memory.db.store import Store
from docedit.memory.items import files, queries
from docedit.memory.items.model import DAY, Item
from docedit.memory.projects import has_memory
from docedit.memory.terms import identity, terms
from docedit.text.words import one_line

DAYS_BETWEEN = {"nightly": 1, "weekly": 7, "monthly": 30}
_OFTEN = 5
_SELDOM_IDLE_DAYS = 90
_IDLE_DAYS = 180
_PROMOTED_UP_TO = 0.9

# For the categories' pages.
FORMAT_VERSION = 1
_MOST_LISTED = 40
_RESTING_DAYS = 30
_TOPICS = 12
_HEADER = f"<!-- docedit summary, version {FORMAT_VERSION}. Written from ../items: make changes there. -->\n"


class Chore(NamedTuple):
    action: str
    # The item's id, or empty.
    id: str
    reason: str
    do: Callable[[], object]


def due(store: Store) -> list[str]:
    if not has_memory(store.project):
        return []
    return [kind for kind, days in DAYS_BETWEEN.items() if store.now - store.mark(kind) >= days * DAY]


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
            store.raise_mark(kind, store.now)
    return list(first.values())


def write_summaries(store: Store) -> None:
    pages = {f"{name}.md": _page(store, name, count) for name, count in queries.category_counts(store).items()}
    folder = store.make_folder("categories")
    for path in folder.glob("*.md"):
        old = "" if path.is_symlink() else path.read_text(encoding="utf-8", errors="replace")
        if old == pages.get(path.name):
            del pages[path.name]
        elif path.name not in pages and old.startswith("<!-- docedit summary"):
            path.unlink()
    for name, page in pages.items():
        store.write_file(folder / name, page)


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
        if item.uses > _OFTEN and item.confidence < _PROMOTED_UP_TO and item.touched > store.mark("nightly"):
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
    fold = partial(store.raise_mark, "weekly", store.now)
    for item in items:
        if _is_resting(item, store.now) and not _is_resting(item, store.mark("weekly")):
            yield Chore("compress", item.id, "its summary keeps only its topic", fold)


def _is_resting(item: Item, moment: float) -> bool:
    """A summary gives only the topic of such an item. Recall still finds it."""
    return not item.standing and moment - item.touched > _RESTING_DAYS * DAY


def _page(store: Store, category: str, count: int) -> str:
    items = queries.strongest(store, category, _MOST_LISTED * 5)
    last_compressed = store.mark("weekly")
    leading = [item for item in items if not _is_resting(item, last_compressed)][:_MOST_LISTED]
    lines = [f"# {category.replace('_', ' ').capitalize()}", ""]
    for item in sorted(leading, key=lambda item: item.number):
        until = f", until {item.valid_until}" if item.valid_until else ""
        lines.append(f"- {one_line(item.text)} ({item.id}{until})")
    if count > len(leading):
        topics = Counter(topic for item in items if item not in leading for topic in _topics(item))
        about = ", ".join(topic for topic, _ in topics.most_common(_TOPICS))
        lines.append(f"- {count - len(leading)} older or weaker, about: {about}")
    return _HEADER + "\n" + "\n".join(lines) + "\n"


def _topics(item: Item) -> list[str]:
    return item.topic_tags or list(dict.fromkeys(terms(item.text)))
