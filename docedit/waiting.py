"""Waiting for another thread, in a way that Ctrl-C can end."""

import math
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")

_TICK = 0.05


def take(queue: SimpleQueue[Item], timeout: float = math.inf, on_silence: Callable[[], None] = lambda: None) -> Item:
    """Like `queue.get`, and calls `on_silence` while nothing arrives.

    One long wait would miss a signal that came just before it began, or that the system gave to another thread.
    """
    deadline = time.monotonic() + timeout
    while True:
        try:
            return queue.get(timeout=_TICK)
        except Empty:
            if time.monotonic() >= deadline:
                raise
        on_silence()
