"""Counts patterns over the latest sessions, without a model."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from docedit.memory.db.store import Store
from docedit.memory.patterns.actions import jobs_of, repeated_actions
from docedit.memory.patterns.model import SAYINGS, WINDOW, Pattern, Sighting, counted
from docedit.memory.patterns.sentences import alike_instructions, kind_of, repeated_sayings, say_the_same
from docedit.memory.sessions import queries
from docedit.memory.sessions.conversations import conversations
from docedit.memory.sessions.hidden import without_hidden
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.sessions.queries import SavedConversation
from docedit.memory.terms import abridged

# Of a longer conversation, only the end is read.
_MOST_CHARACTERS = 300_000


class _TakenBack(NamedTuple):
    """An instruction whose edits were undone or rejected."""

    session: str
    instruction: str
    asked: float
    taken_back: float


def detect(store: Store) -> list[Pattern]:
    standing, taken_back = [], []
    for conversation in list(islice(conversations(store), WINDOW)):
        parts = _last_parts(store, conversation)
        standing.append(_joined(conversation.id, parts))
        taken_back += [instruction for part in parts for instruction in _taken_back(conversation.id, part)]
    return [*repeated_sayings(standing), *_repeatedly_undone(taken_back), *repeated_actions(standing)]


def are_the_same(first: Pattern, second: Pattern) -> bool:
    if first.kind in SAYINGS and second.kind in SAYINGS:
        return any(say_the_same(ours, theirs) for ours in first.quotes for theirs in second.quotes)
    if first.kind != second.kind:
        return False
    if first.kind in ("command", "sequence"):
        return jobs_of(first) == jobs_of(second)
    shared_quotes = set(map(str.casefold, first.quotes)).intersection(map(str.casefold, second.quotes))
    return first.subject == second.subject or (first.kind == "undone" and bool(shared_quotes))


def _last_parts(store: Store, conversation: SavedConversation) -> list[SessionRecord]:
    """As many of its last words as are read, the oldest part first."""
    parts: list[SessionRecord] = []
    room = _MOST_CHARACTERS
    for session_id in reversed(conversation.parts):
        if room <= 0:
            break
        part = without_hidden(store, queries.load(store, session_id))
        turns = []
        for speaker, text in reversed(part.turns):
            turns.append((speaker, text[: max(room, 0)]))
            room -= len(text)
        room -= sum(len(action.target) for action in part.actions)
        parts.append(part._replace(turns=tuple(reversed(turns))))
    return parts[::-1]


def _joined(conversation_id: str, parts: Sequence[SessionRecord]) -> SessionRecord:
    """The parts as one session, without the words of edits that were taken back."""
    turns: list[tuple[str, str]] = []
    actions = []
    for part in parts:
        actions += [action._replace(turn=action.turn + len(turns)) for action in part.actions]
        withdrawn = part.withdrawn_turns()
        turns += [(speaker, "" if number in withdrawn else text) for number, (speaker, text) in enumerate(part.turns)]
    return parts[-1]._replace(id=conversation_id, turns=tuple(turns), actions=tuple(actions))


def _taken_back(conversation_id: str, session: SessionRecord) -> list[_TakenBack]:
    found = []
    for number, event in session.withdrawn_turns().items():
        speaker, text = session.turns[number]
        # A rejection names the instructions that it concerns.
        if speaker == USER and text and (event.event != "rejected" or text in event.detail):
            asked = session.started.timestamp()
            found.append(_TakenBack(conversation_id, text, asked, _seconds(event.time, asked)))
    return found


def _repeatedly_undone(taken_back: Sequence[_TakenBack]) -> list[Pattern]:
    """By what was asked for, or where that is none of the usual things, by its words."""
    seen, others = [], []
    for session, instruction, _, _ in _one_for_each_job(taken_back):
        if kind := kind_of(instruction):
            seen.append((f"edits that {kind}", Sighting(session, abridged(instruction, 200))))
        else:
            others.append(SessionRecord(id=session, started=datetime.now(), turns=((USER, instruction),)))
    seen += [(f'edits like "{words}"', sighting) for words, sighting in alike_instructions(others)]
    return counted("undone", seen)


def _one_for_each_job(taken_back: Sequence[_TakenBack]) -> list[_TakenBack]:
    """One instruction, carried out by several commands and then undone, is one signal. The latest is first.

    It counts again only if the user asked again after taking it back.
    """
    jobs: list[_TakenBack] = []
    for later in sorted(taken_back, key=lambda job: job.asked):
        if not any(job.instruction == later.instruction and later.asked < job.taken_back for job in jobs):
            jobs.append(later)
    return jobs[::-1]


def _seconds(moment: str, otherwise: float) -> float:
    try:
        return datetime.fromisoformat(moment).timestamp()
    except ValueError:
        return otherwise
