"""Shares out work over the machine's cores.

`multiprocessing` would fork a server's threads, or else start Python with the project's folder on its import path.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from docedit.errors import DoceditError

Result = TypeVar("Result")

# Fewer pages are read in less time than it takes to start a process.
_FEWEST_EACH = 150


def on_every_core(work: Callable[[str], Result], pages: Sequence[str]) -> dict[str, Result]:
    """The result for each page. `work` and its results must be fit to pickle."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = max(1, min(cores, len(pages) // _FEWEST_EACH))
    own, *others = (pages[start::count] for start in range(count))
    with ThreadPoolExecutor(count) as pool:
        shares = [pool.submit(_in_another_process, work, share) for share in others]
        results = {page: work(page) for page in own}
    for share in shares:
        results |= share.result()
    return results


def _in_another_process(work: Callable[[str], Result], pages: Sequence[str]) -> dict[str, Result]:
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command, given = [sys.executable, "-P", "-m", __name__], pickle.dumps((work, pages))
    done = subprocess.run(command, input=given, capture_output=True, env=env)
    if done.returncode:
        said = os.fsdecode(done.stderr).strip().rpartition("\n")[2] or "it was stopped"
        raise DoceditError(f"A process that was reading pages failed: {said}. Run the command again.")
    results: dict[str, Result] = pickle.loads(done.stdout)
    return results


if __name__ == "__main__":
    work, pages = pickle.load(sys.stdin.buffer)
    pickle.dump({page: work(page) for page in pages}, sys.stdout.buffer)
