"""Locks between threads and processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docedit.storage.database import connect


@contextmanager
def locked(file: Path, timeout: float = 60) -> Iterator[None]:
    """Hold the lock that `file` stands for, or raise BusyError after `timeout` seconds.

    SQLite's lock on an empty file is portable, ends with its process, and costs no further import.
    """
    with connect(file, "It is only a lock, and can be deleted.", timeout) as connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN IMMEDIATE")
        yield
