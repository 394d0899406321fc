"""Opens a memory: one transaction over its folder, its state and its index."""

import json
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from docedit.errors import DoceditError
from docedit.memory.db.schema import INDEX, INDEX_VERSION, STATE_MIGRATIONS
from docedit.memory.projects import has_memory, memory_folder, project_at, vault_folder
from docedit.project.files import committed_in, refuse_committed
from docedit.storage.database import connect, format_version, migrate
from docedit.storage.files import explained, write_private
from docedit.storage.folder import private_folder, refuse_link
from docedit.storage.platforms import patiently

# "read" changes nothing but the index, and that only if files were changed from outside. "write" changes a memory
# that exists. "create" makes one if need be. Otherwise, a project without memory reads as empty.
Mode = Literal["read", "write", "create"]

_PATIENCE_SECONDS = 20
_PRIVATE = ("state.db", "index.db", "sessions", "categories", "small.md", "medium.md", "large.md", "inbox.md")
_IF_DAMAGED = (
    "If it is damaged, delete index.db beside it, which is rebuilt; failing that, move state.db away. "
    "Items and sessions are in neither."
)
# An empty file in sessions/, which tells an import that its sessions have not been deleted since.
IMPORT_RECEIPT = ".imported"
_STAGED = ".staged"
_TEMPORARY_NAME = r"\.[a-z0-9_]{8}"


class Row(NamedTuple):
    """A deleted row, which `put_back` can restore."""

    table: str
    values: tuple[object, ...]


class Store:
    """A memory, locked against other processes. Nothing slow, such as a model or a person, is waited for meanwhile."""

    def __init__(self, project: Path, db: sqlite3.Connection, mode: Mode, vault_name: str, stack: ExitStack) -> None:
        self.project = project
        self.db = db
        self.mode = mode
        # Empty for a project's own memory.
        self.vault_name = vault_name
        self.now = time.time()
        # What went wrong without failing the job, for the user.
        self.warnings: list[str] = []
        # The folders whose files the index is known to match.
        self.synced: set[str] = set()
        # What is costly to work out, and so is kept for the length of the transaction.
        self.memo: dict[str, Any] = {}
        self._stack = stack

    @cached_property
    def vault(self) -> "Store | None":
        """The memory of the project's vault, once anything was promoted to it. It is opened on first use."""
        name = "" if self.vault_name else project_at(self.project).vault
        if not name or not has_memory(vault_folder(name)):
            return None
        mode: Mode = "read" if self.mode == "read" else "write"
        return self._stack.enter_context(open_store(vault_folder(name), mode, vault_name=name))

    @cached_property
    def is_committed(self) -> Callable[[str], bool]:
        """Whether git tracks the item file of this name. A vault is the user's own, wherever they keep it."""
        return (lambda name: False) if self.vault_name else committed_in(self.path("items"))

    def with_vault(self) -> list["Store"]:
        return [self, self.vault] if self.vault else [self]

    def holder(self, vault_name: str) -> "Store":
        """The memory that holds the items of this vault. An empty name is the project's own."""
        for candidate in self.with_vault():
            if candidate.vault_name == vault_name:
                return candidate
        raise DoceditError(f"This project is no longer in the vault {vault_name}, so nothing was changed.")

    def make_vault(self, name: str) -> "Store":
        if not self.vault:
            with explained(f"make the vault {name}"):
                vault_folder(name).mkdir(mode=0o700, parents=True, exist_ok=True)
            self.vault = self._stack.enter_context(open_store(vault_folder(name), "create", vault_name=name))
        return self.vault

    def path(self, name: str) -> Path:
        """Refuses a link, through which a clone could have any file read or replaced."""
        return refuse_link(memory_folder(self.project) / name)

    def make_folder(self, name: str) -> Path:
        self.path(name).mkdir(mode=0o700, exist_ok=True)
        return self.path(name)

    def write_file(self, path: Path, text: str) -> None:
        """Staged at the top of the memory folder, so that a kill leaves nothing in items/, where git would see it."""
        staged = self.path(_STAGED)
        write_private(staged, text)
        patiently(lambda: staged.replace(path))

    def remove_leftovers(self) -> None:
        """Remove the temporary files of writes that were killed, which may hold words that have been forgotten."""
        self.path(_STAGED).unlink(missing_ok=True)
        for name in ("", "categories", "items", "sessions"):
            for path in self.path(name).glob(".????????"):
                if not re.fullmatch(_TEMPORARY_NAME, path.name) or path.name == IMPORT_RECEIPT or not path.is_file():
                    continue
                # Among the items, a person may keep a file such as .hgignore.
                if name != "items" or path.read_bytes().lstrip(b"\xef\xbb\xbf \r\n")[:3] in (b"", b"---"):
                    path.unlink()

    def column(self, query: str, *values: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.db.execute(query, values)]

    def put(self, table: str, *rows: Sequence[object]) -> None:
        """Each replaces the row with the same key, if there is one."""
        if rows:
            self.db.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def mark(self, name: str) -> float:
        """A named number, or 0."""
        return float(max(self.column("SELECT value FROM marks WHERE name = ?", name), default=0))

    def raise_mark(self, name: str, value: float) -> None:
        if value > self.mark(name):
            self.put("marks", (name, value))

    def take_rows(self, table: str, column: str, values: Iterable[object]) -> list[Row]:
        """Delete the rows that have any of the values in that column, and return them."""
        where = f"FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
        listed = (json.dumps(list(values)),)
        rows = [Row(table, row) for row in self.db.execute(f"SELECT * {where}", listed)]
        self.db.execute(f"DELETE {where}", listed)
        return rows

    def put_back(self, rows: Iterable[Row]) -> None:
        for table, values in rows:
            self.db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(values))})", values)

    def commit(self) -> None:
        """Make what was done so far safe from a later failure."""
        self.memo.clear()
        self.db.execute("COMMIT")
        self.db.execute("BEGIN IMMEDIATE")


