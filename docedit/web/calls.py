"""Model calls in the background, one per file. They belong to the server, so they outlast a reload."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from uuid import uuid4

from typing_extensions import TypedDict

from docedit.errors import DoceditError
from docedit.job import Cancelled, Event, Job
from docedit.models.base import Progress
from docedit.proposals.outcome import CANCELLED, Outcome

# The embedded model cannot be stopped while it loads. It can no longer write, so the page need not wait longer.
_SECONDS_TO_STOP = 3


class MarkerReport(TypedDict):
    number: int
    line: int | None
    instruction: str
    status: str
    questions: list[str]
    message: str


class Report(TypedDict):
    """An Outcome, in the words that the page shows."""

    status: str
    headline: str
    error: str | None
    summary: list[str]
    markers: list[MarkerReport]
    inexact: list[str]
    problems: list[str]
    notes: list[str]
    memories: list[str]
    cost: str | None


class CallStatus(TypedDict):
    id: str
    running: bool
    seconds: int
    progress: list[Progress]
    notices: list[str]
    fault: str | None
    headline: str | None
    # The history shows every outcome that got into it.
    unlogged: Report | None


def describe_outcome(outcome: Outcome, after_answers: bool = False) -> Report:
    """`after_answers` says that the run followed the writing of the author's answers, which did touch the file."""
    markers = [
        MarkerReport(
            number=marker.number,
            line=marker.line,
            instruction=marker.instruction,
            status=marker.status,
            questions=list(marker.questions),
            message=marker.message,
        )
        for marker in outcome.markers
        if marker.status != "skipped"
    ]
    counts = [str(change) for change in outcome.changes if change.count or change.skipped]
    inexact = (change for change in outcome.changes if change.matched)
    return {
        "status": outcome.status,
        "headline": outcome.headline("only your answers were written") if after_answers else outcome.headline(),
        "error": None if outcome.cancelled else outcome.error,
        "summary": list(outcome.summary),
        "markers": markers,
        "inexact": [f"Change {one.number}, line {one.line} ({one.match}): {one.matched}" for one in inexact],
        "problems": list(outcome.describe_problems()),
        "notes": [*counts, *outcome.notes, *outcome.describe_request()],
        "memories": list(outcome.memories),
        "cost": outcome.cost if outcome.calls else None,
    }


class Call:
    def __init__(self, file: str, job: Job, work: Callable[[Job], Outcome], after_answers: bool) -> None:
        self.running = True
        self.outcome: Outcome | None = None
        self._job = replace(job, on_event=self._on_event)
        self._after_answers = after_answers
        self._id, self._started = uuid4().hex, time.monotonic()
        # The model's own progress, and that of the whole job.
        self._progress: dict[bool, Progress] = {}
        self._notices: list[str] = []
        self._fault: str | None = None
        # A daemon, so that Ctrl-C need not wait for a model to load.
        self._thread = threading.Thread(target=self._run, args=(file, work), daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Closes the connection. The run is logged as cancelled or, if it was too late, as written."""
        self._job.cancel_token.cancel()
        self._thread.join(_SECONDS_TO_STOP)
        self.running = False

    def status(self) -> CallStatus:
        running, outcome = self.running, self.outcome
        described = describe_outcome(outcome, self._after_answers) if outcome else None
        return {
            "id": self._id,
            "running": running,
            "seconds": int(time.monotonic() - self._started) if running else 0,
            "progress": list(self._progress.values()) if running else [],
            "notices": self._notices[:],
            "fault": self._fault,
            "headline": described["headline"] if described else None,
            "unlogged": described if outcome and not outcome.session else None,
        }

    def _run(self, file: str, work: Callable[[Job], Outcome]) -> None:
        try:
            self.outcome = work(self._job)
        except DoceditError as error:
            self.outcome = Outcome(file=file, status="failed", error=str(error))
        except Cancelled:
            self.outcome = Outcome(file=file, status="failed", error=CANCELLED)
        except Exception as error:
            # It is not known whether the file was written, so no outcome may say.
            self._fault = f"docedit met a fault of its own ({type(error).__name__}). Its terminal has the details."
            raise
        finally:
            self.running = False

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Outcome):
            return
        if not event.notice:
            self._progress[event.overall] = event
        elif event.activity not in self._notices:
            self._notices.append(event.activity)


class Calls:
    def __init__(self) -> None:
        self._calls: dict[str, Call] = {}
        self._lock = threading.Lock()

    def start(self, file: str, job: Job, work: Callable[[Job], Outcome], after_answers: bool = False) -> None:
        with self._lock:
            if self.is_running(file):
                subject = f"the {file[1:]}" if file.startswith("/") else file
                raise DoceditError(f"The model is still at work on {subject}. Wait for it, or cancel it.")
            self._calls[file] = Call(file, job, work, after_answers)

    def is_running(self, file: str) -> bool:
        return file in self._calls and self._calls[file].running

    def outcome(self, file: str) -> Outcome | None:
        return self._calls[file].outcome if file in self._calls else None

    def cancel(self, file: str) -> Outcome | None:
        """Returns what came of the file's call, which may have ended just before."""
        call = self._calls.get(file)
        if call and call.running:
            call.cancel()
        return call.outcome if call else None

    def cancel_all(self) -> None:
        for file in list(self._calls):
            self.cancel(file)

    def status(self) -> dict[str, CallStatus]:
        return {file: call.status() for file, call in list(self._calls.items())}
