"""Runs an audit, and turns the model's changes into findings with checked evidence and one proposal of fixes."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from docedit.assistant.audit import AuditedPages
from docedit.assistant.batch import ask_batch
from docedit.assistant.conversation import Conversation
from docedit.assistant.material import Batch, estimate_of
from docedit.checks.diagnostic import Diagnostic, Evidence, Fix
from docedit.checks.page import with_line
from docedit.engine.markers import inspect, with_tasks
from docedit.engine.tasks import folder_of
from docedit.errors import DoceditError, UsageError
from docedit.harness.briefing import label
from docedit.harness.quotes import checked
from docedit.harness.reply import Reply, Verdict
from docedit.history.edits import Texts
from docedit.job import Job, in_parallel
from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.models.base import Progress
from docedit.project.files import RefusedFileError
from docedit.project.folder import find_project
from docedit.project.reach import Reach
from docedit.proposals.changes import edits_of
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import Span
from docedit.text.counting import plural


@dataclass(frozen=True)
class Audit:
    # In the order of the pages, whose real paths they name. Each has the number of its change, from 1.
    findings: Sequence[Diagnostic]
    # The fixes that can be made together, and with the setting `suggest` the comments too. It tells the cost.
    proposal: Proposal
    # Why some pages were not checked.
    error: str | None
    is_interrupted: bool
    # By real path: each page's plain text as the model saw it, and with `since` the ranges of lines in its diff.
    texts: dict[str, str]
    changed_lines: dict[str, list[tuple[int, int]]]


def audit_task(paths: Sequence[Path], job: Job, texts: Texts) -> Proposal:
    """An audit is one task, and leaves the pages' markers alone."""
    reach = Reach.of(find_project(paths[0]), paths, job.protected)
    if not reach.pages:
        raise UsageError(f"There is no Markdown page in {', '.join(map(str, paths))}. Name the pages to audit.")
    folder = inspect(folder_of(reach, replace(job, reach=paths)), Document(""), job)
    task = with_tasks(folder, f"{label('audit_task')} {job.instruction or ''}".strip(), "document")
    return Proposal(kind="audit", files=(task,), reach=reach, texts=texts)


