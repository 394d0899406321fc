"""Which markers a reply deals with, and taking out those and no others."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from docedit.markdown.document import Document
from docedit.markdown.tidy import extents, removal
from docedit.merger.place.apart import setting_apart
from docedit.merger.place.placer import Placement
from docedit.merger.rules import Rules
from docedit.text.changeset import ChangeSet, Edit, Span


class Tasks:
    def __init__(self, document: Document, rules: Rules) -> None:
        self._document, self._tasks = document, rules.tasks

    def served_by(self, placed: Placement) -> frozenset[int]:
        """The task that a change names; else the only one, those it removes, or those of the section it changes."""
        if not self._tasks:
            return placed.consumed
        if placed.operation.marker is not None:
            return self._tasks & {placed.operation.marker}
        if len(self._tasks) == 1:
            return self._tasks
        served = set(placed.consumed & self._tasks)
        for edit in placed.edits:
            if not any(marker.number in placed.consumed for marker in self._document.markers_in(edit.span)):
                served.update(task for home in self._homes_of(edit) for task in self._by_home[home])
        return frozenset(served)

    def _homes_of(self, edit: Edit) -> Iterator[Span]:
        """Of the sections with tasks: the innermost around the edit, and those inside it."""
        span, homes, length = self._document.span_to_clean(edit.span), self._homes, len(self._document.clean)
        # Text added between two sections extends the first, unless it goes on in the second's heading.
        point = span.start - (span.start == span.end and span.start > 0 and edit.text.endswith("\n"))
        above = (homes[index] for index in reversed(range(bisect_right(homes, (point, length)))))
        yield from islice((home for home in above if point < home.end or point == home.end == length), 1)
        inside = homes[bisect_left(homes, (span.start, 0)) : bisect_right(homes, (span.end, length))]
        yield from filter(span.holds, inside)

    @cached_property
    def _by_home(self) -> dict[Span, list[int]]:
        tasks = defaultdict(list)
        for marker in self._document.markers:
            if marker.number in self._tasks:
                tasks[self._document.section_of(marker).span].append(marker.number)
        return tasks

    @cached_property
    def _homes(self) -> list[Span]:
        return sorted(self._by_home)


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
