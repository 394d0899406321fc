"""Answering a question about the document."""

from docedit.harness.request import estimate_tokens
from docedit.harness.small.calls import MOST_MATERIAL_TOKENS, background, free_text
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.passages import passages
from docedit.harness.small.terms import numbers, terms

# Kept free for the prompt's own wording.
_WORDING_TOKENS = 50


def answer(job: Job) -> Result:
    notes = background(job)
    room = MOST_MATERIAL_TOKENS - _WORDING_TOKENS - estimate_tokens(notes + job.wish)
    whole = estimate_tokens(job.text) <= room
    text = job.text.strip() if whole else _extracts(job, room)
    reply = free_text(job, "answer", {"text": text, "question": job.wish}, max_tokens=400).strip()
    if not reply:
        raise Declined("The model gave no answer.")
    if invented := numbers(reply) - numbers(f"{text} {notes} {job.wish}"):
        raise Declined(f"The model's answer held a number that is not in the document ({min(invented)}).")
    if whole:
        return Result(reply)
    return Result(f"{reply} (The document is long, so only the passages nearest to the question were read.)")


def _extracts(job: Job, room: int) -> str:
    """The passage at the marker, then those that share most with the question, in the document's order."""
    spans = [passage.span for passage in passages(job.document.structure)]
    distance = {span: max(span.start - (job.position or 0), (job.position or 0) - span.end, 0) for span in spans}
    wanted = terms(job.wish)
    chosen = []
    for span in sorted(
        spans, key=lambda one: (distance[one] > 2, -len(wanted & terms(one.of(job.text))), distance[one])
    ):
        if (size := estimate_tokens(span.of(job.text) + "\n\n")) <= room:
            chosen.append(span)
            room -= size
    if not chosen:
        raise Declined("The text and the context files together are more than a small model can read. Send less.")
    return "\n\n".join(span.of(job.text) for span in sorted(chosen))
