"""Which sentence, item or row of a passage an instruction is about."""

from collections.abc import Sequence

from docedit.harness.small.calls import Line
from docedit.harness.small.job import Declined, Job
from docedit.harness.small.parts import part_at_marker, plain
from docedit.harness.small.terms import best_match, terms
from docedit.text.changeset import Span


def part_meant(job: Job, spans: Sequence[Span]) -> Span:
    """For an instruction that is about one of them. The model says which."""
    if len(spans) == 1:
        return spans[0]
    texts = [plain(span.of(job.text)) for span in spans]
    numbered = {str(number): span for number, span in enumerate(spans, 1)}
    line = Line(job, "part", [f"{number}. {text}" for number, text in zip(numbered, texts, strict=True)])
    answer = line.pick([*numbered, "this", "last"], after="\n")
    part = (numbered | {"this": part_at_marker(job, spans), "last": spans[-1]})[answer]
    described = best_match(terms(job.wish), list(zip(spans, texts, strict=True)))
    if part is None or (answer in numbered and described and not terms(job.wish) & terms(part.of(job.text))):
        raise Declined("It is not clear which sentence or item is meant. Put the marker straight after it.")
    return part


def part_pointed_at(job: Job, spans: Sequence[Span]) -> Span | None:
    """The one that holds the words that the instruction quotes, or that a marker inside the passage follows."""
    quoting = [span for span in spans if any(quote in span.of(job.text).casefold() for quote in job.quotes)]
    if quoting:
        return quoting[0] if len(quoting) == 1 else None
    is_inside = job.position is not None and bool(spans) and spans[0].start < job.position < spans[-1].start
    return part_at_marker(job, spans) if is_inside else None
