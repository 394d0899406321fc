"""Choosing what an undo or a redo takes back, and working out the edits that do it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from docedit.errors import DoceditError, UsageError
from docedit.history.edits import FileEdit, Texts
from docedit.history.log import Log
from docedit.history.records import Entry, NewEntry
from docedit.history.renames import UnconfirmedRenameError, look_alikes
from docedit.markdown.document import Document
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.project.files import markdown_files
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.digest import digest

# A text that shares less than this part of its word pairs with the edited one is another text.
_LEAST_SHARED = 0.25
_MOST_LATER_EDITS = 10


class PartlyUndoableError(DoceditError):
    """Some of an edit or a run cannot be taken back, and the rest can."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}\nNo file was changed. --partial takes back the others.")
        self.reason = reason


def plan_undos(
    log: Log,
    texts: Texts,
    path: Path,
    id: int | None,
    changes: Sequence[int],
    run: str,
    refusals: dict[int, str] | None,
) -> list[NewEntry]:
    """See `History.undo`."""
    entries = _reversible(log, texts, path, id)
    edits = _chosen_to_undo(entries, path, id)
    if changes and len(edits) > 1:
        raise UsageError("The last run has several edits. Name the file or the --id whose change is meant.")
    planned = []
    for edit in edits:
        plan = partial(_plan_undo, log, texts, entries, edit, run)
        try:
            planned.append(plan(changes))
        except DoceditError as error:
            left = changes or [number for number in edit.changes if number not in edit.undone_changes]
            fitting = _fitting(plan, left) if len(edits) == 1 and len(left) > 1 else []
            if len(edits) == 1 and not fitting:
                raise
            planned += [plan(fitting)] if fitting else []
            if refusals is None:
                raise PartlyUndoableError(str(error)) from error
            refusals[edit.id] = (
                "stays in part, where its words have been edited since." if fitting else f"stays. {error}"
            )
    return planned


def plan_redos(log: Log, texts: Texts, path: Path, id: int | None, run: str) -> list[NewEntry]:
    """They reverse all the undos of edit `id`, or else the last undo with the rest of its run."""
    entries = _reversible(log, texts, path, id)
    by_id = {entry.id: entry for entry in entries}
    if id is not None:
        if id not in by_id or by_id[id].target or not by_id[id].reversed_by:
            raise DoceditError(f"Nothing of edit {id} is undone in {path}. `docedit log {path}` lists its edits.")
        return [_plan_redo(log, texts, by_id[id], len(by_id[id].reversed_by), run)]
    if not (undos := redoable(entries)):
        raise DoceditError(f"There is nothing to redo in {path} since its last edit. --id names an earlier one.")
    edits = (by_id[undo.target] for undo in undos if undo.target and undo.run == undos[-1].run)
    return [_plan_redo(log, texts, edit, 1, run) for edit in edits]


def redoable(entries: Sequence[Entry]) -> list[Entry]:
    """The undos that a plain redo reverses, oldest first. A new edit ends them, as in an editor."""
    last_edit = max((entry.id for entry in entries if entry.written and not entry.target), default=0)
    return [entry for entry in entries if entry.kind == "undo" and entry.in_force and entry.id > last_edit]


def _reversible(log: Log, texts: Texts, path: Path, id: int | None) -> list[Entry]:
    """In a folder, the edits of files that have since been removed are passed over."""
    entries = log.entries(path)
    if not entries and path.is_file():
        for rename in look_alikes(log, texts, [path]):
            raise UnconfirmedRenameError(rename)
    if id is not None or not path.is_dir():
        return entries
    missing = (entry for entry in entries if entry.written and not any(map(texts.exists, entry.paths)))
    edits = {entry.target or entry.id for entry in missing}
    removed = {edit for edit in edits if all(part.old_path == part.new_path for part in log.edits(edit))}
    remaining = [entry for entry in entries if (entry.target or entry.id) not in removed]
    # If the latest run's files may only have been renamed, an earlier run is not what the author means.
    latest = next((entry for entry in reversed(entries) if entry.written), None)
    if latest and not any(entry.run == latest.run for entry in remaining):
        for rename in look_alikes(log, texts, markdown_files(path)):
            if rename.old in latest.paths:
                raise UnconfirmedRenameError(rename)
    return remaining


