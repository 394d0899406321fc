"""Kinds of edit that the author keeps taking back."""

from collections.abc import Sequence

from docedit.memory.outline import abridged
from docedit.memory.patterns.pattern import Pattern, Sighting, counted
from docedit.memory.patterns.sayings import alike_instructions
from docedit.memory.patterns.wishes import kind_of
from docedit.memory.sessions import USER, Session


def repeatedly_undone(sessions: Sequence[Session]) -> list[Pattern]:
    """By what was asked for, or where that is none of the usual things, by its words."""
    seen, others = [], []
    for session in (session for session in sessions if session.withdrawn):
        unusual = []
        for asked in _taken_back(session):
            if kind := kind_of(asked):
                seen.append((f"edits that {kind}", Sighting(session.id, abridged(asked, 200))))
            else:
                unusual.append((USER, asked))
        others.append(session._replace(turns=tuple(unusual)))
    seen += [(f'edits like "{words}"', sighting) for words, sighting in alike_instructions(others)]
    return counted("undone", seen)


def _taken_back(session: Session) -> list[str]:
    event, detail = session.events[-1]
    asked = [text for speaker, text in session.turns if speaker == USER]
    return [text for text in asked if text in detail] if event == "rejected" else asked
