"""Two versions of a text, merged where they can be and set side by side where they cannot."""

from collections.abc import Iterator
from dataclasses import dataclass

from docedit.history.phrases import phrases_between
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Edit, Span, joined
from docedit.text.diff import between
from docedit.text.words import find_words, splits_word

_WORDS_APART = 3


@dataclass(frozen=True)
class Clash:
    """A passage as each side has it, and with the words of both."""

    ours: str
    theirs: str
    both: str


def merge_around_clashes(base: str, ours: str, theirs: str) -> list[str | Clash]:
    """The merged text in order. All three have plain line feeds."""
    sides = phrases_between(base, ours), phrases_between(base, theirs)
    pieces: list[str | Clash] = []
    position = 0
    for span in _passages(base, *sides):
        mine, other = _changed(base, sides[0], span), _changed(base, sides[1], span)
        pieces.append(base[position : span.start])
        try:
            pieces.append(Rebase(span.of(base), other).carry(between(span.of(base), mine)).apply(other))
        except TypingClashError:
            pieces.append(Clash(mine, other, _both(base, *sides, span)))
        position = span.end
    return [*pieces, base[position:]]


def with_new_words(base: str, ours: ChangeSet, theirs: ChangeSet) -> str:
    """The text with all that either side wrote, and without all that either removed. Ours goes first at a place."""
    edits = []
    for place in joined(edit.span for edit in (*ours.edits, *theirs.edits)):
        near = (side.edits[index] for side in (ours, theirs) for index in side.indexes_near(place))
        first, *others = sorted(near, key=lambda edit: edit.span)
        text = first.text
        for other in others:
            text = _side_by_side(base, place, text, other.text)
        if others and splits_word(base[place.start - 1 : place.start] + text[:1], 1):
            text = f" {text}"
        if others and splits_word(
            (base[place.start - 1 : place.start] + text)[-1:] + base[place.end : place.end + 1], 1
        ):
            text = f"{text} "
        edits.append(Edit(*place, text))
    return ChangeSet(len(base), tuple(edits)).apply(base)


def _both(base: str, ours: ChangeSet, theirs: ChangeSet, passage: Span) -> str:
    """Where the two sides' changes meet, one side's words follow the other's."""
    edits = []
    for place in joined(side.edits[index].span for side in (ours, theirs) for index in side.indexes_near(passage)):
        old, mine, other = place.of(base), _changed(base, ours, place), _changed(base, theirs, place)
        if mine in (old, other):
            edits.append(Edit(*place, other))
        else:
            edits.append(Edit(*place, mine if other == old else _side_by_side(base, place, mine, other)))
    return _changed(base, ChangeSet(len(base), tuple(edits)), passage)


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


def _changed(base: str, changes: ChangeSet, span: Span) -> str:
    """What the changes make of a span that none of them reaches out of."""
    edits = (changes.edits[index].shifted(-span.start) for index in changes.indexes_near(span))
    return ChangeSet(span.end - span.start, tuple(edits)).apply(span.of(base))


def _side_by_side(base: str, place: Span, ours: str, theirs: str) -> str:
    """Lines go one under the other, and words stay in their line."""
    if not ours or not theirs:
        return ours + theirs
    starts_line = base[place.start - 1 : place.start] in ("", "\n")
    ends_line = base[place.end : place.end + 1] in ("", "\n")
    first, second = ours, theirs
    if starts_line and not ends_line:
        if theirs.endswith("\n") and not ours.endswith("\n"):
            first, second = theirs, ours
    elif not starts_line and ours.startswith("\n") and not theirs.startswith("\n"):
        first, second = theirs, ours
    if first.endswith("\n") or second.startswith("\n"):
        return first + second
    if starts_line and ends_line:
        return f"{first}\n{second}"
    return first + second if first[-1].isspace() or second[0].isspace() else f"{first} {second}"