@contextmanager
def open_store(project: Path, mode: Mode = "read", *, vault_name: str = "") -> Iterator[Store]:
    folder = memory_folder(project)
    with explained(f"keep the memory in {folder}"):
        state = index = None
        if mode == "create" or has_memory(project):
            private_folder(project, folder.name)
            if not vault_name:
                refuse_private_in_git(project)
            index = _private_file(folder / "index.db")
            if mode != "read" or refuse_link(folder / "state.db").exists():
                state = _private_file(folder / "state.db")
        with connect(state, _IF_DAMAGED, _PATIENCE_SECONDS) as db, ExitStack() as stack:
            format_version(db, STATE_MIGRATIONS)
            _attach_index(db, index)
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE")
            migrate(db, STATE_MIGRATIONS)
            if not _index_version(db):
                for statement in INDEX:
                    db.execute(statement)
            yield Store(project, db, mode, vault_name, stack)
            db.execute("COMMIT")


def refuse_private_in_git(project: Path) -> None:
    refuse_committed(memory_folder(project), _PRIVATE)


def _attach_index(db: sqlite3.Connection, index: Path | None) -> None:
    """One that is damaged, or of another version, is replaced by an empty one."""
    if index is None:
        db.execute("ATTACH ':memory:' AS cache")
        return
    try:
        db.execute("ATTACH ? AS cache", (str(index),))
        if _index_version(db) in (0, INDEX_VERSION):
            return
        db.execute("DETACH cache")
    except sqlite3.DatabaseError as error:
        if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise
    index.unlink()
    db.execute("ATTACH ? AS cache", (str(_private_file(index)),))


def _index_version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA cache.user_version").fetchone()[0])


def _private_file(path: Path) -> Path:
    if not refuse_link(path).exists():
        path.touch(0o600)
    return path
