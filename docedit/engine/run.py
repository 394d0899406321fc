"""One file's run: what it works on, and the tally of what it has spent."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from docedit.engine.job import Job
from docedit.engine.outcome import MarkerStatus
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, Verdict, decode_reply
from docedit.harness.request import Request
from docedit.harness.task import ContextFile, Task
from docedit.markdown.document import Document
from docedit.markdown.markers import Marker
from docedit.merger.merge import Merged, merge, refusal
from docedit.merger.problems import Problem
from docedit.merger.rules import Rules
from docedit.models.base import CutOffError, Model, Progress, Usage
from docedit.project.folder import find_project
from docedit.project.settings import load_settings
from docedit.text.changeset import Span


@dataclass(frozen=True)
class Proposal:
    # The reply as `docedit apply` would take it.
    text: str
    reply: Reply
    merged: Merged
    # Tasks whose changes the author turned down.
    rejected: frozenset[int] = field(default_factory=frozenset)


def read_document(path: Path, raw: str, job: Job) -> Document:
    document = Document(raw, path.suffix, job.in_code)
    if document.unclosed:
        raise DoceditError("\n".join(map(str, document.unclosed)))
    return document


def why_idle(document: Document, marker: Marker, job: Job) -> MarkerStatus | None:
    """Why a marker costs no call, if it does not."""
    if not marker.instruction:
        return "empty"
    if marker.thread.waiting:
        return "waiting"
    if document.is_locked(marker):
        return "locked"
    return "skipped" if marker.body.of(document.text) in job.skip else None


class Run:
    def __init__(self, path: Path, raw: str, job: Job) -> None:
        self.started = time.monotonic()
        self.path, self.job = path, job
        self.document = document = read_document(path, raw, job)
        self.project = find_project(path)
        self.settings = load_settings(self.project, job.flags)
        self.tasks = [Task.of(marker) for marker in document.markers if not why_idle(document, marker, job)]
        if job.instruction:
            self.tasks.append(Task(len(document.markers) + 1, job.instruction))
        self.model: Model | None = None
        self.context: list[ContextFile] = []
        # By id.
        self.memories: dict[str, str] = {}
        # What the model saw, over `document.text`, where that was not the whole of it at once.
        self.seen: list[Span] | None = None
        self.replies: list[str] = []
        # Parts of the work that were finished, in case a later call fails.
        self.finished: list[Proposal] = []
        self.remarks: list[str] = []
        self.notes: list[str] = []
        self.usage = Usage()
        self.repair_rounds = 0
        self.calls = 0
        self._counting = threading.Lock()

    def report(self, progress: Progress) -> None:
        self.job.shared.check()
        self.job.on_progress(progress)

    def ask(self, request: Request, repairing: bool = False) -> str:
        assert self.model
        self.job.shared.check()
        with self._counting:
            self.calls += 1
            self.repair_rounds += repairing
        try:
            completion = self.model.complete(request, self.report)
        except CutOffError as error:
            with self._counting:
                self.usage += error.partial.usage
            raise
        with self._counting:
            self.usage += completion.usage
            self.replies.append(completion.text)
        return completion.text

    def decode(self, text: str, limited: bool = True) -> Reply | Proposal:
        """The reply, or the refusal of one that cannot be read."""
        try:
            return decode_reply(text, limited)
        except BadReply as error:
            return self.refuse(text, Problem("bad reply", f"the reply cannot be used: {error}"))

    def refuse(self, text: str, problem: Problem) -> Proposal:
        return Proposal(text, Reply(), refusal(self.document, [problem]))

    def consider(self, text: str, reply: Reply, lenient: bool = False, held: frozenset[int] = frozenset()) -> Proposal:
        """Merge a reply. Only a `lenient` merge heeds `--force` and `--partial`."""
        held |= {number for number, verdict in reply.verdicts.items() if verdict.status not in ("done", "more")}
        rules = Rules(
            frozenset(task.number for task in self.tasks),
            held,
            self._scope(),
            None if self.seen is None else tuple(map(self.document.span_to_clean, self.seen)),
            force=lenient and self.job.force,
            partial=lenient and self.job.partial,
        )
        return Proposal(text, reply, merge(self.document, reply.operations, rules))

    def _scope(self) -> tuple[Span, ...] | None:
        markers = [task.marker for task in self.tasks if task.marker]
        if self.settings.scope == "document" or not markers:
            return None
        homes = {self.document.section_of(marker).span for marker in markers}
        return tuple(sorted(home for home in homes if not any(other != home and other.holds(home) for other in homes)))


def addressed(reply: Reply, tasks: Sequence[Task]) -> Reply:
    """Give questions or an answer that name no marker to the task that they most likely belong to."""
    general = reply.general
    if general is None or not tasks:
        return reply
    if reply.operations and general.status == "answered":
        return replace(reply, general=None, summary=(*reply.summary, general.reply))
    busy = {operation.marker for operation in reply.operations} | set(reply.verdicts)
    free = [task for task in tasks if task.number not in busy] or tasks
    asking = (task for task in free if general.status == "answered" and task.authors_words.rstrip()[-1:] in "?？؟")
    verdicts: dict[int, Verdict] = {**reply.verdicts, next(asking, free[0]).number: general}
    return replace(reply, general=None, verdicts=verdicts)
