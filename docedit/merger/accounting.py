"""Which markers a reply deals with, and taking out those and no others."""

from collections.abc import Iterator

from docedit.markdown.document import Document
from docedit.markdown.markers import Marker
from docedit.markdown.tidy import removal
from docedit.merger.placement import Placement
from docedit.merger.rules import Rules
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start


def tasks_served(document: Document, rules: Rules, placed: Placement) -> frozenset[int]:
    """The task that a change names; else the only one, those it removes, or those of the section it changes."""
    if not rules.tasks:
        return placed.consumed
    if placed.operation.marker is not None:
        return rules.tasks & {placed.operation.marker}
    if len(rules.tasks) == 1:
        return rules.tasks
    served = set(placed.consumed & rules.tasks)
    homes = {
        marker.number: document.section_of(marker).span for marker in document.markers if marker.number in rules.tasks
    }
    for edit in placed.edits:
        own = [
            marker for marker in document.markers if marker.number in placed.consumed and edit.span.holds(marker.span)
        ]
        span = document.span_to_clean(edit.span)
        # Text added between two sections extends the first, unless it goes on in the second's heading.
        point = span.start - (span.start == span.end and span.start > 0 and edit.text.endswith("\n"))
        around = [
            home
            for home in homes.values()
            if home.start <= point < home.end or point == home.end == len(document.clean)
        ]
        innermost = max(around, default=None)
        if not own:
            served.update(number for number, home in homes.items() if home == innermost or span.holds(home))
    return frozenset(served)


def sparing_markers(document: Document, changes: ChangeSet, dealt_with: frozenset[int]) -> ChangeSet:
    """Cut the edits around markers that stay, and around those that are left for tidy removal."""
    edits = (piece for edit in changes.edits for piece in _pieces(document, edit, dealt_with))
    return ChangeSet.of(document.text, edits)


def _pieces(document: Document, edit: Edit, dealt_with: frozenset[int]) -> Iterator[Edit]:
    text = document.text
    start, new = edit.start, edit.text
    for marker in document.markers:
        if not edit.span.holds(marker.span) or (marker.number in dealt_with and edit.text.strip()):
            continue
        kept = document.extent(marker) if marker.number in dealt_with else _with_room(document, marker)
        kept = Span(max(start, kept.start), min(edit.end, kept.end))
        opens_line = kept.of(text).endswith("\n") and line_start(text, start) == start
        yield Edit(start, kept.start, "" if opens_line else new)
        start, new = kept.end, new if opens_line else ""
        if not opens_line and marker.number not in dealt_with and kept.of(text).endswith("\n"):
            # In mid-line there is no room for a line of its own.
            start -= 1
    yield Edit(start, edit.end, new)


def _with_room(document: Document, marker: Marker) -> Span:
    """A marker that stays keeps the line break or space that parts it from its neighbours."""
    text, (start, end) = document.text, document.extent(marker)
    if document.stands_alone(marker):
        return Span(line_start(text, start), min(len(text), line_end(text, end) + 1))
    return Span(start - text.endswith(" ", 0, start), end)


def tidying(document: Document, changes: ChangeSet, edited: str, dealt_with: frozenset[int]) -> ChangeSet:
    """Over `edited`: the removal of the dealt-with markers that `changes` left standing."""
    spans = (surviving_span(changes, marker) for marker in document.markers if marker.number in dealt_with)
    # New text before a marker may look like a bare list number, but it is not docedit's to tidy away.
    written = ChangeSet(len(edited), tuple(Edit(*span, "") for span in changes.new_spans if span.of(edited).strip()))
    return removal(edited, (span for span in spans if span), lambda line: not written.touches(line))


def surviving_span(changes: ChangeSet, marker: Marker) -> Span | None:
    if changes.touches(marker.span):
        return None
    return Span(changes.map_position(marker.span.start, "after"), changes.map_position(marker.span.end, "before"))
