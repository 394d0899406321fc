"""Reads a merge: its groups of changes, what became of each marker, and the edit to write."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple

from docedit.harness.reply import Verdict
from docedit.history.edits import FileEdit, SharedMarker
from docedit.markdown.document import Document
from docedit.markdown.thread import add_turns
from docedit.markdown.tidy import removal
from docedit.merger.merge import Merged
from docedit.merger.result import AppliedChange
from docedit.proposals.outcome import ChangeOutcome, MarkerOutcome
from docedit.text.changeset import ChangeSet, ClashError, Edit, Span
from docedit.text.source import Source
from docedit.value import Value

# Why a marker stays though changes of its own may land: one was turned down or left out, or the marker was typed in.
Hold = Literal["rejected", "left out", "edited"]

_MOST_MATCHED = 300


class ChangeGroup(Value, frozen=True):
    """Changes that stand or fall together."""

    changes: tuple[ChangeOutcome, ...]
    # Over the document's plain text.
    edits: ChangeSet

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(change.number for change in self.changes)

    @property
    def is_move(self) -> bool:
        return any(change.op in ("move", "move_section") for change in self.changes)


def edits_of(groups: Iterable[ChangeGroup], text: str) -> ChangeSet:
    """What these groups do together. An edit that several share counts once."""
    return ChangeSet.of(text, dict.fromkeys(edit for group in groups for edit in group.edits.edits))


class ChangePlaces:
    """One file's numbered changes, by where their reverts lie in its new text."""

    def __init__(self, reverts: Mapping[int, ChangeSet | None]) -> None:
        # Changes that other changes built on have no place of their own, so they may be anywhere.
        self.unplaced = [number for number, revert in reverts.items() if revert is None]
        self._places = sorted(
            (edit.span, number) for number, revert in reverts.items() if revert for edit in revert.edits
        )
        self._furthest_ends = list(accumulate((place.end for place, _ in self._places), max))

    def touching(self, span: Span) -> set[int]:
        """Those of the placed ones that overlap or meet `span`."""
        first = bisect_left(self._furthest_ends, span.start)
        last = bisect_right(self._places, span.end, key=lambda place: place[0].start)
        return {number for place, number in self._places[first:last] if place.end >= span.start}


class Step(NamedTuple):
    """A group of changes as a review shows it: with what it alone would do to each file."""

    changes: tuple[ChangeOutcome, ...]
    edits: tuple[FileEdit, ...]

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(change.number for change in self.changes)


def preview(edit: FileEdit, document: Document, group: ChangeGroup) -> FileEdit:
    """The part of `edit` that is this group's, over the plain text."""
    if group.changes[0].op == "create_file" or (edit.old_path is None and not document.text):
        return FileEdit.create(edit.path, group.edits.apply(document.text))
    if group.changes[0].op == "delete_file":
        return FileEdit.delete(edit.path, document.text)
    alone = FileEdit.of(edit.path, document.text, group.edits)
    return replace(alone, new_path=edit.new_path) if group.changes[0].op == "move_file" else alone


def reverts_by_owner(edit: FileEdit, owners: Sequence[Collection[int]]) -> dict[int, ChangeSet | None]:
    """`owners` has the numbers of the changes behind each of the edit's own edits."""
    inverse = edit.changes.invert(edit.before)
    reverts: dict[int, list[Edit]] = {}
    for revert, numbers in zip(inverse.edits, owners, strict=True):
        for number in numbers:
            reverts.setdefault(number, []).append(revert)
    return {number: ChangeSet(inverse.length, tuple(edits)) for number, edits in reverts.items()}


def extended(edit: FileEdit, later: ChangeSet, owner: int) -> FileEdit:
    """The edit, and then `later`, which is taken back with the change `owner`."""
    back = later.invert(edit.after)
    reverts: dict[int, ChangeSet | None] = {owner: back}
    for number, revert in edit.reverts.items():
        reverts[number] = None
        with suppress(ClashError):
            if revert is not None:
                reverts[number] = revert.map_over(later)
    return replace(edit, changes=edit.changes.compose(later), reverts=reverts)


