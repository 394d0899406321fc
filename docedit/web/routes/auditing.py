"""An audit: its cost first, then its findings, whose fixes are reviewed like any other proposal."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from docedit.job import Job
from docedit.proposals.outcome import Outcome
from docedit.web.calls import AUDIT_CALL, OutcomeReport, describe_outcome
from docedit.web.launch import Launch
from docedit.web.routes.history import Reason, reason_for
from docedit.web.routes.preferences import chosen_job
from docedit.web.routes.review import begin_review
from docedit.web.routing import Routes

routes = Routes()


class AuditFinding(Reason):
    file: str
    line: int
    state: Literal["open", "accepted", "rejected", "no fix"]


class Audited(BaseModel):
    findings: list[AuditFinding]
    report: OutcomeReport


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
