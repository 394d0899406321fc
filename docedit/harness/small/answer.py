"""Answering a question about the document."""

from docedit.harness.request import estimate_tokens
from docedit.harness.small.assignment import Assignment, Declined, Result
from docedit.harness.small.calls import MOST_MATERIAL_TOKENS, background, free_text
from docedit.harness.small.passages import passages
from docedit.harness.small.terms import numbers
from docedit.text.search import rank

# Kept free for the prompt's own wording.
_WORDING_TOKENS = 50


def answer(assignment: Assignment) -> Result:
    notes = background(assignment)
    room = MOST_MATERIAL_TOKENS - _WORDING_TOKENS - estimate_tokens(notes + assignment.wish)
    whole = estimate_tokens(assignment.text) <= room
    text = assignment.text.strip() if whole else _extracts(assignment, room)
    reply = free_text(assignment, "answer", {"text": text, "question": assignment.wish}, max_tokens=400).strip()
    if not reply:
        raise Declined("The model gave no answer.")
    if invented := numbers(reply) - numbers(f"{text} {notes} {assignment.wish}"):
        raise Declined(f"The model's answer held a number that is not in the document ({min(invented)}).")
    if whole:
        return Result(reply)
    return Result(f"{reply} (The document is long, so only the passages nearest to the question were read.)")


def _extracts(assignment: Assignment, room: int) -> str:
    """The passage at the marker, then those that fit the question best, in the document's order."""
    spans = [passage.span for passage in passages(assignment.document.structure)]
    distance = {
        span: max(span.start - (assignment.position or 0), (assignment.position or 0) - span.end, 0) for span in spans
    }
    ranked = rank(assignment.wish, (("", span.of(assignment.text)) for span in spans))
    scores = {spans[index]: score for index, score in ranked.items()}
    chosen = []
    for span in sorted(spans, key=lambda span: (distance[span] > 2, -scores.get(span, 0), distance[span])):
        if (size := estimate_tokens(span.of(assignment.text) + "\n\n")) <= room:
            chosen.append(span)
            room -= size
    if not chosen:
        raise Declined("The text and the context files together are more than a small model can read. Send less.")
    return "\n\n".join(span.of(assignment.text) for span in sorted(chosen))
