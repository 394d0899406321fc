"""Keeps the index true to the files, whoever changed them, and holds what else can be worked out again.

Each query of items or sessions calls `sync` first, so no other code has to.
"""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from time import monotonic
from typing import NamedTuple
from zlib import crc32

from docedit.memory.db.store import Store
from docedit.memory.terms import without_surrogates
from docedit.storage.database import insert

# Small enough for SQLite to add up millions.
_STAMP_MASK = 2**40 - 1


class Folder(NamedTuple):
    """A folder of memory, and how its files enter and leave the index. Each file has a row id."""

    name: str
    suffix: str
    # Raises ValueError or OSError for a file that cannot be read.
    add: Callable[[Store, int, Path], None]
    drop: Callable[[Store, int], None]


def sync(store: Store, folder: Folder, seconds: float = math.inf) -> bool:
    """Index the files that have changed, once in a transaction. Returns whether that was finished in time."""
    if folder.name in store.synced:
        return True
    deadline = monotonic() + seconds
    stamps = _stamps(store.path(folder.name), folder.suffix)
    # One comparison settles the usual case, in which nothing has changed.
    if sum(stamps.values()) != folder_stamp(store, folder.name):
        stale = []
        for name, stamp in store.db.execute("SELECT name, stamp FROM files WHERE folder = ?", (folder.name,)):
            if stamps.get(name) == stamp:
                del stamps[name]
            else:
                stale.append(name)
        for name in stale:
            remove_file(store, folder, name)
        for name in sorted(stamps):
            add_file(store, folder, name)
            if monotonic() > deadline:
                return False
    store.synced.add(folder.name)
    return True


def add_file(store: Store, folder: Folder, name: str) -> None:
    """Index a new or changed file. One that cannot be read is listed with the reason."""
    path = store.path(folder.name) / name
    row = list_file(store, folder, path)
    try:
        if path.is_symlink() or not path.is_file():
            raise ValueError("it is a link or a folder, not a plain file")
        folder.add(store, row, path)
    except (OSError, ValueError) as error:
        folder.drop(store, row)
        store.db.execute("UPDATE files SET problem = ? WHERE id = ?", (_reason(error), row))


def list_file(store: Store, folder: Folder, path: Path) -> int:
    """Give a file a new, empty row."""
    name = without_surrogates(path.name)
    remove_file(store, folder, name)
    stamp = _stamp(path.name, path.lstat()) if os.path.lexists(path) else 0
    return insert(store.db, "INSERT INTO files (folder, name, stamp) VALUES (?, ?, ?)", folder.name, name, stamp)


def restamp(store: Store, row: int, path: Path) -> None:
    """For a file that was rewritten while it was being indexed."""
    store.db.execute("UPDATE files SET stamp = ? WHERE id = ?", (_stamp(path.name, path.lstat()), row))


def remove_file(store: Store, folder: Folder, name: str) -> None:
    query = "SELECT id FROM files WHERE folder = ? AND name = ?"
    for (row,) in store.db.execute(query, (folder.name, name)).fetchall():
        folder.drop(store, row)
        store.db.execute("DELETE FROM files WHERE id = ?", (row,))


def folder_stamp(store: Store, name: str) -> int:
    """Differs once a file of the folder has changed in the index."""
    return int(store.db.execute("SELECT ifnull(sum(stamp), 0) FROM files WHERE folder = ?", (name,)).fetchone()[0])


def skipped_files(store: Store) -> list[tuple[Path, str]]:
    """The files that could not be read, each with the reason."""
    query = "SELECT name, problem FROM files WHERE folder = ? AND problem IS NOT NULL ORDER BY name"
    return [
        (store.path(folder) / name, problem)
        for folder in sorted(store.synced)
        for name, problem in store.db.execute(query, (folder,))
    ]


def warnings_of(store: Store) -> list[str]:
    """What went wrong so far without failing the job, in the project's memory and in its vault's."""
    memories = store.with_vault()
    skipped = [f"Skipped {path}: {reason}." for memory in memories for path, reason in skipped_files(memory)]
    return skipped + [warning for memory in memories for warning in memory.warnings]


def clear(store: Store) -> None:
    for table in ("files", "views", "items", "item_terms", "sessions", "edits", "origins", "turns", "turn_terms"):
        store.db.execute(f"DELETE FROM {table}")
    store.db.execute("DELETE FROM vectors")
    store.synced.clear()


def purge_deleted_terms(store: Store, table: str) -> None:
    """Until its segments are merged, FTS5 keeps the words of a deleted row."""
    store.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def view_stamp(store: Store, view: str) -> int | None:
    """The stamp of the sessions when the view was last made from them."""
    row = store.db.execute("SELECT stamp FROM views WHERE name = ?", (view,)).fetchone()
    return row[0] if row else None


def set_view_stamp(store: Store, view: str, stamp: int | None) -> None:
    store.db.execute("REPLACE INTO views VALUES (?, ?)", (view, stamp))


def vectors(store: Store) -> dict[bytes, bytes]:
    """The encoder's vectors, by a digest of their text."""
    return dict(store.db.execute("SELECT digest, vector FROM vectors"))


def has_vectors(store: Store) -> bool:
    return bool(store.db.execute("SELECT 1 FROM vectors").fetchone())


def add_vectors(store: Store, new: Mapping[bytes, bytes]) -> None:
    store.db.executemany("REPLACE INTO vectors VALUES (?, ?)", new.items())


def remove_vectors(store: Store, digests: Iterable[bytes]) -> None:
    store.db.executemany("DELETE FROM vectors WHERE digest = ?", ((digest,) for digest in digests))


def _stamps(folder: Path, suffix: str) -> dict[str, int]:
    if not folder.is_dir():
        return {}
    stamps = {}
    with ExitStack() as stack:
        place: int | Path = folder
        # Through a descriptor, each file's status costs one lookup and not one for each part of its path.
        if os.scandir in os.supports_fd:
            place = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, place)
        for entry in stack.enter_context(os.scandir(place)):
            name = entry.name
            if name[0] != "." and name.lower().endswith(suffix):
                stamps[name] = _stamp(name, entry.stat(follow_symlinks=False))
    return stamps


def _stamp(name: str, status: os.stat_result) -> int:
    named = crc32(name.encode("utf-8", "surrogatepass"))
    return hash((named, status.st_size, status.st_mtime_ns, status.st_ctime_ns)) & _STAMP_MASK


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error)
