"""Writes and deletes item files, and keeps the index in step."""

import os
import re
import sys
from collections.abc import Sequence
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


def path_of(store: Store, item: Item) -> Path:
    return store.holder(item.vault).path("items") / item.file


def highest_number(store: Store) -> int:
    """Of all the ids that were ever given out. Names count too, so that a file that cannot be read keeps its id."""
    if _HIGHEST_ID not in store.memo:
        names = os.listdir(store.path("items")) if store.path("items").is_dir() else []  # noqa: PTH208
        named = [int(found[1]) for found in map(_NUMBERED.match, names) if found]
        store.memo[_HIGHEST_ID] = max(int(store.mark(_HIGHEST_ID)), queries.highest_number(store), *named)
    return int(store.memo[_HIGHEST_ID])


def create(store: Store, item: Item) -> Item:
    """Raises MalformedError. Returns the item as stored."""
    number = highest_number(store) + 1
    item = item._replace(number=number, file=_file_name(number, item), vault=store.vault_name)
    item = item._replace(created=store.now, stated=item.stated or store.now)
    write(store, item.file, format.render(item))
    take_number(store, number)
    queries.note_approval(store, reread(store, item), item.stated)
    return reread(store, item)


def write(store: Store, file: str, text: str) -> None:
    """Raises MalformedError, with the file untouched."""
    format.parse(text, file, store.now)
    store.write_file(store.make_folder("items") / file, text)
    ITEMS.add_file(store, file)


def reread(store: Store, item: Item) -> Item:
    if not (found := queries.in_files(store.holder(item.vault), [item.file])):
        raise DoceditError(f"{path_of(store, item)} is gone or cannot be read. `docedit memory status` says why.")
    return found[0]


def set_fields(store: Store, item: Item, **fields: object) -> None:
    """An empty value removes the field. Ids are written as that memory knows them, without a vault's name."""
    path = path_of(store, item)
    for key in ("conflicts_with", "agrees_with", "superseded_by"):
        if item.vault and isinstance(ids := fields.get(key), str | list):
            fields[key] = ids.rpartition(":")[2] if isinstance(ids, str) else [name.rpartition(":")[2] for name in ids]
    try:
        write(store.holder(item.vault), item.file, format.with_fields(read_text(path), fields))
    except format.MalformedError as error:
        raise DoceditError(f"Cannot update {path}. Put each of its fields on a line of its own.") from error


def delete(store: Store, item: Item) -> bytes:
    """Returns what its file held."""
    path = path_of(store, item)
    content = path.read_bytes()
    path.unlink()
    ITEMS.remove_file(store, item.file)
    return content


def renumber(store: Store, item: Item) -> None:
    number = highest_number(store) + 1
    set_fields(store, item, id=number)
    take_number(store, number)
    file = _file_name(number, item)
    path_of(store, item).rename(store.path("items") / file)
    ITEMS.remove_file(store, item.file)
    ITEMS.add_file(store, file)
    queries.move_usage(store, item.file, file)


def retire_ids(store: Store, items: Sequence[Item]) -> None:
    """Before these are deleted, see that their ids are never given out again."""
    highest = highest_number(store)
    if any(item.number == highest for item in items):
        note = store.path("items") / f"{_FORGOTTEN}{highest}"
        store.write_file(note, "")
        for older in set(note.parent.glob(f"{_FORGOTTEN}*")) - {note}:
            older.unlink()
    take_number(store, highest)


def take_number(store: Store, number: int) -> None:
    """It is not given out again, even if its file is deleted by hand."""
    store.memo[_HIGHEST_ID] = number
    store.raise_mark(_HIGHEST_ID, number)


def _file_name(number: int, item: Item) -> str:
    # Outside a UTF-8 locale, a name cannot hold every letter.
    opening = os.fsdecode(" ".join(item.text.split()[:7]).encode(sys.getfilesystemencoding(), "ignore"))
    return f"{number:03}-{slug(opening) or 'memory'}.md"
