"""The gist of a session, taken without a model."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from docedit.memory.sessions import USER, Session
from docedit.memory.terms import stem, stems, terms

_LONGEST = 240
_MOST_NAMED = 6
_MOST_TURNS_READ = 40
_MOST_REPLIES_READ = 3
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])|\n")
_SAYS_NOTHING = re.compile(r"^#|let me know|anything else|feel free|you.re welcome|(?:happy|glad) to", re.IGNORECASE)
# These turn up in sessions on any subject.
_NO_TOPIC = stems("""
actually add already another anything back bit call can change check code create done else ensure even every
everything false file find first fix get give go going good great hello help hi hidden implement including instead
keep know last let like line look make maybe mean message need new next nice nothing now null okay one put really
remember remove right run said say see seem session set show something start still sure take tell thank thanks thing
think time today true try two ultra update use used user using want way well without work write yes yet
""")


class Outline(NamedTuple):
    # Its title, or else the user's first words.
    subject: str
    # How the last reply that says anything began.
    result: str
    topics: list[str]
    edited: list[str]


def outline_of(session: Session) -> Outline:
    asked = [text for speaker, text in session.turns if speaker == USER] or [text for _, text in session.turns]
    replies = [text for speaker, text in session.turns if speaker == "assistant"]
    edited = Counter(action.target for action in session.actions if action.kind == "edit" and action.target)
    return Outline(
        abridged(session.title or (asked[0] if asked else ""), _LONGEST),
        _result(replies[-_MOST_REPLIES_READ:]),
        topics_in([session.title, session.title, *(text[:1000] for text in asked[:_MOST_TURNS_READ])]),
        [session.file] if session.file else [name for name, _ in edited.most_common(_MOST_NAMED)],
    )


def _result(replies: list[str]) -> str:
    """A heading, a courtesy or a bare "Done!" says nothing."""
    for reply in reversed(replies):
        prose = reply[:2000].partition("```")[0]
        if telling := [one for one in sentences(prose) if not _SAYS_NOTHING.search(one) and len(terms(one)) > 1]:
            return abridged(" ".join(telling[:2]), _LONGEST)
    return ""


def sentences(text: str) -> list[str]:
    return [" ".join(piece.split()) for piece in _SENTENCE_END.split(text) if piece.strip()]


def abridged(text: str, most: int) -> str:
    """On one line, and cut between words where there are any."""
    line = " ".join(text[: most * 10].split())
    return line if len(line) <= most else f"{line[:most].rsplit(' ', 1)[0]}…"


def topics_in(texts: Iterable[str]) -> list[str]:
    """The words that most of the texts share, each in the form first used."""
    counts: Counter[str] = Counter()
    forms: dict[str, str] = {}
    for text in texts:
        for term in dict.fromkeys(terms(text)):
            if term[0].isalpha() and len(term.encode()) in range(3, 30) and stem(term) not in _NO_TOPIC:
                counts[forms.setdefault(stem(term), term)] += 1
    return [topic for topic, _ in counts.most_common(_MOST_NAMED)]
