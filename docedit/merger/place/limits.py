"""Fences around what a reply may touch: locks, the scope, and markers themselves."""

from collections.abc import Iterator, Sequence

from docedit.checks.diagnostic import Diagnostic
from docedit.markdown.document import Document
from docedit.merger.place.order import nearby
from docedit.merger.place.placer import Placement
from docedit.merger.rules import Rules
from docedit.text.changeset import Edit


def trespasses(document: Document, rules: Rules, placements: Sequence[Placement]) -> Iterator[Diagnostic]:
    for placed in placements:
        for edit in placed.edits:
            if reason := why_forbidden(document, rules, edit):
                yield Diagnostic(*reason, changes=(placed.operation.number,), nearby=nearby(document.text, [edit.span]))
                break


def why_forbidden(document: Document, rules: Rules, edit: Edit) -> tuple[str, str] | None:
    if document.markers_near(edit.span) != document.markers_in(edit.span):
        return "marker", "it changes part of a marker; leave markers out of changes"
    span = document.span_to_clean(edit.span)
    if any(lock.overlaps(span) for lock in document.structure.locks):
        return "locked", "it changes text between `<!-- docedit:lock -->` and `<!-- docedit:unlock -->`"
    # The blank line before a section may go with it.
    start = span.end - len(span.of(document.clean).lstrip("\n"))
    if rules.scope is not None and not any(part.start <= start and span.end <= part.end for part in rules.scope):
        allowed = "the selection" if rules.selection else "the markers' own sections"
        return "out of scope", f"it changes text outside {allowed}"
    # So may the white space around what was shown.
    end = max(start, span.start + len(span.of(document.clean).rstrip()))
    shown = rules.shown if rules.only_shown else None
    if shown is not None and not any(part.start <= start and end <= part.end for part in shown):
        return "unseen", "it changes text that was not shown; ask to read it first"
    return None
