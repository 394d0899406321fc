"""Fits the edits of several operations into one order, or names the two that collide.

A change that falls inside moved text is applied where that text lands.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docedit.markdown.document import Document
from docedit.markdown.lists import with_bullet
from docedit.markdown.tidy import removal
from docedit.merger.operations import MOVES, Op
from docedit.merger.place.moves import Move, renumbering
from docedit.merger.place.placer import Placement
from docedit.text.changeset import ChangeSet, Edit, Span

# With their order at one point.
_INSERTS = {"insert_after": 1, "insert_before": 2, "append": 4}


class Conflict(Exception):
    def __init__(self, first: Placement, second: Placement, span: Span) -> None:
        super().__init__("they alter the same text in different ways; make them one change")
        self.numbers, self.span = tuple(sorted((first.operation.number, second.operation.number))), span


class _Owned(NamedTuple):
    edit: Edit
    owner: Placement

    @property
    def op(self) -> Op:
        return self.owner.operation.op

    @property
    def is_deletion(self) -> bool:
        return not self.edit.text and self.op not in MOVES

    @property
    def rank(self) -> tuple[Span, int, int]:
        """At one point: the end of a replacement, inserts after it, inserts before the next, and its start."""
        order = _INSERTS.get(self.op) or 3 * (self.edit.start <= self.owner.anchor.start)
        return self.edit.span, order, self.owner.operation.number


def combine(text: str, placements: Sequence[Placement]) -> ChangeSet:
    """Raises Conflict. An edit that two operations both make is made once."""
    owned = list(_distinct(text, (_Owned(edit, placed) for placed in placements for edit in placed.edits)))
    replacing = [entry for entry in owned if entry.edit.start < entry.edit.end and entry.op != "replace_all"]
    owned = [_beside_replacement(text, entry, replacing) if entry.op in _INSERTS else entry for entry in owned]
    kept: list[_Owned] = []
    for entry in sorted(owned, key=lambda entry: entry.rank):
        while kept and kept[-1].owner is not entry.owner and _collide(kept[-1], entry):
            if entry.is_deletion and kept[-1].is_deletion:
                entry = _united(text, kept.pop(), entry, kept[-1].edit.end if kept else 0)
                continue
            if _gives_way(entry, kept[-1]):
                break
            if not _gives_way(kept[-1], entry):
                raise Conflict(kept[-1].owner, entry.owner, entry.edit.span)
            kept.pop()
        else:
            kept.append(entry)
    return ChangeSet.of(text, (entry.edit for entry in kept))


def _distinct(text: str, owned: Iterable[_Owned]) -> Iterable[_Owned]:
    seen: dict[Edit, _Owned] = {}
    for entry in owned:
        twin = seen.setdefault(_leftmost(text, entry.edit), entry)
        if twin.owner is entry.owner:
            yield entry


def _leftmost(text: str, edit: Edit) -> Edit:
    """Adding "b, " before "c" in "a, c" and adding ", b" after "a" are one edit."""
    start, end, new = edit
    while start and start == end and new and new[-1] == text[start - 1] and edit.start - start < len(new):
        start, end, new = start - 1, end - 1, new[-1] + new[:-1]
    while start and start < end and not new and text[start - 1] == text[end - 1] and end > edit.start:
        start, end = start - 1, end - 1
    return Edit(start, end, new)


def _beside_replacement(text: str, insert: _Owned, replacing: list[_Owned]) -> _Owned:
    """An insert anchored on text that another operation replaces lands beside the replacement."""
    other = next((other for other in replacing if other.edit.span.overlaps(insert.edit.span)), None)
    if other is None:
        return insert
    new, removed = insert.edit.text, other.edit.span.of(text)
    if not other.edit.text:
        # It takes the place of what is deleted, with the same white space around it.
        point, new = other.edit.end, removed.replace(removed.strip(), new.strip(), 1)
    else:
        quoted = other.owner.anchor if other.op == "replace" else other.edit.span
        start, end = quoted.end - len(quoted.of(text).lstrip()), quoted.start + len(quoted.of(text).rstrip())
        before = insert.op == "insert_before"
        point = min(start, other.edit.start) if before else max(end, other.edit.end)
        if not before and point == other.edit.end and other.edit.text.endswith("\n") and new.startswith("\n"):
            new = new.lstrip("\n") + "\n" * (len(new) - len(new.lstrip("\n")))
    return insert._replace(edit=Edit(point, point, new))


def _united(text: str, first: _Owned, second: _Owned, floor: int) -> _Owned:
    """Two deletions that both claim the white space between them mean to remove that much twice."""
    start, end = first.edit.start, max(first.edit.end, second.edit.end)
    shared = text[second.edit.start : first.edit.end]
    if shared.isspace() and text.endswith(shared, floor, start):
        start -= len(shared)
    # The owner is the one whose later edits cannot lie inside the union.
    return (first if first.edit.end == end else second)._replace(edit=Edit(start, end, ""))


def _collide(first: _Owned, second: _Owned) -> bool:
    if first.edit.span.overlaps(second.edit.span):
        return True
    # Two rewrites of one passage that meet at a point were not written with each other in mind.
    rewrites = all(entry.op in ("replace", "delete") for entry in (first, second))
    if not rewrites or first.edit.end < second.edit.start or not first.owner.anchor.overlaps(second.owner.anchor):
        return False
    additions = [entry.edit for entry in (first, second) if entry.edit.start == entry.edit.end]
    return len(additions) == 2 or any("\n" not in (edit.text[:1], edit.text[-1:]) for edit in additions)


def _gives_way(entry: _Owned, other: _Owned) -> bool:
    """A rename yields to a rewrite of the same words."""
    return entry.op == "replace_all" and other.op not in ("replace_all", *MOVES)


def list_edits(document: Document, placements: Sequence[Placement]) -> defaultdict[int, list[Edit]]:
    """By operation: the new bullets and numbers that its move calls for, unless the reply writes them itself."""
    owners = {id(placed.move): placed.operation.number for placed in placements if placed.move}
    moves = [placed.move for placed in placements if placed.move and placed.move.items]
    others = [edit.span for placed in placements if not placed.move for edit in placed.edits] if moves else []
    edits = defaultdict[int, list[Edit]](list)
    for move, item, bullet in renumbering(document.structure, moves):
        for edit in map(document.edit_from_clean, with_bullet(document.structure, item, bullet)):
            if not any(edit.span.overlaps(other) for other in others):
                edits[owners[id(move)]].append(edit)
    return edits


def carried(document: Document, placements: Sequence[Placement]) -> list[Placement]:
    """The placements, with each edit inside moved text taken from its own and made part of the move's."""
    numbering = list_edits(document, placements)
    result = [placed._replace(edits=(*numbering[placed.operation.number], *placed.edits)) for placed in placements]
    waiting = [index for index, placed in enumerate(result) if placed.move]
    while waiting:
        # A move that puts text into another's source, or takes some from it, goes first.
        ready = [one for one in waiting if not any(_concerns(result[other], result[one]) for other in waiting)]
        if not ready:
            raise Conflict(result[waiting[0]], result[waiting[1]], result[waiting[0]].anchor)
        for index in ready:
            _carry(document, result, index)
            waiting.remove(index)
    return result


