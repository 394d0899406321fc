"""The log's rows: appending them, reading them, and what they add up to."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any, NamedTuple

from docedit.history import snapshots
from docedit.history.database import pack, unpack
from docedit.history.records import Kind, Session, State
from docedit.storage.database import insert
from docedit.text.changeset import ChangeSet
from docedit.text.digest import digest
from docedit.text.source import Source

_SELECT_ROWS = """
    SELECT id, file, time, kind, target, base, before, after, changes, whole, landed
    FROM entries LEFT JOIN landings ON entry = id WHERE file = ?"""


class Row(NamedTuple):
    id: int
    file: bytes
    time: float
    kind: Kind
    target: int | None
    base: int
    before: int
    after: int
    changes_json: str
    # Whether an undo leaves nothing of its session.
    whole: bool
    # None until it is known whether the file took the new text.
    landed: bool | None

    @property
    def changes(self) -> tuple[int, ...]:
        return tuple(json.loads(self.changes_json))

    @property
    def wrote(self) -> bool:
        return bool(self.landed) and self.before != self.after


@dataclass(frozen=True)
class Draft:
    """An entry to be appended. `edits` lead from `before` to `after`."""

    kind: Kind
    before: str
    edits: ChangeSet
    session: Session | None = None
    base: str | None = None
    # Over `after`; None for a change that typing has made inseparable.
    reverts: Mapping[int, ChangeSet | None] = field(default_factory=dict)
    target: int | None = None
    changes: tuple[int, ...] = ()
    whole: bool = True
    # What takes it back, where that is not the inverse of `edits`.
    inverse: ChangeSet | None = None


class WayBack(NamedTuple):
    """What takes an entry back, whole and by single changes, over the text `after` it."""

    after: str
    inverse: ChangeSet
    reverts: dict[int, ChangeSet | None]


def append(connection: Connection, file: bytes, draft: Draft, after_text: str) -> int:
    newest = connection.execute("SELECT after FROM entries WHERE file = ? ORDER BY id DESC", (file,)).fetchone()
    like = snapshots.load_if_sound(connection, newest[0]) if newest else None
    base = snapshots.store(connection, draft.before if draft.base is None else draft.base, like)
    before = snapshots.store(connection, draft.before, base)
    after = snapshots.store(connection, after_text, before, draft.edits)
    way_back = {
        "inverse": (draft.inverse or draft.edits.invert(draft.before)).edits,
        "reverts": [(number, None if revert is None else revert.edits) for number, revert in draft.reverts.items()],
    }
    session = draft.session and pack(vars(draft.session) | {"outcome": dict(draft.session.outcome)})
    id = insert(
        connection,
        "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(file, time.time(), draft.kind, draft.target, base.id, before.id, after.id),
        *(json.dumps(draft.changes), draft.whole, session, pack(way_back)),
    )
    for reply in draft.session.replies if draft.session else ():
        note_reply(connection, id, reply)
    if before.id == after.id:
        # An undo counts even if it finds its work done, so that the next one moves on.
        note_landing(connection, id, draft.session is None)
    return id


def note_landing(connection: Connection, id: int, landed: bool) -> None:
    connection.execute("INSERT INTO landings VALUES (?, ?)", (id, landed))


def note_reply(connection: Connection, id: int, reply: str) -> None:
    connection.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", (id, reply_digest(reply)))


def reply_digest(reply: str) -> bytes:
    return digest(Source(reply).text.strip())


def rows_of(connection: Connection, file: bytes) -> list[Row]:
    return [Row(*row) for row in connection.execute(f"{_SELECT_ROWS} ORDER BY id", (file,))]


def unsettled_row(connection: Connection, file: bytes) -> Row | None:
    row = connection.execute(f"{_SELECT_ROWS} AND landed IS NULL", (file,)).fetchone()
    return Row(*row) if row else None


def file_of(connection: Connection, id: int) -> bytes | None:
    row = connection.execute("SELECT file FROM entries WHERE id = ?", (id,)).fetchone() if 0 < id < 2**63 else None
    return row[0] if row else None


def session_of(connection: Connection, row: Row) -> Session:
    stored = _unpacked(connection, "SELECT session FROM entries WHERE id = ?", row)
    lists = {
        "instructions": tuple(stored["instructions"]),
        "replies": tuple(stored["replies"]),
        "questions": tuple(map(tuple, stored["questions"])),
    }
    return Session(**stored | lists)


def way_back_of(connection: Connection, row: Row) -> WayBack:
    stored = _unpacked(connection, "SELECT way_back FROM entries WHERE id = ?", row)
    after = snapshots.load(connection, row.after).text
    reverts = {
        number: None if edits is None else snapshots.changes_over(after, edits) for number, edits in stored["reverts"]
    }
    return WayBack(after, snapshots.changes_over(after, stored["inverse"]), reverts)


def _unpacked(connection: Connection, query: str, row: Row) -> Any:
    found = connection.execute(query, (row.id,)).fetchone()
    return unpack(found[0] if found else b"")


class Timeline:
    """One file's rows, oldest first, replayed to find what is undone at present."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        # The undos that a plain redo reverses, last one on top. A new edit empties it, as in an editor.
        self.redoable: list[Row] = []
        # By session: the undos in force, and the newest undo or redo.
        self.undos: dict[int, list[Row]] = defaultdict(list)
        self.last_reversal: dict[int, Row] = {}
        for row in rows:
            if not row.landed:
                continue
            if row.target is None:
                self.redoable.clear()
                continue
            self.last_reversal[row.target] = row
            if row.kind == "undo":
                self.undos[row.target].append(row)
                self.redoable.append(row)
            elif (undo := self.undos[row.target].pop()) in self.redoable:
                self.redoable.remove(undo)

    def state(self, row: Row) -> State:
        if not row.landed:
            return "not written"
        if row.kind == "undo" and row.target is not None:
            return "applied" if row in self.undos[row.target] else "undone"
        if undos := self.undos[row.id]:
            return "undone" if undos[-1].whole else "partly undone"
        return "applied"

    def in_force(self, row: Row) -> bool:
        """Whether this is a session of which something is still in the file."""
        return row.target is None and self.state(row) in ("applied", "partly undone")

    def undone_changes(self, row: Row) -> tuple[int, ...]:
        if row.target is None and self.state(row) == "undone":
            return row.changes
        return tuple(sorted(number for undo in self.undos[row.id] for number in undo.changes))
