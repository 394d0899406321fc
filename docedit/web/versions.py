"""What the page has saved: versions of each file, and which of its words were typed here."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict

from docedit.engine.lost_typing import Typing
from docedit.errors import DoceditError
from docedit.storage.database import connect, migrate
from docedit.text.changeset import Edit
from docedit.text.diff import between
from docedit.text.source import Source

MOST_PER_FILE = 200
# Compressed, for all of a project's files.
MOST_BYTES = 50_000_000
# Saves join the newest version for this long, unless they remove more than a slip of the hand.
_JOINING_SECONDS, _MOST_REMOVED = 60, 20
# Typing is watched for this long after a file's last save from the page.
_WATCHED_SECONDS = 7 * 24 * 3600
_MOST_LOSSES_PER_FILE = 5

_MIGRATIONS = [
    [
        """CREATE TABLE versions (
            id INTEGER PRIMARY KEY AUTOINCREMENT, file BLOB NOT NULL, kind TEXT NOT NULL, started REAL NOT NULL,
            time REAL NOT NULL, characters INTEGER NOT NULL, text BLOB NOT NULL)""",
        "CREATE INDEX versions_by_file ON versions (file, id)",
        # A file has one row that is not lost: its text at `time`, with the spans that were typed on the page.
        """CREATE TABLE typing (
            id INTEGER PRIMARY KEY AUTOINCREMENT, file BLOB NOT NULL, lost INTEGER NOT NULL, time REAL NOT NULL,
            spans TEXT NOT NULL, text BLOB NOT NULL)""",
    ],
    # From here on a version keeps its BOM and line endings, and a span has the text that it replaced.
    [
        "UPDATE typing SET spans = (SELECT json_group_array(json_insert(value, '$[#]', '')) FROM json_each(spans))",
        # One row: the moment up to which the rows have followed their files' moves.
        "CREATE TABLE followed AS SELECT min(time) AS time FROM versions",
    ],
]

# The plain texts before and after each edit that docedit itself has written to a file since a moment, oldest first.
OwnEdits = Callable[[float], Sequence[tuple[str, str]]]
# Given a moment: the time of the project's last operation since, and the time, old name and new name of each move.
Moves = Callable[[float], tuple[float, list[tuple[float, str, str]]]]


class Version(TypedDict):
    id: int
    # "found" is the file as it was before some typing. "unsaved" is typing that did not reach the file as it was.
    kind: Literal["typed", "found", "unsaved"]
    time: datetime
    characters: int


class Versions:
    """For one project. A file's rows follow it when it is moved. Safe to use from several threads and processes."""

    def __init__(self, database: Path, moves: Moves) -> None:
        self.database, self._moves = database, moves

    def record(self, file: str, before: str, after: str, own_edits: OwnEdits) -> None:
        """Note that typing has made the raw text `after` of `before`."""
        old, new, now = Source(before).text, Source(after).text, time.time()
        is_slip = sum(edit.end - edit.start for edit in between(old, new).edits) <= _MOST_REMOVED
        with self._transaction() as db:
            _keep_typing(db, file, _catch_up(db, file, old, own_edits).with_typed(new), lost=False)
            query = "SELECT id, kind, started, text FROM versions WHERE file = ? ORDER BY id DESC"
            id, kind, started, packed = db.execute(query, [_key(file)]).fetchone() or (0, "", 0, None)
            follows = packed is not None and _unpacked(packed) == before
            if follows and kind == "typed" and now - started < _JOINING_SECONDS and is_slip:
                db.execute("DELETE FROM versions WHERE id = ?", [id])
            else:
                started = now
            if before and not follows:
                _add_version(db, file, "found", started, before)
            _add_version(db, file, "typed", started, after)
            _prune(db, file)

    def keep_unsaved(self, file: str, text: str) -> None:
        with self._transaction() as db:
            _add_version(db, file, "unsaved", 0, text)
            _prune(db, file)

    def losses(self, file: str, text: str, own_edits: OwnEdits) -> dict[int, Typing]:
        """The typing that other programs have taken away, and that the file's plain `text` still lacks."""
        if not self.database.exists():
            return {}
        found = {}
        with self._transaction() as db:
            kept = _catch_up(db, file, text, own_edits)
            query = "SELECT id, spans, text FROM typing WHERE file = ? AND lost"
            for id, *stored in db.execute(query, [_key(file)]).fetchall():
                lost = _typing(*stored)
                if (missing := lost.missing_from(text)).pieces:
                    found[id] = missing
                else:
                    # It is back, as at the end of a slow save, so it is watched again.
                    db.execute("DELETE FROM typing WHERE id = ?", [id])
                    kept = kept.together_with(lost.carried_to(text))
                    _keep_typing(db, file, kept, lost=False)
        return found

    def dismiss_losses(self, file: str, ids: Sequence[int]) -> None:
        with self._transaction() as db:
            db.executemany("DELETE FROM typing WHERE file = ? AND id = ? AND lost", [(_key(file), id) for id in ids])

    def of(self, file: str) -> list[Version]:
        """Newest first. No later save joins a version that has been listed."""
        with self._transaction() as db:
            db.execute("UPDATE versions SET started = 0 WHERE file = ? AND started", [_key(file)])
            query = "SELECT id, kind, time, characters FROM versions WHERE file = ? ORDER BY id DESC"
            return [
                Version(id=id, kind=kind, time=datetime.fromtimestamp(moment, UTC), characters=characters)
                for id, kind, moment, characters in db.execute(query, [_key(file)])
            ]

    def text(self, file: str, id: int) -> str:
        with self._transaction() as db:
            row = db.execute("SELECT text FROM versions WHERE file = ? AND id = ?", [_key(file), id]).fetchone()
        if row is None:
            raise DoceditError("That version has made room for newer ones. Open the list again.")
        return Source(_unpacked(row[0])).text

    def last_with_lines(self, file: str) -> str:
        """The newest raw text that shows how the file's lines end, or an empty one."""
        with self._transaction() as db:
            rows = db.execute("SELECT text FROM versions WHERE file = ? ORDER BY id DESC", [_key(file)])
            return next((raw for (packed,) in rows if "\n" in Source(raw := _unpacked(packed)).text), "")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with connect(self.database, "If it is damaged, move it away, and the versions start anew.") as db, db:
            db.execute("BEGIN IMMEDIATE")
            migrate(db, _MIGRATIONS)
            _follow_moves(db, self._moves)
            yield db


