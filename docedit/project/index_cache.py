"""Keeps the link index between runs, in `.docedit/links.db`. A file that cannot be used is passed over."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.storage.database import BusyError, connect, format_version, migrate
from docedit.storage.folder import PROJECT_FOLDER, private_folder, refuse_link

_FILE_NAME = "links.db"
# Add one whenever pages come to be read differently.
_READINGS = 8
_MIGRATIONS = (
    ("CREATE TABLE pages (path BLOB PRIMARY KEY, stamp TEXT, digest BLOB, names TEXT, keys TEXT, page TEXT)",),
    *[("DELETE FROM pages",)] * _READINGS,
)
_SECONDS_TO_WAIT = 1


class CachedPage(NamedTuple):
    # The file's size and times when it was read. Empty where those cannot be relied on.
    stamp: str
    digest: bytes
    # Its `Page.names`, and the `link_keys` of its links, each joined by spaces.
    names: str
    keys: str
    # The Page, as JSON.
    page: str


def load_entries(project: Path) -> dict[str, CachedPage]:
    file, root = project / PROJECT_FOLDER / _FILE_NAME, project.as_posix()
    with suppress(DoceditError, OSError):
        if refuse_link(file.parent).is_dir() and file.is_file():
            with connect(file, "", _SECONDS_TO_WAIT) as connection:
                if format_version(connection, _MIGRATIONS) == len(_MIGRATIONS):
                    rows = connection.execute("SELECT * FROM pages")
                    return {root + os.fsdecode(path): CachedPage(*entry) for path, *entry in rows}
    return {}


def save_entries(project: Path, saved: Mapping[str, CachedPage], entries: Mapping[str, CachedPage]) -> bool:
    """Write what differs from `saved`, and say whether that was done."""
    if saved == entries:
        return False

    def key(path: str) -> bytes:
        return os.fsencode(path.removeprefix(project.as_posix()))

    file = project / PROJECT_FOLDER / _FILE_NAME
    try:
        private_folder(project)
        with connect(file, "", _SECONDS_TO_WAIT) as connection:
            connection.execute("BEGIN IMMEDIATE")
            migrate(connection, _MIGRATIONS)
            connection.executemany(
                "DELETE FROM pages WHERE path = ?", ((key(path),) for path in saved.keys() - entries)
            )
            changed = ((key(path), *entry) for path, entry in entries.items() if saved.get(path) != entry)
            connection.executemany("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", changed)
            connection.execute("COMMIT")
    except DoceditError as error:
        if isinstance(error.__cause__, sqlite3.DatabaseError) and not isinstance(error, BusyError):
            # It is damaged, and the next run makes a new one.
            with suppress(OSError):
                file.unlink()
        return False
    return True
