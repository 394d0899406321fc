"""The private folder, the SQLite file in it, and the locks."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

from docedit.errors import DoceditError
from docedit.history.disk import explained, write_private
from docedit.project.folder import PROJECT_FOLDER

FORMAT_VERSION = 1
_PATIENCE_SECONDS = 60
_GIT_IGNORE = "/*\n!/config.toml\n!/memory/\n/memory/*\n!/memory/items/\n"
_SCHEMA = (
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
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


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


def digest(text: str) -> bytes:
    return sha256(text.encode("utf-8", "surrogatepass")).digest()


def insert(connection: sqlite3.Connection, query: str, *values: object) -> int:
    """Run an INSERT and return the new row's id."""
    return cast(int, connection.execute(query, values).lastrowid)


class Database:
    """Holds no open connection, so it can be shared among threads."""

    def __init__(self, project: Path) -> None:
        self.folder = project / PROJECT_FOLDER
        self.file = self.folder / "history.db"
        self.replies = self.folder / "replies"
        self._locks = self.folder / "locks"

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A steady view of the log, which is empty if there is none yet."""
        if self.file.exists():
            with self._connected() as connection:
                connection.execute("BEGIN")
                if self._version(connection):
                    yield connection
                    return
        with closing(sqlite3.connect(":memory:")) as empty:
            _create_tables(empty)
            yield empty

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is on disk when the block ends."""
        self.make_folder(self.folder)
        with self._connected() as connection:
            connection.execute("BEGIN IMMEDIATE")
            if not self._version(connection):
                self.file.chmod(0o600)
                _create_tables(connection)
            yield connection
            connection.execute("COMMIT")

    def shrink(self) -> None:
        with self._connected() as connection:
            connection.execute("VACUUM")

    @contextmanager
    def lock(self, key: bytes) -> Iterator[None]:
        """Keep other threads and processes away from one document.

        SQLite's lock on an empty file is portable, ends with its process, and costs no further import.
        """
        self.make_folder(self._locks)
        file = self._locks / sha256(key).hexdigest()[:16]
        with self._explained(), closing(self._open(file)) as connection:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
            yield

    def make_folder(self, folder: Path) -> None:
        with self._explained():
            _refuse_link(self.folder).mkdir(mode=0o700, exist_ok=True)
            if not self.file.exists():
                self.folder.chmod(0o700)
            if not (ignore := self.folder / ".gitignore").exists():
                write_private(ignore, _GIT_IGNORE)
            _refuse_link(folder).mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), closing(self._open(self.file)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = EXTRA")
            yield connection

    def _open(self, file: Path) -> sqlite3.Connection:
        return sqlite3.connect(_refuse_link(file), timeout=_PATIENCE_SECONDS, isolation_level=None)

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise DoceditError(
                f"{self.file} has format {version}, and this docedit reads up to {FORMAT_VERSION}. Upgrade docedit."
            )
        return version

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with explained(f"keep the history in {self.folder}"):
                yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                next_step = "Run again when the other docedit has finished."
            else:
                next_step = "Check its permissions and the free space; if it is damaged, move it away to start anew."
            raise DoceditError(f"Cannot use {self.file}: {error}. {next_step}") from error


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)


def _refuse_link(path: Path) -> Path:
    # A clone could otherwise steer private text, or a deletion, to any place on the machine.
    if path.is_symlink():
        raise DoceditError(f"{path} is a symbolic link, and the history is only kept inside the project. Remove it.")
    return path
