"""Sends a waiting session to a model, and queues what it proposes."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from docedit.harness.extract import BadReply, without_thinking
from docedit.history.database import Database
from docedit.memory import proposals, sessions
from docedit.memory.index import sync_items, sync_sessions
from docedit.memory.reading import Reading
from docedit.memory.redaction import redact_own_keys
from docedit.memory.sorting import Sorting
from docedit.memory.store import Store, opened
from docedit.models.base import CutOffError, Model, OnProgress, Usage


class Extraction(NamedTuple):
    usage: Usage
    proposed: int = 0
    # Some of the user's words did not fit in the one call.
    shortened: bool = False
    # Why the reply was of no use. The session then still waits.
    problem: str = ""


def inbox(store: Store) -> list[str]:
    """The ids of the sessions that no model has read yet, the oldest first."""
    sync_sessions(store)
    query = "SELECT name FROM sessions WHERE name NOT IN (SELECT session FROM extracted) ORDER BY time, name"
    return [name for (name,) in store.db.execute(query)]


def extract(project: Path, session_id: str, model: Model, confidence: float, on_progress: OnProgress) -> Extraction:
    """At most one call. The session leaves the inbox in the transaction that queues its proposals."""
    # A second `memory save` waits here, and then finds the session read.
    with Database(project).lock(b"\0extractor"):
        return _extract(project, session_id, model, confidence, on_progress)


def _extract(project: Path, session_id: str, model: Model, confidence: float, on_progress: OnProgress) -> Extraction:
    small, window = model.small, model.window()
    with opened(project) as store:
        if session_id not in inbox(store):
            return Extraction(Usage())
        sync_items(store)
        session = sessions.load(store, session_id)
        # The rules may have learnt of new secrets since it was stored.
        session = session._replace(turns=tuple((who, redact_own_keys(text)) for who, text in session.turns))
        job = Sorting(session) if small else Reading(store, session, window)
    usage = Usage()
    entries: list[object] | None = []
    if request := job.request():
        try:
            completion = model.complete(request, on_progress)
        except CutOffError as error:
            return Extraction(error.partial.usage, problem="the model's reply was cut off")
        usage, entries = completion.usage, job.entries(_object_in(completion.text))
    if entries is None:
        return Extraction(usage, problem="the model's reply was not the JSON that was asked for")
    with opened(project) as store:
        sync_items(store)
        before = proposals.count_waiting(store)
        proposals.propose(store, session, entries, confidence)
        store.db.execute("INSERT OR IGNORE INTO extracted VALUES (?)", (session_id,))
        return Extraction(usage, proposals.count_waiting(store) - before, job.shortened)


def _object_in(reply: str) -> dict[str, Any]:
    try:
        text = without_thinking(reply)
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
    except (BadReply, ValueError, RecursionError):
        return {}
    return found
