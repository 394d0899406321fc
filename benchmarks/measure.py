"""The cost of child processes."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def cost_of(command: list[str], folder: Path, env: dict[str, str], statuses: tuple[int, ...] = (0,)) -> Cost:
    started = time.perf_counter()
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=env, text=True, **streams) as child:
        errors = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in statuses:
        raise SystemExit(f"{command[:3]} failed\n{errors}")
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / unit)


def cpu_of_children() -> float:
    """Of all that this process has started, whether they still run or not."""
    running = sum(int(ticks) for status in _below(os.getpid(), "stat") for ticks in status[13:17])
    return running / os.sysconf("SC_CLK_TCK") + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def megabytes_of_children() -> float:
    return sum(int(sizes[1]) for sizes in _below(os.getpid(), "statm")) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _below(process: int, name: str) -> Iterator[list[str]]:
    """The fields of a file in Linux's /proc, for each of its descendants."""
    with suppress(OSError):
        for thread in Path(f"/proc/{process}/task").iterdir():
            for child in map(int, (thread / "children").read_text().split()):
                yield Path(f"/proc/{child}/{name}").read_text().split()
                yield from _below(child, name)
