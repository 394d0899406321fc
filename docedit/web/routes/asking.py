"""Calls that have the model read the pages: a question, and an audit, whose fixes are reviewed like any proposal."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from docedit.harness.question import Citation
from docedit.job import Job
from docedit.proposals.outcome import Outcome
from docedit.web.calls import AUDIT_CALL, QUESTION_CALL, OutcomeReport, describe_outcome
from docedit.web.launch import Launch
from docedit.web.routes.preferences import chosen_job
from docedit.web.routes.review import Reason, begin_review, reason_for
from docedit.web.routing import Routes, Words

routes = Routes()


class Answered(BaseModel):
    question: str
    found: bool
    answer: str
    citations: list[Citation]
    notes: list[str]


class AuditFinding(Reason):
    file: str
    line: int
    state: Literal["open", "accepted", "rejected", "no fix"]


class Audited(BaseModel):
    findings: list[AuditFinding]
    report: OutcomeReport


@routes.add("ask")
def ask(launch: Launch, question: Words, folder: str) -> None:
    path = launch.folder(folder)

    def work(job: Job) -> Outcome:
        launch.answer = None
        answer = launch.workspace.ask(question, [path], job)
        job.cancel_token.check()
        launch.answer = answer
        return answer.spent

    launch.calls.start(QUESTION_CALL, replace(chosen_job(launch, path), root=launch.project), work)


@routes.add("ask/answer")
def last_answer(launch: Launch) -> Answered | None:
    if (answer := launch.answer) is None:
        return None
    return Answered(
        question=answer.question,
        found=answer.found,
        answer=answer.marked,
        citations=list(answer.citations),
        notes=[*answer.notes, *([answer.spent.cost] if answer.spent.calls else [])],
    )


@routes.add("audit")
def audit(launch: Launch, pages: str, source: str, since: str) -> None:
    """Each may be blank: for the whole project, the source that the launch or the settings name, and no revision."""
    path = launch.inside(pages.strip())
    job = chosen_job(launch, path)
    flags = {**job.flags, "suggest": False}
    if source.strip():
        flags["source"] = (str(launch.inside(source.strip())),)

    def work(job: Job) -> Outcome:
        auditor = launch.workspace.audit([path], job)
        if auditor.estimate.calls:
            job.confirm_cost(auditor.estimate)
        result = auditor.run()
        outcome = result.proposal.outcome()
        if result.proposal.numbers:
            outcome = launch.workspace.commit(result.proposal, job)
        outcome = outcome.copy_with(error=result.error or outcome.error)
        launch.audit = outcome, result.findings
        return begin_review(launch, outcome)

    launch.calls.start(AUDIT_CALL, replace(job, flags=flags, since=since.strip() or None, dry_run=True), work)


@routes.add("audit/findings")
def last_findings(launch: Launch) -> Audited | None:
    if not launch.audit:
        return None
    outcome, findings = launch.audit
    verdicts = launch.state.choices().verdicts(outcome.session or 0)
    if verdicts is None and outcome.session:
        applied = launch.entry(outcome.session).applied_as
        written = {*applied.entry.changes} - {*applied.entry.undone_changes} if applied and applied.edits else set()
        verdicts = {change.number: change.number in written for change in outcome.changes}
    rows, fixed = [], {change.number for change in outcome.changes}
    for finding in findings:
        (number,), name = finding.changes, launch.name_of(Path(finding.file))
        row = AuditFinding(**dict(reason_for(launch, finding)), file=name, line=finding.line or 1, state="no fix")
        if verdicts and number in verdicts:
            row.state = "accepted" if verdicts[number] else "rejected"
        elif number in fixed:
            row.state = "open"
        rows.append(row)
    return Audited(findings=rows, report=describe_outcome(outcome))
