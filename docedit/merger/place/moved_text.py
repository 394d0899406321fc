"""Applies the changes that fall inside moved text where that text lands."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from docedit.markdown.document import Document
from docedit.markdown.tidy import removal
from docedit.merger.place.conflicts import Conflict, combine
from docedit.merger.place.lists import with_bullet
from docedit.merger.place.moves import Move, renumbering
from docedit.merger.place.placer import Placement
from docedit.text.changeset import Edit, Span


def list_edits(document: Document, placements: Sequence[Placement]) -> dict[int, list[Edit]]:
    """By operation: the new bullets and numbers that its move calls for, unless the reply writes them itself."""
    owners = {id(placed.move): placed.operation.number for placed in placements if placed.move}
    moves = [placed.move for placed in placements if placed.move and placed.move.items]
    others = [edit.span for placed in placements if not placed.move for edit in placed.edits] if moves else []
    edits: dict[int, list[Edit]] = defaultdict(list)
    for move, item, bullet in renumbering(document.structure, moves):
        for edit in map(document.edit_from_clean, with_bullet(document.structure, item, bullet)):
            if not any(edit.span.overlaps(other) for other in others):
                edits[owners[id(move)]].append(edit)
    return edits


def carried(
    document: Document, placements: Sequence[Placement], side_edits: Mapping[int, Sequence[Edit]]
) -> list[Placement]:
    """The placements, with each edit inside moved text taken from its own and made part of the move's."""
    result = [
        replace(placed, edits=(*side_edits.get(placed.operation.number, ()), *placed.edits)) for placed in placements
    ]
    waiting = [index for index, placed in enumerate(result) if placed.move]
    while waiting:
        # A move that puts text into another's source, or takes some from it, goes first.
        ready = [
            index
            for index in waiting
            if not any(other != index and _concerns(result[other], result[index]) for other in waiting)
        ]
        if not ready:
            raise Conflict(result[waiting[0]], result[waiting[1]], result[waiting[0]].anchor)
        for index in ready:
            _carry(document, result, index)
            waiting.remove(index)
    return result


def _concerns(inner: Placement, outer: Placement) -> bool:
    assert inner.move
    assert outer.move
    return any(outer.move.source.holds(span) for span in (inner.move.source, inner.move.neighbour))


def _carry(document: Document, placements: list[Placement], index: int) -> None:
    text, move, source = document.text, placements[index].move, placements[index].anchor
    assert move
    deletion = set(map(document.edit_from_clean, move.deletion))
    insertion = placements[index].edits[-1]
    inside = []
    for other, placed in enumerate(placements):
        own = {*deletion, insertion} if other == index else set()
        edits = [edit for edit in placed.edits if edit not in own and _is_inside(document, move, source, placed, edit)]
        if edits:
            inside.append(replace(placed, edits=tuple(_clipped(edit, source) for edit in edits)))
            placements[other] = replace(placed, edits=tuple(edit for edit in placed.edits if edit not in edits))
    if not inside:
        return
    changes = combine(text, inside)
    edited = changes.apply(text)
    # Markers stay where they are.
    markers = (marker.span_after(changes) for marker in document.markers_in(source))
    tidy = removal(edited, (span for span in markers if span))
    moved = tidy.map_outer(changes.map_outer(source)).of(tidy.apply(edited))
    written = insertion._replace(text=move.written(moved.strip("\n")))
    placements[index] = replace(placements[index], edits=(*placements[index].edits[:-1], written))


def _is_inside(document: Document, move: Move, source: Span, placed: Placement, edit: Edit) -> bool:
    text = document.text
    if edit.start < edit.end:
        # Its white space may reach beyond.
        return (
            source.overlaps(edit.span) and not (text[edit.start : source.start] + text[source.end : edit.end]).strip()
        )
    if source.start < edit.start < source.end:
        return True
    # At the very edge, it goes with the text that it was anchored on.
    anchor = placed.move.neighbour if placed.move else document.span_to_clean(placed.anchor)
    is_anchored = placed.replaced is not None or move.source.start <= anchor.start <= anchor.end <= move.source.end + 1
    return source.holds(edit.span) and is_anchored and placed.operation.op != "append"


def _clipped(edit: Edit, source: Span) -> Edit:
    return Edit(max(edit.start, source.start), min(edit.end, source.end), edit.text)
