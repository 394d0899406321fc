"""Writes a proposal, with the model's questions and answers, and logs the run whatever became of it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from docedit.engine.account import account
from docedit.engine.outcome import Outcome
from docedit.engine.remembering import remember
from docedit.engine.run import Proposal, Run
from docedit.errors import DoceditError
from docedit.history.records import Session, SessionKind
from docedit.history.store import History
from docedit.markdown.thread import add_turns
from docedit.merger.accounting import surviving_span
from docedit.merger.merge import refusal
from docedit.merger.problems import Problem
from docedit.merger.rebase import TypingClashError
from docedit.merger.revision import Revision
from docedit.merger.validate import validate
from docedit.text.changeset import ChangeSet, ClashError, Span
from docedit.text.diff import between
from docedit.text.source import Source

NOT_APPLIED = "The reply could not be applied."


class Writing(NamedTuple):
    """`changes` are over the file's raw text, and each of `reverts` over the raw result."""

    changes: ChangeSet
    reverts: dict[int, ChangeSet]


def writing(run: Run, proposal: Proposal, outcome: Outcome) -> Writing:
    document, merged = run.document, proposal.merged
    edited, turns = merged.result.text, []
    for told in outcome.markers:
        marker = document.markers[told.number - 1] if told.line and told.status in ("asked", "answered") else None
        if marker and (span := surviving_span(merged.changes, marker)):
            shift = span.start - marker.span.start
            body = Span(marker.body.start + shift, marker.body.end + shift)
            turns.append(add_turns(edited, body, marker.layout, told.questions, told.message))
    threads = ChangeSet.of(edited, turns)
    changes = document.source.to_raw(merged.changes.compose(threads) if threads else merged.changes)
    after, reverts = Source(changes.apply(document.source.raw)), {}
    for landed in merged.applied:
        with suppress(ClashError):
            reverts[landed.operation.number] = after.to_raw(landed.revert.map_over(threads))
    return Writing(changes, reverts)


def land(run: Run, proposal: Proposal, kind: SessionKind) -> Outcome:
    if not proposal.merged.accepted:
        return fail(run, kind, NOT_APPLIED, proposal)
    outcome, base = account(run, proposal), run.document.source.raw
    edit = writing(run, proposal, outcome)
    if run.job.dry_run:
        outcome = replace(outcome, before=base, after=edit.changes.apply(base))
        return log_only(run, kind, outcome, proposal if edit.changes else None)
    try:
        outcome = (
            _commit(run, proposal, kind, outcome, edit)
            if edit.changes
            else log_only(run, kind, outcome, proposal if proposal.rejected else None)
        )
    except TypingClashError as error:
        clash = refusal(run.document, [Problem("clash", str(error))])
        return fail(run, kind, NOT_APPLIED, replace(proposal, merged=clash))
    except DoceditError as error:
        return fail(run, kind, str(error), proposal)
    return replace(outcome, notes=[*outcome.notes, *remember(run, proposal, outcome)])


def _commit(run: Run, proposal: Proposal, kind: SessionKind, outcome: Outcome, edit: Writing) -> Outcome:
    session = _session(run, kind, replace(outcome, written=True), proposal)
    base, history = run.document.source.raw, History(run.project)
    with run.job.shared.writing:
        run.job.shared.check()
        done = history.commit(run.path, base, edit.changes, session, edit.reverts, partial(_check, run))
    if not done.written:
        notes = ["The file already has these changes."]
        return replace(outcome, status="nothing to do", session=done.id, changes=(), summary=(), notes=notes)
    notes = [
        *outcome.notes,
        *["The file had changed meanwhile; that typing is kept. Changes and markers are numbered by the old lines."]
        * done.merged_with_typing,
    ]
    return replace(outcome, written=True, session=done.id, notes=notes, before=done.before, after=done.after)


def fail(run: Run, kind: SessionKind, error: str, proposal: Proposal | None = None) -> Outcome:
    return log_only(run, kind, account(run, proposal, error), proposal)


def log_only(run: Run, kind: SessionKind, outcome: Outcome, saving: Proposal | None) -> Outcome:
    """Log a run that wrote nothing, and save its reply for `docedit apply`."""
    history = History(run.project)
    try:
        id = history.record(run.path, run.document.source.raw, _session(run, kind, outcome, saving))
        outcome = replace(outcome, session=id)
        return replace(outcome, reply_file=str(history.save_reply(id, saving.text))) if saving else outcome
    except DoceditError as error:
        lost = [f"The reply could not be saved, so here it is:\n{saving.text}"] if saving else []
        return replace(outcome, notes=[*outcome.notes, f"The run could not be logged: {error}", *lost])


def _session(run: Run, kind: SessionKind, outcome: Outcome, proposal: Proposal | None) -> Session:
    exchanges = [exchange for task in run.tasks if task.marker for exchange in task.marker.thread.exchanges]
    questions = [(question.text, answer.text if answer else "") for question, answer in exchanges]
    questions += [(question, "") for told in outcome.markers if told.status == "asked" for question in told.questions]
    # A saved reply must later be read by the rules that it was made under.
    rules = {"in_code": run.job.in_code, "scope": run.settings.scope, "small": bool(run.model and run.model.small)}
    rules |= {"force": run.job.force, "partial": run.job.partial}
    return Session(
        kind,
        outcome.model,
        tuple(task.instruction for task in run.tasks),
        tuple(run.replies if not proposal or proposal.text in run.replies else [*run.replies, proposal.text]),
        tuple(questions),
        outcome.tokens.input,
        outcome.tokens.output,
        outcome.tokens.cached,
        outcome.to_data() | rules,
    )


def _check(run: Run, current: str, merged: str) -> None:
    """An edit that is sound, and typing that is sound, may still be damage together."""
    if current == run.document.source.raw:
        return
    old, new = run.document.revised(current), run.document.revised(merged)
    for problem in validate(Revision(old, new, between(old.text, new.text))):
        # The markers were judged before, and a thread's new lines would look like a new one.
        forced = run.job.force and problem.severity == "error"
        if problem.severity != "warning" and problem.kind != "new marker" and not forced:
            raise DoceditError(f"With what was typed meanwhile, the edit would do damage. {problem}")
