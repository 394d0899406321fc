"""The side panel's entries, the same that `docedit log` and `docedit show` give, and the changes under review."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.workspace.history import LogEntry, PlacedChanges
from docedit.errors import DoceditError
from docedit.proposals.diff import line_counts
from docedit.proposals.outcome import Outcome, Remedy
from docedit.text.changeset import Edit
from docedit.web.calls import OutcomeReport, describe_outcome
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()

_MOST_SEARCHED = 8


class LineCounts(BaseModel):
    added: int
    removed: int


class LogRow(BaseModel):
    id: int
    time: datetime
    kind: str
    state: str
    gist: str
    outcome: OutcomeReport | None
    # The markers whose answers have been appended to the document.
    appended: list[int]
    answers: list[tuple[str, str]]
    # Its instruction has questions that are not yet answered.
    asks: bool
    has_reply: bool
    has_other_files: bool
    lines: LineCounts | None
    remedy: Remedy | None


class LogRows(BaseModel):
    entries: list[LogRow]
    more: bool
    undo: bool
    redo: bool


class Reason(BaseModel):
    """Why an audit would change something."""

    reason: str
    # Each is a place, and its words.
    evidence: list[tuple[str, str]]


class ReviewedChange(BaseModel):
    """Each edit holds the other side: the old words of a written change, or the new words of a proposed problem."""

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


@routes.add("history")
def entries(launch: Launch, file: str, count: int) -> LogRows:
    """The newest `count` entries, and whether there is anything to undo or redo."""
    path = launch.document(file)
    log = launch.workspace.history.log(path)
    return LogRows(
        entries=[describe_entry(launch, path, logged, log[index + 1 :]) for index, logged in enumerate(log[:count])],
        more=len(log) > count,
        undo=any(logged.entry.in_force and not logged.entry.target for logged in log),
        redo=any(logged.entry.kind == "undo" and logged.is_redoable for logged in log[:count]),
    )


@routes.add("replies")
def replies(launch: Launch, entry: int) -> list[str]:
    return list(launch.entry(entry).session.replies)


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
                    warnings=warnings_about(logged.outcome, numbers),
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
        for logged in islice((logged for logged in edits if logged.entry.is_reply), _MOST_SEARCHED):
            if logged.outcome and logged.outcome.suggested and logged.outcome.problems:
                placed = _placed_changes(launch, path, logged.entry.id, logged.entry.time)
                for numbers, places in placed.located_in(text).items():
                    yield places[0], warnings_about(logged.outcome, numbers)


def reason_for(launch: Launch, finding: Diagnostic) -> Reason:
    evidence = []
    for cited in finding.evidence:
        place = cited.file.removeprefix(f"{launch.project.as_posix()}/") + (f":{cited.line}" if cited.line else "")
        evidence.append((f"{place} {cited.caveat}".strip(), cited.quote))
    return Reason(reason=finding.message, evidence=evidence)


def warnings_about(outcome: Outcome | None, numbers: Collection[int]) -> list[str]:
    problems = outcome.problems if outcome else ()
    # The lines after the first quote the old text, which the page shows anyway.
    return [
        problem.message.partition("\n")[0]
        for problem in problems
        if problem.severity == "warning" and not set(problem.changes).isdisjoint(numbers)
    ]


def describe_entry(launch: Launch, path: Path, logged: LogEntry, earlier: Sequence[LogEntry] = ()) -> LogRow:
    entry = logged.entry
    previous = earlier[0].entry if earlier else None
    after_answers = bool(previous and previous.kind == "answer" and previous.in_force and entry.kind == "process")
    return LogRow(
        id=entry.id,
        time=entry.time,
        kind=entry.kind,
        state=logged.state,
        gist=logged.gist,
        outcome=describe_outcome(logged.outcome, after_answers) if logged.outcome else None,
        appended=logged.appended,
        answers=[exchange for exchange in logged.session.questions if exchange[1] and entry.kind != "append"],
        asks=logged.awaits_answers,
        has_reply=bool(logged.session.replies),
        has_other_files=len(entry.paths) > 1,
        lines=_line_counts(launch, path, entry.id, entry.time) if entry.written else None,
        remedy=logged.remedy,
    )


# In these caches, `time` tells an entry from one of the same id in a history that was started anew.


@lru_cache(maxsize=8)
def _placed_changes(launch: Launch, path: Path, id: int, time: object) -> PlacedChanges:
    return launch.workspace.history.entry(path, id).placed_changes(path)


@lru_cache(maxsize=1000)
def _line_counts(launch: Launch, path: Path, id: int, time: object) -> LineCounts | None:
    # A lost text must not hide the rest of the history.
    with suppress(DoceditError):
        if edit := launch.workspace.history.entry(path, id).edit_of(path):
            added, removed = line_counts(edit)
            return LineCounts(added=added, removed=removed)
    return None
