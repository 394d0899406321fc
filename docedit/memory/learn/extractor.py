"""Has a model read the waiting sessions, and queues what it proposes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from docedit.harness.extract import BadReply, without_thinking
from docedit.memory.db.store import Store, open_store
from docedit.memory.items.model import slug
from docedit.memory.learn import proposals
from docedit.memory.learn.capable_model import CapableModelJob, has_user_words
from docedit.memory.learn.small_model import SmallModelJob
from docedit.memory.secrets import SecretHider, redact
from docedit.memory.sessions import queries
from docedit.memory.sessions.hidden import hidden_passages, without_hidden
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.sessions.queries import SESSIONS
from docedit.memory.terms import abridged, identity
from docedit.models.base import CutOffError, Model, OnProgress, Usage
from docedit.project.settings import Settings
from docedit.storage.folder import private_folder
from docedit.storage.locks import locked

_LONGEST_SUMMARY = 400
_MOST_TOPICS = 5


@dataclass
class ReadingCost:
    """What reading the inbox will take."""

    # The sessions to read, the oldest first, each with the others of its conversation that only say the same.
    sessions: dict[str, list[str]] = field(default_factory=dict)
    conversations: set[str] = field(default_factory=set)
    calls: int = 0
    # Sessions that are passed over, because the same attempt ran into the output limit before.
    cut_off: list[str] = field(default_factory=list)


class Extraction(NamedTuple):
    usage: Usage
    proposed: int = 0
    # Some of the user's words did not fit in the one call.
    shortened: bool = False
    # Why the reply was of no use, and what to try. The session then still waits.
    problem: str = ""
    advice: str = ""


def plan_reading(store: Store, model: Model, settings: Settings, *, retry: bool = False) -> ReadingCost:
    """With `retry`, what was cut off before is tried again."""
    cut_off = () if retry else store.column("SELECT session FROM cut_off WHERE attempt = ?", _attempt(model, settings))
    plan = ReadingCost()
    first_to_say: dict[str, str] = {}
    for session_id in queries.unread(store):
        session = without_hidden(store, queries.load(store, session_id))
        conversation = session.conversation or session.id
        # A run over many files is stored in parts, which may all hold the same instruction.
        said = identity(repr((conversation, session.user_texts()))) if session.edits else session.id
        if (first := first_to_say.setdefault(said, session.id)) != session.id:
            plan.sessions.get(first, []).append(session.id)
        elif session.id in cut_off:
            plan.cut_off.append(session.id)
        else:
            plan.sessions[session.id] = []
            plan.conversations.add(conversation)
            if SmallModelJob(session).sentences if model.small else has_user_words(session):
                plan.calls += 1
    return plan


def _attempt(model: Model, settings: Settings) -> str:
    """All that decides whether a reply is cut off."""
    return f"{model.name} {settings.think} {settings.max_output_tokens}"


def read_sessions(
    project: Path, plan: ReadingCost, model: Model, settings: Settings, on_progress: OnProgress
) -> Iterator[tuple[str, Extraction]]:
    """Yields each session's id as it is done. It writes no tier."""
    for session_id, others in plan.sessions.items():
        yield session_id, _extract(project, [session_id, *others], model, settings, on_progress)


def _extract(
    project: Path, session_ids: list[str], model: Model, settings: Settings, on_progress: OnProgress
) -> Extraction:
    """Read the first of the sessions, in one call at most. All leave the inbox as its proposals are queued."""
    # A second `memory save` waits here, and then finds the session read.
    with locked(private_folder(project, "locks") / "extractor"):
        window = model.window()
        with open_store(project) as store:
            SESSIONS.trust_index(store)
            if queries.is_read(store, session_ids[0]) or not queries.exists(store, session_ids[0]):
                return Extraction(Usage())
            # The rules may have learnt of new secrets since it was stored.
            hide = SecretHider()
            session = queries.load(store, session_ids[0]).map_texts(hide)
            sent = without_hidden(store, session)
            job = SmallModelJob(sent) if model.small else CapableModelJob(store, sent, window)
        usage, reply = Usage(), {}
        entries: list[object] | None = []
        if request := job.request():
            try:
                completion = model.complete(request, on_progress)
            except CutOffError as error:
                with open_store(project, "write") as store:
                    store.db.execute("REPLACE INTO cut_off VALUES (?, ?)", (session.id, _attempt(model, settings)))
                advice = "Raise the max_output_tokens setting, lower --think, or try another --model."
                return Extraction(error.partial.usage, problem="the model's reply was cut off", advice=advice)
            usage, reply = completion.usage, _object_in(completion.text)
            entries = job.entries(reply)
        if entries is None:
            advice = "Run again, or try another --model."
            return Extraction(usage, problem="the model's reply was not the JSON that was asked for", advice=advice)
        with open_store(project, "write") as store:
            proposed = proposals.propose(store, session, entries, settings.memory_confidence, hide)
            _save_summary(store, session, reply)
            # An import or an edit may have added to the session during the call, and then it still waits.
            if queries.exists(store, session.id) and len(queries.load(store, session.id).turns) == len(session.turns):
                for session_id in session_ids:
                    queries.mark_read(store, session_id)
        return Extraction(usage, proposed, job.shortened)


def _save_summary(store: Store, session: SessionRecord, reply: dict[str, Any]) -> None:
    """Not for a session that states a forgotten fact, which the summary might bring back."""
    summary, topics = reply.get("summary"), reply.get("topics")
    if not isinstance(summary, str) or not summary.strip() or hidden_passages(store, session):
        return
    named = [slug(redact(topic)) for topic in topics if isinstance(topic, str)] if isinstance(topics, list) else []
    kept = list(dict.fromkeys(filter(None, named)))[:_MOST_TOPICS]
    values = (session.id, abridged(redact(summary), _LONGEST_SUMMARY), json.dumps(kept))
    store.db.execute("REPLACE INTO summaries VALUES (?, ?, ?)", values)


def _object_in(reply: str) -> dict[str, Any]:
    try:
        text = without_thinking(reply)
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
    except (BadReply, ValueError, RecursionError):
        return {}
    return found
