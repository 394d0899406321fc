"""Sends a waiting session to a model, and queues what it proposes."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from docedit.harness.extract import BadReply, without_thinking
from docedit.memory import proposals, sessions
from docedit.memory.inbox import inbox
from docedit.memory.index import sync_items
from docedit.memory.item import slug
from docedit.memory.outline import abridged
from docedit.memory.reading import Reading
from docedit.memory.redaction import redact_own_keys
from docedit.memory.sorting import Sorting
from docedit.memory.store import Store, opened
from docedit.models.base import CutOffError, Model, OnProgress, Usage
from docedit.storage.folder import private_folder
from docedit.storage.locks import locked

_LONGEST_SUMMARY = 400
_MOST_TOPICS = 5


class Extraction(NamedTuple):
    usage: Usage
    proposed: int = 0
    # Some of the user's words did not fit in the one call.
    shortened: bool = False
    # Why the reply was of no use. The session then still waits.
    problem: str = ""


def extract(project: Path, session_id: str, model: Model, confidence: float, on_progress: OnProgress) -> Extraction:
    """At most one call. The session leaves the inbox in the transaction that queues its proposals."""
    # A second `memory save` waits here, and then finds the session read.
    with locked(private_folder(project, "locks") / "extractor"):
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
    reply: dict[str, Any] = {}
    entries: list[object] | None = []
    if request := job.request():
        try:
            completion = model.complete(request, on_progress)
        except CutOffError as error:
            return Extraction(error.partial.usage, problem="the model's reply was cut off")
        usage, reply = completion.usage, _object_in(completion.text)
        entries = job.entries(reply)
    if entries is None:
        return Extraction(usage, problem="the model's reply was not the JSON that was asked for")
    with opened(project) as store:
        sync_items(store)
        before = proposals.count_waiting(store)
        proposals.propose(store, session, entries, confidence)
        _keep_digest(store, session_id, reply)
        # An import may have added to the session during the call, and then it still waits.
        if len(sessions.load(store, session_id).turns) == len(session.turns):
            store.db.execute("INSERT OR IGNORE INTO extracted VALUES (?)", (session_id,))
        return Extraction(usage, proposals.count_waiting(store) - before, job.shortened)


def _keep_digest(store: Store, session_id: str, reply: dict[str, Any]) -> None:
    summary, topics = reply.get("summary"), reply.get("topics")
    if isinstance(summary, str) and summary.strip():
        named = (
            (slug(redact_own_keys(one)) for one in topics if isinstance(one, str)) if isinstance(topics, list) else ()
        )
        kept = list(dict.fromkeys(filter(None, named)))[:_MOST_TOPICS]
        digest = abridged(redact_own_keys(summary), _LONGEST_SUMMARY), json.dumps(kept)
        store.db.execute("REPLACE INTO digests VALUES (?, ?, ?)", (session_id, *digest))


def _object_in(reply: str) -> dict[str, Any]:
    try:
        text = without_thinking(reply)
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
    except (BadReply, ValueError, RecursionError):
        return {}
    return found
