"""Deleting text. What goes is always the model's choice, and never follows from a word in the instruction."""

from docedit.harness.small.assignment import Assignment, Declined, Result, replacement
from docedit.harness.small.intent import Intent
from docedit.harness.small.parts import part_by_position, parts, refill
from docedit.harness.small.passages import Passage, heading_line, section_meant, target, with_quote_marks
from docedit.harness.small.rewrite import rewrite, rewritten
from docedit.harness.small.terms import terms
from docedit.text.changeset import Edit, Span
from docedit.text.source import line_start

_SURE = 0.8


def remove(assignment: Assignment, intent: Intent) -> Result:
    if intent.extent == "everywhere" or assignment.task.selection:
        return rewrite(assignment, intent)
    if intent.extent == "section":
        if intent.certainty < _SURE:
            raise Declined("The model was not sure that a section should go. If so, say “delete this section”.")
        section = section_meant(assignment)
        if section.level == 1 and all(section.span.holds(other.span) for other in assignment.sections):
            raise Declined(f"“{section.title}” is the whole document. Put the marker in the section that should go.")
        deletion = {"op": "delete_section", "heading": heading_line(section)}
        return Result(f"Deleted the section “{section.title}”.", [deletion])
    passage = target(assignment, intent)
    spans = parts(assignment.text, passage)
    part = part_by_position(assignment, spans) if intent.extent == "sentence" and spans else None
    shown = Passage("paragraph", part) if part else with_quote_marks(assignment, passage)
    new = rewritten(assignment, intent, shown)
    if new == shown.span.of(assignment.text):
        # The model rarely replies with nothing. Where it finds no smaller cut, its reading of the instruction holds.
        if not (part or intent.extent == "whole") or min(intent.certainty, intent.extent_certainty) < _SURE:
            raise Declined("The model left the text as it was.")
        new = ""
    if new:
        edit = Edit(*shown.span, new)
    elif part and (len(spans) > 1 or passage.kind == "table"):
        edit = _without_part(assignment.text, passage, spans, part)
    elif intent.extent == "whole" or (len(spans) == 1 and (part or _is_described(assignment, passage))):
        edit = _without_passage(assignment.text, passage)
    else:
        raise Declined(f"The model would delete the whole {passage.kind}. If you mean that, say so.")
    return Result(f"Deleted text from a {passage.kind}.", [replacement(assignment.text, edit)], read_context=True)


def _is_described(assignment: Assignment, passage: Passage) -> bool:
    return bool(terms(assignment.instruction) & terms(passage.span.of(assignment.text)))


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
