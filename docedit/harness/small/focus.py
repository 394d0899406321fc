"""Which sentence, item or row of a passage an instruction is about."""

from collections.abc import Sequence

from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import Line, numbered
from docedit.harness.small.parts import part_at_marker
from docedit.harness.small.terms import best_match, plain, terms
from docedit.text.changeset import Span

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_SURE = 0.5
_UNCLEAR = "It is not clear which sentence or item is meant. Put the marker straight after it, and say “this one”."


def part_meant(assignment: Assignment, spans: Sequence[Span]) -> Span:
    """For an instruction that is about one of them. The model says which."""
    if len(spans) == 1:
        return spans[0]
    position, certainty = Line(assignment, "position").label((*_ORDINALS, "last", "this", "about"))
    texts = [plain(span.of(assignment.text)) for span in spans]
    described = best_match(terms(assignment.wish), list(zip(spans, texts, strict=True)))
    if position == "about":
        by_number = {str(number): span for number, span in enumerate(spans, 1)}
        part: Span | None = by_number[Line(assignment, "part", numbered(texts)).pick(list(by_number), after="\n")]
    elif position == "this":
        part = part_at_marker(assignment, spans)
    else:
        part = (dict(zip(_ORDINALS, spans, strict=False)) | {"last": spans[-1]}).get(position)
    if part is None or (certainty < _SURE and position != "about"):
        raise Declined(_UNCLEAR)
    # The instruction's words are in another one, and none is in this one.
    if position in ("about", "this") and described and not terms(assignment.wish) & terms(part.of(assignment.text)):
        raise Declined(_UNCLEAR)
    return part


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