class Auditor:
    """An audit whose requests are ready. No call is made before `run`."""

    def __init__(self, conversation: Conversation, since: str | None) -> None:
        assert conversation.model and conversation.empty.reach
        if conversation.model.small:
            raise UsageError(
                "A small model cannot audit: its findings would be guesses. Name a stronger --model, or use "
                "`docedit lint --source PATH --since REV`, which needs none."
            )
        conversation.gather()
        self._conversation, self._project = conversation, conversation.empty.reach.project
        self._material = AuditedPages(conversation, since)
        self._batches = self._material.audit_batches()
        self.estimate = estimate_of(self._batches)
        self._errors, self._has_stopped = list[str](), False

    def run(self) -> Audit:
        """A failed call, the token cap or Ctrl-C ends it with what it has."""
        conversation, job, replies = self._conversation, self._conversation.job, []
        conversation.cite(self._material.sent_changes)
        answers = in_parallel(self._ask, self._batches, conversation.settings.jobs, job.cancel_token)
        is_interrupted = False
        try:
            for count, reply in enumerate(answers, 1):
                replies += [reply] if reply else []
                job.report(Progress("auditing", count, len(self._batches), "steps", overall=True))
        except KeyboardInterrupt:
            job.cancel_token.cancel()
            self._errors.insert(0, "The audit was interrupted.")
            is_interrupted = True
        notes, error = conversation.transcript.notes, None
        notes += (f"The model says: {said}" for reply in replies for said in _remarks(reply))
        if faults := list(conversation.pages.faults.values()):
            error = f"Not checked: {' '.join(faults)}"
        if missing := len(self._batches) - len(replies):
            error = f"{missing:,} of {plural(len(self._batches), 'part')} went unchecked. {self._errors[0]}"
        changes = {change.copy_with(number=0, marker=None): None for reply in replies for change in reply.operations}
        found = sorted(((self._finding(change), change) for change in changes), key=lambda pair: _place(pair[0]))
        findings = [replace(finding, changes=(number,)) for number, (finding, _) in enumerate(found, 1)]
        sound = [
            _explained(change, finding.message).copy_with(number=number)
            for number, (finding, change) in enumerate(found, 1)
            if finding.is_certain and (change.op != "comment" or conversation.settings.suggest)
        ]
        changed_lines: dict[str, list[tuple[int, int]]] = {}
        for hunk in self._material.page_hunks:
            changed_lines.setdefault(self._path(hunk.name), []).append((hunk.first, hunk.last))
        texts = {self._path(name): document.text for name, document in conversation.pages.documents.items()}
        return Audit(findings, self._proposal(sound), error, is_interrupted, texts, changed_lines)

    def _ask(self, batch: Batch) -> Reply | None:
        if self._has_stopped:
            return None
        try:
            proposal = ask_batch(self._material, batch, is_alone=len(self._batches) == 1)
        except UsageError:
            raise
        except DoceditError as error:
            self._errors.insert(0, str(error))
            self._has_stopped = True
            return None
        if proposal.refused and not proposal.reply.operations:
            self._errors.append(str(proposal.problems[0]))
            return None
        questions = [question for verdict in proposal.reply.markers for question in verdict.questions]
        if questions and not proposal.reply.operations:
            self._errors.append(f"The model asks: {' '.join(questions)} Run the audit again, with the answer in -i.")
            return None
        return proposal.reply

    def _proposal(self, changes: Sequence[Operation]) -> Proposal:
        """Findings are independent, so one whose fix is refused does not hold back the others."""
        empty = self._conversation.empty.copy_with(transcript=self._conversation.transcript)
        done = (Verdict(status="done", marker=task.number) for task in empty.tasks)
        reply = Reply(markers=tuple(done))
        while changes:
            proposal = empty.with_reply(reply.copy_with(operations=tuple(changes)))
            if not proposal.refused:
                return proposal
            problems = [problem for problem in proposal.problems if problem.severity != "warning"]
            self._conversation.transcript.notes += (f"Cannot be fixed: {problem}" for problem in problems)
            # Of two that clash, the first stays.
            blamed = {max(problem.changes) for problem in problems if problem.changes}
            changes = [change for change in changes if blamed and change.number not in blamed]
        return empty

    def _finding(self, change: Operation) -> Diagnostic:
        """It is placed by merging it alone, or else by its quote."""
        pages, name = self._conversation.pages, posixpath.normpath(change.file)
        document = pages.document(name) if name in pages.paths else Document("")
        evidence = tuple(map(self._checked, change.evidence))
        is_certain = all(cited.line for cited in evidence)
        start = document.text.find(change.find, document.lines.span(*change.lines).start if change.lines else 0)
        span, fixes = Span(start, start + len(change.find)) if start >= 0 else Span(0, 0), []
        alone = self._conversation.empty.with_reply(Reply(operations=(change.copy_with(number=1),)))
        groups = [group for file in alone.files if file.name == name for group in file.groups]
        if name in pages.paths and (edits := edits_of(groups, document.text)) and (change.op != "comment" or start < 0):
            span = Span(edits.edits[0].start, edits.edits[-1].end)
            if change.op != "comment" and is_certain:
                new = edits.apply(document.text)
                fixes.append(Fix(new[span.start : span.end + len(new) - len(document.text)]))
        said = (change.reason, change.content if change.op == "comment" else "")
        message = " ".join(dict.fromkeys(filter(None, map(str.strip, said)))) or "The model gave no reason."
        finding = Diagnostic("audit", message, "error", file=self._path(name), span=span, is_certain=is_certain)
        return with_line(replace(finding, fixes=tuple(fixes), evidence=evidence), document)

    def _checked(self, evidence: Evidence) -> Evidence:
        """Only against what the model could have been shown."""
        conversation, text = self._conversation, ""
        name = posixpath.normpath(re.sub(r":\d+(?:-\d+)?$", "", evidence.file))
        sent = {file.name: file.text for file in (*conversation.guides, *conversation.context)}
        if conversation.source:
            with suppress(RefusedFileError):
                text = conversation.source.read(name)
        text = conversation.pages.text(name) if name in conversation.pages.paths else text or sent.get(name, "")
        hunks = [*self._material.code_hunks, *self._material.page_hunks, *conversation.hunks]
        removed = [run for hunk in hunks if name in (hunk.name, hunk.old_name) for run in hunk.removals()]
        return checked(evidence._replace(file=self._path(name)), text, removed)

    def _path(self, name: str) -> str:
        return (self._project / name).as_posix()


def _explained(change: Operation, why: str) -> Operation:
    return change.copy_with(content=why, reason="") if change.op == "comment" else change.copy_with(reason=why)


def _place(finding: Diagnostic) -> tuple[str, Span]:
    return finding.file, finding.span


def _remarks(reply: Reply) -> list[str]:
    return [
        said
        for verdict in reply.markers
        if verdict.status != "done"
        for said in (verdict.reply, *verdict.questions)
        if said
    ]