def _chosen_to_undo(entries: Sequence[Entry], path: Path, id: int | None) -> list[Entry]:
    """Edit `id`; else the last edit in force, with the rest of its run."""
    see_log = f"`docedit log {path}` lists its edits."
    edits = [entry for entry in entries if entry.in_force and not entry.target]
    if id is None:
        if not edits:
            raise DoceditError(f"There is nothing to undo in {path}. {see_log}")
        return [entry for entry in edits if entry.run == edits[-1].run]
    entry = next((entry for entry in entries if entry.id == id), None)
    if entry is None:
        raise UsageError(f"{path} has no entry {id}. {see_log}")
    if entry.target:
        raise UsageError(f"Entry {id} is the {entry.kind} of edit {entry.target}, and no edit itself. {see_log}")
    if not entry.in_force:
        raise DoceditError(f"Edit {id} {'is already undone' if entry.written else 'was not written'}. {see_log}")
    return [entry]


def _plan_undo(
    log: Log, texts: Texts, entries: Sequence[Entry], edit: Entry, run: str, changes: Sequence[int]
) -> NewEntry:
    """Take back some of an edit's changes, or with none named, all that is left of it."""
    last = next((entry for entry in reversed(entries) if entry.target == edit.id and entry.written), None)
    numbers: tuple[int, ...] = ()
    whole = True
    if not changes and last and last.kind == "redo" and last.whole:
        # The redo knows best where the edit lies among what was typed before it.
        inverses = [part.invert() for part in log.edits(last.id)]
    else:
        parts = log.edits(edit.id)
        numbers = _with_dependents(edit, parts, changes)
        inverses = [_inverse(edit, part, numbers) for part in parts]
        whole = all(
            (inverse.new_path, inverse.after) == (part.old_path, part.before)
            for part, inverse in zip(parts, inverses, strict=True)
        )
    if _is_unsaved(log, texts, edit, [inverse for inverse in inverses if inverse]):
        return NewEntry("undo", [], run, target=edit.id, changes=numbers, is_unsaved=True)
    rebased = [_rebase(log, texts, edit, inverse) for inverse in inverses if inverse]
    return NewEntry("undo", [part for part in rebased if part], run, target=edit.id, changes=numbers, whole=whole)


def _fitting(plan: Callable[[Sequence[int]], NewEntry], numbers: Sequence[int]) -> list[int]:
    """Those of an edit's changes whose undo is not refused."""
    with suppress(DoceditError):
        plan(numbers)
        return list(numbers)
    half = len(numbers) // 2
    return [*_fitting(plan, numbers[:half]), *_fitting(plan, numbers[half:])] if half else []


def _plan_redo(log: Log, texts: Texts, edit: Entry, steps: int, run: str) -> NewEntry:
    """Reverse the last `steps` undos of an edit."""
    kept, undos = edit.reversed_by[:-steps], edit.reversed_by[-steps:]
    parts: dict[Path, FileEdit] = {}
    for undo in reversed(undos):
        for inverse in (part.invert() for part in log.edits(undo.id)):
            if earlier := parts.get(inverse.path):
                more = inverse.rebase_onto(earlier.after).changes
                parts[inverse.path] = replace(earlier, changes=earlier.changes.compose(more))
            else:
                parts[inverse.path] = _rebase(log, texts, edit, inverse)
    still_undone = {number for undo in kept for number in undo.changes}
    changes = tuple(number for number in edit.undone_changes if number not in still_undone)
    if undos[-1].whole and not kept:
        changes = undos[0].changes if steps == 1 else ()
    edits = [part for part in parts.values() if part]
    return NewEntry("redo", edits, run, target=edit.id, changes=changes, whole=undos[-1].whole, steps=steps)


