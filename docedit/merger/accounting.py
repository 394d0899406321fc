"""Which markers a reply deals with, and taking out those and no others."""

from collections.abc import Iterator
from typing import NamedTuple

from docedit.markdown.document import Document
from docedit.markdown.tidy import extents, removal
from docedit.merger.place.apart import setting_apart
from docedit.merger.place.placer import Placement
from docedit.merger.rules import Rules
from docedit.text.changeset import ChangeSet, Edit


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
        if any(marker.number in placed.consumed for marker in document.markers_in(edit.span)):
            continue
        span = document.span_to_clean(edit.span)
        # Text added between two sections extends the first, unless it goes on in the second's heading.
        point = span.start - (span.start == span.end and span.start > 0 and edit.text.endswith("\n"))
        around = [
            home
            for home in homes.values()
            if home.start <= point < home.end or point == home.end == len(document.clean)
        ]
        innermost = max(around, default=None)
        served.update(number for number, home in homes.items() if home == innermost or span.holds(home))
    return frozenset(served)


def sparing_markers(document: Document, changes: ChangeSet, dealt_with: frozenset[int]) -> ChangeSet:
    """Cut the edits around markers that stay, and around those that are left for tidy removal."""
    edits = (piece for edit in changes.edits for piece in _pieces(document, edit, dealt_with))
    spared = ChangeSet.of(document.text, edits)
    apart = setting_apart(document, spared, dealt_with)
    return spared.compose(apart) if apart else spared


def _pieces(document: Document, edit: Edit, dealt_with: frozenset[int]) -> Iterator[Edit]:
    text, covered = document.text, document.markers_in(edit.span)
    staying = [marker for marker in covered if marker.number not in dealt_with]
    if staying:
        lead, trail = _room_for_markers(text, edit)
        spans = list(extents(text, (marker.span for marker in staying)))
        fillers = [edit.text + lead, *(["\n" if "\n" in trail else " "] * (len(spans) - 1)), trail]
    elif covered and not edit.text.strip() and not document.span_to_clean(edit.span).of(document.clean).strip():
        spans = list(extents(text, (marker.span for marker in covered)))
        fillers = [edit.text, *[""] * len(spans)]
    else:
        spans, fillers = [], [edit.text]
    edges = [edit.start, *(min(max(edge, edit.start), edit.end) for span in spans for edge in span), edit.end]
    yield from map(Edit, edges[::2], edges[1::2], fillers)


def _room_for_markers(text: str, edit: Edit) -> tuple[str, str]:
    """Markers whose surroundings go come after the new text. This is the white space to put around them."""
    removed, before = edit.span.of(text), (text[max(0, edit.start - 1) : edit.start] + edit.text)[-1:]
    breaks = removed[len(removed.rstrip("\n")) :]
    if before.strip():
        return " ", breaks
    blank_above = "\n" * (before == "\n" and removed.startswith("\n"))
    return blank_above, breaks or " " * bool(text[edit.end : edit.end + 1].strip())


class Tidy(NamedTuple):
    edited: str
    # Over `edited`.
    changes: ChangeSet


def tidying(document: Document, changes: ChangeSet, dealt_with: frozenset[int]) -> Tidy:
    """The removal of the dealt-with markers that `changes` leave standing."""
    edited = changes.apply(document.text)
    spans = (marker.span_after(changes) for marker in document.markers if marker.number in dealt_with)
    # New text before a marker may look like a bare list number, but it is not docedit's to tidy away.
    written = ChangeSet(len(edited), tuple(Edit(*span, "") for span in changes.new_spans if span.of(edited).strip()))
    return Tidy(edited, removal(edited, (span for span in spans if span), lambda line: not written.touches(line)))
