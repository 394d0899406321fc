"""What the editor page has saved: versions of each file, and which of its words were typed there."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from docedit.errors import DoceditError
from docedit.history import snapshots
from docedit.history.lost_typing import Typing
from docedit.history.snapshots import Snapshot
from docedit.history.store import History
from docedit.project.git import earlier_names
from docedit.storage.database import Migration, connect, migrate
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

_IF_DAMAGED = "If it is damaged, move it away, and the versions start anew."

_FORMAT_1 = (
    """CREATE TABLE versions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, file BLOB NOT NULL, kind TEXT NOT NULL, started REAL NOT NULL,
        time REAL NOT NULL, characters INTEGER NOT NULL, text BLOB NOT NULL)""",
    "CREATE INDEX versions_by_file ON versions (file, id)",
    # A file has one row that is not lost: its text at `time`, with the spans that were typed on the page.
    """CREATE TABLE typing (
        id INTEGER PRIMARY KEY AUTOINCREMENT, file BLOB NOT NULL, lost INTEGER NOT NULL, time REAL NOT NULL,
        spans TEXT NOT NULL, text BLOB NOT NULL)""",
)


def _to_format_2(db: sqlite3.Connection) -> None:
    """`text` is a snapshot's id, a version keeps its BOM and line endings, and a span has the text that it replaced."""
    spans = "SELECT json_group_array(json_insert(value, '$[#]', '')) FROM json_each(spans)"
    db.execute(f"UPDATE typing SET spans = ({spans})")
    # One row: the moment up to which the rows have followed their files' moves.
    db.execute("CREATE TABLE followed AS SELECT min(time) AS time FROM versions")
    db.execute(snapshots.TABLE)
    for table in ("versions", "typing"):
        last_file, stored = None, None
        for id, file in db.execute(f"SELECT id, file FROM {table} ORDER BY file, id").fetchall():
            (packed,) = db.execute(f"SELECT text FROM {table} WHERE id = ?", [id]).fetchone()
            stored = snapshots.store(db, zlib.decompress(packed).decode(), stored if file == last_file else None)
            db.execute(f"UPDATE {table} SET text = ? WHERE id = ?", [stored.id, id])
            last_file = file


_MIGRATIONS: list[Migration] = [_FORMAT_1, _to_format_2]


class Version(BaseModel, frozen=True):
    id: int
    # "found" is the file as it was before some typing. "unsaved" is typing that did not reach the file as it was.
    kind: Literal["typed", "found", "unsaved"]
    time: datetime
    characters: int


