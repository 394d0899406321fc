"""Runs work side by side, in a way that an interrupt can stop."""

import threading
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    """Results in the order that they finish. An exception stops further items from starting, and is raised here.

    The threads are daemons, unlike a ThreadPoolExecutor's, so that Ctrl-C need not wait for a silent model.
    """
    if jobs == 1 or len(items) <= 1:
        yield from map(work, items)
        return
    waiting = list(reversed(items))
    finished: SimpleQueue[tuple[Result] | BaseException] = SimpleQueue()

    def worker() -> None:
        while True:
            try:
                item = waiting.pop()
            except IndexError:
                return
            try:
                finished.put((work(item),))
            except BaseException as error:
                finished.put(error)

    for _ in range(min(jobs, len(items))):
        threading.Thread(target=worker, daemon=True).start()
    try:
        for _ in items:
            result = finished.get()
            if isinstance(result, BaseException):
                raise result
            yield result[0]
    finally:
        waiting.clear()
