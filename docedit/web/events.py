"""Tells the open tabs when something that they show has changed. Each then asks what, with `pulse`."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path

from starlette.concurrency import run_in_threadpool

_SECONDS_BETWEEN_LOOKS = 0.1
_MOST_WATCHED = 200


def stamp(path: Path) -> str | None:
    """It differs once the file has changed."""
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_mode}"
    return None


class Watch:
    """Counts the changes to the files that were asked for last.

    It compares stamps. The system's notices would need a watch on every folder, and miss changes on a network drive.
    """

    def __init__(self) -> None:
        self._stamps: OrderedDict[Path, str | None] = OrderedDict()
        self._changes = 0
        self._lock = threading.Lock()

    def add(self, path: Path) -> str | None:
        """Returns its present stamp."""
        with self._lock:
            now = stamp(path)
            self._stamps.setdefault(path, now)
            self._stamps.move_to_end(path)
            if len(self._stamps) > _MOST_WATCHED:
                self._stamps.popitem(last=False)
            return now

    def changes(self) -> int:
        with self._lock:
            for path, earlier in list(self._stamps.items()):
                self._stamps[path] = stamp(path)
                self._changes += self._stamps[path] != earlier
            return self._changes


async def events(look: Callable[[], object], is_stopping: Callable[[], bool]) -> AsyncIterator[str]:
    """Server-sent events: one at the start, and one whenever `look` gives something new."""
    yield "retry: 1000\n\n"
    last = object()
    while not is_stopping():
        seen = await run_in_threadpool(look)
        if seen != last:
            yield "data: changed\n\n"
        last = seen
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
