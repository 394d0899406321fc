"""The page's buttons that change a document with no model. Each may return notes to show."""

from pathlib import Path

from pydantic import BaseModel

from docedit.engine.workspace.history import PartlyUndoableError, Reversal
from docedit.engine.workspace.suggestions import Decisions
from docedit.errors import DoceditError
from docedit.proposals.outcome import Outcome
from docedit.text.changeset import Edit
from docedit.text.diff import between
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()


class PartlyUndoable(BaseModel):
    """Why an undo was refused, when some of it can be done."""

    reason: str


@routes.add("clean")
def clean(launch: Launch, file: str) -> list[str]:
    outcome = checked(launch.workspace.clean(launch.document(file), launch.job()))
    notes = ["Markers removed. Undo AI brings them back."] if outcome.written else []
    if any(marker.status == "locked" for marker in outcome.markers):
        notes.append("Markers in locked text stay.")
    return notes


@routes.add("append")
def append(launch: Launch, file: str, entry: int, marker: int) -> None:
    checked(launch.workspace.append_answer(launch.document(file), entry, marker, launch.job()))


@routes.add("settle")
def settle(launch: Launch, file: str, revision: str, places: list[tuple[int, int]], accept: bool) -> list[str]:
    """A verdict on the suggestions that have a mark at each of these places in the text of this `revision`."""
    path, shown = launch.document(file), launch.tabs.typed(revision, [], None)
    found = launch.workspace.inspect(path, launch.job())
    text, verdicts = found.document.text, dict[int, bool]()
    numbers = {
        mark.span: suggestion.number
        for suggestion in launch.workspace.suggestions.of(found)
        for mark in suggestion.marks
    }
    # Typing may have been saved since.
    then = shown.text if shown else ""
    since = between(then, text)
    for judged in Units(then).from_page(Edit(*place, "") for place in places):
        now = since.map_inner(judged.span)
        if now not in numbers or now.of(text) != judged.span.of(then):
            raise DoceditError(f"The suggestions in {file} have just changed. Look at them, and try again.")
        verdicts[numbers[now]] = accept
    decisions = Decisions(path, found.document, verdicts)
    outcomes = launch.workspace.suggestions.settle([decisions], launch.job())
    return [note for outcome in outcomes for note in checked(outcome).notes]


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


def _subject(launch: Launch, file: str, entry: int | None) -> Path:
    """An entry need not be one of the open file's."""
    return launch.document(file) if entry is None else launch.entry(entry).entry.paths[0]


def checked(outcome: Outcome) -> Outcome:
    """Raise a failure that did not get into the history, where the page would have shown it."""
    if outcome.error and not outcome.session:
        raise DoceditError(outcome.error)
    return outcome


def reversal_notes(reversals: list[Reversal], notes: list[str]) -> list[str]:
    """The history shows every undo and redo but one that changed nothing."""
    return [f"{reversal.headline.capitalize()}." for reversal in reversals if not reversal.session] + notes
