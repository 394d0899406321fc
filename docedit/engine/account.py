"""Works out what became of each marker, and the outcome of a run."""

import time
from collections.abc import Iterator
from dataclasses import replace

from docedit.engine.outcome import ChangeOutcome, MarkerOutcome, Outcome, ProblemOutcome, Status, Tokens
from docedit.engine.run import Proposal, Run, why_idle
from docedit.harness.task import Task
from docedit.merger.result import AppliedChange

_MOST_MATCHED = 300
_WHY_IDLE = {
    "empty": "It holds no instruction.",
    "waiting": "Write under its reply to go on, or delete it.",
    "locked": "It stands in locked text.",
    "skipped": "Edit it to have it run again.",
}


def account(run: Run, proposal: Proposal | None = None, error: str | None = None) -> Outcome:
    """The outcome, given that an accepted proposal is written unless there is an `error`."""
    landing = proposal if proposal and proposal.merged.accepted and not error else None
    markers = sorted(
        (*_idle_markers(run), *(_task(run, task, landing) for task in run.tasks)), key=lambda one: one.number
    )
    changes = [_change(landed) for landed in landing.merged.applied] if landing else []
    problems = proposal.merged.problems if proposal else ()
    whole = landing and changes and not any(problem.changes and problem.severity != "warning" for problem in problems)
    usage = run.usage
    return Outcome(
        str(run.path),
        "failed" if error else _status(run, markers, bool(changes)),
        model=run.model.name if run.model else None,
        error=error,
        summary=landing.reply.summary if landing and whole else (),
        changes=changes,
        markers=markers,
        problems=[ProblemOutcome(one.kind, one.severity, one.changes, str(one)) for one in problems],
        notes=list(dict.fromkeys(run.notes)),
        sent=[file.name for file in run.context],
        memories=[f"{id}: {text}" for id, text in run.memories.items()],
        seen=None if run.seen is None else [run.document.lines.range(span) for span in run.seen],
        tokens=Tokens(usage.input_tokens, usage.output_tokens, usage.cached_tokens, usage.estimated),
        calls=run.calls,
        repair_rounds=run.repair_rounds,
        seconds=round(time.monotonic() - run.started, 2),
    )


def _idle_markers(run: Run) -> Iterator[MarkerOutcome]:
    for marker in run.document.markers:
        if status := why_idle(run.document, marker, run.job):
            questions = marker.thread.unanswered
            yield MarkerOutcome(
                marker.number,
                marker.line,
                marker.instruction,
                status,
                questions,
                "" if questions else _WHY_IDLE[status],
            )


def _task(run: Run, task: Task, proposal: Proposal | None) -> MarkerOutcome:
    line, instruction = (
        (task.marker.line, task.marker.instruction) if task.marker else (None, run.job.instruction or "")
    )
    outcome = MarkerOutcome(task.number, line, instruction, "not done")
    if proposal is None:
        return outcome
    verdict, merged = proposal.reply.verdicts.get(task.number), proposal.merged
    if task.number in proposal.rejected:
        return replace(outcome, status="rejected")
    unclaimed = not task.marker and not verdict and any(not landed.tasks for landed in merged.applied)
    if task.number in merged.dealt_with or unclaimed:
        return replace(outcome, status="done", message=verdict.reply if verdict else "")
    if verdict and (verdict.questions or (verdict.status == "asked" and verdict.reply)):
        return replace(
            outcome,
            status="asked",
            questions=verdict.questions or [verdict.reply],
            message=verdict.reply if verdict.questions else "",
        )
    if verdict and verdict.status == "answered" and verdict.reply:
        return replace(outcome, status="answered", message=verdict.reply)
    if verdict and verdict.status == "declined":
        return replace(outcome, status="declined", message=verdict.reply)
    some = any(task.number in landed.tasks for landed in merged.applied)
    said = f" The model says: {verdict.reply}" if verdict and verdict.reply else ""
    return replace(
        outcome,
        message=("A change that may be its own was left out." if some else "No change of its own landed.") + said,
    )


def _change(landed: AppliedChange) -> ChangeOutcome:
    matched = "" if landed.how in ("exact", "chained") else landed.matched
    if len(matched) > _MOST_MATCHED:
        matched = f"{matched[: _MOST_MATCHED // 2]} … {matched[-_MOST_MATCHED // 2 :]}"
    return ChangeOutcome(
        landed.operation.number, landed.operation.op, landed.line, landed.how, sorted(landed.tasks), matched
    )


def _status(run: Run, markers: list[MarkerOutcome], changed: bool) -> Status:
    statuses = {marker.status for marker in markers}
    if changed:
        return "proposed" if run.job.dry_run else "done"
    if any(marker.questions for marker in markers):
        return "asking"
    if "answered" in statuses:
        return "answered"
    if "rejected" in statuses:
        return "rejected"
    # An instruction from the command line may well find nothing to change, but a marker is left standing.
    undone = any(marker.status in ("declined", "not done") and marker.line for marker in markers)
    return "not done" if undone else "nothing to do"
