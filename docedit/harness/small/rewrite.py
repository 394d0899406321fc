"""Having the model rewrite one passage at a time, as plain text."""

import re
from functools import partial

from docedit.harness.request import estimate_tokens
from docedit.harness.small import asked, guards, mend
from docedit.harness.small.calls import CLOSING, background, odds_after, rewriting, script
from docedit.harness.small.corrections import corrected
from docedit.harness.small.differences import Rewrite
from docedit.harness.small.focus import part_meant, part_pointed_at
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.masks import Masked
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import part_at_marker, parts
from docedit.harness.small.passages import Passage, passages, target
from docedit.harness.small.plan import Action, Plan
from docedit.harness.small.sections import section_meant
from docedit.text.changeset import Edit, Span

MOST_PASSAGES = 12
_MOST_PASSAGE_TOKENS = 600
_FENCE = re.compile(r"(```+|~~~+).*\n((?s:.*))\n[ \t>]*\1")
_REWORDING = ("shorten", "style", "translate")
_SUMMARIES: dict[Action, str] = {
    "proofread": "Corrected",
    "shorten": "Shortened",
    "style": "Reworded",
    "translate": "Translated",
    "format": "Formatted",
    "add": "Added to",
    "write": "Added to",
}


def rewrite(job: Job, plan: Plan) -> Result:
    edits = [
        Edit(*passage.span, new)
        for passage in _scope(job, plan)
        if (new := rewritten(job, plan, passage)) != passage.span.of(job.text)
    ]
    if not edits:
        raise Declined("The model left the text as it was.")
    count = "one passage" if len(edits) == 1 else f"{len(edits)} passages"
    summary = f"{_SUMMARIES.get(plan.action, 'Changed')} {count}."
    return Result(summary, [replacement(job.text, edit) for edit in edits], read_context=True)


def _scope(job: Job, plan: Plan) -> list[Passage]:
    if job.task.selection:
        return _selected(job, job.task.selection)
    sweeps = plan.action == "proofread" or plan.action in _REWORDING
    if plan.extent == "section" and sweeps:
        region = section_meant(job).span
    elif plan.extent == "everywhere" or (sweeps and job.position is None and plan.extent == "normal"):
        region = Span(0, len(job.text))
    else:
        return [_narrowed(job, plan, target(job, plan))]
    everything = plan.action in ("proofread", "translate")
    kinds = ("paragraph", "list", "table", "heading") if everything else ("paragraph",)
    locks = job.document.structure.locks
    found = [
        one
        for one in passages(job.document.structure)
        if region.holds(one.span) and one.kind in kinds and not any(lock.overlaps(one.span) for lock in locks)
    ]
    if not sweeps or not 0 < len(found) <= MOST_PASSAGES:
        raise Declined(
            f"A small model works on one passage, or corrects or rewords up to {MOST_PASSAGES}. "
            "Put a marker next to each passage that you mean."
        )
    return found


def _selected(job: Job, selection: Span) -> list[Passage]:
    """Each passage as far as it is selected. Code is rewritten only where nothing else is selected."""
    touched = [one for one in passages(job.document.structure) if one.span.overlaps(selection)]
    found = []
    for one in [one for one in touched if one.kind != "code"] or touched:
        part = Span(max(one.span.start, selection.start), min(one.span.end, selection.end))
        is_prose = one.kind != "code" and "\n" not in part.of(job.text)
        found.append(one if part == one.span else Passage("paragraph" if is_prose else one.kind, part))
    if not 0 < len(found) <= MOST_PASSAGES:
        raise Declined(f"A small model works on up to {MOST_PASSAGES} passages. Select fewer.")
    return found


def _narrowed(job: Job, plan: Plan, passage: Passage) -> Passage:
    """What the model is not shown, it cannot spoil."""
    spans = parts(job.text, passage)
    if passage.kind not in ("paragraph", "list") or plan.action not in ("proofread", "change", *_REWORDING):
        return passage
    part = None
    if plan.extent == "sentence" and plan.action != "change":
        part = part_meant(job, spans)
    elif plan.extent != "whole" and plan.action in _REWORDING:
        part = part_pointed_at(job, spans)
    if not part and passage.kind == "list" and plan.action != "change" and plan.place != "list":
        part = part_at_marker(job, spans)
    is_prose = part and (passage.kind == "paragraph" or "\n" not in part.of(job.text))
    return Passage("paragraph", part) if part and is_prose else passage


def rewritten(job: Job, plan: Plan, passage: Passage) -> str:
    """The passage's new text, which is empty if the model removed all of it."""
    old = passage.span.of(job.text)
    if fence := passage.kind == "code" and _FENCE.fullmatch(old):
        body = Span(*(passage.span.start + edge for edge in fence.span(2)))
        new = _with_second_try(job, plan, Passage("code", body))
        return new and old[: fence.start(2)] + new + old[fence.end(2) :]
    return _with_second_try(job, plan, passage)


def _with_second_try(job: Job, plan: Plan, passage: Passage) -> str:
    if estimate_tokens(passage.span.of(job.text)) > _MOST_PASSAGE_TOKENS:
        raise Declined(f"This {passage.kind} is too long for a small model to copy faithfully.")
    try:
        return _attempt(job, plan, passage, job.wish)
    except Declined as reason:
        if not reason.missing or plan.action not in _REWORDING:
            raise
        reminder = script("reword")["reminder"].format(instruction=job.wish, missing=reason.missing)
    return _attempt(job, plan, passage, reminder)


def _attempt(job: Job, plan: Plan, passage: Passage, instruction: str) -> str:
    old, action = passage.span.of(job.text), plan.action
    name = "proofread" if action == "proofread" else "reword" if action in _REWORDING else "edit"
    flat = mend.on_one_line(old) if passage.kind == "paragraph" else old
    # An edit may be about an address, so it sees them. All else that it changes is taken back below.
    masked = Masked(flat, job.document.suffix == ".mdx") if name != "edit" and passage.kind != "code" else None
    shown = masked.text if masked else flat
    request = rewriting(job, name, shown, instruction)
    reply = job.ask(request).text.rstrip().removesuffix(CLOSING.strip())
    reply = mend.unwrapped(reply)
    if passage.kind == "heading" and action != "format":
        reply = mend.with_level_of(shown, reply)
    draft = Rewrite(shown, reply, partial(odds_after, job, request))
    if not draft.new.strip():
        if action == "remove":
            return ""
        raise Declined("The model wrote nothing.")
    if action == "proofread":
        new = corrected(draft, job.wish)
    elif action in _REWORDING:
        new = mend.with_markup_of(shown, asked.reworded(draft, job.quotes) if action == "style" else draft.new)
    else:
        new = asked.edited(draft, action, passage.kind, job.wish, background(job))
    if new == shown:
        return old
    new = masked.restore(new) if masked else new
    guards.check_rewrite(action, passage.kind, flat, new, job.wish)
    if passage.kind == "paragraph" and "\n" not in new:
        new = mend.with_layout_of(old, new)
    elif not guards.is_reshaped(passage.kind, new):
        new = mend.with_lines_of(old, new, passage.kind == "table")
    if action != "remove":
        guards.check_losses(job, Edit(*passage.span, new))
    return new
