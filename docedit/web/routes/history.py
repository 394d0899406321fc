"""The side panel's entries, the same that `docedit log` and `docedit show` give, and the changes under review."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from docedit.engine.workspace.history import LogEntry, PlacedChanges
from docedit.errors import DoceditError
from docedit.proposals.diff import line_counts
from docedit.proposals.outcome import Outcome, Remedy
from docedit.text.changeset import Edit
from docedit.text.source import Source
from docedit.web.calls import OutcomeReport, describe_outcome
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()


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
    has_reply: bool
    lines: LineCounts | None
    remedy: Remedy | None


class LogRows(BaseModel):
    entries: list[LogRow]
    more: bool
    undo: bool
    redo: bool


class EntryDetail(BaseModel):
    before: str
    after: str
    replies: list[str]


class ReviewedChange(BaseModel):
    """Each edit holds the other side: the old words of a written change, or the new words of a proposed problem."""

    numbers: list[int]
    edits: list[Edit]
    accepted: bool
    warnings: list[str]


class Review(BaseModel):
    entry: int
    proposed: bool
    changes: list[ReviewedChange]


@routes.add("history")
def entries(launch: Launch, file: str, count: int) -> LogRows:
    """The newest `count` entries, and whether there is anything to undo or redo."""
    path = launch.document(file)
    log = launch.workspace.history.log(path)
    return LogRows(
        entries=[_describe(launch, path, logged, log[index + 1 :]) for index, logged in enumerate(log[:count])],
        more=len(log) > count,
        undo=any(logged.entry.in_force and not logged.entry.target for logged in log),
        redo=any(logged.entry.kind == "undo" and logged.is_redoable for logged in log[:count]),
    )


@routes.add("entry")
def entry(launch: Launch, file: str, id: int) -> EntryDetail:
    path = launch.document(file)
    logged = launch.workspace.history.entry(path, id)
    if path not in logged.entry.paths:
        raise DoceditError(f"Entry {id} is not one of {file}. Reload the page.")
    edit = logged.edit_of(path)
    before, after = (Source(text).text for text in ((edit.before, edit.after) if edit else ("", "")))
    return EntryDetail(before=before, after=after, replies=list(logged.session.replies))


def under_review(launch: Launch, path: Path, text: str, units: Units) -> Iterator[Review]:
    reviews = launch.state.choices().reviews.get(launch.name_of(path), {})
    # A damaged history must not hide the markers too. The side panel reports it.
    with suppress(DoceditError):
        for logged in launch.workspace.history.log(path) if reviews else ():
            entry = logged.entry
            if entry.id not in reviews or not (entry.in_force or logged.state == "proposed"):
                continue
            verdicts, proposed = reviews[entry.id], not entry.written
            # An accepted proposal is still to be written, so it stays in view.
            settled = {*entry.undone_changes, *(number for number, yes in verdicts.items() if yes != proposed)}
            changes = [
                ReviewedChange(
                    numbers=list(numbers),
                    edits=units.to_page(edits),
                    accepted=numbers[0] in verdicts,
                    warnings=warnings_about(logged.outcome, numbers),
                )
                for numbers, edits in _placed_changes(launch, path, entry.id, entry.time).located_in(text).items()
                if numbers[0] not in settled
            ]
            if changes or proposed:
                yield Review(entry=entry.id, proposed=proposed, changes=changes)


def warnings_about(outcome: Outcome | None, numbers: Collection[int]) -> list[str]:
    problems = outcome.problems if outcome else ()
    # The lines after the first quote the old text, which the page shows anyway.
    return [
        problem.message.partition("\n")[0]
        for problem in problems
        if problem.severity == "warning" and not set(problem.changes).isdisjoint(numbers)
    ]


def _describe(launch: Launch, path: Path, logged: LogEntry, earlier: list[LogEntry]) -> LogRow:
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
        has_reply=bool(logged.session.replies),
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
