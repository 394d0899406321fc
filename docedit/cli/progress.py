"""Live progress on standard error. Without a terminal only notices are printed, and now and then the time left."""

import math
import sys
import threading
import time
from typing import TYPE_CHECKING, Self

from docedit.cli import terminal
from docedit.models.base import Progress

if TYPE_CHECKING:
    import rich.progress

# The time left is first given after this many seconds of work. Without a terminal, it is given as often.
_SECONDS_TO_TELL = 15


class Display:
    """Call it with a Progress. `clear` takes the live lines away, before anything else is printed or asked."""

    def __init__(self) -> None:
        self._live: rich.progress.Progress | None = None
        self._rows: dict[bool, rich.progress.TaskID] = {}
        self.noticed: set[str] = set()
        # By activity: when it was first seen, and how much was done then.
        self._starts: dict[str, tuple[float, int]] = {}
        self._last_told = 0.0
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.clear()

    def __call__(self, progress: Progress) -> None:
        with self._lock:
            if progress.notice and progress.activity not in self.noticed:
                self.noticed.add(progress.activity)
                self.clear()
                terminal.say(terminal.styled(progress.activity, fg="yellow"), err=True)
            elif not progress.notice and sys.stderr.isatty():
                self._draw(progress)
            elif (left := self._time_left(progress)) and time.monotonic() - self._last_told >= _SECONDS_TO_TELL:
                self._last_told = time.monotonic()
                terminal.say(f"{progress.activity}: {progress.amount}{left}", err=True)

    def say(self, *lines: str, err: bool = False) -> None:
        """Print without a worker's progress getting in between."""
        with self._lock:
            self.clear()
            for line in lines:
                terminal.say(line, err=err)

    def clear(self) -> None:
        with self._lock:
            if self._live:
                self._live.stop()
            self._live, self._rows = None, {}

    def _time_left(self, progress: Progress) -> str:
        """Of a download or a whole job, at the pace so far."""
        if not progress.total or not (progress.overall or progress.unit == "bytes"):
            return ""
        started, first = self._starts.setdefault(progress.activity, (time.monotonic(), progress.done))
        spent, made = time.monotonic() - started, progress.done - first
        if progress.done >= progress.total or made < 0:
            del self._starts[progress.activity]
        if spent < _SECONDS_TO_TELL or not first < progress.done < progress.total:
            return ""
        minutes = math.ceil(spent / made * (progress.total - progress.done) / 60)
        return f", about {terminal.plural(minutes, 'minute')} left"

    def _draw(self, progress: Progress) -> None:
        live = self._live = self._live or _start()
        row, activity, amount = progress.overall, terminal.safe(progress.activity), progress.amount
        amount += self._time_left(progress)
        # A bar cannot be turned back into a spinner.
        if progress.total is None and row in self._rows and live.tasks[live.task_ids.index(self._rows[row])].total:
            live.remove_task(self._rows.pop(row))
        if row not in self._rows:
            self._rows[row] = live.add_task(activity, total=progress.total, amount=amount)
        live.update(self._rows[row], description=activity, completed=progress.done, total=progress.total, amount=amount)


def _start() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    live = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=24),
        progress.TextColumn("{task.fields[amount]}", markup=False),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    live.start()
    return live
