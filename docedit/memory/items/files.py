"""Writes and deletes item files, and keeps the index in step."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.db.store import Store
from docedit.memory.items import format, queries
from docedit.memory.items.model import Item, slug
from docedit.memory.items.queries import ITEMS
from docedit.storage.files import read_text
from docedit.text.regex import lazy_regex

# An empty file by this name keeps the highest id from being given out again in another clone.
_FORGOTTEN = ".forgotten-"
_NUMBERED = lazy_regex(rf"(?:{re.escape(_FORGOTTEN)})?([0-9]{{1,12}})(?:-|$)")
_HIGHEST_ID = "highest id"


def path_of(store: Store, file: str) -> Path:
    return store.path("items") / Path(file).name


def highest_number(store: Store) -> int:
    """Of all the ids that were ever given out. Names count too, so that a file that cannot be read keeps its id."""
    if _HIGHEST_ID not in store.memo:
        names = os.listdir(store.path("items")) if store.path("items").is_dir() else []  # noqa: PTH208
        named = [int(found[1]) for found in map(_NUMBERED.match, names) if found]
        store.memo[_HIGHEST_ID] = max(int(store.mark(_HIGHEST_ID)), queries.highest_number(store), *named)
    return int(store.memo[_HIGHEST_ID])


def note_highest_number(store: Store) -> None:
    """So that the id of a file that is later deleted by hand is not given out again."""
    _take_number(store, highest_number(store))


def create(store: Store, item: Item) -> Item:
    """Raises MalformedError. Returns the item as stored."""
    number = highest_number(store) + 1
    item = item._replace(number=number, file=_file_name(number, item), vault=store.vault_name)
    item = item._replace(created=store.now, stated=item.stated or store.now)
    write(store, item.file, format.render(item))
    _take_number(store, number)
    queries.note_approval(store, reread(store, item), item.stated)
    return reread(store, item)


def write(store: Store, file: str, text: str) -> None:
    """Raises MalformedError, with the file untouched."""
    format.parse(text, file, store.now)
    store.make_folder("items")
    store.write_file(path_of(store, file), text)
    ITEMS.add_file(store, file)


def reread(store: Store, item: Item) -> Item:
    store = store.holder(item.vault)
    if not (found := queries.in_files(store, [item.file])):
        raise DoceditError(f"{path_of(store, item.file)} is gone or cannot be read. `docedit memory status` says why.")
    return found[0]


def set_fields(store: Store, item: Item, **fields: object) -> None:
    """An empty value removes the field. Ids are written as that memory knows them."""
    store = store.holder(item.vault)
    path = path_of(store, item.file)
    for key in ("conflicts_with", "agrees_with", "superseded_by"):
        if store.vault_name and isinstance(value := fields.get(key), str | list):
            fields[key] = local_id(value) if isinstance(value, str) else list(map(local_id, value))
    try:
        write(store, item.file, format.with_fields(read_text(path), fields))
    except format.MalformedError as error:
        raise DoceditError(f"Cannot update {path}. Put each of its fields on a line of its own.") from error


def renumber(store: Store, item: Item) -> None:
    number = highest_number(store) + 1
    set_fields(store, item, id=number)
    _take_number(store, number)
    file = _file_name(number, item)
    path_of(store, item.file).rename(path_of(store, file))
    ITEMS.remove_file(store, item.file)
    ITEMS.add_file(store, file)
    queries.move_usage(store, item.file, file)


def retire_ids(store: Store, items: Sequence[Item]) -> None:
    """Before these are deleted, see that their ids are never given out again."""
    highest = highest_number(store)
    if any(item.number == highest for item in items):
        note = path_of(store, f"{_FORGOTTEN}{highest}")
        store.write_file(note, "")
        for older in set(note.parent.glob(f"{_FORGOTTEN}*")) - {note}:
            older.unlink()
    _take_number(store, highest)


def delete(store: Store, items: Iterable[Item]) -> Iterator[tuple[Item, bytes]]:
    """Yields each once it is gone, with what its file held."""
    folder = store.path("items")
    for item in items:
        path = folder / item.file
        content = path.read_bytes()
        path.unlink()
        ITEMS.remove_file(store, item.file)
        yield item, content


def local_id(item_id: str) -> str:
    """Without the name of its vault."""
    return item_id.rpartition(":")[2]


def _take_number(store: Store, number: int) -> None:
    store.memo[_HIGHEST_ID] = number
    store.raise_mark(_HIGHEST_ID, number)


def _file_name(number: int, item: Item) -> str:
    # Outside a UTF-8 locale, a name cannot hold every letter.
    opening = os.fsdecode(" ".join(item.text.split()[:7]).encode(sys.getfilesystemencoding(), "ignore"))
    return f"{number:03}-{slug(opening) or 'memory'}.md"
