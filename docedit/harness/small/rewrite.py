"""Having the model rewrite one passage at a time, as plain text, or delete from it."""

from functools import partial

from docedit.harness.request import estimate_tokens
from docedit.harness.small import guards, repairs
from docedit.harness.small.assignment import Assignment, Declined, Result, replacement
from docedit.harness.small.calls import CLOSING, background, load_wording, odds_after, rewriting
from docedit.harness.small.differences import Attempt
from docedit.harness.small.intent import Action, Intent
from docedit.harness.small.parts import part_at_marker, part_by_position, part_described, part_pointed_at, parts, refill
from docedit.harness.small.passages import Passage, heading_line, passages, section_meant, target, with_quote_marks
from docedit.harness.small.repairs import Masked
from docedit.harness.small.terms import terms
from docedit.markdown.patterns import FENCED
from docedit.text.changeset import Edit, Span
from docedit.text.source import line_start

MOST_PASSAGES = 12
_TOO_MUCH = (
    f"A small model changes one passage, or rewords up to {MOST_PASSAGES}. "
    "Select fewer, or put a marker next to each passage that you mean."
)
_MOST_PASSAGE_TOKENS = 600
_REWORDING = ("shorten", "style", "translate")
_SUMMARIES: dict[Action, str] = {
    "shorten": "Shortened",
    "style": "Reworded",
    "translate": "Translated",
    "format": "Formatted",
    "add": "Added to",
    "write": "Added to",
}
_SURE_OF_DELETION = 0.8


def rewrite(assignment: Assignment, intent: Intent) -> Result:
    scope = scope_of(assignment, intent)
    if not 0 < len(scope) <= MOST_PASSAGES:
        raise Declined(_TOO_MUCH)
    edits = [
        Edit(*passage.span, new)
        for passage in scope
        if (new := _rewritten(assignment, intent, passage)) != passage.span.of(assignment.text)
    ]
    if not edits:
        raise Declined("The model left the text as it was.")
    count = "one passage" if len(edits) == 1 else f"{len(edits)} passages"
    summary = f"{_SUMMARIES.get(intent.action, 'Changed')} {count}."
    return Result(summary, [replacement(assignment.text, edit) for edit in edits], read_context=True)


def scope_of(assignment: Assignment, intent: Intent) -> list[Passage]:
    if assignment.task.selection:
        return _selected(assignment, assignment.task.selection)
    works_on_many = intent.action == "proofread" or intent.action in _REWORDING
    if intent.extent == "section" and works_on_many:
        region = section_meant(assignment).span
    elif intent.extent == "everywhere" or (works_on_many and assignment.position is None and intent.extent == "normal"):
        region = Span(0, len(assignment.text))
    else:
        passage = target(assignment, intent)
        start, end = passage.span
        # At the very end of a list, a note about a typo may mean any item, or the words that lead up to them.
        if (intent.action, intent.extent, passage.kind, end) == ("proofread", "normal", "list", assignment.position):
            return _selected(assignment, Span(assignment.text.rfind("\n\n", 0, start) + 1, end))
        return [_narrowed(assignment, intent, passage)]
    if not works_on_many:
        raise Declined(_TOO_MUCH)
    everything = intent.action in ("proofread", "translate")
    kinds = ("paragraph", "list", "table", "heading") if everything else ("paragraph",)
    structure = assignment.document.structure
    locks = [*structure.locks, *(generated.span for generated in assignment.document.generated)]
    return [
        passage
        for passage in passages(structure)
        if region.holds(passage.span)
        and (passage.kind in kinds or not structure.markdown)
        and not any(lock.overlaps(passage.span) for lock in locks)
    ]


def _selected(assignment: Assignment, selection: Span) -> list[Passage]:
    """Each passage as far as it is selected. Code is rewritten only where nothing else is selected."""
    touched = [passage for passage in passages(assignment.document.structure) if passage.span.overlaps(selection)]
    found = []
    for passage in [passage for passage in touched if passage.kind != "code"] or touched:
        part = Span(max(passage.span.start, selection.start), min(passage.span.end, selection.end))
        is_prose = passage.kind != "code" and "\n" not in part.of(assignment.text)
        found.append(passage if part == passage.span else Passage("paragraph" if is_prose else passage.kind, part))
    return found


