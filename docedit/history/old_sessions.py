"""Brings the outcomes and proposals of history formats 1 and 2 into the shape of format 3. Nothing else knows them."""

import os
import re
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from docedit.errors import DoceditError
from docedit.history import snapshots
from docedit.markdown.document import Document
from docedit.text.changeset import joined

Json = dict[str, Any]


def convert_sessions(connection: Connection) -> None:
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
