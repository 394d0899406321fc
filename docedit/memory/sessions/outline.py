"""The gist of a session, taken without a model."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from docedit.memory.sessions.model import ASSISTANT, SessionRecord
from docedit.memory.terms import abridged, listed_stems, terms
from docedit.text.words import sentences, stem

_LONGEST = 240
_MOST_NAMED = 6
_MOST_TURNS_READ = 40
_MOST_REPLIES_READ = 3
_SAYS_NOTHING = r"(?i)^#|let me know|anything else|feel free|you.re welcome|(?:happy|glad) to"
# These turn up in sessions on any subject.
_NO_TOPIC = """
actually add already another anything back bit call can change check code create done else ensure even every
everything false file find first fix get give go going good great hello help hi hidden implement including instead
keep know last let like line look make maybe mean message need new next nice nothing now null okay one put really
remember remove right run said say see seem session set show something start still sure take tell thank thanks thing
think time today true try two ultra update use used user using want way well without work write yes yet
"""


class Outline(NamedTuple):
    # Its title, or else the user's first words.
    subject: str
    # How the last reply that says anything began.
    result: str
    topics: list[str]
    edited: list[str]


def outline_of(session: SessionRecord) -> Outline:
    asked = [text for text in session.user_texts() or [text for _, text in session.turns] if text.strip()]
    replies = [text for speaker, text in session.turns if speaker == ASSISTANT]
    edited = Counter(edit.file for edit in session.edits)
    edited.update(action.target for action in session.actions if action.kind == "edit" and action.target)
    texts = [session.title, session.title, *(text[:1000] for text in asked[:_MOST_TURNS_READ])]
    said = [term for text in texts for term in dict.fromkeys(terms(text))]
    return Outline(
        abridged(session.title or (asked[0] if asked else ""), _LONGEST),
        _result(replies[-_MOST_REPLIES_READ:]),
        # An edit keeps its few terms for readers to choose from, and so need not load the stemmer.
        said if session.edits else main_topics(said),
        [name for name, _ in edited.most_common(_MOST_NAMED)] or ([session.file] if session.file else []),
    )


def main_topics(said: Iterable[str]) -> list[str]:
    """The commonest of the terms, each in the form first used. Terms that it has chosen before stay as they are."""
    counts: Counter[str] = Counter()
    forms: dict[str, str] = {}
    for term in said:
        if term[0].isalpha() and len(term.encode()) in range(3, 30) and stem(term) not in listed_stems(_NO_TOPIC):
            counts[forms.setdefault(stem(term), term)] += 1
    return [topic for topic, _ in counts.most_common(_MOST_NAMED)]


def _result(replies: list[str]) -> str:
    """A heading, a courtesy or a bare "Done!" says nothing."""
    for reply in reversed(replies):
        prose = reply[:2000].partition("```")[0]
        telling = [text for text in sentences(prose) if not re.search(_SAYS_NOTHING, text) and len(terms(text)) > 1]
        if telling:
            return abridged(" ".join(telling[:2]), _LONGEST)
    return ""
