"""Versions of a document, stored as short chains of edits that start from a whole copy."""

import json
import zlib
from contextlib import suppress
from sqlite3 import Connection
from typing import Any, NamedTuple

from docedit.errors import DoceditError
from docedit.storage.database import insert
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.diff import between
from docedit.text.digest import digest

# A text is stored whole, or as edits over its parent. No id is used twice, so a lost text stays missing.
TABLE = """CREATE TABLE texts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER, digest BLOB NOT NULL, data BLOB NOT NULL)"""
# Bounds the work of reading a text, and what one damaged row can take with it.
_LONGEST_CHAIN = 64


class DamagedError(DoceditError):
    def __init__(self) -> None:
        super().__init__(
            "A text that the history stored is missing or damaged, so nothing was changed. "
            "Restore .docedit/history.db from a backup, or make the change by hand."
        )


class Snapshot(NamedTuple):
    id: int
    text: str
    chain: int


def pack(value: object) -> bytes:
    # `list` takes the place of a set.
    return zlib.compress(json.dumps(value, ensure_ascii=False, default=list).encode("utf-8", "surrogatepass"))


def unpack(data: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(data))
    except (zlib.error, TypeError, ValueError) as error:
        raise DamagedError from error


def changes_over(text: str, edits: list[tuple[int, int, str]]) -> ChangeSet:
    """Stored edits as a ChangeSet."""
    try:
        return ChangeSet(len(text), tuple(Edit(*edit) for edit in edits))
    except (TypeError, ValueError) as error:
        raise DamagedError from error


def load(connection: Connection, id: int) -> Snapshot:
    """The text exactly as it was stored, or DamagedError."""
    rows = []
    link = id
    while link is not None:
        row = connection.execute("SELECT parent, digest, data FROM texts WHERE id = ?", (link,)).fetchone()
        if row is None or (row[0] is not None and row[0] >= link):
            raise DamagedError
        rows.append(row)
        link = row[0]
    text = ""
    for _, _, data in reversed(rows):
        text = changes_over(text, unpack(data)).apply(text)
    if digest(text) != rows[0][1]:
        raise DamagedError
    return Snapshot(id, text, len(rows))


def load_if_sound(connection: Connection, id: int) -> Snapshot | None:
    with suppress(DamagedError):
        return load(connection, id)
    return None


def store(connection: Connection, text: str, like: Snapshot | None, changes: ChangeSet | None = None) -> Snapshot:
    """Store `text`. `like` is an earlier version of it, and `changes` lead from there, if they are known."""
    if like and like.text == text:
        return like
    parent, edits, chain = None, _whole(text), 1
    if like and like.chain < _LONGEST_CHAIN:
        if changes is None:
            changes = between(like.text, text)
        parent, edits, chain = like.id, changes.edits, like.chain + 1
    query = "INSERT INTO texts (parent, digest, data) VALUES (?, ?, ?)"
    return Snapshot(insert(connection, query, parent, digest(text), pack(edits)), text, chain)


def drop_unused(connection: Connection, users: str) -> None:
    """Keep only the texts whose ids the query `users` gives. One whose parent goes becomes whole."""
    used = {id for ids in connection.execute(users) for id in ids}
    parents = connection.execute("SELECT id, parent FROM texts").fetchall()
    for id, parent in parents:
        if id in used and parent is not None and parent not in used and (kept := load_if_sound(connection, id)):
            connection.execute("UPDATE texts SET parent = NULL, data = ? WHERE id = ?", (pack(_whole(kept.text)), id))
    connection.executemany("DELETE FROM texts WHERE id = ?", [(id,) for id, _ in parents if id not in used])


def _whole(text: str) -> tuple[Edit, ...]:
    return (Edit(0, 0, text),)
