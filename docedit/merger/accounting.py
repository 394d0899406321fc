"""Which markers a reply deals with, taking out those, and keeping the others."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from docedit.markdown.blocks import Block
from docedit.markdown.document import Document
from docedit.markdown.prefixes import blanked, prefix_of_line
from docedit.markdown.tidy import extents, removal
from docedit.merger.place.placer import Placement
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start


def tasks_served(
    document: Document, tasks: frozenset[int], placements: Sequence[Placement]
) -> dict[int, frozenset[int]]:
    """By change: the task that it names; else the only one, those it removes, or those of the section it changes."""
    by_home = defaultdict[Span, list[int]](list)
    for marker in document.markers if len(tasks) > 1 else ():
        if marker.number in tasks:
            by_home[document.section_of(marker).span].append(marker.number)
    homes = sorted(by_home)

    def served_by(placed: Placement) -> frozenset[int]:
        if not tasks:
            return placed.consumed
        if placed.operation.marker is not None:
            return tasks & {placed.operation.marker}
        if len(tasks) == 1:
            return tasks
        served = set(placed.consumed & tasks)
        for edit in placed.edits:
            if not any(marker.number in placed.consumed for marker in document.markers_in(edit.span)):
                served.update(task for home in _homes_of(document, edit, homes) for task in by_home[home])
        return frozenset(served)

    return {placed.operation.number: served_by(placed) for placed in placements}


def _homes_of(document: Document, edit: Edit, homes: list[Span]) -> Iterator[Span]:
    """Of the sections with tasks: the innermost around the edit, and those inside it."""
    span, length = document.span_to_clean(edit.span), len(document.clean)
    # Text added between two sections extends the first, unless it goes on in the second's heading.
    point = span.start - (span.start == span.end and span.start > 0 and edit.text.endswith("\n"))
    above = (homes[index] for index in reversed(range(bisect_right(homes, (point, length)))))
    yield from islice((home for home in above if point < home.end or point == home.end == length), 1)
    inside = homes[bisect_left(homes, (span.start, 0)) : bisect_right(homes, (span.end, length))]
    yield from filter(span.holds, inside)


def sparing_markers(document: Document, changes: ChangeSet, dealt_with: frozenset[int]) -> ChangeSet:
    """Cut the edits around markers that stay, and around those that are left for tidy removal."""
    edits = (piece for edit in changes.edits for piece in _pieces(document, edit, dealt_with))
    spared = ChangeSet.of(document.text, edits)
    staying = (document.extent(marker) for marker in document.markers if marker.number not in dealt_with)
    beside = [old for old in staying if spared.near(Span(old.start - 1, old.end + 1)) and not spared.touches(old)]
    if not beside:
        return spared
    result = _Result(document, spared)
    apart = ChangeSet.of(result.text, filter(None, map(result.line_break, beside)))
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


def tidying(document: Document, changes: ChangeSet, dealt_with: frozenset[int]) -> ChangeSet:
    """Over the result of `changes`: the removal of the dealt-with markers that they leave standing."""
    edited = changes.apply(document.text)
    spans = (marker.span_after(changes) for marker in document.markers if marker.number in dealt_with)
    # New text before a marker may look like a bare list number, but it is not docedit's to tidy away.
    written = ChangeSet(len(edited), tuple(Edit(*span, "") for span in changes.new_spans if span.of(edited).strip()))
    return removal(edited, filter(None, spans), lambda line: not written.touches(line))


class _Result:
    """Keeps a marker that stays off the lines of new blocks, such as those of a draft that comes with a question."""

    def __init__(self, document: Document, changes: ChangeSet) -> None:
        self._document, self._changes = document, changes
        self.text = changes.apply(document.text)
        self._cleaning = removal(self.text, filter(None, (marker.span_after(changes) for marker in document.markers)))
        self._structure = document.structure.revised(self._cleaning.apply(self.text))

    def line_break(self, old: Span) -> Edit | None:
        """In place of the spaces between the new text and the marker that stood at `old`."""
        text, was = self.text, self._document.text
        start, end = self._changes.map_inner(old)
        before, after = _rest_of_line(text, Span(start, end))
        if (before, after) == _rest_of_line(was, old):
            return None
        prefix = blanked(prefix_of_line(was[line_start(was, old.start) : old.start]))
        if before.strip("> \t") and not after:
            spaces = Span(line_start(text, start) + len(before), start)
            if not self._may_end_line(old, spaces.start):
                below = text[line_end(text, end) + 1 : line_end(text, line_end(text, end) + 1)]
                # A blank line would cut the paragraph, list or table that goes on below.
                blank_line = "" if below.strip("> \t") else "\n" + prefix.rstrip()
                return Edit(*spaces, f"{blank_line}\n{prefix}")
        elif after and not before.strip("> \t"):
            spaces = Span(end, line_end(text, end) - len(after))
            if not _same_kind(self._document.masked.block_at(old.start), self._block_at(spaces.end)):
                return Edit(*spaces, f"\n{prefix}")
        return None

    def _may_end_line(self, old: Span, position: int) -> bool:
        """Only if it shared its line before, and the new text goes on in the same line and block."""
        shared = "".join(_rest_of_line(self._document.text, old))
        block = self._block_at(position - 1)
        written = self._changes.near(Span(old.start - 1, old.start))
        if not shared.strip("> \t") or any("\n" in edit.text for edit in written):
            return False
        is_past_last_cell = block is not None and block.kind == "table" and self.text[position - 1] == "|"
        return not is_past_last_cell and _same_kind(self._document.masked.block_at(old.start), block)

    def _block_at(self, position: int) -> Block | None:
        return self._structure.block_at(self._cleaning.map_position(position, "after"))


def _rest_of_line(text: str, span: Span) -> tuple[str, str]:
    return text[line_start(text, span.start) : span.start].rstrip(), text[span.end : line_end(text, span.end)].lstrip()


def _same_kind(old: Block | None, new: Block | None) -> bool:
    return old is None or new is None or old.kind == new.kind
