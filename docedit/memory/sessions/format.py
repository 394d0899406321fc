"""A session's file: one line of JSON, then one line for each later event."""

import json
import re
from datetime import datetime
from hashlib import sha256
from typing import Any

from docedit.memory.sessions.model import ASSISTANT, PLAN_OPENING, SessionFile, SessionRecord
from docedit.memory.terms import without_surrogates

FORMAT_VERSION = 3


def file_name(session_id: str) -> str:
    # The digest keeps ids apart that differ only in what a file name cannot hold.
    digest = sha256(session_id.encode("utf-8", "replace")).hexdigest()[:12]
    readable = re.sub(r"[^a-z0-9]", "-", session_id.lower())[:48]
    return f"{readable}-{digest}.jsonl"


def render(session: SessionRecord) -> str:
    fields = {"version": FORMAT_VERSION, **dict(session), "started": session.started.isoformat()}
    del fields["events"]
    lines = [fields, *(event._asdict() for event in session.events)]
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def parse(text: str) -> SessionRecord:
    """Raises ValueError, saying what is wrong."""
    try:
        fields, *events = (_json(line) for line in text.removeprefix("\ufeff").split("\n") if line.strip())
        if fields["version"] <= FORMAT_VERSION:
            started = datetime.fromisoformat(fields["started"])
            session = SessionRecord.model_validate({**fields, "started": started, "events": events})
            return _migrated(session, fields)
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError("it is not a session record") from None
    raise ValueError("a newer docedit wrote it, so upgrade docedit")


def _json(line: str) -> Any:
    value = json.loads(line)
    if "\\ud" in line:
        return json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))
    return value


def _migrated(session: SessionRecord, fields: dict[str, Any]) -> SessionRecord:
    """All that is known of formats 1 and 2. Format 3 may hold their events, if it added to such a session."""
    if fields["version"] < FORMAT_VERSION:
        if named := re.fullmatch(r"edit-\d+-\d+-(\d{1,15})", session.id):
            # Each edit was a session named after it, and the edits of one instruction shared a batch.
            edit = SessionFile(int(named[1]), session.file, tuple(range(len(session.turns))))
            batch = fields.get("batch")
            session = session.replace(edits=(edit,), conversation=f"edit-{batch}" if batch else "")
        elif session.source == "claude-code":
            # A plan was taken for the user's words.
            turns = [(ASSISTANT if PLAN_OPENING.match(text) else speaker, text) for speaker, text in session.turns]
            session = session.replace(turns=tuple(turns))
    # An event named no edit, since its session had only one.
    edit_ids = tuple(edit.id for edit in session.edits)
    return session.replace(events=tuple(event._replace(edits=event.edits or edit_ids) for event in session.events))
