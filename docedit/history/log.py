"""Reading and appending the rows of `history.db`."""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection

from docedit.errors import DoceditError
from docedit.history import snapshots
from docedit.history.edits import FileEdit, SharedMarker
from docedit.history.formats import MIGRATIONS
from docedit.history.records import REPLY_KINDS, Entry, NewEntry, Session
from docedit.history.snapshots import changes_over, pack, unpack
from docedit.project.files import refuse_committed
from docedit.storage.database import connect, format_version, insert, migrate
from docedit.storage.files import explained, real_path
from docedit.storage.folder import PROJECT_FOLDER, private_folder
from docedit.storage.platforms import file_identity
from docedit.text.digest import digest
from docedit.text.source import Source

_IF_DAMAGED = "If it is damaged, move it away to start anew."
# How far back the edit that wrote a suggestion is sought.
_MOST_RECENT = 50
# A document is at the path or under it, or was moved away from there.
_AT_PATH = """
    SELECT entry FROM parts WHERE document IN (
        SELECT id FROM documents WHERE path = :path OR (path >= :first AND path < :last))
    UNION SELECT entry FROM parts
    WHERE old_path != new_path AND (old_path = :path OR (old_path >= :first AND old_path < :last))"""


def database_file(project: Path) -> Path:
    return project / PROJECT_FOLDER / "history.db"


@contextmanager
def reading(project: Path) -> Iterator["Log"]:
    """A steady view of the log, which is empty if there is none yet."""
    file = database_file(project)
    with _connect(file if file.exists() else None) as connection:
        if format_version(connection, MIGRATIONS) < len(MIGRATIONS):
            connection.execute("BEGIN IMMEDIATE")
            migrate(connection, MIGRATIONS)
            connection.execute("COMMIT")
        connection.execute("BEGIN")
        yield Log(connection, project)


@contextmanager
def writing(project: Path) -> Iterator["Log"]:
    """A transaction that is on disk when the block ends."""
    refuse_committed(private_folder(project), ("history.db", "replies"))
    with _connect(database_file(project)) as connection:
        if not format_version(connection, MIGRATIONS):
            database_file(project).chmod(0o600)
        connection.execute("BEGIN IMMEDIATE")
        migrate(connection, MIGRATIONS)
        yield Log(connection, project)
        connection.execute("COMMIT")


def shrink(project: Path) -> None:
    with _connect(database_file(project)) as connection:
        connection.execute("VACUUM")


@contextmanager
def _connect(file: Path | None) -> Iterator[Connection]:
    with explained(f"keep the history in {file}"), connect(file, _IF_DAMAGED) as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = EXTRA")
        yield connection


def reply_digest(reply: str) -> bytes:
    return digest(Source(reply).text.strip())