class Versions:
    """For one project. A file's rows follow it when it is moved. Safe to use from several threads and processes."""

    def __init__(self, database: Path, history: History) -> None:
        self.database, self._history = database, history

    def record(self, file: str, before: str, after: str) -> None:
        """Note that typing has made the raw text `after` of `before`."""
        if before == after:
            return
        old, new, now = Source(before).text, Source(after).text, time.time()
        is_slip = sum(edit.end - edit.start for edit in between(old, new).edits) <= _MOST_REMOVED
        with self._transaction() as db:
            typing = self._catch_up(db, file, old).with_typed(new)
            query = "SELECT id, kind, started FROM versions WHERE file = ? ORDER BY id DESC"
            id, kind, started = db.execute(query, [_key(file)]).fetchone() or (0, "", 0)
            newest = _newest(db, file)
            follows = newest is not None and newest.text == before
            if follows and kind == "typed" and now - started < _JOINING_SECONDS and is_slip:
                db.execute("DELETE FROM versions WHERE id = ?", [id])
            else:
                started = now
            if before and not follows:
                _add_version(db, file, "found", started, before)
            _add_version(db, file, "typed", started, after)
            _keep_typing(db, file, typing, lost=False)
            _prune(db, file)

    def keep_unsaved(self, file: str, text: str) -> None:
        with self._transaction() as db:
            _add_version(db, file, "unsaved", 0, text)
            _prune(db, file)

    def losses(self, file: str, text: str) -> dict[int, Typing]:
        """The typing that other programs have taken away, and that the file's plain `text` still lacks."""
        if not self.database.exists():
            return {}
        found = {}
        with self._transaction() as db:
            kept = self._catch_up(db, file, text)
            query = "SELECT id, spans, text FROM typing WHERE file = ? AND lost"
            for id, *stored in db.execute(query, [_key(file)]).fetchall():
                lost = _typing(db, *stored)
                if (missing := lost.missing_from(text)).pieces:
                    found[id] = missing
                else:
                    # It is back, as at the end of a slow save, so it is watched again.
                    db.execute("DELETE FROM typing WHERE id = ?", [id])
                    kept = kept.together_with(lost.carried_to(text))
                    _keep_typing(db, file, kept, lost=False)
        return found

    def with_losses_put_back(self, file: str, text: str) -> str:
        for lost in reversed(self.losses(file, text).values()):
            text = lost.missing_from(text).put_into(text)
        return text

    def dismiss_losses(self, file: str, ids: Sequence[int]) -> None:
        with self._transaction() as db:
            db.executemany("DELETE FROM typing WHERE file = ? AND id = ? AND lost", [(_key(file), id) for id in ids])

    def of(self, file: str) -> list[Version]:
        """Newest first. No later save joins a version that has been listed."""
        self._follow_git_renames(file)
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
            return Source(snapshots.load(db, row[0]).text).text

    def last_with_lines(self, file: str) -> str:
        """The newest raw text that shows how the file's lines end, or an empty one."""
        with self._transaction() as db:
            rows = db.execute("SELECT text FROM versions WHERE file = ? ORDER BY id DESC", [_key(file)]).fetchall()
            texts = (snapshots.load(db, id).text for (id,) in rows)
            return next((raw for raw in texts if "\n" in Source(raw).text), "")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with connect(self.database, _IF_DAMAGED) as db, db:
                db.execute("BEGIN IMMEDIATE")
                migrate(db, _MIGRATIONS)
                self._follow_moves(db)
                changes = db.total_changes
                yield db
                if db.total_changes != changes:
                    snapshots.drop_unused(db, "SELECT text FROM versions UNION SELECT text FROM typing")
        except (snapshots.DamagedError, zlib.error) as error:
            raise DoceditError(f"Cannot read a text in {self.database}. {_IF_DAMAGED}") from error

    def _follow_moves(self, db: sqlite3.Connection) -> None:
        db.execute("UPDATE followed SET time = ? WHERE time IS NULL", [time.time()])
        (followed,), moves = db.execute("SELECT time FROM followed").fetchone(), []
        # Where the history cannot be read, they follow later.
        with suppress(DoceditError), self._history.read() as log:
            moves = log.moves_since(followed)
        for moment, old, new in moves:
            db.execute("DELETE FROM typing WHERE file = ? AND time < ?", [new, moment])
            for table in ("versions", "typing"):
                db.execute(f"UPDATE {table} SET file = ? WHERE file = ? AND time < ?", [new, old, moment])
            db.execute("UPDATE followed SET time = ?", [moment])

    def _follow_git_renames(self, file: str) -> None:
        """The file takes over the versions of those that are gone, if git has it renamed from them."""
        project = self._history.project
        with self._transaction() as db:
            keys = {project / os.fsdecode(key): key for (key,) in db.execute("SELECT DISTINCT file FROM versions")}
        gone = {path for path in keys if not os.path.lexists(path)}
        for old in gone and gone & earlier_names(project / file):
            with self._transaction() as db:
                db.execute("UPDATE versions SET file = ? WHERE file = ?", [_key(file), keys[old]])

    def _catch_up(self, db: sqlite3.Connection, file: str, text: str) -> Typing:
        """Carry the file's typing to its present text, and note what is lost on the way, other than to docedit."""
        row = db.execute("SELECT time, spans, text FROM typing WHERE file = ? AND NOT lost", [_key(file)]).fetchone()
        if row is None or time.time() - row[0] > _WATCHED_SECONDS:
            return Typing(text)
        typing = _typing(db, *row[1:])
        if typing.text == text:
            return typing
        for before, after in (*self._own_edits(file, row[0]), (text, text)):
            lost = typing.missing_from(before)
            if lost.pieces:
                _keep_typing(db, file, lost, lost=True)
            typing = typing.carried_to(before).carried_to(after)
        _keep_typing(db, file, typing, lost=False)
        return typing

    def _own_edits(self, file: str, since: float) -> list[tuple[str, str]]:
        """The plain texts before and after each edit that docedit itself has written to the file, oldest first."""
        path = self._history.project / file
        # Without its history, docedit's own edit is reported like another program's.
        with suppress(DoceditError):
            later = [
                entry for entry in self._history.entries(path) if entry.written and entry.time.timestamp() >= since
            ]
            with self._history.read() as log:
                edits = [dict(zip(entry.paths, log.edits(entry.id), strict=False)).get(path) for entry in later]
            return [(Source(edit.before).text, Source(edit.after).text) for edit in edits if edit]
        return []


def _newest(db: sqlite3.Connection, file: str) -> Snapshot | None:
    """The file's newest version, over which its next texts are stored as edits."""
    row = db.execute("SELECT text FROM versions WHERE file = ? ORDER BY id DESC", [_key(file)]).fetchone()
    return snapshots.load_if_sound(db, row[0]) if row else None


def _keep_typing(db: sqlite3.Connection, file: str, typing: Typing, lost: bool) -> None:
    db.execute(
        "DELETE FROM typing WHERE id IN "
        "(SELECT id FROM typing WHERE file = ? AND lost = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        [_key(file), lost, _MOST_LOSSES_PER_FILE - 1 if lost else 0],
    )
    if typing.pieces:
        stored = snapshots.store(db, typing.text, _newest(db, file))
        values = [_key(file), lost, time.time(), json.dumps(typing.pieces), stored.id]
        db.execute("INSERT INTO typing (file, lost, time, spans, text) VALUES (?, ?, ?, ?, ?)", values)


def _add_version(db: sqlite3.Connection, file: str, kind: str, started: float, text: str) -> None:
    values = [_key(file), kind, started, time.time(), len(text), snapshots.store(db, text, _newest(db, file)).id]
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
            f"""DELETE FROM {table} WHERE id IN (SELECT id FROM (
                SELECT {table}.id, sum(length(data)) OVER newer AS bytes, count(*) OVER newer AS place
                FROM {table} JOIN texts ON texts.id = text WINDOW newer AS (ORDER BY {table}.id DESC))
                WHERE bytes > ? AND place > 1)""",
            [MOST_BYTES],
        )


def _typing(db: sqlite3.Connection, spans: str, text: int) -> Typing:
    return Typing(snapshots.load(db, text).text, [Edit(*piece) for piece in json.loads(spans)])


def _key(file: str) -> bytes:
    """A file's name may not be valid Unicode."""
    return os.fsencode(file)