def _concerns(inner: Placement, outer: Placement) -> bool:
    assert inner.move
    assert outer.move
    return inner is not outer and any(map(outer.move.source.holds, (inner.move.source, inner.move.neighbour)))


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
            clipped = (Edit(max(start, source.start), min(end, source.end), new) for start, end, new in edits)
            inside.append(placed._replace(edits=tuple(clipped)))
            placements[other] = placed._replace(edits=tuple(edit for edit in placed.edits if edit not in edits))
    if not inside:
        return
    changes = combine(text, inside)
    edited = changes.apply(text)
    # Markers stay where they are.
    markers = (marker.span_after(changes) for marker in document.markers_in(source))
    tidy = removal(edited, (span for span in markers if span))
    moved = tidy.map_outer(changes.map_outer(source)).of(tidy.apply(edited))
    written = insertion._replace(text=move.written(moved.strip("\n")))
    placements[index] = placements[index]._replace(edits=(*placements[index].edits[:-1], written))


def _is_inside(document: Document, move: Move, source: Span, placed: Placement, edit: Edit) -> bool:
    text = document.text
    if edit.start < edit.end:
        # Its white space may reach beyond.
        beyond = text[edit.start : source.start] + text[source.end : edit.end]
        return source.overlaps(edit.span) and not beyond.strip()
    if source.start < edit.start < source.end:
        return True
    # At the very edge, it goes with the text that it was anchored on.
    anchor = placed.move.neighbour if placed.move else document.span_to_clean(placed.anchor)
    is_anchored = placed.replaced > 0 or move.source.start <= anchor.start <= anchor.end <= move.source.end + 1
    return source.holds(edit.span) and is_anchored and placed.operation.op != "append"
