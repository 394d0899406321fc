"""Waiting between attempts."""

import math
import random
from threading import Lock
from time import monotonic, sleep

from docedit.models.base import OnProgress, Progress

ATTEMPTS = 4
LONGEST_WAIT = 120
_TICK = 0.25


def delay_after(attempt: int) -> float:
    """About 1, 2, then 4 seconds, spread so that workers do not return together."""
    return 2.0 ** (attempt - 1) * random.uniform(0.75, 1)


class Gate:
    """Shared by the threads that use one model, so that a wait asked of one holds back all."""

    def __init__(self) -> None:
        self._opens_at = -math.inf
        self._lock = Lock()

    def close_for(self, seconds: float) -> None:
        with self._lock:
            self._opens_at = max(self._opens_at, monotonic() + seconds)

    def wait(self, on_progress: OnProgress) -> None:
        # Short sleeps give `on_progress` the chance to end the call.
        while (left := self._opens_at - monotonic()) > 0:
            on_progress(Progress(f"waiting {math.ceil(left)} s to try again"))
            sleep(min(left, _TICK))
