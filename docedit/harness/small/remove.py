"""Deleting text. What goes is always the model's choice, and never follows from a word in the instruction."""

from docedit.harness.small.focus import part_meant
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import parts, refill
from docedit.harness.small.passages import Passage, target
from docedit.harness.small.plan import Plan
from docedit.harness.small.rewrite import rewrite, rewritten
from docedit.harness.small.sections import heading_line, section_meant
from docedit.text.changeset import Edit, Span
from docedit.text.source import line_start

_SURE = 0.8


def remove(job: Job, plan: Plan) -> Result:
    if plan.extent == "everywhere" or job.task.selection:
        return rewrite(job, plan)
    if plan.extent == "section":
        if plan.certainty < _SURE:
            raise Declined("The model was not sure that a section should go. If so, say “delete this section”.")
        section = section_meant(job)
        deletion = {"op": "delete_section", "heading": heading_line(section)}
        return Result(f"Deleted the section “{section.title}”.", [deletion])
    passage = target(job, plan)
    spans = parts(job.text, passage)
    part = part_meant(job, spans) if plan.extent == "sentence" and spans else None
    shown = Passage("paragraph", part) if part else passage
    new = rewritten(job, plan, shown)
    if new == shown.span.of(job.text):
        # The model is loath to reply with nothing. Where it finds no smaller cut, its reading of the instruction holds.
        if not (part or plan.extent == "whole") or min(plan.certainty, plan.extent_certainty) < _SURE:
            raise Declined("The model left the text as it was.")
        new = ""
    if new:
        edit = Edit(*shown.span, new)
    elif part and (len(spans) > 1 or passage.kind == "table"):
        edit = _without_part(job.text, passage, spans, part)
    elif plan.extent == "whole" or len(spans) == 1:
        edit = _without_passage(job.text, passage)
    else:
        raise Declined(f"The model would delete the whole {passage.kind}. If you mean that, say so.")
    return Result(f"Deleted text from a {passage.kind}.", [replacement(job.text, edit)], read_context=True)


def _without_passage(text: str, passage: Passage) -> Edit:
    start, end = line_start(text, passage.span.start), passage.span.end
    if text[end:].strip():
        return Edit(start, len(text) - len(text[end:].lstrip("\n")), "")
    return Edit(len(text[:start].rstrip("\n")), end, "")


def _without_part(text: str, passage: Passage, spans: list[Span], part: Span) -> Edit:
    index = spans.index(part)
    if len(spans) == 1:
        return Edit(part.start - 1, part.end, "")
    if passage.kind != "paragraph":
        return refill(text, spans, spans[:index] + spans[index + 1 :])
    return Edit(spans[index - 1].end, part.end, "") if index else Edit(part.start, spans[1].start, "")