class Log:
    def __init__(self, connection: Connection, project: Path) -> None:
        self.connection, self.project = connection, project
        # What to say of entries whose write is not settled, as on a full disk.
        self.unfinished_is_written = False

    def key(self, path: Path) -> bytes:
        """Relative, so that the project can move; bytes, since a file's name need not be valid text."""
        real = real_path(path)
        if not real.is_relative_to(self.project):
            raise DoceditError(f"{path} leads outside the project ({self.project}), so its history cannot hold it.")
        return os.fsencode(real.relative_to(self.project).as_posix())

    def path(self, key: bytes) -> Path:
        """The log may come from a stranger's clone. Whoever writes to the path checks it with `key`."""
        return self.project / os.fsdecode(key)

    def is_unfinished(self) -> bool:
        query = "SELECT 1 FROM log WHERE written IS NULL UNION ALL SELECT 1 FROM journal"
        return self.connection.execute(query).fetchone() is not None

    def entries(self, path: Path) -> list[Entry]:
        """Those of a file, or of the files under a folder, oldest first."""
        key = b"." if self.project.is_relative_to(real_path(path)) else self.key(path)
        # The keys under a folder sort between these two.
        first, last = (b"", b"\xff" * 4) if key == b"." else (key + b"/", key + b"0")
        return self._entries(_AT_PATH, {"path": key, "first": first, "last": last})

    def edit_ids(self, path: Path) -> list[int]:
        """Of the last replies that were written to a file, newest first."""
        query = f"""
            SELECT log.id FROM documents JOIN parts ON document = documents.id JOIN log ON log.id = entry
            WHERE path = ? AND written AND kind IN {REPLY_KINDS} ORDER BY log.id DESC LIMIT ?"""
        return [id for (id,) in self.connection.execute(query, (self.key(path), _MOST_RECENT))]

    def find_entry(self, id: int) -> Entry | None:
        related = self._entries(":id", {"id": id}) if 0 < id < 2**63 else []
        return next((entry for entry in related if entry.id == id), None)

    def latest_id(self) -> int | None:
        id: int | None = self.connection.execute("SELECT max(id) FROM log").fetchone()[0]
        return id

    def _entries(self, ids: str, values: dict[str, object]) -> list[Entry]:
        """The entries that the query `ids` names, with their edits and all the undos and redos of those."""
        query = f"""
            WITH edits AS (SELECT coalesce(target, id) FROM log WHERE id IN ({ids}))
            SELECT log.id, run, time, kind, target, changes, whole, steps, written, path
            FROM log JOIN parts ON entry = log.id JOIN documents ON documents.id = document
            WHERE log.id IN edits OR target IN edits ORDER BY log.id, parts.rowid"""
        entries: dict[int, Entry] = {}
        for id, run, when, kind, target, changes, whole, steps, written, key in self.connection.execute(query, values):
            if id not in entries:
                written = self.unfinished_is_written if written is None else bool(written)
                when, changes = datetime.fromtimestamp(when, UTC), tuple(json.loads(changes))
                entries[id] = Entry(id, run, when, kind, target, changes, bool(whole), steps, written)
            entries[id].paths.append(self.path(key))
        for entry in entries.values():
            if entry.written and entry.target:
                _replay(entry, entries[entry.target].reversed_by)
        return list(entries.values())

    def session(self, id: int) -> Session | None:
        row = self.connection.execute("SELECT session FROM log WHERE id = ?", (id,)).fetchone()
        return Session.model_validate(unpack(row[0])) if row and row[0] else None

    def edits(self, id: int) -> list[FileEdit]:
        """What the entry wrote or proposed. A file that has been renamed since goes by its present name."""
        query = """
            SELECT path, old_path, new_path, base, after, details
            FROM parts JOIN documents ON id = document WHERE entry = ? ORDER BY parts.rowid"""
        edits = []
        for present, old, new, base_id, after_id, packed in self.connection.execute(query, (id,)).fetchall():
            if old == new:
                old = new = present
            base, after = (snapshots.load(self.connection, text).text for text in (base_id, after_id))
            details = unpack(packed)
            inverse = changes_over(after, details["inverse"])
            reverts = {
                number: None if revert is None else changes_over(after, revert) for number, revert in details["reverts"]
            }
            markers = [
                SharedMarker(tuple(numbers), changes_over(base, removal))
                for numbers, removal in details.get("markers", ())
            ]
            paths = (old and self.path(old), new and self.path(new))
            before, changes = inverse.apply(after), inverse.invert(after)
            mode, owner = details.get("mode"), details.get("owner")
            edits.append(FileEdit(*paths, base, before, changes, reverts, markers, mode, owner and tuple(owner)))
        return edits

    def append(self, entry: NewEntry, written: bool | None) -> int:
        session = entry.session and pack(entry.session.model_dump())
        id = insert(
            self.connection,
            "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(entry.run, time.time(), entry.kind, entry.target, json.dumps(entry.changes)),
            *(entry.whole, entry.steps, written, session),
        )
        for edit in entry.edits:
            self._append_part(id, edit)
        for reply in entry.session.replies if entry.session else ():
            self.note_reply(id, reply)
        return id

    def _append_part(self, id: int, edit: FileEdit) -> None:
        connection, key = self.connection, self.key(edit.path)
        document = self.document_at(key) or insert(connection, "INSERT INTO documents (path) VALUES (?)", key)
        self._note_identity(document, key)
        base = snapshots.store(connection, edit.base, self.latest_text(document))
        before = snapshots.store(connection, edit.before, base)
        after = snapshots.store(connection, edit.after, before, edit.changes)
        details = {
            "inverse": edit.changes.invert(edit.before).edits,
            "reverts": [(number, None if revert is None else revert.edits) for number, revert in edit.reverts.items()],
            "markers": [(marker.changes, marker.removal.edits) for marker in edit.shared_markers],
            "mode": edit.mode,
            "owner": edit.owner,
        }
        new_key = key if edit.new_path == edit.path else edit.new_path and self.key(edit.new_path)
        values = (id, document, edit.old_path and key, new_key, base.id, before.id, after.id, pack(details))
        connection.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)

    def settle(self, written: bool) -> None:
        """Say what became of the entries that were being written."""
        if written:
            query = """
                SELECT new_path, entry, document FROM parts WHERE entry IN (SELECT id FROM log WHERE written IS NULL)"""
            for key, entry, document in self.connection.execute(query).fetchall():
                update = "UPDATE documents SET path = coalesce(?, path), last_written = ? WHERE id = ?"
                self.connection.execute(update, (key, entry, document))
                self._note_identity(document, key)
        self.connection.execute("UPDATE log SET written = ? WHERE written IS NULL", (written,))
        self.connection.execute("DELETE FROM journal")

    def _note_identity(self, document: int, key: bytes | None) -> None:
        identity = key and file_identity(self.path(key))
        self.connection.execute("UPDATE documents SET identity = ? WHERE id = ?", (identity, document))

    def rename(self, old: Path, new: Path) -> None:
        """The history of a file that was renamed outside docedit goes by its new name from now on."""
        query = "UPDATE documents SET path = ?, identity = ? WHERE path = ?"
        self.connection.execute(query, (self.key(new), file_identity(new), self.key(old)))

    def later_names(self, path: Path) -> list[Path]:
        """The present paths of the files that were moved away from there, the last first."""
        query = """
            SELECT path FROM parts JOIN documents ON documents.id = document JOIN log ON log.id = entry
            WHERE old_path = ? AND old_path != new_path AND written ORDER BY entry DESC"""
        return [self.path(key) for (key,) in self.connection.execute(query, (self.key(path),))]

    def moves_since(self, moment: float) -> list[tuple[float, bytes, bytes]]:
        """The time, the old key and the new key of each move that was written since then, oldest first."""
        query = """
            SELECT time, old_path, new_path FROM parts JOIN log ON id = entry
            WHERE old_path != new_path AND written AND time > ? ORDER BY time"""
        return self.connection.execute(query, (moment,)).fetchall()

    def document_at(self, key: bytes) -> int | None:
        query = "SELECT id FROM documents WHERE path = ? ORDER BY last_written DESC"
        row = self.connection.execute(query, (key,)).fetchone()
        return row[0] if row else None

    def latest_text(self, document: int) -> snapshots.Snapshot | None:
        """The file as the log last saw it."""
        query = """
            SELECT CASE WHEN written THEN after ELSE before END FROM parts JOIN log ON id = entry
            WHERE document = ? ORDER BY parts.rowid DESC"""
        row = self.connection.execute(query, (document,)).fetchone()
        return snapshots.load_if_sound(self.connection, row[0]) if row else None

    def note_reply(self, id: int, reply: str) -> None:
        self.connection.execute("INSERT OR IGNORE INTO reply_digests VALUES (?, ?)", (reply_digest(reply), id))

    def ids_with_reply(self, reply: str) -> set[int]:
        rows = self.connection.execute("SELECT entry FROM reply_digests WHERE digest = ?", (reply_digest(reply),))
        return {id for (id,) in rows}

    def prune(self, cutoff: float, keep: int) -> dict[int, int]:
        """Delete the edits from before `cutoff` that are not among any file's last `keep`.

        An edit goes with its undos and redos, and is as old as the newest of them. Returns each one's number of rows.
        """
        query = """
            SELECT coalesce(target, id) AS edit, max(time), count(DISTINCT id), group_concat(DISTINCT document)
            FROM log JOIN parts ON entry = id GROUP BY edit ORDER BY edit DESC"""
        newer: Counter[str] = Counter()
        deleted = {}
        for id, newest, rows, listed in self.connection.execute(query).fetchall():
            documents = listed.split(",")
            if newest <= cutoff and all(newer[document] >= keep for document in documents):
                deleted[id] = rows
            newer.update(documents)
        self.connection.executemany("DELETE FROM log WHERE id = ?", [(id,) for id in deleted])
        self.connection.execute("DELETE FROM documents WHERE id NOT IN (SELECT document FROM parts)")
        users = "SELECT base, before, after FROM parts UNION SELECT old, old, new FROM journal"
        snapshots.drop_unused(self.connection, users)
        return deleted


def _replay(reversal: Entry, undos: list[Entry]) -> None:
    """Add an undo to its edit's undos, or take away those that a redo reverses."""
    if reversal.kind == "undo":
        undos.append(reversal)
        return
    for undo in undos[-reversal.steps :]:
        undo.reversed_by.append(reversal)
    del undos[-reversal.steps :]