def _follow_moves(db: sqlite3.Connection, moves: Moves) -> None:
    (followed,) = db.execute("SELECT time FROM followed").fetchone()
    latest, found = moves(followed or time.time())
    for moment, old, new in sorted(found):
        db.execute("DELETE FROM typing WHERE file = ? AND time < ?", [_key(new), moment])
        for table in ("versions", "typing"):
            db.execute(f"UPDATE {table} SET file = ? WHERE file = ? AND time < ?", [_key(new), _key(old), moment])
    if latest != followed:
        db.execute("UPDATE followed SET time = ?", [latest])


def _catch_up(db: sqlite3.Connection, file: str, text: str, own_edits: OwnEdits) -> Typing:
    """Carry the file's typing to its present text, and note what is lost on the way, other than by docedit's edits."""
    row = db.execute("SELECT time, spans, text FROM typing WHERE file = ? AND NOT lost", [_key(file)]).fetchone()
    if row is None or time.time() - row[0] > _WATCHED_SECONDS:
        return Typing(text)
    typing = _typing(*row[1:])
    if typing.text == text:
        return typing
    for before, after in (*own_edits(row[0]), (text, text)):
        lost = typing.missing_from(before)
        if lost.pieces:
            _keep_typing(db, file, lost, lost=True)
        typing = typing.carried_to(before).carried_to(after)
    _keep_typing(db, file, typing, lost=False)
    return typing


def _keep_typing(db: sqlite3.Connection, file: str, typing: Typing, lost: bool) -> None:
    db.execute(
        "DELETE FROM typing WHERE id IN "
        "(SELECT id FROM typing WHERE file = ? AND lost = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        [_key(file), lost, _MOST_LOSSES_PER_FILE - 1 if lost else 0],
    )
    if typing.pieces:
        values = [_key(file), lost, time.time(), json.dumps(typing.pieces), _packed(typing.text)]
        db.execute("INSERT INTO typing (file, lost, time, spans, text) VALUES (?, ?, ?, ?, ?)", values)


def _add_version(db: sqlite3.Connection, file: str, kind: str, started: float, text: str) -> None:
    values = [_key(file), kind, started, time.time(), len(text), _packed(text)]
    db.execute("INSERT INTO versions (file, kind, started, time, characters, text) VALUES (?, ?, ?, ?, ?, ?)", values)


def _prune(db: sqlite3.Connection, file: str) -> None:
    """The oldest go first, and the newest always stays."""
    db.execute(
        "DELETE FROM versions WHERE id IN (SELECT id FROM versions WHERE file = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        [_key(file), MOST_PER_FILE],
    )
    db.execute("DELETE FROM typing WHERE time < ? AND NOT lost", [time.time() - _WATCHED_SECONDS])
    for table in ("versions", "typing"):
        db.execute(
            f"DELETE FROM {table} WHERE id IN (SELECT id FROM (SELECT id, sum(length(text)) OVER newer AS bytes, "
            f"count(*) OVER newer AS place FROM {table} WINDOW newer AS (ORDER BY id DESC)) "
            "WHERE bytes > ? AND place > 1)",
            [MOST_BYTES],
        )


def _typing(spans: str, packed: bytes) -> Typing:
    return Typing(_unpacked(packed), [Edit(*piece) for piece in json.loads(spans)])


def _key(file: str) -> bytes:
    """A file's name may not be valid Unicode."""
    return os.fsencode(file)


def _packed(text: str) -> bytes:
    return zlib.compress(text.encode(), level=1)


def _unpacked(packed: bytes) -> str:
    return zlib.decompress(packed).decode()
