"""The page's buttons that change a document. Each hands its work to the workspace, and may return notes to show."""

from dataclasses import replace
from pathlib import Path

from docedit.engine.workspace import Inspection
from docedit.engine.workspace.history import Reversal
from docedit.engine.workspace.suggestions import Decisions
from docedit.errors import DoceditError
from docedit.job import Job, Selection
from docedit.proposals.outcome import Outcome, Remedy
from docedit.text.changeset import Edit, Span
from docedit.text.diff import between
from docedit.web.launch import Launch
from docedit.web.routes import folder_run
from docedit.web.routes.preferences import chosen_job
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()

# Each open review costs a comparison at every save.
_MOST_OPEN_REVIEWS = 8


@routes.add("process")
def process(launch: Launch, file: str) -> None:
    path = launch.document(file)
    _start_call(launch, path, _job_for_markers(launch, path))


@routes.add("instruct")
def instruct(
    launch: Launch, file: str, revision: str, instruction: str | None, selection: tuple[int, int] | None, suggest: bool
) -> None:
    """Carry out an instruction, and no marker. Without an instruction, carry out the markers in the selection."""
    path = launch.document(file)
    found, job = _as_shown(launch, path, revision), chosen_job(launch, path)
    job = replace(job, instruction=instruction, flags={**job.flags, "suggest": suggest or None})
    if selection:
        (place,) = Units(found.document.text).from_page([Edit(*selection, "")])
        if not 0 <= place.start <= place.end <= len(found.document.text):
            raise DoceditError("The selection does not fit the text. Reload the page.")
        job = replace(job, selection=Selection(found.document.source.raw, place.span))
    else:
        job = replace(job, skip=frozenset(marker.body for marker in found.markers))
    _start_call(launch, path, job)


@routes.add("cancel")
def cancel(launch: Launch, file: str) -> str:
    launch.calls.runner.cancel(file)
    outcome = launch.calls.outcome(file)
    return f"Too late to cancel: {outcome.headline()}." if outcome and not outcome.cancelled else "Cancelled."


@routes.add("answer")
def answer(launch: Launch, file: str, questions: list[str], answers: list[str]) -> list[str]:
    """Write the answers to all the open `questions`, blank for none, and let the model carry on."""
    path, job = launch.document(file), launch.job()
    found = launch.workspace.inspect(path, job)
    if questions != found.questions:
        raise DoceditError("The questions in the file have changed. Look at them again, then submit.")
    written = _checked(launch.workspace.answer(found, answers, job)).written
    if launch.calls.runner.is_running(launch.name_of(path)):
        return ["Your answers are written. The model is at work on other markers, so press Process once it is done."]
    if any(marker.state == "ready" for marker in launch.workspace.inspect(path, job).markers):
        _start_call(launch, path, _job_for_markers(launch, path), after_answers=written)
    elif written:
        return ["Written into the marker. It waits until its last question is answered."]
    return []


@routes.add("clean")
def clean(launch: Launch, file: str) -> list[str]:
    outcome = _checked(launch.workspace.clean(launch.document(file), launch.job()))
    notes = ["Markers removed. Undo brings them back."] if outcome.written else []
    if any(marker.status == "locked" for marker in outcome.markers):
        notes.append("Markers in locked text stay.")
    return notes


@routes.add("append")
def append(launch: Launch, file: str, entry: int, marker: int) -> None:
    _checked(launch.workspace.append_answer(launch.document(file), entry, marker, launch.job()))


@routes.add("apply")
def apply(launch: Launch, file: str, entry: int, how: Remedy) -> None:
    if folder_run.is_under_review(launch, entry):
        folder_run.write(launch)
        return
    path, job = launch.document(file), replace(launch.job(), force=how == "force", partial=how == "partial")
    proposal = folder_run.without_unticked(launch, launch.workspace.saved_proposal(path, entry, job), entry)
    # What no longer fits is said here, rather than in one more failed entry.
    if proposal.refused:
        raise DoceditError("\n".join(proposal.outcome().describe_problems()))
    proposal.rebase(launch.workspace.texts)
    _begin_review(launch, path, _checked(launch.workspace.commit(proposal, job)))


