"""Model calls in the background, one per file. They belong to the server, so they outlast a reload."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import uuid4

from docedit.engine.job import Cancelled, Job, Shared
from docedit.engine.outcome import Outcome
from docedit.errors import DoceditError
from docedit.models.base import Progress
from docedit.web.telling import headline, told


class Call:
    def __init__(self, job: Job, after_answers: bool) -> None:
        self.job = replace(job, on_progress=self._report)
        self.running = True
        self._after_answers = after_answers
        self._id, self._started = uuid4().hex, time.monotonic()
        # The model's own progress, and that of the whole job.
        self._progress: dict[bool, Progress] = {}
        self._notices: list[str] = []
        self._outcome: Outcome | None = None
        self._fault: str | None = None

    def run(self, file: str, work: Callable[[Job], Outcome]) -> None:
        try:
            with suppress(Cancelled):
                self._outcome = work(self.job)
        except DoceditError as error:
            self._outcome = Outcome(file, "failed", error=str(error))
        except Exception as error:
            # It is not known whether the file was written, so no outcome may say.
            self._fault = f"docedit met a fault of its own ({type(error).__name__}). Its terminal has the details."
            raise
        finally:
            self.running = False

    def cancel(self) -> None:
        """A silent model's thread lingers until its time-out, but can no longer write."""
        self.job.shared.cancel()
        self.running = False

    def status(self) -> dict[str, Any]:
        running, outcome = self.running, self._outcome
        return {
            "id": self._id,
            "running": running,
            "seconds": int(time.monotonic() - self._started) if running else 0,
            "progress": list(self._progress.values()) if running else [],
            "notices": self._notices[:],
            "fault": self._fault,
            "headline": outcome and headline(outcome, self._after_answers),
            # The history shows every outcome that got into it.
            "unlogged": told(outcome, self._after_answers) if outcome and not outcome.session else None,
        }

    def _report(self, progress: Progress) -> None:
        if not progress.notice:
            self._progress[progress.overall] = progress
        elif progress.activity not in self._notices:
            self._notices.append(progress.activity)


class Calls:
    def __init__(self) -> None:
        self._calls: dict[str, Call] = {}
        self._lock = threading.Lock()
        self._shared = Shared()
        self._model: tuple[object, object] | None = None

    def start(self, file: str, job: Job, work: Callable[[Job], Outcome], after_answers: bool) -> None:
        with self._lock:
            if file in self._calls and self._calls[file].running:
                raise DoceditError(f"The model is still at work on {file}. Wait for it, or cancel it.")
            # The embedded model stays loaded from call to call, but only until another is chosen.
            model = job.flags.get("model"), job.flags.get("think")
            self._shared, self._model = self._shared.successor() if model == self._model else Shared(), model
            call = self._calls[file] = Call(replace(job, shared=self._shared), after_answers)
        # A daemon, so that Ctrl-C need not wait for a silent model.
        threading.Thread(target=call.run, args=(file, work), daemon=True).start()

    def cancel(self, file: str | None = None) -> None:
        """Of one file, or of all."""
        for name, call in list(self._calls.items()):
            if call.running and file in (name, None):
                call.cancel()

    def status(self) -> dict[str, dict[str, Any]]:
        return {file: call.status() for file, call in list(self._calls.items())}