def _is_unsaved(log: Log, texts: Texts, edit: Entry, inverses: Sequence[FileEdit]) -> bool:
    """Whether the edit is only in an editor's buffers. Raises if some of it is, since an undo goes whole."""
    session = log.session(edit.id)
    if not session or not session.on_disk:
        return False
    paths = [inverse.path for inverse in inverses]
    closed = (path for path in paths if not texts.is_open(path) and path.is_file())
    unsaved = [path for path in closed if digest(texts.read(path)).hex() in session.on_disk]
    if unsaved and unsaved != paths:
        raise DoceditError(
            f"Edit {edit.id} changed {unsaved[0]} in an editor, and that is not saved, so nothing was changed. "
            "Save it and try again, or undo the edit in the editor."
        )
    return bool(unsaved)


def _with_dependents(edit: Entry, parts: Sequence[FileEdit], changes: Sequence[int]) -> tuple[int, ...]:
    """`changes`, and those that can only be taken back together with them."""
    for change in changes:
        if change not in edit.changes:
            known = f"Its changes are {', '.join(map(str, edit.changes))}." if edit.changes else "Undo it whole."
            raise UsageError(f"Edit {edit.id} has no change {change}. {known}")
        if change in edit.undone_changes:
            raise DoceditError(
                f"Change {change} of edit {edit.id} is already undone. `docedit show {edit.id}` lists them."
            )
    numbers, count = set(changes), 0
    while count < len(numbers):
        count = len(numbers)
        for part in parts:
            chosen = {revert for number, revert in part.reverts.items() if number in numbers}
            numbers |= {number for number, revert in part.reverts.items() if revert in chosen}
    return tuple(sorted(numbers))


def _inverse(edit: Entry, part: FileEdit, numbers: tuple[int, ...]) -> FileEdit:
    """From the file with the earlier undos made, to the file with `numbers` undone too, or else with all undone."""
    so_far = _take_back(edit, part, edit.undone_changes)
    text = so_far.apply(part.after)
    if numbers:
        inverse = FileEdit.of(part.new_path or part.path, text)
        wanted = _take_back(edit, part, edit.undone_changes + numbers)
    else:
        inverse = replace(part.invert(), base=text, before=text)
        wanted = part.changes.invert(part.before)
    if so_far:
        wanted = ChangeSet.of(text, so_far.invert(part.after).compose(wanted).edits)
    return replace(inverse, changes=wanted)


def _take_back(edit: Entry, part: FileEdit, numbers: tuple[int, ...]) -> ChangeSet:
    """Over `part.after`: takes back these changes, and brings back the markers that only they served."""
    inseparable = DoceditError(f"That change is bound up with other text of edit {edit.id}. Undo the edit whole.")
    edits: dict[Edit, None] = {}
    for number in numbers:
        if number in part.reverts:
            revert = part.reverts[number]
            if revert is None or part.old_path is None or part.old_path != part.new_path:
                raise inseparable
            edits |= dict.fromkeys(revert.edits)
    inverse = part.changes.invert(part.before)

    def old_order(revert: Edit) -> tuple[int, int, int]:
        """Texts that return to one point do so in the order in which they stood."""
        return revert.start, revert.end, part.before.find(revert.text, inverse.map_position(revert.start, "before"))

    try:
        changes = ChangeSet(len(part.after), tuple(sorted(edits, key=old_order)))
    except ValueError as error:
        raise inseparable from error
    for marker in part.shared_markers:
        # Changes that go together have one revert, which brings their marker back by itself.
        reverts = {part.reverts.get(number) for number in marker.changes}
        if set(marker.changes) <= set(numbers) and (len(reverts) > 1 or reverts == {None}):
            with suppress(TypingClashError):  # Its place is gone, or one of the changes has brought it back.
                typing = Rebase(marker.removal.apply(part.base), changes.apply(part.after))
                changes = changes.compose(typing.carry(marker.removal.invert(part.base)))
    return changes