def _narrowed(assignment: Assignment, intent: Intent, passage: Passage) -> Passage:
    """The least text that the instruction can be about, so that the model cannot alter the rest."""
    spans = parts(assignment.text, passage)
    if passage.kind not in ("paragraph", "list") or intent.action not in ("proofread", "change", "format", *_REWORDING):
        return passage
    if intent.action == "format" and (intent.extent != "sentence" or passage.kind == "list"):
        return with_quote_marks(assignment, passage)
    part = None
    if intent.extent == "sentence" and intent.action != "change":
        part = part_by_position(assignment, spans) or part_described(assignment, spans)
    elif intent.extent != "whole" and intent.action in _REWORDING:
        part = part_pointed_at(assignment, spans)
    if not part and passage.kind == "list" and intent.action != "change" and intent.place != "list":
        part = part_at_marker(assignment, spans)
    is_prose = part and (passage.kind == "paragraph" or "\n" not in part.of(assignment.text))
    return Passage("paragraph", part) if part and is_prose else passage


def _rewritten(assignment: Assignment, intent: Intent, passage: Passage) -> str:
    """The passage's new text, which is empty if the model removed all of it."""
    old = passage.span.of(assignment.text)
    if fence := passage.kind == "code" and FENCED.fullmatch(old):
        body = Span(*(passage.span.start + edge for edge in fence.span("body")))
        new = _with_second_try(assignment, intent, Passage("code", body))
        return new and old[: fence.start("body")] + new + old[fence.end("body") :]
    return _with_second_try(assignment, intent, passage)


def _with_second_try(assignment: Assignment, intent: Intent, passage: Passage) -> str:
    old = passage.span.of(assignment.text)
    if estimate_tokens(old) > _MOST_PASSAGE_TOKENS:
        raise Declined(f"This {passage.kind} is too long for a small model to copy faithfully.")
    try:
        if (new := _attempt(assignment, intent, passage, assignment.instruction)) != old:
            return new
    except Declined as reason:
        if reason.missing and intent.action in _REWORDING:
            reminder = load_wording("reword")["reminder"]
            return _attempt(
                assignment, intent, passage, reminder.format(instruction=assignment.instruction, missing=reason.missing)
            )
        if intent.action != "change":
            raise
    if intent.action not in ("change", "format"):
        return old
    # The model follows a chatty or foreign note less well than a plain one.
    return _attempt(assignment, intent, passage, intent.restated)


def _attempt(assignment: Assignment, intent: Intent, passage: Passage, instruction: str) -> str:
    old, action = passage.span.of(assignment.text), intent.action
    name = "reword" if action in _REWORDING else "edit"
    flat = repairs.on_one_line(old) if passage.kind == "paragraph" else old
    # An edit may be about an address, so it sees them. All else that it changes is taken back below.
    masked = Masked(flat, assignment.document.suffix == ".mdx") if name != "edit" and passage.kind != "code" else None
    shown = masked.text if masked else flat
    request = rewriting(assignment, name, shown, instruction)
    reply = assignment.ask(request).text.rstrip().removesuffix(CLOSING.strip())
    reply = repairs.unwrapped(reply)
    if action not in ("add", "write"):
        reply = repairs.without_echo(shown, reply)
    if passage.kind == "heading" and action != "format":
        reply = repairs.with_level_of(shown, reply)
    draft = Attempt(shown, reply, partial(odds_after, assignment, request))
    if not draft.new.strip():
        if action == "remove":
            return ""
        raise Declined("The model wrote nothing.")
    if action in _REWORDING:
        new = repairs.with_markup_of(
            shown, guards.reworded(draft, assignment.quotes) if action == "style" else draft.new
        )
        new = repairs.without_new_bold(shown, new)
    else:
        new = guards.edited(draft, action, passage.kind, assignment.instruction, background(assignment))
    if new == shown:
        return old
    new = masked.restore(new) if masked else new
    guards.check_rewrite(action, passage.kind, flat, new, assignment.instruction)
    if guards.is_reshaped(passage.kind, new) and action == "format" and not _is_whole(assignment, passage):
        raise Declined("A small model can only give a whole paragraph another layout.")
    if passage.kind == "paragraph" and "\n" not in new:
        new = repairs.with_layout_of(old, new)
    elif not guards.is_reshaped(passage.kind, new):
        new = repairs.with_lines_of(old, new, passage.kind == "table")
    if action != "remove":
        guards.check_losses(assignment, Edit(*passage.span, new))
    return new


def _is_whole(assignment: Assignment, passage: Passage) -> bool:
    return any(other.span == passage.span for other in passages(assignment.document.structure))


def remove(assignment: Assignment, intent: Intent) -> Result:
    """What goes is always the model's choice, and never follows from a word in the instruction."""
    if intent.extent == "everywhere" or assignment.task.selection:
        return rewrite(assignment, intent)
    if intent.extent == "section":
        if intent.certainty < _SURE_OF_DELETION:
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
    new = _rewritten(assignment, intent, shown)
    if new == shown.span.of(assignment.text):
        # The model rarely replies with nothing. Where it finds no smaller cut, its reading of the instruction holds.
        if not (part or intent.extent == "whole") or min(intent.certainty, intent.extent_certainty) < _SURE_OF_DELETION:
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
