"""How far each file has been read, and the entries that no project has received yet. It is the user's own."""

import os
import sqlite3
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from docedit.errors import DoceditError
from docedit.memory.importers.entries import FACT, FOLDER, HOME, TITLE, Cursor, ImportedTurn
from docedit.memory.importers.queue import capture_folder, make_capture_folder
from docedit.memory.sessions.model import ASSISTANT, USER
from docedit.memory.terms import abridged
from docedit.models.base import OnProgress, Progress
from docedit.project.folder import real_path
from docedit.storage.database import BusyError, connect, format_version, locked, migrate
from docedit.storage.files import explained

# Digests land all over an index, so a long import gains from more than the usual cache.
CACHE_KILOBYTES = 16_000
_IF_DAMAGED = "If it is damaged, move it away and import again: only unsorted sessions are kept nowhere else."
_FORMAT_1 = (
    """CREATE TABLE files (
        path BLOB PRIMARY KEY, stamp TEXT, offset INTEGER, checksum INTEGER, conversation TEXT, link INTEGER)""",
    "CREATE TABLE feeds (path BLOB, conversation TEXT, PRIMARY KEY (path, conversation)) WITHOUT ROWID",
    "CREATE INDEX feeds_by_conversation ON feeds (conversation)",
    """CREATE TABLE conversations (
        name TEXT PRIMARY KEY, source TEXT, state TEXT DEFAULT 'open', project BLOB DEFAULT x'',
        judged INTEGER DEFAULT 0)""",
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, conversation TEXT, key INTEGER, time REAL, kind TEXT, text TEXT, label TEXT,
        link INTEGER, UNIQUE (conversation, key))""",
    "CREATE INDEX entries_in_order ON entries (conversation)",
    "CREATE INDEX entries_by_link ON entries (link) WHERE link > 0",
    "CREATE TABLE unrefreshed (project BLOB PRIMARY KEY)",
)
_MIGRATIONS = (_FORMAT_1,)
_COLUMNS = ", ".join(ImportedTurn._fields)
_HAS_ENTRIES = "EXISTS (SELECT 1 FROM entries WHERE conversation = name{})"
_HAS_CONTENT = _HAS_ENTRIES.format(f" AND kind IN ('{USER}', '{ASSISTANT}', '{FACT}')")

# "open" until a project has received some of it, and "off" if memory is switched off where it belongs.
State = Literal["open", "stored", "off", "discarded"]
_STATES: dict[str, State] = {state: state for state in get_args(State)}


class ImportRunningError(DoceditError):
    pass


class Staged(NamedTuple):
    """A conversation as the ledger knows it."""

    name: str
    source: str
    state: State
    project: Path | None
    # Stands for the projects among which it was last found unclear: 0 if it never was, 1 if it has grown since.
    judged: int
    # Whether it makes a session, as a few uses of tools alone do not.
    has_content: bool

    @property
    def is_unsorted(self) -> bool:
        return self.state == "open" and not self.project and self.has_content


class Unsorted(NamedTuple):
    """A session that waits for the user to say where it belongs."""

    id: str
    source: str
    started: datetime
    folder: str
    subject: str


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._committed = 0

    def commit(self) -> None:
        self.db.execute("COMMIT")
        self.db.execute("BEGIN")
        self._committed = self.db.total_changes

    def commit_if_over(self, changes: int) -> None:
        if self.db.total_changes - self._committed > changes:
            self.commit()

    def cursor(self, path: Path) -> tuple[str, Cursor]:
        """With the stamp that the file had then."""
        query = "SELECT stamp, offset, checksum, conversation, link FROM files WHERE path = ?"
        row = self.db.execute(query, (bytes(path),)).fetchone()
        return (row[0], Cursor(*row[1:])) if row else ("", Cursor())

    def advance(self, path: Path, stamp: str, cursor: Cursor) -> None:
        self.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", (bytes(path), stamp, *astuple(cursor)))

    def introduce(self, name: str, source: str, path: Path) -> None:
        upsert = """INSERT INTO conversations (name, source) VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET judged = min(judged, 1)"""
        self.db.execute(upsert, (name, source))
        self.db.execute("INSERT OR IGNORE INTO feeds VALUES (?, ?)", (bytes(path), name))

    def add(self, entries: Iterable[ImportedTurn]) -> None:
        self.db.executemany(f"INSERT OR IGNORE INTO entries ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", entries)

    def fed_by(self, paths: Iterable[Path]) -> set[str]:
        query = "SELECT conversation FROM feeds WHERE path = ?"
        return {name for path in paths for (name,) in self.db.execute(query, (bytes(path),))}

    def waiting(self) -> list[Staged]:
        """Those with entries, in the order first read."""
        query = f"SELECT *, {_HAS_CONTENT} FROM conversations WHERE {_HAS_ENTRIES.format('')} ORDER BY rowid"
        return [
            # There may be very many, so they share their strings.
            Staged(name, sys.intern(source), _STATES[state], _path(project) if project else None, judged, bool(content))
            for name, source, state, project, judged, content in self.db.execute(query)
        ]

    def unsorted(self) -> list[Unsorted]:
        """The oldest first."""
        found = []
        for staged in self.waiting():
            if staged.is_unsorted and (first := self.first(staged.name, USER, ASSISTANT, FACT)):
                folder = self.first(staged.name, FOLDER, HOME)
                subject = abridged((self.first(staged.name, TITLE) or self.first(staged.name, USER) or first).text, 80)
                started = datetime.fromtimestamp(first.time).astimezone()
                found.append(Unsorted(staged.name, staged.source, started, folder.text if folder else "", subject))
        return sorted(found, key=lambda session: session.started)

    def count_unsorted(self) -> int:
        return sum(staged.is_unsorted for staged in self.waiting())

    def select(self, wanted: tuple[str, ...]) -> dict[str, Path | None]:
        """The conversations that `wanted` names, each with the project that holds it. Without any, the unsorted."""
        query = "SELECT name, project FROM conversations WHERE state = 'stored' AND instr(lower(name), lower(?)) = 1"
        waiting = self.unsorted()
        names: dict[str, Path | None] = {} if wanted else dict.fromkeys(session.id for session in waiting)
        for word in wanted:
            stored = {name: _path(project) for name, project in self.db.execute(query, (word,))}
            starting = (session.id for session in waiting if session.id.lower().startswith(word.lower()))
            by_id: dict[str, Path | None] = {**stored, **dict.fromkeys(starting)} if word else {}
            by_id = {word: by_id[word]} if word in by_id else by_id
            folders = (word, str(real_path(Path(word)))) if word else ()
            by_folder = [session.id for session in waiting if session.folder in folders]
            if len(by_id) > 1:
                raise DoceditError(f"{len(by_id)} sessions start with {word}. Give more of the id.")
            if not by_id and not by_folder:
                raise DoceditError(f"No session has the id or folder {word}. `docedit memory sort` lists the unsorted.")
            names |= by_id or dict.fromkeys(by_folder)
        return names

    def entries(self, name: str, *kinds: str, limit: int = -1) -> Generator[tuple[int, ImportedTurn]]:
        """In order, each after its row. Without `kinds`, all of them."""
        among = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        query = f"SELECT id, {_COLUMNS} FROM entries WHERE conversation = ? {among} ORDER BY id LIMIT ?"
        return ((row[0], ImportedTurn._make(row[1:])) for row in self.db.execute(query, (name, *kinds, limit)))

    def first(self, name: str, *kinds: str) -> ImportedTurn | None:
        return next((entry for _, entry in self.entries(name, *kinds, limit=1)), None)

    def remove(self, name: str, last: int = 2**62) -> None:
        self.db.execute("DELETE FROM entries WHERE conversation = ? AND id <= ?", (name, last))

    def remove_rewound(self, name: str) -> None:
        """Where two prompts follow the same record, the user took back the first and all that came of it."""
        jumps = "SELECT id, -link FROM entries WHERE conversation = ? AND link < 0 ORDER BY id"
        earlier = "SELECT max(id) FROM entries INDEXED BY entries_by_link WHERE link > 0 AND link = ? AND id < ?"
        between = "DELETE FROM entries WHERE conversation = ? AND id >= ? AND id < ? AND kind NOT IN (?, ?)"
        for second, link in self.db.execute(jumps, (name,)).fetchall():
            if first := self.db.execute(earlier, (link, second)).fetchone()[0]:
                self.db.execute(between, (name, first, second, TITLE, FOLDER))
                self.db.execute("UPDATE entries SET link = ? WHERE id = ?", (link, second))

    def settle(self, name: str, state: State, project: Path | None = None, judged: int = 0) -> None:
        values = (state, bytes(project or b""), judged, name)
        self.db.execute("UPDATE conversations SET state = ?, project = ?, judged = ? WHERE name = ?", values)
        if state in ("off", "discarded"):
            self.remove(name)

    def settled(self) -> list[tuple[State, Path]]:
        query = "SELECT DISTINCT state, project FROM conversations WHERE state IN ('stored', 'off')"
        return [(state, _path(project)) for state, project in self.db.execute(query)]

    def names_in(self, state: State, project: Path | None) -> list[str]:
        query = "SELECT name FROM conversations WHERE state = ? AND project = ?"
        return [name for (name,) in self.db.execute(query, (state, bytes(project or b"")))]

    def reopen(self, name: str, project: Path | None) -> None:
        """Have its files read again from the start."""
        self.db.execute("DELETE FROM files WHERE path IN (SELECT path FROM feeds WHERE conversation = ?)", (name,))
        self.settle(name, "open", project)

    def unrefreshed(self) -> list[Path]:
        """The projects whose tiers may lag behind their sessions."""
        return [_path(project) for (project,) in self.db.execute("SELECT project FROM unrefreshed")]

    def set_refreshed(self, project: Path, refreshed: bool) -> None:
        change = "DELETE FROM unrefreshed WHERE project = ?" if refreshed else "REPLACE INTO unrefreshed VALUES (?)"
        self.db.execute(change, (bytes(project),))
        self.commit()


def _file() -> Path:
    return capture_folder() / "ledger.db"


def count_unsorted() -> int:
    with _open_ledger() as ledger:
        return ledger.count_unsorted()


def list_unsorted() -> list[Unsorted]:
    with _open_ledger() as ledger:
        return ledger.unsorted()


@contextmanager
def _open_ledger(*, writing: bool = False) -> Iterator[Ledger]:
    """Before the first import, it reads as empty."""
    is_written = _file().is_file() and _file().stat().st_size > 0
    with connect(_file() if writing or is_written else None, _IF_DAMAGED) as db:
        if not format_version(db, _MIGRATIONS):
            db.execute("PRAGMA auto_vacuum = FULL")
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("BEGIN IMMEDIATE")
            migrate(db, _MIGRATIONS)
            db.execute("COMMIT")
        db.execute("PRAGMA secure_delete = ON")
        db.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        db.execute("BEGIN")
        yield Ledger(db)
        db.execute("COMMIT")


@contextmanager
def lock_ledger(on_progress: OnProgress, *, wait: bool = True) -> Iterator[Ledger]:
    """For writing. One import runs at a time. Raises ImportRunningError if there is another, unless `wait`."""
    with explained(f"write in {capture_folder()}"):
        make_capture_folder()
        if not _file().exists():
            _file().touch(0o600)
    with ExitStack() as stack:
        if not _try_lock(stack, 0):
            if not wait:
                raise ImportRunningError("Another import is running.")
            on_progress(Progress("Waiting for another import to finish.", notice=True))
            # In short waits, since SQLite's cannot be interrupted.
            while not _try_lock(stack, 0.5):
                pass
        yield stack.enter_context(_open_ledger(writing=True))


def _try_lock(stack: ExitStack, seconds: float) -> bool:
    try:
        stack.enter_context(locked(capture_folder() / "lock", seconds))
    except BusyError:
        return False
    return True


@lru_cache(1000)
def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
