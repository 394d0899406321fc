"""Judges a merge: by what a reply may touch, by the checks, and by the rules for what a model may write.

Only new damage is blamed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from docedit.checks.diagnostic import Diagnostic, Severity
from docedit.checks.generated import changed_generated_text
from docedit.checks.page import NO_PROJECT, ProjectView, with_line
from docedit.checks.registry import new_diagnostics
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.markdown.suggestions import CLOSER, Mark
from docedit.merger.locate.escapes import looks_escaped
from docedit.merger.place.placer import Placement
from docedit.merger.problems import nearby
from docedit.merger.rules import Rules
from docedit.text.changeset import Edit, Span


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
    if rules.only_shown and not rules.shows(Span(start, end)):
        return "unseen", "it changes text that was not shown; ask to read it first"
    return None


def new_damage(revision: Revision, project: ProjectView = NO_PROJECT) -> list[Diagnostic]:
    """Links are not judged here, since they have yet to follow the edit."""
    return [
        *_new_markers(revision),
        *_damaged_suggestions(revision),
        *new_diagnostics(revision, project),
        *changed_generated_text(revision, project),
        *_escapes(revision),
    ]


def _new_markers(revision: Revision) -> Iterator[Diagnostic]:
    """A model that could write a marker could give itself instructions."""
    old, new = revision.old, revision.new
    survivors = {marker.span_after(revision.changes) for marker in old.markers}
    lines = [marker.line for marker in new.markers if marker.span not in survivors]
    lines += [unclosed.line for unclosed in new.unclosed[len(old.unclosed) :]]
    if lines:
        message = "the new text holds a live marker; put an example in backticks"
        yield _problem(new, "new marker", message, new.lines.span(lines[0], lines[0]).start, "error")


def _damaged_suggestions(revision: Revision) -> Iterator[Diagnostic]:
    """An open suggestion may move, but only its reviewer may alter or remove it. A comment may go, if it goes whole."""
    old, new = revision.old, revision.new
    if not old.marks and not new.marks:
        return

    def sides(document: Document, mark: Mark) -> tuple[str, ...]:
        texts = (document.span_to_clean(side).of(document.clean) for side in (mark.old, mark.new))
        return tuple("".join(text.replace(">", " ").split()) for text in texts)

    kept = Counter(sides(new, mark) for mark in new.marks)
    for mark in old.marks:
        kept[key := sides(old, mark)] -= 1
        if mark.kind != "comment" and kept[key] < 0:
            message = "it changes an open suggestion; leave that as it is, or have it accepted or rejected first"
            yield _problem(old, "suggestion", message, mark.span.start, "error")
            return
    if len(new.half_typed) > len(old.half_typed) or _count_stray_closers(new) > _count_stray_closers(old):
        message = "it leaves half of a suggestion or a comment, or puts one inside another"
        yield _problem(new, "suggestion", message, revision.changes.new_spans[0].start, "error")


def _count_stray_closers(document: Document) -> int:
    closers = (Span(*closer.span()) for closer in CLOSER.finditer(document.text))
    return sum(not document.marks_near(span) and not document.masked.in_code(span.start) for span in closers)


def _escapes(revision: Revision) -> Iterator[Diagnostic]:
    new = revision.new
    for edit, written in zip(revision.forward.edits, revision.forward.new_spans, strict=True):
        position = written.start + edit.text.find("\\n\\n")
        is_escaped = new.markdown and looks_escaped(edit.text) and position >= written.start
        if is_escaped and not new.structure.in_code(position):
            position = new.span_from_clean(Span(position, position + 1)).start
            yield _problem(new, "escaping", "`\\n` was written as it came, not as a line break", position, "warning")


def _problem(document: Document, kind: str, message: str, position: int, severity: Severity) -> Diagnostic:
    """`position` is in `document.text`."""
    return with_line(Diagnostic(kind, message, severity, span=Span(position, position)), document)
