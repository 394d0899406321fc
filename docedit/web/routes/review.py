"""The review of an entry of the history, whichever call made it: in each file's text, and all its files at once."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.workspace import FileEdit
from docedit.engine.workspace.history import LogEntry, PlacedChanges
from docedit.errors import DoceditError
from docedit.proposals.diff import line_counts
from docedit.proposals.outcome import Outcome, Remedy
from docedit.text.changeset import Edit
from docedit.text.source import Source
from docedit.web.calls import checked
from docedit.web.launch import Launch
from docedit.web.routes.history import LogRow, describe_entry, reversal_notes
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()

# Each open review costs a comparison at every save.
_MOST_OPEN_REVIEWS = 8


class FileChange(BaseModel):
    file: str
    # None if it is deleted.
    new_name: str | None
    is_new: bool
    # Added, and removed.
    lines: tuple[int, int]
    # Empty where only links follow from another file's changes.
    numbers: list[int]
    # False once the file is unticked, or its changes are undone.
    kept: bool
    warnings: list[str]


class EntryReview(BaseModel):
    entry: LogRow
    files: list[FileChange]


class Reason(BaseModel):
    """Why an audit would change something."""

    reason: str
    # Each is a place, and its words.
    evidence: list[tuple[str, str]]


class ReviewedChange(BaseModel):
    """Each edit holds the other side: the old words of a written change, or the new words of a proposed one."""

    numbers: list[int]
    edits: list[Edit]
    accepted: bool
    warnings: list[str]
    reasons: list[Reason]


class Review(BaseModel):
    entry: int
    proposed: bool
    changes: list[ReviewedChange]
    # How many of its changes in other files have no verdict yet.
    elsewhere: int
    has_accepted: bool


@routes.add("review")
def review(launch: Launch, entry: int) -> EntryReview:
    """A proposal that has been applied is shown as the edit that it became."""
    logged = launch.entry(entry)
    logged = logged.applied_as or logged
    choices, undone = launch.state.choices(), set(logged.entry.undone_changes)
    left_out, verdicts = choices.left_out.get(logged.entry.id, []), choices.verdicts(logged.entry.id) or {}
    own = launch.name_of(logged.edits[0].path if logged.edits else logged.entry.paths[0])
    by_file, files = defaultdict[str | None, list[int]](list), []
    for change in logged.outcome.changes if logged.outcome else ():
        for file in {change.file or own, change.to_file}:
            by_file[file].append(change.number)
    for edit in _edits(launch, logged.entry.id, logged.entry.time):
        name = launch.name_of(edit.path)
        numbers = by_file[name]
        rejected = (number for number in numbers if not verdicts.get(number, True))
        warnings = _warnings_about(logged.outcome, numbers)
        warnings += (f"you have rejected change {number} in the text, so it is left out" for number in rejected)
        row = FileChange(
            file=name,
            new_name=launch.name_of(edit.new_path) if edit.new_path else None,
            is_new=edit.old_path is None,
            lines=line_counts(edit),
            numbers=numbers,
            kept=name not in left_out and not (numbers and undone.issuperset(numbers)),
            warnings=warnings,
        )
        files.append(row)
    return EntryReview(entry=describe_entry(launch, logged.entry.paths[0], logged), files=files)


@routes.add("review/compare")
def compare(launch: Launch, entry: int, file: str) -> tuple[str, str]:
    """The file before the entry, and after."""
    for edit in _edits(launch, entry, launch.entry(entry).entry.time):
        if launch.name_of(edit.path) == file:
            return Source(edit.before).text, Source(edit.after).text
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


def under_review(launch: Launch, path: Path, text: str, units: Units) -> Iterator[Review]:
    choices, name = launch.state.choices(), launch.name_of(path)
    # A damaged history must not hide the markers too. The side panel reports it.
    with suppress(DoceditError):
        for logged in launch.workspace.history.log(path) if choices.reviews else ():
            entry, verdicts = logged.entry, choices.verdicts(logged.entry.id)
            if verdicts is None or not logged.outcome or not (entry.in_force or logged.state == "proposed"):
                continue
            if path not in entry.paths or name in choices.left_out.get(entry.id, ()):
                continue
            proposed = not entry.written
            findings = launch.audit[1] if launch.audit and launch.audit[0].session == entry.id else ()
            # An accepted proposal is still to be written, so it stays in view.
            settled = {*entry.undone_changes, *(number for number, yes in verdicts.items() if yes != proposed)}
            changes = [
                ReviewedChange(
                    numbers=list(numbers),
                    edits=units.to_page(edits),
                    accepted=numbers[0] in verdicts,
                    warnings=_warnings_about(logged.outcome, numbers),
                    reasons=[reason_for(launch, found) for found in findings if found.changes[0] in numbers],
                )
                for numbers, edits in _placed_changes(launch, path, entry.id, entry.time).located_in(text).items()
                if numbers[0] not in settled
            ]
            if changes or proposed:
                others = {change.number for change in logged.outcome.changes if change.file not in (None, name)}
                elsewhere = len(others - settled - verdicts.keys())
                yield Review(
                    entry=entry.id,
                    proposed=proposed,
                    changes=changes,
                    elsewhere=elsewhere,
                    has_accepted=any(verdicts.values()),
                )


def suggested_losses(launch: Launch, path: Path, text: str) -> Iterator[tuple[Edit, list[str]]]:
    """The warnings about the changes that the latest edits wrote as suggestions, each with a place of that change."""
    with suppress(DoceditError):
        edits = (logged for logged in launch.workspace.history.log(path) if logged.entry.in_force)
        for logged in islice((logged for logged in edits if logged.entry.is_reply), _MOST_OPEN_REVIEWS):
            if logged.outcome and logged.outcome.suggested and logged.outcome.problems:
                placed = _placed_changes(launch, path, logged.entry.id, logged.entry.time)
                for numbers, places in placed.located_in(text).items():
                    yield places[0], _warnings_about(logged.outcome, numbers)


def reason_for(launch: Launch, finding: Diagnostic) -> Reason:
    evidence = []
    for cited in finding.evidence:
        place = cited.file.removeprefix(f"{launch.project.as_posix()}/") + (f":{cited.line}" if cited.line else "")
        evidence.append((f"{place} {cited.caveat}".strip(), cited.quote))
    return Reason(reason=finding.message, evidence=evidence)


def _warnings_about(outcome: Outcome | None, numbers: Collection[int]) -> list[str]:
    problems = outcome.problems if outcome else ()
    # The lines after the first quote the old text, which the page shows anyway.
    return [
        problem.message.partition("\n")[0]
        for problem in problems
        if problem.severity == "warning" and not set(problem.changes).isdisjoint(numbers)
    ]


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


@lru_cache(maxsize=8)
def _placed_changes(launch: Launch, path: Path, id: int, time: object) -> PlacedChanges:
    return launch.workspace.history.entry(path, id).placed_changes(path)
