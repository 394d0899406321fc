"""Having the model rewrite one passage at a time, as plain text."""

import re

from docedit.harness.request import estimate_tokens
from docedit.harness.small import cues, mend
from docedit.harness.small.calls import Example, background, call, script
from docedit.harness.small.guards import Rewrite, check_rewrite
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import part_at_marker, parts
from docedit.harness.small.passages import Kind, Passage, passages, target
from docedit.harness.small.route import Route
from docedit.harness.small.terms import terms
from docedit.text.changeset import Edit, Span

MOST_PASSAGES = 12
_MOST_PASSAGE_TOKENS = 600
_EXAMPLES_SHOWN = 3
_FENCE = re.compile(r"(```+|~~~+).*\n((?s:.*))\n[ \t>]*\1")
_SUMMARIES = {
    "correct": "Corrected",
    "shorten": "Shortened",
    "restyle": "Reworded",
    "reshape": "Reshaped",
    "add": "Added to",
    "remove": "Removed words from",
    "change": "Changed",
}


def rewrite(job: Job, route: Route) -> Result:
    edits = [
        Edit(*passage.span, new)
        for passage in _scope(job, route)
        if (new := _rewritten(job, route, passage)) != passage.span.of(job.text)
    ]
    if not edits:
        raise Declined("The model left the text as it was.")
    count = "one passage" if len(edits) == 1 else f"{len(edits)} passages"
    return Result(f"{_SUMMARIES[route]} {count}.", [replacement(job.text, edit) for edit in edits], read_context=True)


def _scope(job: Job, route: Route) -> list[Passage]:
    sweeps = route in ("correct", "shorten", "restyle")
    unplaced = job.position is None and not (job.says(cues.PARAGRAPH) or job.says(cues.SENTENCE))
    if job.task.selection:
        return _selected(job, job.task.selection)
    if job.says(cues.SECTION) and sweeps:
        region = _section_meant(job)
    elif job.says(cues.EVERYWHERE) or (sweeps and unplaced):
        region = Span(0, len(job.text))
    else:
        return [_narrowed(job, route, target(job))]
    kinds = ("paragraph", "list", "table", "heading") if route == "correct" else ("paragraph",)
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


def _section_meant(job: Job) -> Span:
    named = [one for one in job.document.structure.sections if set() < terms(one.title) <= terms(job.wish)]
    if len(named) == 1:
        return named[0].span
    if named or job.section is None:
        raise Declined("It is not clear which section is meant. Put a marker in it.")
    return job.section.span


def _narrowed(job: Job, route: Route, passage: Passage) -> Passage:
    """What the model is not shown, it cannot spoil."""
    if fence := passage.kind == "code" and _FENCE.fullmatch(job.text, *passage.span):
        return Passage("code", Span(*fence.span(2)))
    part = part_at_marker(job, parts(job.text, passage))
    if part and route not in ("add", "reshape"):
        one_item = (
            passage.kind == "list"
            and "\n" not in part.of(job.text)
            and not re.search(r"\b(?:list|these|all)\b", job.wish)
        )
        if one_item or (passage.kind == "paragraph" and re.search(r"\bthis sentence\b", job.wish)):
            return Passage("paragraph", part)
    if route == "change" and passage.kind == "paragraph":
        concerned = [one for one in parts(job.text, passage) if terms(one.of(job.text)) & terms(job.wish)]
        if len(concerned) == 1:
            return Passage("paragraph", concerned[0])
    return passage


def _rewritten(job: Job, route: Route, passage: Passage) -> str:
    """A failed try is followed by one more, worded differently. A proofreading may well find nothing."""
    old = passage.span.of(job.text)
    if estimate_tokens(old) > _MOST_PASSAGE_TOKENS:
        raise Declined(f"This {passage.kind} is too long for a small model to copy faithfully.")
    try:
        new = _attempt(job, route, passage, "rewrite", _examples(route, passage.kind))
        if new != old or route in ("correct", "restyle"):
            return new
    except Declined:
        # Tone cannot be checked, so a second try at it would mostly let bad edits through.
        if route == "restyle":
            raise
    return _attempt(job, route, passage, "retry", [])


def _attempt(job: Job, route: Route, passage: Passage, name: str, examples: list[Example]) -> str:
    old = passage.span.of(job.text)
    shown = mend.on_one_line(old) if passage.kind == "paragraph" else old
    notes = background(job)
    fields = {"text": shown, "instruction": job.wish}
    new = mend.unwrapped(call(job, name, fields, estimate_tokens(shown) + 400, examples, background=notes))
    if passage.kind != "code" and route != "remove" and not job.says(cues.MARKUP):
        new = mend.with_markup_of(shown, new)
    if passage.kind == "paragraph" and route in ("change", "add", "remove") and "comma" not in job.wish:
        new = mend.with_commas_of(shown, new)
    if new == shown:
        return old
    example_words = " ".join(f"{one['text']} {one['reply']}" for one in examples)
    check_rewrite(Rewrite(route, passage.kind, shown, new, job.wish, notes, example_words))
    if passage.kind == "paragraph" and "\n" not in new:
        return mend.with_layout_of(old, new)
    return new if route == "reshape" else mend.with_lines_of(old, new, passage.kind == "table")


def _examples(route: Route, kind: Kind) -> list[Example]:
    """The likest, and the very likest last, where the model heeds it most."""
    everything: list[Example] = script("rewrite")["examples"]
    ranked = sorted(
        everything, key=lambda one: (one["route"] == route) * (1 + (kind != "code") * 2) + (one["kind"] == kind) * 2
    )
    return ranked[-_EXAMPLES_SHOWN:]
