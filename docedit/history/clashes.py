"""Two versions of a text, merged where they can be and set side by side where they cannot."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from docedit.history.rebase import Typing, TypingClashError
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import between, hunks


class Clash(NamedTuple):
    """Whole lines, as each side has them."""

    ours: str
    theirs: str


def merge_around_clashes(base: str, ours: str, theirs: str) -> list[str | Clash]:
    """The merged text in order. All three have plain line feeds."""
    sides = _line_changes(base, ours), _line_changes(base, theirs)
    pieces: list[str | Clash] = []
    position = 0
    for span in _passages(*sides):
        mine, other = (
            Span(side.map_position(span.start, "before"), side.map_position(span.end, "after")).of(text)
            for side, text in zip(sides, (ours, theirs), strict=True)
        )
        pieces += base[position : span.start], _merged(span.of(base), mine, other)
        position = span.end
    return [*pieces, base[position:]]


def _line_changes(old: str, new: str) -> ChangeSet:
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, before))]
    edits = (
        Edit(starts[one.old_start], starts[one.old_end], "".join(after[one.new_start : one.new_end]))
        for one in hunks(before, after)
    )
    return ChangeSet(len(old), tuple(edits))


def _passages(ours: ChangeSet, theirs: ChangeSet) -> Iterator[Span]:
    """The stretches that either side changed, joined where they meet."""
    passage = None
    for span in sorted(edit.span for edit in (*ours.edits, *theirs.edits)):
        if passage and span.start > passage.end:
            yield passage
            passage = None
        passage = Span(passage.start, max(passage.end, span.end)) if passage else span
    if passage:
        yield passage


def _merged(base: str, ours: str, theirs: str) -> str | Clash:
    try:
        return Typing(base, theirs).carry(between(base, ours)).apply(theirs)
    except TypingClashError:
        return Clash(ours, theirs)