@routes.add("decide")
def decide(launch: Launch, file: str, entry: int, numbers: list[int], accept: bool, last: bool) -> list[str]:
    """A verdict on some changes under review. `last` says that the page shows no other undecided change."""
    path, workspace = launch.document(file), launch.workspace
    file, notes = launch.name_of(path), []
    verdicts = launch.state.choices().reviews.get(file, {}).get(entry)
    if verdicts is None:
        raise DoceditError(f"Edit {entry} is no longer under review. The history shows what became of it.")
    given = dict.fromkeys(numbers, accept)
    if workspace.history.entry(path, entry).state == "proposed":
        if last:
            accepted = [number for number, yes in (verdicts | given).items() if yes]
            _checked(
                workspace.commit(workspace.saved_proposal(path, entry, launch.job()).select(accepted), launch.job())
            )
    elif numbers and not accept:
        # The history knows of these, and of their being redone.
        notes, given = _notes(*workspace.history.reject(path, entry, numbers)), {}
    with launch.state.changing() as choices:
        reviews = choices.reviews.pop(file, {})
        if (verdicts := reviews.pop(entry, None)) is not None and not last:
            reviews[entry] = verdicts | given
        if reviews:
            choices.reviews[file] = dict(sorted(reviews.items()))
    return notes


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
        now = Span(since.map_position(judged.start, "after"), since.map_position(judged.end, "before"))
        if now not in numbers or now.of(text) != judged.span.of(then):
            raise DoceditError(f"The suggestions in {file} have just changed. Look at them, and try again.")
        verdicts[numbers[now]] = accept
    decisions = Decisions(path, found.document, verdicts)
    outcomes = launch.workspace.suggestions.settle([decisions], launch.job())
    return [note for outcome in outcomes for note in _checked(outcome).notes]


@routes.add("undo")
def undo(launch: Launch, file: str, entry: int | None = None) -> list[str]:
    return _notes(*launch.workspace.history.undo(launch.document(file), entry))


@routes.add("redo")
def redo(launch: Launch, file: str, entry: int | None = None) -> list[str]:
    return _notes(*launch.workspace.history.redo(launch.document(file), entry))


def _as_shown(launch: Launch, path: Path, revision: str) -> Inspection:
    """The file, which must still have the text that the page's positions and numbers are for."""
    found = launch.workspace.inspect(path, launch.job())
    if launch.tabs.remember(found.document.text) != revision:
        raise DoceditError(f"{launch.name_of(path)} has just changed on disk. Look at it, and try again.")
    return found


def _job_for_markers(launch: Launch, path: Path) -> Job:
    """It suggests if a ready marker was left unfinished by a run that suggested, as when the model asked back."""
    job = chosen_job(launch, path)
    ready = {marker.instruction for marker in launch.workspace.inspect(path, job).markers if marker.state == "ready"}
    for logged in launch.workspace.history.log(path):
        if ready and logged.entry.kind == "process" and logged.outcome and logged.session.proposal:
            for marker in logged.outcome.markers:
                if marker.instruction in ready and marker.status not in ("skipped", "waiting"):
                    ready.remove(marker.instruction)
                    is_finished = marker.status == "done" and logged.entry.written
                    if logged.session.proposal.get("suggest") and not is_finished:
                        return replace(job, flags={**job.flags, "suggest": True})
    return job


def _start_call(launch: Launch, path: Path, job: Job, after_answers: bool = False) -> None:
    launch.calls.start(
        launch.name_of(path),
        job,
        lambda job: _begin_review(launch, path, launch.workspace.process([path], job)),
        after_answers,
    )


def _begin_review(launch: Launch, path: Path, outcome: Outcome) -> Outcome:
    """An earlier proposal was for the same markers, so it gives way."""
    if outcome.session and outcome.changes and not outcome.suggested:
        written = {logged.entry.id for logged in launch.workspace.history.log(path) if logged.entry.written}
        with launch.state.changing() as choices:
            name = launch.name_of(path)
            earlier = [(id, verdicts) for id, verdicts in choices.reviews.get(name, {}).items() if id in written]
            choices.reviews[name] = dict([*earlier, (outcome.session, {})][-_MOST_OPEN_REVIEWS:])
    return outcome


def _checked(outcome: Outcome) -> Outcome:
    """Raise a failure that did not get into the history, where the page would have shown it."""
    if outcome.error and not outcome.session:
        raise DoceditError(outcome.error)
    return outcome


def _notes(reversals: list[Reversal], notes: list[str]) -> list[str]:
    """The history shows every undo and redo but one that changed nothing."""
    return [f"{reversal.headline.capitalize()}." for reversal in reversals if not reversal.session] + notes
