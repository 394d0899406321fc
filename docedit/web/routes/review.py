"""The review of an entry of the history, whichever call made it: in each file's text, and all its files at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from docedit.engine.workspace import FileEdit
from docedit.engine.workspace.history import LogEntry
from docedit.errors import DoceditError
from docedit.proposals.diff import line_counts
from docedit.proposals.outcome import Outcome, Remedy
from docedit.text.source import Source
from docedit.web.launch import Launch
from docedit.web.routes.actions import checked, reversal_notes
from docedit.web.routes.history import LineCounts, LogRow, describe_entry, warnings_about
from docedit.web.routes.versions import Comparison
from docedit.web.routing import Routes

routes = Routes()

# Each open review costs a comparison at every save.
_MOST_OPEN_REVIEWS = 8

FileChangeKind = Literal["edited", "created", "deleted", "moved"]


class FileChange(BaseModel):
    file: str
    kind: FileChangeKind
    moved_to: str | None
    lines: LineCounts
    # Empty where only links follow from another file's changes.
    numbers: list[int]
    # False once the file is unticked, or its changes are undone.
    kept: bool
    warnings: list[str]


class EntryReview(BaseModel):
    entry: LogRow
    files: list[FileChange]


@routes.add("review")
def review(launch: Launch, entry: int) -> EntryReview:
    """A proposal that has been applied is shown as the edit that it became."""
    logged = launch.entry(entry)
    logged = logged.applied_as or logged
    choices, undone = launch.state.choices(), set(logged.entry.undone_changes)
    left_out, verdicts = choices.left_out.get(logged.entry.id, []), choices.verdicts(logged.entry.id) or {}
    files = list(_file_changes(launch, logged))
    for change in files:
        change.kept = change.file not in left_out and not (change.numbers and undone.issuperset(change.numbers))
        rejected = (number for number in change.numbers if not verdicts.get(number, True))
        change.warnings += (f"you have rejected change {number} in the text, so it is left out" for number in rejected)
    return EntryReview(entry=describe_entry(launch, logged.entry.paths[0], logged), files=files)


@routes.add("review/compare")
def compare(launch: Launch, entry: int, file: str) -> Comparison:
    for edit in _edits(launch, entry, launch.entry(entry).entry.time):
        if launch.name_of(edit.path) == file:
            return Comparison(before=Source(edit.before).text, after=Source(edit.after).text)
    raise DoceditError(f"Entry {entry} has no change to {file}.")


@routes.add("review/tick")
def tick(launch: Launch, entry: int, left_out: list[str]) -> None:
    with launch.state.changing() as choices:
        choices.left_out[entry] = left_out


@routes.add("review/end")
def end_review(launch: Launch, entry: int) -> None:
    """The history keeps the entry, and a proposal can still be applied from there."""
    launch.calls.forget(entry)
    with launch.state.changing() as choices:
        choices.end_review(entry)


@routes.add("apply")
def apply(launch: Launch, entry: int, how: Remedy, only_accepted: bool = False) -> None:
    """Write a proposal, without the changes that were rejected."""
    logged, verdicts = launch.entry(entry), launch.state.choices().verdicts(entry) or {}
    outcome = _write(launch, logged, how, dict.fromkeys(logged.entry.changes, not only_accepted) | verdicts)
    has_had_review = how == "plain" and (outcome.reach or verdicts)
    if outcome.written and not has_had_review:
        begin_review(launch, outcome)


@routes.add("decide")
def decide(launch: Launch, file: str, entry: int, numbers: list[int], accept: bool, last: bool) -> list[str]:
    """A verdict on some changes. `last` says that the page shows no other undecided change in this file."""
    logged, verdicts, notes = launch.entry(entry), launch.state.choices().verdicts(entry), []
    if verdicts is None or not logged.outcome:
        raise DoceditError(f"Edit {entry} is no longer under review. The history shows what became of it.")
    is_written, given = logged.entry.written, dict.fromkeys(numbers, accept)
    if is_written and numbers and not accept:
        # The history knows of these, and of their being redone.
        notes, given = reversal_notes(*launch.workspace.history.reject(launch.document(file), entry, numbers)), {}
    if last:
        # What the author has typed over stays as it is.
        here = (change.number for change in logged.outcome.changes if change.file in (None, file))
        given = dict.fromkeys(here, is_written) | verdicts | given
    if not last or not {*verdicts, *given, *logged.entry.undone_changes}.issuperset(logged.entry.changes):
        with launch.state.changing() as choices:
            if (open_review := choices.verdicts(entry)) is not None:
                open_review.update(given)
    elif is_written:
        end_review(launch, entry)
    else:
        _write(launch, logged, "plain", given)
    return notes


def begin_review(launch: Launch, outcome: Outcome) -> Outcome:
    """An earlier proposal for the same file or folder gives way."""
    if not outcome.session:
        return outcome
    path = Path(outcome.file)
    written = {logged.entry.id for logged in launch.workspace.history.log(path) if logged.entry.written}
    with launch.state.changing() as choices:
        # A history that was started anew uses its ids again.
        choices.left_out.pop(outcome.session, None)
        choices.end_review(outcome.session)
        if outcome.changes and not outcome.suggested:
            name = launch.name_of(path)
            earlier = [(id, verdicts) for id, verdicts in choices.reviews.get(name, {}).items() if id in written]
            choices.reviews[name] = dict([*earlier, (outcome.session, {})][-_MOST_OPEN_REVIEWS:])
    return outcome


def _write(launch: Launch, logged: LogEntry, how: Remedy, verdicts: dict[int, bool]) -> Outcome:
    """Neither a change nor a link that follows writes an unticked file. A change between two files needs both."""
    entry, workspace = logged.entry, launch.workspace
    job = replace(launch.job(), force=how == "force", partial=how == "partial")
    proposal = workspace.saved_proposal(entry.paths[0], entry.id, job)
    # What no longer fits is said here, rather than in one more failed entry.
    if proposal.refused:
        raise DoceditError("\n".join(proposal.outcome().describe_problems()))
    unticked = set(launch.state.choices().left_out.get(entry.id, ()))
    ticked = [change.number for change in proposal.changes if unticked.isdisjoint((change.file, change.to_file))]
    if unticked and not ticked:
        raise DoceditError(f"Every change needs a file that you unticked: {', '.join(sorted(unticked))}.")
    proposal = proposal.select([number for number in ticked if verdicts.get(number, True)])
    proposal = proposal.copy_with(withheld=tuple(launch.project / name for name in unticked))
    if logged.state != "proposed":
        proposal.rebase(workspace.texts)
    outcome = checked(workspace.commit(proposal, job))
    end_review(launch, entry.id)
    if outcome.error and outcome.session:
        # What fits of it may still be applied.
        tick(launch, outcome.session, sorted(unticked))
    return outcome


@lru_cache(maxsize=2)
def _edits(launch: Launch, id: int, time: object) -> Sequence[FileEdit]:
    """What an entry wrote, or would write. `time` tells it from one of the same id in a history started anew."""
    logged, workspace = launch.entry(id), launch.workspace
    edits: Sequence[FileEdit] = logged.edits
    if logged.state == "proposed":
        edits = workspace.links.followed(workspace.saved_proposal(logged.entry.paths[0], id, launch.job())).edits
    return [edit for edit in edits if edit]


def _file_changes(launch: Launch, logged: LogEntry) -> Iterator[FileChange]:
    own = launch.name_of(logged.edits[0].path if logged.edits else logged.entry.paths[0])
    numbers = defaultdict[str | None, list[int]](list)
    for change in logged.outcome.changes if logged.outcome else ():
        for file in {change.file or own, change.to_file}:
            numbers[file].append(change.number)
    for edit in _edits(launch, logged.entry.id, logged.entry.time):
        name, (added, removed) = launch.name_of(edit.path), line_counts(edit)
        moved_to = edit.new_path if edit.old_path and edit.old_path != edit.new_path else None
        yield FileChange(
            file=name,
            kind=_kind(edit),
            moved_to=launch.name_of(moved_to) if moved_to else None,
            lines=LineCounts(added=added, removed=removed),
            numbers=numbers[name],
            kept=True,
            warnings=warnings_about(logged.outcome, numbers[name]),
        )


def _kind(edit: FileEdit) -> FileChangeKind:
    if not edit.old_path:
        return "created"
    if not edit.new_path:
        return "deleted"
    return "edited" if edit.old_path == edit.new_path else "moved"
