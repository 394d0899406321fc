"""The side panel's entries: the same that `docedit log` and `docedit show` give."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from docedit.engine.apply import remedy_for
from docedit.engine.logged import gist, outcome_of, state_of
from docedit.engine.outcome import MarkerOutcome
from docedit.engine.process import was_interrupted
from docedit.errors import DoceditError
from docedit.history.records import Entry
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.project.folder import find_project
from docedit.text.diff import hunks
from docedit.text.source import Source
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.telling import told

routes = Routes()


@routes.add("history")
def entries(site: Site, file: str, count: int) -> dict[str, Any]:
    """The newest `count` entries, and the edits that Undo AI and Redo would act on."""
    path = site.document(file)
    log = History(find_project(path)).log(path)
    in_force = [entry for entry in log if entry.in_force]
    return {
        "entries": [_described(entry, log, file) for entry in log[:count]],
        "more": len(log) > count,
        "undo": next((entry.id for entry in in_force if entry.kind in ("process", "apply")), None),
        "redo": next((entry.target for entry in in_force if entry.kind == "undo"), None),
    }


@routes.add("entry")
def entry(site: Site, file: str, id: int) -> dict[str, Any]:
    path = site.document(file)
    detail = History(find_project(path)).get(id)
    if detail.path != path:
        raise DoceditError(f"Entry {id} is not one of {file}. Reload the page.")
    replies = detail.session.replies if detail.session else ()
    return {"before": Source(detail.before).text, "after": Source(detail.after).text, "replies": replies}


def is_appended(answered: MarkerOutcome, id: int, log: Sequence[Entry]) -> bool:
    """Whether an answer of entry `id` was appended, and that is not undone."""
    return any(
        answered.instruction in one.session.instructions and _added(one.path, one.id, one.time, answered.message)
        for one in log
        if one.id > id and one.kind == "append" and one.in_force and one.session
    )


@lru_cache(maxsize=1000)
def _added(path: Path, id: int, time: datetime, words: str) -> bool:
    """Tells apart the answers to one question that was asked twice."""
    try:
        detail = History(find_project(path)).get(id)
        # Without the markers, since the answer stood in one.
        texts = [Document(raw, path.suffix).clean for raw in (detail.before, detail.after)]
    except DoceditError:
        return False
    before, after, words = ("".join(text.split()) for text in (*texts, words))
    return after.count(words) > before.count(words)


def _described(entry: Entry, log: Sequence[Entry], file: str) -> dict[str, Any]:
    outcome, session = outcome_of(entry, file), entry.session
    earlier = next((one for one in log if one.id < entry.id), None)
    after_answers = bool(earlier and earlier.kind == "answer" and earlier.in_force and entry.kind == "process")
    answered = [one for one in outcome.markers if one.status == "answered"] if outcome else []
    return {
        "id": entry.id,
        "time": entry.time,
        "kind": entry.kind,
        "state": "cancelled" if outcome and was_interrupted(outcome) else state_of(entry),
        "gist": gist(entry),
        "outcome": outcome and told(outcome, after_answers),
        "appended": [one.number for one in answered if is_appended(one, entry.id, log)],
        "answers": [exchange for exchange in session.questions if exchange[1]] if session else [],
        "has_reply": bool(session and session.replies),
        "lines": None if entry.state == "not written" else _lines(entry.path, entry.id, entry.time),
        "remedy": remedy_for(entry, log),
    }


@lru_cache(maxsize=1000)
def _lines(path: Path, id: int, time: datetime) -> dict[str, int] | None:
    """`time` tells the entry from one of the same id in a history that was started anew."""
    try:
        detail = History(find_project(path)).get(id)
    except DoceditError:
        return None  # A lost text must not hide the rest of the history.
    found = hunks(Source(detail.before).text.splitlines(), Source(detail.after).text.splitlines())
    return {
        "added": sum(hunk.new_end - hunk.new_start for hunk in found),
        "removed": sum(hunk.old_end - hunk.old_start for hunk in found),
    }
