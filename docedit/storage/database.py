"""Opening a SQLite file, bringing it up to the present format, and using one as a lock."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

from docedit.errors import DoceditError
from docedit.storage.folder import refuse_link

# Takes a database from the version before it to its own: statements to run, or a function.
Migration = Sequence[str] | Callable[[sqlite3.Connection], None]


class BusyError(DoceditError):
    """Another thread or process held the database, or the lock, until the time-out."""


@contextmanager
def connect(file: Path | None, if_damaged: str, timeout: float = 60) -> Iterator[sqlite3.Connection]:
    """A connection that begins no transaction by itself. Without a `file`, the database is in memory.

    A SQLite error inside the block is raised as a DoceditError, with `if_damaged` as its last advice.
    """
    target = refuse_link(file) if file else ":memory:"
    try:
        with closing(sqlite3.connect(target, timeout=timeout, isolation_level=None)) as connection:
            # The file may come from a stranger's clone.
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
    except sqlite3.Error as error:
        cause = f"Cannot use {file}: {error}."
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise BusyError(f"{cause} Run again when the other docedit has finished.") from error
        raise DoceditError(f"{cause} Check its permissions and the free space. {if_damaged}") from error


def format_version(connection: sqlite3.Connection, migrations: Sequence[Migration]) -> int:
    """The stored version, which is 0 for a new database. One that a later docedit wrote is refused."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        file = connection.execute("PRAGMA database_list").fetchone()[2]
        raise DoceditError(
            f"{file} has format {version}, and this docedit reads up to {len(migrations)}. Upgrade docedit."
        )
    return version


def migrate(connection: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """Run the migrations that the database lacks. The caller holds a write transaction, so all run or none."""
    missing = migrations[format_version(connection, migrations) :]
    for migration in missing:
        if callable(migration):
            migration(connection)
        else:
            for statement in migration:
                connection.execute(statement)
    if missing:
        connection.execute(f"PRAGMA user_version = {len(migrations)}")


def insert(connection: sqlite3.Connection, query: str, *values: object) -> int:
    """Run an INSERT and return the new row's id."""
    return cast(int, connection.execute(query, values).lastrowid)


@contextmanager
def locked(file: Path, timeout: float = 60) -> Iterator[None]:
    """Hold the lock that `file` stands for against other threads and processes, or raise BusyError.

    SQLite's lock on an empty file is portable, ends with its process, and costs no further import.
    """
    with connect(file, "It is only a lock, and can be deleted.", timeout) as connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN IMMEDIATE")
        yield
