"""Writes item files. After writing, the caller syncs the index."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory import itemfile
from docedit.memory.index import sync_items
from docedit.memory.item import Item, slug
from docedit.memory.store import Store, opened
from docedit.memory.summaries import refresh_summaries
from docedit.memory.tiers.refresh import refresh_tiers
from docedit.storage.files import read_text, write_private

# An empty file by this name keeps the highest id from being given out again in another clone.
_FORGOTTEN = ".forgotten-"
_NUMBERED = re.compile(rf"(?:{re.escape(_FORGOTTEN)})?([0-9]{{1,12}})(?:-|$)")


@contextmanager
def tended(project: Path, *, create: bool = False) -> Iterator[Store]:
    """The store with its items read afresh, and its summaries and tiers rewritten at the end."""
    with opened(project, create=create) as store:
        sync_items(store)
        yield store
        # The tiers first, since that reads the items afresh for both.
        refresh_tiers(store)
        refresh_summaries(store)


def next_number(store: Store) -> int:
    # Names count too, so that a file that cannot be read keeps its id.
    named = (_NUMBERED.match(path.name) for path in store.folder("items").glob("*"))
    return max([int(store.mark("highest id")), *(int(match[1]) for match in named if match)]) + 1


def path_of(store: Store, item: Item) -> Path:
    return store.folder("items") / Path(item.file).name


def shelve(store: Store, item: Item) -> int:
    """Write a new file, and return its id."""
    number = next_number(store)
    path = store.made_folder("items") / _file_name(number, item)
    rewrite(store, item._replace(file=path.name), itemfile.render(item._replace(number=number, created=store.now)))
    return number


def amend(store: Store, item: Item, **fields: object) -> None:
    path = path_of(store, item)
    try:
        rewrite(store, item, itemfile.with_fields(read_text(path), fields))
    except itemfile.MalformedError as error:
        raise DoceditError(f"Cannot update {path}. Put each of its fields on a line of its own.") from error


def rewrite(store: Store, item: Item, text: str) -> None:
    """Raises MalformedError, with the file untouched."""
    itemfile.parse(text, item.file, store.now)
    write_private(path_of(store, item), text)


def renumber(store: Store, item: Item) -> None:
    number = next_number(store)
    amend(store, item, id=number)
    path = path_of(store, item).rename(store.folder("items") / _file_name(number, item))
    store.db.execute("UPDATE OR REPLACE usage SET file = ? WHERE file = ?", (path.name, item.file))


def remove(store: Store, items: list[Item]) -> None:
    folder = store.folder("items")
    highest = next_number(store) - 1
    if any(item.number == highest for item in items):
        older = set(folder.glob(f"{_FORGOTTEN}*"))
        write_private(note := folder / f"{_FORGOTTEN}{highest}", "")
        for path in older - {note}:
            path.unlink()
    for item in items:
        path_of(store, item).unlink()
        store.db.execute("DELETE FROM usage WHERE file = ?", (item.file,))


def _file_name(number: int, item: Item) -> str:
    return f"{number:03}-{slug(' '.join(item.text.split()[:7])) or 'memory'}.md"
