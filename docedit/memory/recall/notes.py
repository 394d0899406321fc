"""The notes that go to a model, the tokens that they may take, and the user's own earlier words as notes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from docedit.harness.request import estimate_tokens, prompt
from docedit.memory.db.store import Store
from docedit.memory.items import queries as item_queries
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import USER
from docedit.memory.terms import listed_stems, share_within, stems, terms
from docedit.text.words import one_line, stem

_MOST_PASSAGES = 2
_LONGEST_PASSAGE = 600
_ON_THE_SUBJECT = 0.6
_RESTATES = 0.5
# How much of an instruction's subject a fact must cover to bear on it.
_TOUCHES = 0.3
# These occur in instructions on any subject.
_FILLER = "add change fill fix give let make mention need put say use write"
_EDITING = f"""{_FILLER}
above below better bit bold bullet check clear clearer concise correct delete document draft edit expand explain file
formal grammar heading improve insert intro line list little longer move new one paragraph part remove rename rephrase
replace reword rewrite section sentence short shorten shorter simplify spelling summarise summarize table text tighten
title tone translate two typo update word
"""
# For the colon and the line break that go with each note.
_FRAME_TOKENS = 2


class Note(NamedTuple):
    id: str
    text: str

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.id + self.text) + _FRAME_TOKENS


class Budget:
    def __init__(self, tokens: int) -> None:
        self.left = tokens
        self.notes: dict[str, Note] = {}

    def fill(self, notes: Iterable[Note], most: int | None = None) -> None:
        """Take each note that still fits, in order, spending no more than `most` tokens."""
        reserved = 0 if most is None else max(0, self.left - most)
        for note in notes:
            if note.id not in self.notes and note.tokens <= self.left - reserved:
                self.notes[note.id] = note
                self.left -= note.tokens


def instruction_terms(instruction: str) -> list[str]:
    return [term for term in terms(instruction) if stem(term) not in listed_stems(_FILLER)]


def coverage(wanted: list[str], text: str) -> float:
    """The share of the terms that the text holds."""
    asked = set(map(stem, wanted))
    return len(asked & stems(text)) / len(asked) if asked else 1


def earlier_words(store: Store, instruction: str, facts: list[str]) -> Iterator[Note]:
    """A last resort, for an instruction that no fact bears on.

    Nobody has approved these words, so they must be on the very subject, and add something to it.
    """
    # One such as "fix the typos" has no subject, which shows without loading the stemmer.
    if len(set(terms(instruction)).difference(_EDITING.split())) < 2:
        return
    wanted = instruction_terms(instruction)
    subject = [term for term in wanted if stem(term) not in listed_stems(_EDITING)]
    if len(set(subject)) < 2 or any(coverage(wanted, fact) >= _TOUCHES for fact in reversed(facts)):
        return
    known = listed_stems(_EDITING) | set(map(stem, wanted))
    found: dict[str, queries.IndexedTurn] = {}
    for turn, _ in queries.matching_turns(store, subject, limit=30):
        if turn.speaker != USER or turn.withdrawn or len(turn.text) > _LONGEST_PASSAGE or stems(turn.text) <= known:
            continue
        said = one_line(f"{queries.question_before(store, turn)} {turn.text}")
        if (
            coverage(subject, said) > _ON_THE_SUBJECT
            and not queries.is_cited(store, turn)
            and not is_stale(store, said)
        ):
            found.setdefault(said, turn)
    for said in sorted(found, key=lambda said: found[said].started, reverse=True)[:_MOST_PASSAGES]:
        turn = found[said]
        text = prompt("memory/recalled-session.md").format(day=turn.started[:10], words=said)
        yield Note(f"{turn.session}#{turn.number}", text)


def is_stale(store: Store, said: str) -> bool:
    """Whether the words state a fact that has since expired, or been superseded or archived."""
    similar = (item for _, item in item_queries.matching(store, terms(said), retired=True))
    return any(item.state != "active" and share_within(item.text, said) >= _RESTATES for item in similar)
