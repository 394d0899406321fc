"""Keeps the index true to the files, whoever changed them.

Each query of items or sessions calls `sync` first, so no other code has to.
"""

import math
import os
from collections.abc import Callable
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
_TABLES = "files views items item_terms sessions edits origins actions turns turn_terms vectors"


class Folder(NamedTuple):
    """A folder of memory, and how its files enter and leave the index. Each file has a row id."""

    name: str
    suffix: str
    # Raises ValueError or OSError for a file that cannot be read.
    add: Callable[[Store, int, Path], None]
    drop: Callable[[Store, int], None]

    def sync(self, store: Store, seconds: float = math.inf) -> bool:
        """Index the files that have changed, once in a transaction. Returns whether that was finished in time."""
        if self.name in store.synced:
            return True
        deadline = monotonic() + seconds
        stamps = _stamps(store.path(self.name), self.suffix)
        # One comparison settles the usual case, in which nothing has changed.
        if sum(stamps.values()) != self._indexed_stamp(store):
            stale = []
            for name, stamp in store.db.execute("SELECT name, stamp FROM files WHERE folder = ?", (self.name,)):
                if stamps.get(name) == stamp:
                    del stamps[name]
                else:
                    stale.append(name)
            for name in stale:
                self.remove_file(store, name)
            for name in sorted(stamps):
                self.add_file(store, name)
                if monotonic() > deadline:
                    return False
        store.synced.add(self.name)
        return True

    def add_file(self, store: Store, name: str) -> None:
        """Index a new or changed file. One that cannot be read is listed with the reason."""
        path = store.path(self.name) / name
        row = self.list_file(store, path)
        try:
            if path.is_symlink() or not path.is_file():
                raise ValueError("it is a link or a folder, not a plain file")
            self.add(store, row, path)
        except (OSError, ValueError) as error:
            self.drop(store, row)
            store.db.execute("UPDATE files SET problem = ? WHERE id = ?", (_reason(error), row))

    def list_file(self, store: Store, path: Path) -> int:
        """Give a file a new, empty row."""
        name = without_surrogates(path.name)
        self.remove_file(store, name)
        stamp = _stamp(path.name, path.lstat()) if os.path.lexists(path) else 0
        return insert(store.db, "INSERT INTO files (folder, name, stamp) VALUES (?, ?, ?)", self.name, name, stamp)

    def remove_file(self, store: Store, name: str) -> None:
        for row in store.column("SELECT id FROM files WHERE folder = ? AND name = ?", self.name, name):
            self.drop(store, row)
            store.db.execute("DELETE FROM files WHERE id = ?", (row,))

    def trust_index(self, store: Store) -> None:
        """Skip the look at every file, for a job that follows one which took it, or concerns only what it wrote."""
        store.synced.add(self.name)

    def stamp(self, store: Store) -> int:
        """Differs once any of its files has changed."""
        self.sync(store)
        return self._indexed_stamp(store)

    def _indexed_stamp(self, store: Store) -> int:
        return int(store.column("SELECT ifnull(sum(stamp), 0) FROM files WHERE folder = ?", self.name)[0])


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
    for table in _TABLES.split():
        store.db.execute(f"DELETE FROM {table}")
    store.synced.clear()


def purge_deleted_terms(store: Store, table: str) -> None:
    """Until its segments are merged, FTS5 keeps the words of a deleted row."""
    store.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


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
