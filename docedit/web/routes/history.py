"""The side panel's entries, the same that `docedit log` and `docedit show` give, and undo and redo."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from docedit.engine.workspace.history import LogEntry, PartlyUndoableError, Reversal
from docedit.errors import DoceditError
from docedit.proposals.diff import line_counts
from docedit.proposals.outcome import Remedy
from docedit.web.calls import OutcomeReport, describe_outcome
from docedit.web.launch import Launch
from docedit.web.routing import Routes

routes = Routes()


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
    # Added, and removed.
    lines: tuple[int, int] | None
    remedy: Remedy | None


class LogRows(BaseModel):
    entries: list[LogRow]
    more: bool
    undo: bool
    redo: bool


class PartlyUndoable(BaseModel):
    """Why an undo was refused, when some of it can be done."""

    reason: str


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


@routes.add("undo")
def undo(
    launch: Launch, file: str, entry: int | None = None, changes: tuple[int, ...] = (), partial: bool = False
) -> list[str] | PartlyUndoable:
    history, path = launch.workspace.history, _subject(launch, file, entry)
    try:
        done = history.reject(path, entry, changes) if entry and changes else history.undo(path, entry, (), partial)
    except PartlyUndoableError as error:
        if changes:
            raise DoceditError(error.reason) from error
        return PartlyUndoable(reason=error.reason)
    return reversal_notes(*done)


@routes.add("redo")
def redo(launch: Launch, file: str, entry: int | None = None) -> list[str]:
    return reversal_notes(*launch.workspace.history.redo(_subject(launch, file, entry), entry))


def reversal_notes(reversals: list[Reversal], notes: list[str]) -> list[str]:
    """The history shows every undo and redo but one that changed nothing."""
    return [f"{reversal.headline.capitalize()}." for reversal in reversals if not reversal.session] + notes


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


def _subject(launch: Launch, file: str, entry: int | None) -> Path:
    """An entry need not be one of the open file's."""
    return launch.document(file) if entry is None else launch.entry(entry).entry.paths[0]


@lru_cache(maxsize=1000)
def _line_counts(launch: Launch, path: Path, id: int, time: object) -> tuple[int, int] | None:
    """`time` tells an entry from one of the same id in a history that was started anew."""
    # A lost text must not hide the rest of the history.
    with suppress(DoceditError):
        if edit := launch.workspace.history.entry(path, id).edit_of(path):
            return line_counts(edit)
    return None
