"""Edits that need no model: removing markers, filling in answers and appending a reply. All can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from docedit.engine.job import Job
from docedit.engine.outcome import MarkerOutcome, Outcome
from docedit.engine.process import reporting_failure
from docedit.engine.run import read_document
from docedit.errors import DoceditError
from docedit.history.records import Session
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.markdown.thread import fill_answer
from docedit.markdown.tidy import removal
from docedit.merger.merge import merge
from docedit.merger.operations import Operation
from docedit.merger.rules import Rules
from docedit.project.folder import find_project
from docedit.storage.files import read_text
from docedit.text.changeset import ChangeSet
from docedit.text.source import with_line_feeds


@reporting_failure
def clean(path: Path, job: Job) -> Outcome:
    document = read_document(path, read_text(path), job)
    markers = [
        MarkerOutcome(one.number, one.line, one.instruction, "locked" if document.is_locked(one) else "removed")
        for one in document.markers
    ]
    changes = removal(document.text, (one.span for one in document.markers if not document.is_locked(one)))
    session = Session("clean", instructions=tuple(one.instruction for one in document.markers))
    return _write(path, document, changes, job, session, markers)


def open_questions(document: Document) -> list[str]:
    return [question for marker in document.markers for question in marker.thread.unanswered]


def with_open_questions(outcome: Outcome, job: Job) -> Outcome:
    """The outcome of `fill_in`, with the questions that are still open."""
    path = Path(outcome.file)
    waiting = [
        MarkerOutcome(marker.number, marker.line, marker.instruction, "waiting", questions)
        for marker in read_document(path, read_text(path), job).markers
        if (questions := marker.thread.unanswered)
    ]
    return replace(outcome, markers=waiting, status="asking" if waiting else outcome.status)


@reporting_failure
def fill_in(path: Path, document: Document, answers: Sequence[str], job: Job) -> Outcome:
    """Answer the open questions of `document` in order. A blank answer leaves its question open."""
    blanks = [(marker, *exchange) for marker in document.markers for exchange in marker.thread.open_questions]
    given = [(*blank, answer) for blank, answer in zip(blanks, answers, strict=False) if answer.strip()]
    edits = (fill_answer(document.text, marker.layout, asked, blank, answer) for marker, asked, blank, answer in given)
    session = Session("answer", questions=tuple((question.text, answer) for _, question, _, answer in given))
    return _write(path, document, ChangeSet.of(document.text, edits), job, session, [])


@reporting_failure
def append_answer(path: Path, answered: MarkerOutcome, job: Job) -> Outcome:
    """Put the model's answer at the end of the file. Its marker goes, unless the author has written on in it."""
    document = read_document(path, read_text(path), job)
    waiting = (one for one in document.markers if one.thread.waiting and not one.thread.unanswered)
    alike = [one for one in waiting if one.instruction == answered.instruction and not document.is_locked(one)]
    marker = min(alike, key=lambda one: abs(one.line - (answered.line or 0)), default=None)
    number = marker.number if marker else None
    operation = Operation(1, "append", content=with_line_feeds(answered.message), marker=number)
    merged = merge(document, [operation], Rules(frozenset([number] if number else [])))
    if not merged.accepted:
        raise DoceditError("\n".join(["The answer cannot be appended as it is.", *map(str, merged.problems)]))
    removed = [MarkerOutcome(marker.number, marker.line, marker.instruction, "removed")] if marker else []
    session = Session("append", instructions=(answered.instruction,))
    return _write(path, document, merged.changes, job, session, removed)


def _write(
    path: Path, document: Document, changes: ChangeSet, job: Job, session: Session, markers: list[MarkerOutcome]
) -> Outcome:
    raw, changes = document.source.raw, document.source.to_raw(changes)
    if not changes:
        return Outcome(str(path), "nothing to do", markers=markers)
    if job.dry_run:
        return Outcome(str(path), "proposed", markers=markers, before=raw, after=changes.apply(raw))
    outcome = Outcome(str(path), "done", written=True, markers=markers)
    done = History(find_project(path)).commit(path, raw, changes, replace(session, outcome=outcome.to_data()), {})
    return replace(outcome, written=done.written, session=done.id, before=done.before, after=done.after)
