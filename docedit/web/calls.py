"""Model calls in the background, one per file. They belong to the server, so they outlast a reload."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from uuid import uuid4

from pydantic import BaseModel

from docedit.engine.runner import OwnFaultError, Runner, RunningJob
from docedit.errors import DoceditError
from docedit.job import Estimate, Job
from docedit.models.base import Progress
from docedit.proposals.outcome import MarkerOutcome, Outcome

# The names among the calls of those that concern no one file. One of each runs at a time.
# No file's name starts with a slash.
FOLDER_CALL, QUESTION_CALL, AUDIT_CALL = "/folder", "/question", "/audit"
_SECONDS_BETWEEN_LOOKS = 0.1


class OutcomeReport(BaseModel):
    """An Outcome, in the words that the page shows."""

    status: str
    headline: str
    error: str | None
    summary: list[str]
    markers: list[MarkerOutcome]
    inexact: list[str]
    # The navigation's entries and the redirects that were written.
    followed: list[str]
    problems: list[str]
    notes: list[str]
    memories: list[str]
    cost: str | None


class CallStatus(BaseModel):
    id: str
    running: bool
    seconds: int
    progress: list[Progress]
    notices: list[str]
    # While it waits for the author to agree to that.
    cost: str | None
    fault: str | None
    headline: str | None
    error: str | None
    # The history shows every outcome that got into it.
    entry: int | None
    unlogged: OutcomeReport | None


def describe_outcome(outcome: Outcome, after_answers: bool = False) -> OutcomeReport:
    """`after_answers` says that the run followed the writing of the author's answers, which did touch the file."""
    counts = [str(change) for change in outcome.changes if change.count or change.skipped]
    inexact = [
        f"Change {change.number}, line {change.line} ({change.match}): {change.matched}"
        for change in outcome.changes
        if change.matched
    ]
    return OutcomeReport(
        status=outcome.status,
        headline=outcome.headline("only your answers were written") if after_answers else outcome.headline(),
        error=None if outcome.cancelled else outcome.error,
        summary=list(outcome.summary),
        markers=[marker for marker in outcome.markers if marker.status != "skipped"],
        inexact=inexact,
        followed=[
            f"{link.kind.capitalize()} in {link.file}: {link.old} → {link.new}"
            for link in outcome.links
            if link.kind != "link"
        ],
        problems=list(outcome.describe_problems()),
        notes=[*counts, *outcome.notes, *outcome.describe_request()],
        memories=list(outcome.memories),
        cost=outcome.cost if outcome.calls else None,
    )


def checked(outcome: Outcome) -> Outcome:
    """Raise a failure that did not get into the history, where the page would have shown it."""
    if outcome.error and not outcome.session:
        raise DoceditError(outcome.error)
    return outcome


class PageCall:
    """One call, and what it has reported so far."""

    running: RunningJob[Outcome]

    def __init__(self, file: str, job: Job, after_answers: bool) -> None:
        self._file, self._after_answers = file, after_answers
        self.job = replace(job, on_event=self._note, confirm_cost=self._confirm_cost)
        self.id, self._started = uuid4().hex, time.monotonic()
        # The model's own progress, and that of the whole job.
        self._latest: dict[bool, Progress] = {}
        self._notices: list[str] = []
        self._cost: Estimate | None = None
        self.agreed = threading.Event()

    @property
    def outcome(self) -> Outcome | None:
        """None while it runs, and after a fault."""
        result = self.running.result
        if isinstance(result, OwnFaultError):
            return None
        if isinstance(result, DoceditError):
            return Outcome(file=self._file, status="failed", error=str(result))
        return result

    def status(self) -> CallStatus:
        running, outcome, cost = self.running.is_running, self.outcome, self._cost
        described = describe_outcome(outcome, self._after_answers) if outcome else None
        return CallStatus(
            id=self.id,
            running=running,
            seconds=int(time.monotonic() - self._started) if running and not cost else 0,
            progress=list(self._latest.values()) if running else [],
            notices=self._notices[:],
            cost=str(cost) if running and cost else None,
            fault=str(self.running.result) if isinstance(self.running.result, OwnFaultError) else None,
            headline=described.headline if described else None,
            error=described.error if described else None,
            entry=outcome.session if outcome and not outcome.cancelled else None,
            unlogged=described if outcome and not outcome.session else None,
        )

    def _confirm_cost(self, estimate: Estimate) -> bool:
        """Waits until the author agrees, or cancels the call."""
        self._cost = estimate
        while not self.agreed.wait(_SECONDS_BETWEEN_LOOKS):
            self.job.cancel_token.check()
        self._cost = None
        return True

    def _note(self, progress: Progress) -> None:
        if not progress.notice:
            self._latest[progress.overall] = progress
        elif progress.activity not in self._notices:
            self._notices.append(progress.activity)


class PageCalls:
    def __init__(self) -> None:
        self.runner = Runner[Outcome](log="Its terminal")
        self._calls: dict[str, PageCall] = {}

    def start(self, file: str, job: Job, work: Callable[[Job], Outcome], after_answers: bool = False) -> None:
        call = PageCall(file, job, after_answers)
        if not (running := self.runner.start(file, call.job, work)):
            subject = f"the {file[1:]}" if file.startswith("/") else file
            raise DoceditError(f"The model is still at work on {subject}. Wait for it, or cancel it.")
        call.running, self._calls[file] = running, call

    def agree(self, id: str) -> None:
        for call in list(self._calls.values()):
            if call.id == id:
                call.agreed.set()

    def forget(self, entry: int) -> None:
        """The call over a folder no longer waits for the author, if it made this entry."""
        if (outcome := self.outcome(FOLDER_CALL)) and outcome.session == entry:
            self._calls.pop(FOLDER_CALL, None)

    def outcome(self, file: str) -> Outcome | None:
        return self._calls[file].outcome if file in self._calls else None

    def status(self) -> dict[str, CallStatus]:
        return {file: call.status() for file, call in list(self._calls.items())}
