"""Tasks that the model does in its own words: answering a question, and writing new text."""

import re

from docedit.harness.request import estimate_tokens
from docedit.harness.small.assignment import Assignment, Declined, Result
from docedit.harness.small.calls import MOST_MATERIAL_TOKENS, background, free_text
from docedit.harness.small.guards import check_new_text
from docedit.harness.small.passages import passages
from docedit.harness.small.repairs import unwrapped
from docedit.harness.small.terms import numbers
from docedit.text.search import rank

# Kept free for the prompt's own wording.
_WORDING_TOKENS = 50

_MOST_WRITTEN_TOKENS = 1200


def answer(assignment: Assignment) -> Result:
    notes = background(assignment)
    room = MOST_MATERIAL_TOKENS - _WORDING_TOKENS - estimate_tokens(notes + assignment.instruction)
    whole = estimate_tokens(assignment.text) <= room
    text = assignment.text.strip() if whole else _extracts(assignment, room)
    reply = free_text(assignment, "answer", {"text": text, "question": assignment.instruction}, max_tokens=400).strip()
    if not reply:
        raise Declined("The model gave no answer.")
    if invented := numbers(reply) - numbers(f"{text} {notes} {assignment.instruction}"):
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
    ranked = rank(assignment.instruction, (("", span.of(assignment.text)) for span in spans))
    scores = {spans[index]: score for index, score in ranked.items()}
    chosen = []
    for span in sorted(spans, key=lambda span: (distance[span] > 2, -scores.get(span, 0), distance[span])):
        if (size := estimate_tokens(span.of(assignment.text) + "\n\n")) <= room:
            chosen.append(span)
            room -= size
    if not chosen:
        raise Declined("The text and the context files together are more than a small model can read. Send less.")
    return "\n\n".join(span.of(assignment.text) for span in sorted(chosen))


def write(assignment: Assignment) -> Result:
    """New text at a marker, or a first draft in an empty file."""
    around = assignment.section.span.of(assignment.text) if assignment.section else assignment.text
    notes = background(assignment)
    name = "write" if assignment.text.strip() else "draft"
    reply = free_text(
        assignment, name, {"text": around.strip(), "instruction": assignment.instruction}, _MOST_WRITTEN_TOKENS
    )
    text = unwrapped(reply) if re.match(r"\s*```(?:markdown|md)\n", reply) else reply.strip()
    check_new_text(text, around, f"{around}\n{notes}\n{assignment.instruction}")
    insertion = {"op": "insert_at_marker" if assignment.task.marker else "append", "content": text}
    return Result("Wrote new text.", [insertion], read_context=True)
