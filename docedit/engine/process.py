"""The engine's entries for one file. Each returns an Outcome, and raises only UsageError."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec

from docedit.engine.account import account
from docedit.engine.job import Job
from docedit.engine.joining import salvaged
from docedit.engine.landing import NOT_APPLIED, fail, land, log_only, writing
from docedit.engine.outcome import Outcome
from docedit.engine.review import review
from docedit.engine.run import Proposal, Run
from docedit.engine.solve import chat_prompt, prepare, solve
from docedit.errors import DoceditError, UsageError
from docedit.history.store import History
from docedit.markdown.markers import OPENER
from docedit.models.base import Progress
from docedit.storage.files import check_writable, read_text

Arguments = ParamSpec("Arguments")
Entry = Callable[Concatenate[Path, Arguments], Outcome]

STANDARD_INPUT = Path("-")
_INTERRUPTED = "The run was interrupted."


def reporting_failure(entry: Entry[Arguments]) -> Entry[Arguments]:
    @wraps(entry)
    def guarded(path: Path, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
        try:
            return entry(path, *args, **kwargs)
        except UsageError:
            raise
        except DoceditError as error:
            return Outcome(str(path), "failed", error=str(error))

    return guarded


@reporting_failure
def process(path: Path, job: Job) -> Outcome:
    raw = read_text(path)
    if not job.instruction and not OPENER.search(raw):
        return Outcome(str(path), "nothing to do")
    run = Run(path, raw, job)
    if not run.tasks:
        return account(run)
    if not job.dry_run:
        check_writable(path)
    History(run.project).check()
    _equip(run)
    proposal = None
    try:
        proposal = solve(run)
        proposal = approved(run, proposal)
    except UsageError:
        raise
    except DoceditError as error:
        return fail(run, "process", str(error), proposal or salvaged(run))
    except BaseException:
        fail(run, "process", _INTERRUPTED, proposal or salvaged(run))
        raise
    if job.hold_small and run.model and run.model.small and proposal.merged.applied:
        run.job = replace(job, dry_run=True)
    return land(run, proposal, "process")


@reporting_failure
def process_text(path: Path, raw: str, job: Job) -> Outcome:
    """The same on a text that has no file, and so no history. `after` is the result, unless the run failed."""
    run = Run(path, raw, job)
    if not run.tasks:
        return account(run)
    _equip(run)
    proposal = solve(run)
    if not proposal.merged.accepted:
        return account(run, proposal, NOT_APPLIED)
    outcome = account(run, proposal)
    return replace(outcome, before=raw, after=writing(run, proposal, outcome).changes.apply(raw))


def prompt_for(path: Path, job: Job) -> tuple[str | None, Outcome]:
    """The request as text for a chat window, or None if there is nothing to ask, and what went into it."""
    run = Run(path, read_text(path), job)
    if not run.tasks:
        return None, account(run)
    prepare(run)
    text = chat_prompt(run)
    # The log lets `apply` number the markers as they were, whatever is typed in between.
    return text, log_only(run, "prompt", account(run), None)


def was_interrupted(outcome: Outcome) -> bool:
    """Whether a run failed only because its author stopped it."""
    return outcome.error == _INTERRUPTED


def approved(run: Run, proposal: Proposal) -> Proposal:
    """The proposal as the author lets it through, where they have a say."""
    job, merged = run.job, proposal.merged
    if job.dry_run or not merged.applied:
        return proposal
    if job.reviewer:
        return review(run, proposal, job.reviewer)
    if job.confirm and run.model and run.model.small and not job.confirm(run.document.text, merged.result.text):
        refusal = run.consider(proposal.text, replace(proposal.reply, operations=(), verdicts={}))
        return replace(refusal, rejected=frozenset(task.number for task in run.tasks))
    return proposal


def _equip(run: Run) -> None:
    run.model = run.job.shared.model(run.settings)
    prepare(run)
    if run.model.small:
        notice = (
            "This small model suits small edits, and it errs often. "
            "For a stronger one, use --model, as in --model anthropic:claude-sonnet-5-6 or --model ollama:qwen3:8b."
        )
        run.report(Progress(notice, notice=True))
