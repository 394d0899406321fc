"""Judges a merge's result against the original. Only new damage is blamed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from docedit.checks.diagnostic import Diagnostic, Nearby, Severity
from docedit.checks.registry import new_diagnostics
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.markdown.links import may_affect_links
from docedit.markdown.suggestions import Mark
from docedit.merger.locate.escapes import looks_escaped
from docedit.text.changeset import ChangeSet, Span
from docedit.text.source import line_end, line_start

BROKEN_LINK = "broken link"


def new_damage(
    old: Document, new: Document, changes: ChangeSet, named: Sequence[Span] | None = None, links: bool = True
) -> list[Diagnostic]:
    """What is wrong with `new` that was not wrong with `old`. `changes` lead from `old.text` to `new.text`.

    It knows no project, so of `links` it judges only those within the page, and by any generator's rules.
    """
    revision = Revision(old, new, changes, named)
    accepted = revision.accepted
    diagnostics = new_diagnostics(accepted) + (_broken_links(accepted) if links else [])
    found = (as_problem(accepted.new, diagnostic) for diagnostic in diagnostics)
    return [
        *_new_markers(revision),
        *_lost_locks(revision),
        *_damaged_suggestions(revision),
        *found,
        *_escapes(revision),
    ]


def as_problem(document: Document, diagnostic: Diagnostic) -> Diagnostic:
    return _problem(document, diagnostic.kind, diagnostic.message, diagnostic.span.start, diagnostic.severity)


def _broken_links(revision: Revision) -> list[Diagnostic]:
    old, new = revision.old, revision.new
    if not old.markdown or not may_affect_links(old.clean, new.clean, revision.forward):
        return []
    from docedit.checks.links import newly_broken_within

    return newly_broken_within(old, new, revision.changes)


def _new_markers(revision: Revision) -> Iterator[Diagnostic]:
    """A model that could write a marker could give itself instructions."""
    old, new = revision.old, revision.new
    survivors = {marker.span_after(revision.changes) for marker in old.markers}
    lines = [marker.line for marker in new.markers if marker.span not in survivors]
    lines += [unclosed.line for unclosed in new.unclosed[len(old.unclosed) :]]
    if lines:
        message = "the new text holds a live marker; put an example in backticks"
        yield _problem(new, "new marker", message, new.lines.span(lines[0], lines[0]).start, "error")


def _lost_locks(revision: Revision) -> Iterator[Diagnostic]:
    """A lock can also be undone from outside, by putting its comment into code."""
    old, new = revision.old.structure, revision.new.structure
    for lock in old.locks:
        if not any(lock.of(old.text).rstrip() in other.of(new.text) for other in new.locks):
            position = revision.changes.map_position(revision.old.span_from_clean(lock).start, "after")
            yield _problem(revision.new, "locked", "locked text would no longer be locked", position, "refusal")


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
    closers = (Span(*closer.span()) for closer in re.finditer(r"(?:\+\+|--|~~|==|<<)\}", document.text))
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
    start = line_start(document.text, position)
    line = document.text[start : min(start + 200, line_end(document.text, position))]
    return Diagnostic(kind, message, severity, nearby=(Nearby(document.lines.number(position), line),))
