"""Kinds of edit that the author keeps taking back."""

import re
from collections.abc import Sequence

from docedit.memory.outline import abridged
from docedit.memory.patterns.pattern import Pattern, Sighting, counted
from docedit.memory.patterns.sayings import alike_instructions
from docedit.memory.sessions import USER, Session

_CUES = {
    "shorten": "short|tighten|trim|condense|concise|brief|cut down",
    "expand": "expand|elaborate|longer|flesh out|more detail",
    "summarise": "summar",
    "translate": "translat",
    "simplify": "simpl|plainer",
    "change the tone": "tone|formal|informal|casual|friendl|polite",
    "rewrite": "rewrit|rephras|reword|polish",
    "correct spelling or grammar": "typo|spelling|grammar|proofread",
    "reorder": "reorder|restructur|reorgani|move",
    "delete": "delete|remove",
}
_KINDS = {kind: re.compile(rf"\b(?:{cue})", re.IGNORECASE) for kind, cue in _CUES.items()}


def repeatedly_undone(sessions: Sequence[Session]) -> list[Pattern]:
    """By what was asked for, or where that is none of the usual things, by its words."""
    seen, others = [], []
    for session in (session for session in sessions if session.withdrawn):
        unusual = []
        for asked in _taken_back(session):
            if kind := next((kind for kind, cue in _KINDS.items() if cue.search(asked)), None):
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
