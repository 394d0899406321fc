"""Choosing what an undo or a redo takes back, and working out the changes that do it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from docedit.errors import DoceditError, UsageError
from docedit.history import snapshots
from docedit.history.entries import Row, Timeline, WayBack, session_of, way_back_of
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Edit


class Plan(NamedTuple):
    """`edits` over `text` reverse the numbered `changes` of session `target`, or all of it if there are none."""

    target: int
    text: str
    edits: ChangeSet
    changes: tuple[int, ...] = ()
    whole: bool = True


def plan_undo(connection: Connection, timeline: Timeline, path: Path, id: int | None, changes: Sequence[int]) -> Plan:
    row = _session_to_undo(timeline, path, id)
    redo = timeline.last_reversal.get(row.id)
    if not changes and redo and redo.kind == "redo" and redo.whole:
        # The redo knows best where the edit lies among what was typed before it.
        back = way_back_of(connection, redo)
        return Plan(row.id, back.after, back.inverse)
    back = way_back_of(connection, row)
    undone = timeline.undone_changes(row)
    numbers = tuple(sorted({number for change in changes for number in _changes_with(change, row, back, undone)}))
    so_far = _with_markers(connection, path, undone, row, back)
    wanted = _with_markers(connection, path, undone + numbers, row, back) if numbers else back.inverse
    text = so_far.apply(back.after)
    edits = ChangeSet.of(text, so_far.invert(back.after).compose(wanted).edits) if so_far else wanted
    return Plan(row.id, text, edits, numbers, wanted.apply(back.after) == back.inverse.apply(back.after))


def plan_redo(connection: Connection, timeline: Timeline, path: Path, id: int | None) -> Plan:
    undo = next(reversed(timeline.redoable if id is None else timeline.undos[id]), None)
    if undo is None and id is not None:
        raise DoceditError(f"Nothing of edit {id} is undone in {path}. `docedit log {path}` lists its edits.")
    if undo is None or undo.target is None:
        raise DoceditError(f"There is nothing to redo in {path} since its last edit. --id names an earlier one.")
    back = way_back_of(connection, undo)
    return Plan(undo.target, back.after, back.inverse, undo.changes, undo.whole)


def _session_to_undo(timeline: Timeline, path: Path, id: int | None) -> Row:
    see_log = f"`docedit log {path}` lists its edits."
    if id is None:
        if row := next(filter(timeline.in_force, reversed(timeline.rows)), None):
            return row
        raise DoceditError(f"There is nothing to undo in {path}. {see_log}")
    row = next((row for row in timeline.rows if row.id == id), None)
    if row is None:
        raise UsageError(f"{path} has no entry {id}. {see_log}")
    if row.target is not None:
        raise UsageError(f"Entry {id} is the {row.kind} of edit {row.target}, and no edit itself. {see_log}")
    if not timeline.in_force(row):
        raise DoceditError(f"Edit {id} {'is already undone' if row.landed else 'was not written'}. {see_log}")
    return row


def _changes_with(change: int, row: Row, back: WayBack, undone: tuple[int, ...]) -> tuple[int, ...]:
    """`change` and those that can only be taken back together with it."""
    if change not in back.reverts:
        known = f"Its changes are {', '.join(map(str, row.changes))}." if row.changes else "Undo it whole."
        raise UsageError(f"Edit {row.id} has no change {change}. {known}")
    if change in undone:
        raise DoceditError(f"Change {change} of edit {row.id} is already undone. `docedit show {row.id}` lists them.")
    return tuple(number for number in row.changes if back.reverts[number] == back.reverts[change])


def _with_markers(connection: Connection, path: Path, numbers: tuple[int, ...], row: Row, back: WayBack) -> ChangeSet:
    """Takes back some changes. A marker that several of them served belongs to none, and returns with the last."""
    wanted = _taking_back(numbers, row, back)
    outcome = session_of(connection, row).outcome if len(numbers) > 1 else {}
    served: dict[int, set[int]] = defaultdict(set)
    for change in outcome.get("changes", ()):
        for marker in change["markers"]:
            served[marker].add(change["number"])
    removed = (one["number"] for one in outcome.get("markers", ()) if one["status"] == "done" and one["line"])
    unserved = (marker for marker in removed if served[marker] <= set(numbers))
    if not (returning := [marker for marker in unserved if len({back.reverts[one] for one in served[marker]}) > 1]):
        return wanted
    from docedit.markdown.document import Document
    from docedit.markdown.tidy import removal

    base = snapshots.load(connection, row.base).text
    document = Document(base, path.suffix, outcome.get("in_code", False))
    for number in returning:
        removing = document.source.to_raw(removal(document.text, [document.markers[number - 1].span]))
        with suppress(TypingClashError):  # Its place is gone, or one of the changes has brought it back.
            wanted = wanted.compose(Rebase(removing.apply(base), wanted.apply(back.after)).carry(removing.invert(base)))
    return wanted


def _taking_back(numbers: tuple[int, ...], row: Row, back: WayBack) -> ChangeSet:
    inseparable = DoceditError(f"That change is bound up with other text of edit {row.id}. Undo the edit whole.")
    edits: dict[Edit, None] = {}
    for number in numbers:
        if (revert := back.reverts[number]) is None:
            raise inseparable
        edits |= dict.fromkeys(revert.edits)
    # Texts that return to one point do so in the order in which they stood.
    before = back.inverse.apply(back.after)

    def old_place(start: int, text: str) -> int:
        return before.find(text, back.inverse.map_position(start, "before"))

    try:
        ordered = sorted(edits, key=lambda edit: (edit.span, old_place(edit.start, edit.text)))
        return ChangeSet(len(back.after), tuple(ordered))
    except ValueError as error:
        raise inseparable from error