def beyond_their_lines(document: Document, merged: Merged) -> Iterator[ChangeOutcome]:
    """Changes from one part of a sweep that name a section, and would take away its text in another part."""
    for change in merged.applied:
        if change.operation.lines and change.operation.op in ("replace_section", "delete_section"):
            end = document.lines.span(*change.operation.lines).end
            if any(document.text[max(edit.start, end) : edit.end].strip() for edit in change.changes.edits):
                yield _change_outcome(change)


def marker_outcome(
    marker: MarkerOutcome, verdict: Verdict | None, hold: Hold | None, merged: Merged, is_served_elsewhere: bool
) -> MarkerOutcome:
    def outcome(**fields: Any) -> MarkerOutcome:
        return MarkerOutcome(number=marker.number, line=marker.line, instruction=marker.instruction, **fields)

    said = verdict.reply if verdict else ""
    status = verdict.status if verdict else "done"
    served = is_served_elsewhere or marker.number in merged.changes_by_task
    unclaimed = not marker.line and not verdict and not hold and any(not change.tasks for change in merged.applied)
    if hold == "rejected":
        return outcome(status="partly done" if served else "rejected")
    if marker.number in merged.dealt_with or unclaimed:
        return outcome(status="done", message=said)
    if hold == "edited" and served and status == "done":
        return outcome(status="done", message="You changed or removed the marker meanwhile, so it is as you left it.")
    if hold == "edited":
        return outcome(status="not done", message=f"You changed or removed the marker meanwhile. {said}".strip())
    if verdict and verdict.questions:
        return outcome(status="asked", questions=verdict.questions, message=said)
    if status == "asked" and said:
        return outcome(status="asked", questions=(said,))
    if status == "declined" or (status == "answered" and said):
        return outcome(status=status, message=said)
    if status == "partly done" and served:
        return outcome(status="partly done", message=said or "The model did not say what is left.")
    reason = "A change that may be its own was left out." if served else "No change of its own landed."
    message = f"{reason} The model says: {said}" if said else reason
    return outcome(status="partly done" if served else "not done", message=message)


def change_groups(merged: Merged) -> tuple[ChangeGroup, ...]:
    members: dict[frozenset[int], list[AppliedChange]] = {}
    for change in sorted(merged.applied, key=lambda change: (change.line, change.operation.number)):
        members.setdefault(change.group, []).append(change)
    return tuple(
        ChangeGroup(changes=tuple(map(_change_outcome, changes)), edits=changes[0].changes)
        for changes in members.values()
    )


def _change_outcome(change: AppliedChange) -> ChangeOutcome:
    matched = "" if change.how in ("exact", "chained") else change.matched
    if len(matched) > _MOST_MATCHED:
        matched = f"{matched[: _MOST_MATCHED // 2]} … {matched[-_MOST_MATCHED // 2 :]}"
    return ChangeOutcome(
        number=change.operation.number,
        op=change.operation.op,
        line=change.line,
        match=change.how,
        markers=tuple(sorted(change.tasks)),
        matched=matched,
        count=change.count,
        skipped=dict(change.skipped),
    )


def file_edit(path: Path, document: Document, merged: Merged, markers: Sequence[MarkerOutcome]) -> FileEdit:
    """The merged changes, with the model's questions and answers written into their markers."""
    edited, turns, shared = merged.result.text, [], []
    for outcome in markers:
        if not outcome.line:
            continue
        marker = document.markers[outcome.number - 1]
        if outcome.status in ("asked", "answered") and (span := marker.span_after(merged.changes)):
            body = marker.body.shifted(span.start - marker.span.start)
            turns.append(add_turns(edited, body, marker.layout, outcome.questions, outcome.message))
        own = tuple(merged.changes_by_task.get(marker.number, ()))
        if marker.number in merged.dealt_with and len(own) > 1:
            shared.append(SharedMarker(own, document.source.to_raw(removal(document.text, [marker.span]))))
    threads = ChangeSet.of(edited, turns)
    changes = document.source.to_raw(merged.changes.compose(threads) if threads else merged.changes)
    edit = FileEdit.of(path, document.source.raw, changes)
    after, reverts = Source(edit.after), dict[int, ChangeSet | None]()
    for change in merged.applied:
        try:
            reverts[change.operation.number] = after.to_raw(change.revert.map_over(threads))
        except ClashError:
            reverts[change.operation.number] = None
    return replace(edit, reverts=reverts, shared_markers=shared)
