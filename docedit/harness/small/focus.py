"""Which sentence, item or row of a passage an instruction is about."""

from collections.abc import Sequence

from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import Line
from docedit.harness.small.parts import part_at_marker
from docedit.harness.small.terms import best_match, plain, terms
from docedit.text.changeset import Span

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_SURE = 0.5
_UNCLEAR = "It is not clear which sentence or item is meant. Put the marker straight after it, and say “this one”."


def part_by_position(assignment: Assignment, spans: Sequence[Span]) -> Span | None:
    """For an instruction that is about one of them. None if it says what that one holds, and not where it is."""
    if len(spans) == 1:
        return spans[0]
    position, certainty = Line(assignment, "position").label((*_ORDINALS, "last", "this", "about"))
    if position == "about":
        return None
    counted = dict(zip(_ORDINALS, spans, strict=False))
    part = (counted | {"last": spans[-1], "this": part_at_marker(assignment, spans)}).get(position)
    if part is None or certainty < _SURE:
        raise Declined(_UNCLEAR)
    shares_a_word = terms(assignment.wish) & terms(part.of(assignment.text))
    if position == "this" and not shares_a_word and _best_fit(assignment, spans):
        raise Declined(_UNCLEAR)
    return part


def part_described(assignment: Assignment, spans: Sequence[Span]) -> Span:
    """By shared words, since a small model often picks the wrong one. So this must not choose what to delete."""
    part = _best_fit(assignment, spans)
    if part is None:
        raise Declined(_UNCLEAR)
    return part


def _best_fit(assignment: Assignment, spans: Sequence[Span]) -> Span | None:
    return best_match(terms(assignment.wish), [(span, plain(span.of(assignment.text))) for span in spans])


def part_pointed_at(assignment: Assignment, spans: Sequence[Span]) -> Span | None:
    """The one that holds the words that the instruction quotes, or that a marker inside the passage follows."""
    quoting = [
        span for span in spans if any(quote in span.of(assignment.text).casefold() for quote in assignment.quotes)
    ]
    if quoting:
        return quoting[0] if len(quoting) == 1 else None
    is_inside = (
        assignment.position is not None and bool(spans) and spans[0].start < assignment.position < spans[-1].start
    )
    return part_at_marker(assignment, spans) if is_inside else None
