"""Fits the edits of several operations into one order, or names the two that collide."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docedit.merger.place.placer import Placement
from docedit.text.changeset import ChangeSet, Edit, Span


class Conflict(Exception):
    def __init__(self, first: Placement, second: Placement, span: Span) -> None:
        super().__init__("two changes alter the same text")
        self.first, self.second = sorted((first, second), key=lambda placed: placed.operation.number)
        self.span = span


class _Owned(NamedTuple):
    edit: Edit
    owner: Placement

    @property
    def is_insert_operation(self) -> bool:
        return self.owner.operation.op in ("insert_after", "insert_before", "append")

    @property
    def is_deletion(self) -> bool:
        return not self.edit.text and "move" not in self.owner.operation.op

    @property
    def rank(self) -> tuple[Span, int, int]:
        """At one point: the end of a replacement, inserts after it, inserts before the next, and its start."""
        operation = self.owner.operation
        order = {"insert_after": 1, "insert_before": 2, "append": 4}.get(operation.op)
        return (
            self.edit.span,
            3 * (self.edit.start <= self.owner.anchor.start) if order is None else order,
            operation.number,
        )


def combine(text: str, placements: Sequence[Placement]) -> ChangeSet:
    """Raises Conflict. An edit that two operations both make is made once."""
    owned = list(_distinct(text, (_Owned(edit, placed) for placed in placements for edit in placed.edits)))
    replacing = [
        entry for entry in owned if entry.edit.start < entry.edit.end and entry.owner.operation.op != "replace_all"
    ]
    owned = [_beside_replacement(text, entry, replacing) if entry.is_insert_operation else entry for entry in owned]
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
        quoted = other.owner.anchor if other.owner.operation.op == "replace" else other.edit.span
        start, end = quoted.end - len(quoted.of(text).lstrip()), quoted.start + len(quoted.of(text).rstrip())
        before = insert.owner.operation.op == "insert_before"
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
    rewrites = all(entry.owner.operation.op in ("replace", "delete") for entry in (first, second))
    if not rewrites or first.edit.end < second.edit.start or not first.owner.anchor.overlaps(second.owner.anchor):
        return False
    additions = [entry.edit for entry in (first, second) if entry.edit.start == entry.edit.end]
    return len(additions) == 2 or any("\n" not in (edit.text[:1], edit.text[-1:]) for edit in additions)


def _gives_way(entry: _Owned, other: _Owned) -> bool:
    """A rename yields to a rewrite of the same words."""
    yields = other.owner.operation.op not in ("replace_all", "move", "move_section")
    return yields and entry.owner.operation.op == "replace_all"
