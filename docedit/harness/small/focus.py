"""Which sentence, item or row of a passage an instruction is about."""

from collections.abc import Sequence

from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import Line, numbered
from docedit.harness.small.parts import part_at_marker
from docedit.harness.small.terms import best_match, plain, terms
from docedit.text.changeset import Span


def part_meant(assignment: Assignment, spans: Sequence[Span]) -> Span:
    """For an instruction that is about one of them. The model says which."""
    if len(spans) == 1:
        return spans[0]
    texts = [plain(span.of(assignment.text)) for span in spans]
    by_number = {str(number): span for number, span in enumerate(spans, 1)}
    line = Line(assignment, "part", numbered(texts))
    answer = line.pick([*by_number, "this", "last"], after="\n")
    part = (by_number | {"this": part_at_marker(assignment, spans), "last": spans[-1]})[answer]
    described = best_match(terms(assignment.wish), list(zip(spans, texts, strict=True)))
    if part is None or (
        answer in by_number and described and not terms(assignment.wish) & terms(part.of(assignment.text))
    ):
        raise Declined("It is not clear which sentence or item is meant. Put the marker straight after it.")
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
