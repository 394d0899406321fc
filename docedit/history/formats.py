"""The tables of `history.db`, as the migrations that build them. A released migration never changes.

Nothing else knows the earlier formats.
"""

import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from docedit.errors import DoceditError
from docedit.history import snapshots
from docedit.markdown.document import Document
from docedit.markdown.tidy import removal
from docedit.storage.database import Migration
from docedit.storage.files import Replacement, real_path
from docedit.storage.platforms import file_identity
from docedit.text.changeset import joined

Json = dict[str, Any]

_FORMAT_1 = (
    snapshots.TABLE,
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, file, time, kind, target,
        base, before, after, changes, whole, session, way_back)""",
    "CREATE TABLE landings (entry, landed)",
    "CREATE TABLE replies (entry, digest)",
)

_FORMAT_2 = (
    # One row for each Entry. `written` is NULL while its files are being written.
    """CREATE TABLE log (
        id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, time REAL NOT NULL, kind TEXT NOT NULL,
        target INTEGER REFERENCES log ON DELETE CASCADE, changes TEXT NOT NULL, whole INTEGER NOT NULL,
        steps INTEGER NOT NULL, written INTEGER, session BLOB)""",
    # A file through all its names. Of several at one path, the one with the latest `last_written` entry is there.
    "CREATE TABLE documents (id INTEGER PRIMARY KEY, path BLOB NOT NULL, last_written INTEGER NOT NULL DEFAULT 0)",
    # One row for each FileEdit. `base`, `before` and `after` are texts, and `details` holds what takes it back.
    """CREATE TABLE parts (
        entry INTEGER NOT NULL REFERENCES log ON DELETE CASCADE, document INTEGER NOT NULL, old_path BLOB,
        new_path BLOB, base INTEGER NOT NULL, before INTEGER NOT NULL, after INTEGER NOT NULL, details BLOB)""",
    # One row for each file on disk of the operation that is being written. See writer.py.
    """CREATE TABLE journal (
        path BLOB PRIMARY KEY, old INTEGER, new INTEGER, mode INTEGER,
        has_edit INTEGER NOT NULL DEFAULT 0, under_way INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE reply_digests (
        digest BLOB, entry INTEGER REFERENCES log ON DELETE CASCADE, PRIMARY KEY (entry, digest)) WITHOUT ROWID""",
    "CREATE INDEX log_by_target ON log (target)",
    "CREATE INDEX log_unfinished ON log (id) WHERE written IS NULL",
    "CREATE INDEX documents_by_path ON documents (path)",
    "CREATE INDEX parts_by_entry ON parts (entry)",
    "CREATE INDEX parts_by_document ON parts (document)",
    "CREATE INDEX moves ON parts (old_path) WHERE old_path != new_path",
    "INSERT INTO sqlite_sequence SELECT 'log', seq FROM sqlite_sequence WHERE name = 'entries'",
    """INSERT INTO log SELECT id, id, time, kind, target, changes, whole, 1, landed, session
        FROM entries LEFT JOIN landings ON entry = id ORDER BY id""",
    "INSERT INTO documents SELECT NULL, file, max(id) FROM entries GROUP BY file",
    """INSERT INTO parts SELECT entries.id, documents.id, file, file, base, before, after, way_back
        FROM entries JOIN documents ON path = file""",
    "INSERT INTO reply_digests SELECT digest, entry FROM replies",
    "DROP TABLE replies",
    "DROP TABLE landings",
    "DROP TABLE entries",
)


def _to_format_2(connection: Connection) -> None:
    """Each entry becomes an operation over one file, and a run of its own. Ids stay."""
    for statement in _FORMAT_2:
        connection.execute(statement)
    query = "SELECT id, written, session, old_path, base, before, after, details FROM log JOIN parts ON entry = id"
    for id, written, session, name, base, before, after, details in connection.execute(query).fetchall():
        if written is None:
            connection.execute("UPDATE log SET written = 0 WHERE id = ?", (id,))
            connection.execute("INSERT OR IGNORE INTO journal (path) VALUES (?)", (name,))
        # A damaged entry stays damaged, and does not keep the others from opening.
        with suppress(DoceditError, OSError):
            if written is None and _was_written(connection, name, before, after):
                connection.execute("UPDATE log SET written = 1 WHERE id = ?", (id,))
            if session and (markers := _shared_markers(connection, snapshots.unpack(session)["outcome"], name, base)):
                details = snapshots.pack(snapshots.unpack(details) | {"markers": markers})
                connection.execute("UPDATE parts SET details = ? WHERE entry = ?", (details, id))


def _was_written(connection: Connection, name: bytes, before: int, after: int) -> bool:
    project = _project(connection)
    old, new = (snapshots.load(connection, id).text for id in (before, after))
    replacement = Replacement(project / os.fsdecode(name), old, new)
    if not replacement.path.is_relative_to(project):
        return False
    replacement.mend_links()
    return replacement.happened()


def _shared_markers(connection: Connection, outcome: Json, name: bytes, base: int) -> list[object]:
    """Format 1 worked these out from the outcome at each undo."""
    served = defaultdict(list)
    for change in outcome.get("changes", ()):
        for number in change["markers"]:
            served[number].append(change["number"])
    shared = {
        (marker["line"], marker["instruction"]): served[marker["number"]]
        for marker in outcome.get("markers", ())
        if marker["status"] == "done" and len(served[marker["number"]]) > 1
    }
    if not shared:
        return []
    text = snapshots.load(connection, base).text
    document = Document(text, Path(os.fsdecode(name)).suffix, outcome.get("in_code", False))
    return [
        (changes, document.source.to_raw(removal(document.text, [marker.span])).edits)
        for marker in document.markers
        if (changes := shared.get((marker.line, marker.instruction)))
    ]


def _to_format_3(connection: Connection) -> None:
    """A document gets its file's `identity`, by which it is known after a rename. Sessions get one shape."""
    connection.execute("ALTER TABLE documents ADD COLUMN identity TEXT")
    connection.execute("CREATE INDEX documents_by_identity ON documents (identity)")
    _convert_sessions(connection)
    for id, name in connection.execute("SELECT id, path FROM documents").fetchall():
        identity = file_identity(_project(connection) / os.fsdecode(name))
        connection.execute("UPDATE documents SET identity = ? WHERE id = ?", (identity, id))


def _convert_sessions(connection: Connection) -> None:
    # By instruction, the model's latest answer. Format 1 did not note which answer it appended.
    answers: dict[str, str] = {}
    query = """
        SELECT id, kind, session, coalesce(old_path, new_path), base FROM log
        JOIN parts ON parts.rowid = (SELECT min(rowid) FROM parts WHERE entry = id)
        WHERE session NOT NULL ORDER BY id"""
    for id, kind, packed, path, base in connection.execute(query).fetchall():
        # A damaged entry stays damaged, and does not keep the others from opening.
        with suppress(DoceditError, LookupError):
            session = snapshots.unpack(packed)
            if not (outcome := session["outcome"]):
                continue
            answers |= {old["instruction"]: old["message"] for old in outcome["markers"] if old["status"] == "answered"}
            if kind == "append" and not session["questions"]:
                session["questions"] = [
                    (asked, answers[asked]) for asked in session["instructions"] if asked in answers
                ]
            session["outcome"] = _outcome(outcome)
            if session.get("proposal"):
                session["proposal"] = _proposal(session["proposal"])
            elif text := snapshots.load_if_sound(connection, base):
                session["proposal"] = _proposal_of_format_1(kind, outcome, os.fsdecode(path), text.text)
            connection.execute("UPDATE log SET session = ? WHERE id = ?", (snapshots.pack(session), id))


def _outcome(old: Json) -> Json:
    """It was stored as `--json` shows it."""
    problems = [
        problem | {"message": re.sub(r"\AChanges? \d+(?: and \d+)*: ", "", problem["message"])}
        for problem in old.get("problems", ())
    ]
    tokens = {name if name == "estimated" else f"{name}_tokens": count for name, count in old["tokens"].items()}
    return old | {"problems": problems, "tokens": tokens, "markers": _markers(old["markers"])}


def _markers(markers: list[Json]) -> list[Json]:
    return [
        old | {"status": "partly done"} if old.get("partly") and old["status"] == "not done" else old for old in markers
    ]


def _proposal(old: Json) -> Json:
    """One file kept its reply and its rules itself, and several kept theirs in the proposal."""
    first, files = old["files"][0], old["files"]
    new = old | {
        "files": [file | {"markers": _markers(file["markers"])} for file in files],
        "problems": [problem for file in files for problem in file["problems"]],
        "refused": any(file["refused"] for file in files),
        "citable": first.get("citable", ()),
    }
    if "places" in old:
        reach = {"places": old["places"], "protected": old["protected"]}
        return new | {"reach": reach, "task_files": old["homes"], "reply": old["whole_reply"]}
    shown = {first["rules"]["name"]: first["seen"]} if first["seen"] else None
    own = {name: first[name] for name in ("reply", "left_out", "held", "notes")}
    return (
        new
        | own
        | {"reach": None, "shown": shown, "force": first["rules"]["force"], "partial": first["rules"]["partial"]}
    )


def _proposal_of_format_1(kind: str, outcome: Json, name: str, text: str) -> Json:
    """Its rules stood among the outcome's keys. Its reply is in a file, and is merged when it is asked for."""
    document = Document(text, Path(name).suffix, outcome.get("in_code", False))
    idle = ("waiting", "empty", "locked", "skipped", "removed")
    markers = [old if old["status"] in idle else old | {"status": "not done"} for old in outcome["markers"]]
    tasks = {marker["number"] for marker in markers if marker["status"] == "not done"}
    sections = (document.section_of(marker).span for marker in document.markers if marker.number in tasks)
    scope = joined(sections) if outcome.get("scope") == "section" else None
    rules = {"name": name, "tasks": tasks, "scope": scope or None}
    return {
        "kind": kind,
        "files": [{"in_code": document.in_code, "rules": rules, "markers": markers}],
        "reach": None,
        "shown": {name: outcome["seen"]} if outcome.get("seen") else None,
        "force": outcome.get("force", False),
        "partial": outcome.get("partial", False),
        "needs_review": outcome.get("small", False),
    }


def _project(connection: Connection) -> Path:
    return real_path(Path(connection.execute("PRAGMA database_list").fetchone()[2])).parents[1]


MIGRATIONS: tuple[Migration, ...] = (_FORMAT_1, _to_format_2, _to_format_3)