def _rebase(log: Log, texts: Texts, edit: Entry, inverse: FileEdit) -> FileEdit:
    """The inverse over the file as it is now, or a refusal that says what stands in its way."""
    name = log.key(inverse.path).decode(errors="replace")
    by_hand = f"Change it by hand; `docedit show {edit.id}` has the whole edit."
    if inverse.old_path and inverse.new_path not in (None, inverse.old_path) and inverse.new_path.exists():
        other = log.key(inverse.new_path).decode(errors="replace")
        if texts.exists(inverse.old_path):
            raise DoceditError(f"{name} cannot go back to {other}, where another file now is. Move that away first.")
        raise DoceditError(
            f"The file is at {other} already, and not at {name}, as on another git branch, so nothing was changed. "
            f"Go back to the branch of edit {edit.id}. Or else: {by_hand}"
        )
    try:
        rebased = inverse.rebase(texts)
    except TypingClashError as clash:
        _check_later_edits(log, edit, inverse)
        raise TypingClashError(clash.line, clash.ours, clash.theirs, f"That is in {name}. {by_hand}") from None
    if not rebased and len(edit.paths) > 1:
        # A later edit may have moved the text on, and the other files would then get it a second time.
        _check_later_edits(log, edit, inverse)
    if rebased and rebased.before != inverse.before and _is_another_text(inverse, rebased):
        raise DoceditError(
            f"{name} now holds another text than the one of edit {edit.id}, as on another git branch, so nothing was "
            f"changed. Go back to that text. Or else: {by_hand}"
        )
    if rebased and rebased.before != inverse.before and _new_suggestions(rebased) != _new_suggestions(inverse):
        raise DoceditError(
            f"The text of edit {edit.id} in {name} has since changed in or around a suggestion, so nothing was "
            f"changed. Accept or reject any that is open, and try again. Or else: {by_hand}"
        )
    return replace(rebased, base=rebased.before)


def _check_later_edits(log: Log, edit: Entry, inverse: FileEdit) -> None:
    """Raises if one of them is why the inverse does not fit, or has nothing left to do."""

    def fits(text: str) -> bool:
        with suppress(DoceditError):
            return bool(inverse.rebase_onto(text))
        return False

    later = [entry for entry in log.entries(inverse.path) if entry.id > edit.id and entry.in_force and not entry.target]
    for entry in reversed(later[-_MOST_LATER_EDITS:]):
        for part in log.edits(entry.id):
            is_gone = part.new_path != part.old_path and inverse.new_path is None
            if part.old_path == inverse.path and fits(part.before) and (is_gone or not fits(part.after)):
                name = log.key(inverse.path).decode(errors="replace")
                raise DoceditError(
                    f"Edit {entry.id} has since changed the same words of {name}, so nothing was changed. "
                    "Undo that first."
                ) from None


def _new_suggestions(edit: FileEdit) -> Counter[str]:
    """Those that it writes or alters. The two ends of a move agree only if each stays as it was written."""
    return Document(edit.after, edit.path.suffix).suggested - Document(edit.before, edit.path.suffix).suggested


def _is_another_text(inverse: FileEdit, rebased: FileEdit) -> bool:
    """Whether the edited words stand amid other surroundings altogether."""
    surroundings = [list(_untouched_lines(edit)) for edit in (inverse, rebased)]
    if min(map(len, surroundings)) < 2:
        return False
    then, now = ({pair for line in lines for pair in pairwise(["", *line.split(), ""])} for lines in surroundings)
    return len(then & now) < _LEAST_SHARED * min(len(then), len(now))


def _untouched_lines(edit: FileEdit) -> Iterator[str]:
    kept = set(edit.after.splitlines())
    return (line for line in edit.before.splitlines() if line.strip() and line in kept)
