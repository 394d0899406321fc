"""Counts patterns over the latest sessions, without a model."""

from collections.abc import Sequence

from docedit.memory import sessions
from docedit.memory.conversations import Conversation
from docedit.memory.patterns.commands import jobs_of, repeated_commands, repeated_sequences
from docedit.memory.patterns.fixes import repeated_fixes
from docedit.memory.patterns.pattern import WINDOW, Pattern
from docedit.memory.patterns.sayings import (
    repeated_decisions,
    repeated_explanations,
    repeated_instructions,
    say_the_same,
)
from docedit.memory.patterns.undone import repeatedly_undone
from docedit.memory.sessions import Session
from docedit.memory.store import Store
from docedit.memory.turns import forgotten_in

# Of a longer conversation, only the end is read.
_MOST_CHARACTERS = 300_000
_SAYINGS = ("explanation", "instruction", "decision")


def detect(store: Store, history: Sequence[Conversation]) -> list[Pattern]:
    recent = _latest(store, history)
    standing = [session for session in recent if not session.withdrawn]
    return [
        *repeated_explanations(standing),
        *repeated_instructions(standing),
        *repeated_decisions(standing),
        *repeatedly_undone(recent),
        *repeated_fixes(standing),
        *repeated_sequences(standing),
        *repeated_commands(standing),
    ]


def are_the_same(first: Pattern, second: Pattern) -> bool:
    if first.kind in _SAYINGS and second.kind in _SAYINGS:
        return any(say_the_same(one.quote, other.quote) for one in first.sightings for other in second.sightings)
    if first.kind != second.kind:
        return False
    if first.kind in ("command", "sequence"):
        return jobs_of(first) == jobs_of(second)
    return first.subject == second.subject or (first.kind == "undone" and bool(_quotes(first) & _quotes(second)))


def _latest(store: Store, history: Sequence[Conversation]) -> list[Session]:
    """One command over many files counts as one session, and as taken back if any of its edits was."""
    latest: dict[str, Session] = {}
    for conversation in history:
        session = _whole(store, conversation)
        if (name := session.batch or session.id) not in latest and len(latest) == WINDOW:
            break
        if name not in latest or session.withdrawn:
            latest[name] = session
    return list(latest.values())


def _quotes(pattern: Pattern) -> set[str]:
    return {sighting.quote.casefold() for sighting in pattern.sightings}


def _whole(store: Store, conversation: Conversation) -> Session:
    """Its parts as one session, without the turns that state something forgotten."""
    parts: list[Session] = []
    room = _MOST_CHARACTERS
    for name in reversed(conversation.parts):
        if room <= 0:
            break
        part = sessions.load(store, name)
        forgotten = forgotten_in(store, name)
        turns = []
        for number, (speaker, text) in reversed(list(enumerate(part.turns))):
            turns.append((speaker, "" if number in forgotten else text[: max(room, 0)]))
            room -= len(text)
        room -= sum(len(action.target) for action in part.actions)
        parts.append(part._replace(turns=tuple(reversed(turns))))
    whole = parts[0]._replace(id=conversation.id, turns=(), actions=())
    for part in reversed(parts):
        actions = (action._replace(turn=action.turn + len(whole.turns)) for action in part.actions)
        whole = whole._replace(turns=(*whole.turns, *part.turns), actions=(*whole.actions, *actions))
    return whole
