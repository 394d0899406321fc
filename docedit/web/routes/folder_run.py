"""An instruction over a folder: its cost first, then a review file by file, and one operation to write and undo."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from docedit.errors import DoceditError
from docedit.job import Job
from docedit.proposals.diff import FileEdit, line_counts
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Proposal
from docedit.text.source import Source
from docedit.web.calls import OutcomeReport, describe_outcome
from docedit.web.launch import FOLDER_CALL, FolderRun, Launch
from docedit.web.routes.history import LineCounts, warnings_about
from docedit.web.routes.preferences import chosen_job
from docedit.web.routes.versions import Comparison
from docedit.web.routing import Routes

routes = Routes()

Stage = Literal["planning", "planned", "proposing", "proposed", "written", "ended"]
FileChangeKind = Literal["edited", "created", "deleted", "moved"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Cost(BaseModel):
    calls: int
    tokens: int
    notes: list[str]


class FileChange(BaseModel):
    file: str
    kind: FileChangeKind
    moved_to: str | None
    lines: LineCounts
    # Empty where only links follow from another file's changes.
    numbers: list[int]
    warnings: list[str]


class FolderState(BaseModel):
    stage: Stage
    folder: str
    instruction: str
    cost: Cost | None
    report: OutcomeReport | None
    files: list[FileChange]
    # The names of those that are unticked.
    left_out: list[str]


@routes.add("folder/plan")
def make_plan(launch: Launch, folder: str, instruction: Words, suggest: bool, all_files: bool) -> None:
    """Work out the cost. In a large folder that takes one small call, for the words to search by."""
    path = launch.folder(folder)
    job = chosen_job(launch, path)
    run = FolderRun(
        path,
        replace(
            job,
            instruction=instruction,
            reach=[path],
            all_files=all_files,
            flags={**job.flags, "suggest": suggest or None},
        ),
    )

    def work(job: Job) -> Outcome:
        run.plan = launch.workspace.plan([], job)
        return run.plan.search_outcome

    launch.calls.start(FOLDER_CALL, run.job, work)
    launch.folder_run = run


@routes.add("folder/propose")
def propose(launch: Launch) -> None:
    """It is logged as a dry run, so that the reply outlasts this launch."""
    run = _at_stage(launch, "planned")
    planned = run.plan
    assert planned

    def work(job: Job) -> Outcome:
        run.proposed = launch.workspace.commit(launch.workspace.propose([], job, planned), job)
        with launch.state.changing() as choices:
            # A history that was started anew uses its ids again.
            choices.left_out.pop(run.proposed.session or 0, None)
        return run.proposed

    launch.calls.start(FOLDER_CALL, replace(run.job, dry_run=True), work)


@routes.add("folder/state")
def state(launch: Launch) -> FolderState | None:
    if not (run := launch.folder_run):
        return None
    stage = _stage(launch, run)
    outcome = run.written or run.proposed or (launch.calls.outcome(FOLDER_CALL) if stage == "ended" else None)
    plan = run.plan
    return FolderState(
        stage=stage,
        folder=launch.name_of(run.folder),
        instruction=run.job.instruction or "",
        cost=Cost(calls=plan.estimate.calls, tokens=plan.estimate.tokens, notes=list(plan.notes)) if plan else None,
        report=describe_outcome(outcome) if outcome else None,
        files=list(_file_changes(launch, outcome)) if outcome and stage == "proposed" else [],
        left_out=launch.state.choices().left_out.get(run.proposed.session or 0, []) if run.proposed else [],
    )


@routes.add("folder/compare")
def compare(launch: Launch, file: str) -> Comparison:
    proposed = _at_stage(launch, "proposed").proposed
    path = launch.inside(file)
    edit = next((edit for edit in (proposed.edits if proposed else ()) if edit.path == path), None)
    if edit is None:
        raise DoceditError(f"The model proposes no change to {file}.")
    return Comparison(before=Source(edit.before).text, after=Source(edit.after).text)


@routes.add("folder/tick")
def tick(launch: Launch, left_out: list[str]) -> None:
    proposed = _at_stage(launch, "proposed").proposed
    assert proposed and proposed.session
    with launch.state.changing() as choices:
        choices.left_out[proposed.session] = left_out


@routes.add("folder/write")
def write(launch: Launch) -> None:
    """Write the ticked files as one operation. If that fails, the review stays open."""
    run = _at_stage(launch, "proposed")
    assert run.proposed and run.proposed.session
    job, entry = replace(launch.job(), flags=run.job.flags), run.proposed.session
    proposal = launch.workspace.saved_proposal(run.folder, entry, job)
    outcome = launch.workspace.commit(without_unticked(launch, proposal, entry), job)
    if outcome.error:
        raise DoceditError("\n".join((outcome.error, *outcome.describe_problems())))
    run.written = outcome


@routes.add("folder/undo")
def undo(launch: Launch) -> list[str]:
    run = _at_stage(launch, "written")
    assert run.written
    reversals, notes = launch.workspace.history.undo(run.folder, run.written.session)
    launch.folder_run = None
    return [*(f"{reversal.headline.capitalize()}." for reversal in reversals), *notes]


@routes.add("folder/close")
def close(launch: Launch) -> None:
    launch.calls.runner.cancel(FOLDER_CALL)
    launch.folder_run = None


def is_under_review(launch: Launch, entry: int) -> bool:
    run = launch.folder_run
    return bool(run and run.proposed and run.proposed.session == entry and _stage(launch, run) == "proposed")


def without_unticked(launch: Launch, proposal: Proposal, entry: int) -> Proposal:
    """Neither a change nor a link that follows writes an unticked file. A change between two files needs both."""
    names = set(launch.state.choices().left_out.get(entry, ()))
    if not names:
        return proposal
    numbers = [change.number for change in proposal.changes if names.isdisjoint((change.file, change.to_file))]
    if not numbers:
        raise DoceditError(f"Every change needs a file that you unticked: {', '.join(sorted(names))}.")
    return proposal.select(numbers).copy_with(withheld=tuple(launch.project / name for name in names))


def _stage(launch: Launch, run: FolderRun) -> Stage:
    if launch.calls.runner.is_running(FOLDER_CALL):
        return "proposing" if run.plan else "planning"
    if run.written:
        return "written" if run.written.written else "ended"
    if run.proposed:
        return "proposed" if run.proposed.status == "proposed" and run.proposed.session else "ended"
    last = launch.calls.outcome(FOLDER_CALL)
    return "planned" if run.plan and last and not last.error else "ended"


def _at_stage(launch: Launch, stage: Stage) -> FolderRun:
    run = launch.folder_run
    if run is None or _stage(launch, run) != stage:
        raise DoceditError("Another tab has moved on with this instruction. Close it here, and open it again.")
    return run


def _file_changes(launch: Launch, outcome: Outcome) -> Iterator[FileChange]:
    for edit in outcome.edits:
        name, (added, removed) = launch.name_of(edit.path), line_counts(edit)
        numbers = [change.number for change in outcome.changes if name in (change.file, change.to_file)]
        moved_to = edit.new_path if edit.old_path and edit.old_path != edit.new_path else None
        yield FileChange(
            file=name,
            kind=_kind(edit),
            moved_to=launch.name_of(moved_to) if moved_to else None,
            lines=LineCounts(added=added, removed=removed),
            numbers=numbers,
            warnings=warnings_about(outcome, numbers),
        )


def _kind(edit: FileEdit) -> FileChangeKind:
    if not edit.old_path:
        return "created"
    if not edit.new_path:
        return "deleted"
    return "edited" if edit.old_path == edit.new_path else "moved"
