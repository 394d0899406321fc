"""The private folder, the SQLite file in it, and the locks."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from docedit.errors import DoceditError
from docedit.project.folder import PROJECT_FOLDER
from docedit.storage.database import connect, format_version, migrate
from docedit.storage.files import explained
from docedit.storage.folder import private_folder
from docedit.storage.locks import locked

_IF_DAMAGED = "If it is damaged, move it away to start anew."
_FORMAT_1 = (
    # A text is stored whole, or as edits over its parent. No id is used twice, so a lost text stays missing.
    """CREATE TABLE texts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER, digest BLOB NOT NULL, data BLOB NOT NULL)""",
    # `target` is the session that an undo or a redo concerns; `base` is the text that a session worked on.
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, file BLOB NOT NULL, time REAL NOT NULL, kind TEXT NOT NULL,
        target INTEGER REFERENCES entries ON DELETE CASCADE,
        base INTEGER NOT NULL, before INTEGER NOT NULL, after INTEGER NOT NULL,
        changes TEXT NOT NULL, whole INTEGER NOT NULL, session BLOB, way_back BLOB)""",
    "CREATE INDEX entries_by_file ON entries (file)",
    "CREATE INDEX entries_by_target ON entries (target)",
    # An entry goes in before the file is touched, and its landing once it is known what became of the write.
    "CREATE TABLE landings (entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, landed INTEGER NOT NULL)",
    """CREATE TABLE replies (
        entry INTEGER REFERENCES entries ON DELETE CASCADE, digest BLOB, PRIMARY KEY (entry, digest)) WITHOUT ROWID""",
)
_MIGRATIONS = (_FORMAT_1,)


class DamagedError(DoceditError):
    def __init__(self) -> None:
        super().__init__(
            "A text that the history stored is missing or damaged, so nothing was changed. "
            f"Restore {PROJECT_FOLDER}/history.db from a backup, or make the change by hand."
        )


def pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value, ensure_ascii=False).encode("utf-8", "surrogatepass"))


def unpack(data: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(data))
    except (zlib.error, TypeError, ValueError) as error:
        raise DamagedError from error


class Database:
    """Holds no open connection, so it can be shared among threads."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self.folder = project / PROJECT_FOLDER
        self.file = self.folder / "history.db"
        self.replies = self.folder / "replies"

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A steady view of the log, which is empty if there is none yet."""
        if self.file.exists():
            with self._connected() as connection:
                connection.execute("BEGIN")
                if format_version(connection, _MIGRATIONS):
                    yield connection
                    return
        with connect(None, _IF_DAMAGED) as empty:
            migrate(empty, _MIGRATIONS)
            yield empty

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is on disk when the block ends."""
        private_folder(self._project)
        with self._connected() as connection:
            connection.execute("BEGIN IMMEDIATE")
            if not format_version(connection, _MIGRATIONS):
                self.file.chmod(0o600)
            migrate(connection, _MIGRATIONS)
            yield connection
            connection.execute("COMMIT")

    def shrink(self) -> None:
        with self._connected() as connection:
            connection.execute("VACUUM")

    def lock(self, key: bytes) -> AbstractContextManager[None]:
        """Keep other threads and processes away from one document."""
        return locked(private_folder(self._project, "locks") / sha256(key).hexdigest()[:16])

    def make_folder(self, folder: Path) -> None:
        private_folder(self._project, folder.name)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with explained(f"keep the history in {self.folder}"), connect(self.file, _IF_DAMAGED) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = EXTRA")
            yield connection
