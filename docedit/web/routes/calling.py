"""Calls that have the model change files: for markers, an instruction or a folder. Each ends in the same review."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from docedit.errors import DoceditError
from docedit.job import Job, Selection
from docedit.models.base import Progress
from docedit.proposals.outcome import Outcome
from docedit.text.changeset import Span
from docedit.web.calls import FOLDER_CALL, checked
from docedit.web.launch import Launch
from docedit.web.routes.preferences import chosen_job
from docedit.web.routes.review import begin_review
from docedit.web.routing import Routes, Words
from docedit.web.tabs import Units

routes = Routes()


@routes.add("process")
def process(launch: Launch, file: str) -> None:
    path = launch.document(file)
    _start(launch, [path], _job_for_markers(launch, path))


@routes.add("instruct")
def instruct(
    launch: Launch, file: str, revision: str, instruction: str | None, selection: tuple[int, int] | None, suggest: bool
) -> None:
    """Carry out an instruction, and no marker. Without an instruction, carry out the markers in the selection."""
    path = launch.document(file)
    found = launch.workspace.inspect(path, launch.job())
    if launch.tabs.remember(found.document.text) != revision:
        raise DoceditError(f"{file} has just changed on disk. Look at it, and try again.")
    job = replace(chosen_job(launch, path, suggest), instruction=instruction)
    if selection:
        place = Span(*map(Units(found.document.text).in_text, selection))
        if not 0 <= place.start <= place.end <= len(found.document.text):
            raise DoceditError("The selection does not fit the text. Reload the page.")
        job = replace(job, selection=Selection(found.document.source.raw, place))
    else:
        job = replace(job, skip=frozenset(marker.body for marker in found.markers))
    _start(launch, [path], job)


@routes.add("instruct/folder")
def instruct_folder(launch: Launch, folder: str, instruction: Words, suggest: bool, all_files: bool) -> None:
    path = launch.folder(folder)
    job = chosen_job(launch, path, suggest)
    _start(launch, [], replace(job, instruction=instruction, reach=[path], all_files=all_files))


@routes.add("answer")
def answer(launch: Launch, file: str, questions: list[str], answers: list[str]) -> list[str]:
    """Write the answers to all the open `questions` in markers, blank for none, and let the model carry on."""
    path, job = launch.document(file), launch.job()
    found = launch.workspace.inspect(path, job)
    if questions != found.questions:
        raise DoceditError("The questions in the file have changed. Look at them again, then submit.")
    written = checked(launch.workspace.answer(found, answers, job)).written
    if launch.calls.runner.is_running(launch.name_of(path)):
        return ["Your answers are written. The model is at work on other markers, so press Process once it is done."]
    if any(marker.state == "ready" for marker in launch.workspace.inspect(path, job).markers):
        _start(launch, [path], _job_for_markers(launch, path), after_answers=written)
    elif written:
        return ["Written into the marker. It waits until its last question is answered."]
    return []


@routes.add("answer/entry")
def answer_entry(launch: Launch, entry: int, answers: list[str]) -> None:
    """Answer the questions about an instruction, which stands in no marker."""
    path = launch.entry(entry).entry.paths[0]
    _start(launch, *launch.workspace.history.follow_up(path, entry, answers, chosen_job(launch, path)))


@routes.add("agree")
def agree(launch: Launch, id: str) -> None:
    """To the cost that a call has stated."""
    launch.calls.agree(id)


@routes.add("cancel")
def cancel(launch: Launch, file: str) -> str:
    launch.calls.runner.cancel(file)
    outcome = launch.calls.outcome(file)
    return f"Too late to cancel: {outcome.headline()}." if outcome and not outcome.cancelled else "Cancelled."


def _job_for_markers(launch: Launch, path: Path) -> Job:
    """It suggests if a ready marker was left unfinished by a run that suggested, as when the model asked back."""
    markers = launch.workspace.inspect(path, launch.job()).markers
    ready = {marker.instruction for marker in markers if marker.state == "ready"}
    for logged in launch.workspace.history.log(path):
        if ready and logged.entry.kind == "process" and logged.outcome and logged.session.proposal:
            for marker in logged.outcome.markers:
                if marker.instruction in ready and marker.status not in ("skipped", "waiting"):
                    ready.remove(marker.instruction)
                    is_finished = marker.status == "done" and logged.entry.written
                    if logged.session.proposal.get("suggest") and not is_finished:
                        return chosen_job(launch, path, suggest=True)
    return chosen_job(launch, path)


def _start(launch: Launch, paths: Sequence[Path], job: Job, after_answers: bool = False) -> None:
    """A call over a folder states its cost first, and only proposes."""
    workspace = launch.workspace

    def work(job: Job) -> Outcome:
        if not job.reach:
            return begin_review(launch, workspace.process(paths, job))
        plan = workspace.plan(paths, job)
        for note in plan.notes:
            job.report(Progress(note, notice=True))
        job.confirm_cost(plan.estimate)
        return begin_review(launch, workspace.commit(workspace.propose(paths, job, plan), job))

    name = FOLDER_CALL if job.reach else launch.name_of(paths[0])
    launch.calls.start(name, replace(job, dry_run=bool(job.reach)), work, after_answers)
