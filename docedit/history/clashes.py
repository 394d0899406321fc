"""Two versions of a text, merged where they can be and set side by side where they cannot."""

from collections.abc import Iterator
from typing import NamedTuple

from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Span
from docedit.text.diff import between
from docedit.text.words import find_words

_WORDS_APART = 3


class Clash(NamedTuple):
    """A passage, as each side has it."""

    ours: str
    theirs: str


def merge_around_clashes(base: str, ours: str, theirs: str) -> list[str | Clash]:
    """The merged text in order. All three have plain line feeds."""
    sides = between(base, ours), between(base, theirs)
    pieces: list[str | Clash] = []
    position = 0
    for span in _passages(base, *sides):
        mine, other = (
            Span(side.map_position(span.start, "before"), side.map_position(span.end, "after")).of(text)
            for side, text in zip(sides, (ours, theirs), strict=True)
        )
        pieces += base[position : span.start], _merged(span.of(base), mine, other)
        position = span.end
    return [*pieces, base[position:]]


def _passages(base: str, ours: ChangeSet, theirs: ChangeSet) -> Iterator[Span]:
    """The stretches that either side changed, joined where they are in one phrase."""
    passage = None
    for span in sorted(edit.span for edit in (*ours.edits, *theirs.edits)):
        gap = base[passage.end : span.start] if passage else ""
        if passage and ("\n" in gap or len(find_words(gap)) >= _WORDS_APART):
            yield passage
            passage = None
        passage = Span(passage.start, max(passage.end, span.end)) if passage else span
    if passage:
        yield passage


def _merged(base: str, ours: str, theirs: str) -> str | Clash:
    try:
        return Rebase(base, theirs).carry(between(base, ours)).apply(theirs)
    except TypingClashError:
        return Clash(ours, theirs)
