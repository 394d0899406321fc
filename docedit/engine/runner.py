"""Runs jobs in the background for the servers, cancels them, and catches what they raise."""

import threading
import time
import traceback
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from docedit.errors import DoceditError
from docedit.job import Cancelled, Job
from docedit.proposals.outcome import CANCELLED

Result = TypeVar("Result")

# The embedded model cannot be stopped while it loads. It can no longer write, so nobody need wait longer.
_SECONDS_TO_STOP = 2


class OwnFaultError(DoceditError):
    """A bug in docedit ended the work. It is not known whether the file was written."""


class RunningJob(Generic[Result]):
    """One job, on a thread of its own."""

    def __init__(
        self, job: Job, work: Callable[[Job], Result], on_end: Callable[[Result | DoceditError], None], log: str
    ) -> None:
        self.is_running = True
        # What the work returned, or why it did not.
        self.result: Result | DoceditError | None = None
        self._job, self._work, self._on_end, self._log = job, work, on_end, log
        # A daemon, so that Ctrl-C need not wait for a model to load.
        self.thread = threading.Thread(target=self._run, daemon=True)

    def cancel(self) -> None:
        """Closes the connection. The run is logged as cancelled or, if it was too late, as written."""
        self._job.cancel_token.cancel()
        self.thread.join(_SECONDS_TO_STOP)
        self.is_running = False

    def _run(self) -> None:
        try:
            self.result = self._work(self._job)
        except Cancelled:
            self.result = DoceditError(CANCELLED)
        except DoceditError as error:
            self.result = error
        except Exception as error:
            traceback.print_exc()
            self.result = OwnFaultError(
                f"docedit met a fault of its own ({type(error).__name__}). {self._log} has the details."
            )
        finally:
            self.is_running = False
        self._on_end(self.result)


class Runner(Generic[Result]):
    """One job at a time for each key, such as a file. Safe for several threads."""

    def __init__(self, log: str) -> None:
        """`log` is what the author knows standard error as, at the start of a sentence."""
        self._log = log
        self._latest: dict[Hashable, RunningJob[Result]] = {}
        self._starting = threading.Lock()

    def start(
        self,
        key: Hashable,
        job: Job,
        work: Callable[[Job], Result],
        on_end: Callable[[Result | DoceditError], None] = lambda result: None,
    ) -> RunningJob[Result] | None:
        """None if the key's last job is still running. `on_end` is called on the job's thread."""
        with self._starting:
            if self.is_running(key):
                return None
            started = RunningJob(job, work, on_end, self._log)
            started.thread.start()
            self._latest[key] = started
            return started

    def is_running(self, key: Hashable) -> bool:
        return key in self._latest and self._latest[key].is_running

    def cancel(self, key: Hashable) -> None:
        """Returns once the job can no longer write."""
        if self.is_running(key):
            self._latest[key].cancel()

    def cancel_soon(self, key: Hashable) -> None:
        """Returns at once, for a caller whose help a write that has begun may need."""
        if self.is_running(key):
            threading.Thread(target=self._latest[key].cancel, daemon=True).start()

    def stop(self) -> None:
        """Cancel all, and give them a moment to close their connections and be logged."""
        running = {key: job for key, job in list(self._latest.items()) if job.is_running}
        for key in running:
            self.cancel_soon(key)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for job in running.values():
            job.thread.join(max(deadline - time.monotonic(), 0))
