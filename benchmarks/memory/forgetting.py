"""CPU time to forget 5,000 of 10,000 facts, against one: python -m benchmarks.memory.forgetting [RUNS]"""

import os
import shutil
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import cost_of
from benchmarks.memory.overhead import ITEMS, fill

MOST_TIMES = 10


def cpu_seconds(original, arguments, forgotten):
    with TemporaryDirectory() as scratch:
        project = shutil.copytree(original, Path(scratch, "project"))
        memory, env = [str(Path(sys.executable).with_name("docedit")), "memory"], {"PATH": os.defpath, "HOME": scratch}
        # This builds the index and the tiers.
        cost_of([*memory, "init"], project, env)
        cost = cost_of([*memory, *arguments], project, env)
        assert len(list(project.glob(".docedit/memory/items/*.md"))) == ITEMS - forgotten
        return cost.cpu


def main(runs="3"):
    with TemporaryDirectory() as scratch:
        fill(project := Path(scratch), categories=["legacy", "general"])
        rounds = [
            (cpu_seconds(project, ["forget", "1"], 1), cpu_seconds(project, ["clear", "legacy", "--yes"], ITEMS // 2))
            for _ in range(int(runs))
        ]
    ratio = statistics.median(half / one for one, half in rounds)
    one, half = map(statistics.median, zip(*rounds, strict=True))
    print(f"one: {one:.2f} s; {ITEMS // 2:,}: {half:.2f} s, which is {ratio:.1f} times that")
    if ratio > MOST_TIMES:
        raise SystemExit(f"It should be at most {MOST_TIMES} times.")


if __name__ == "__main__":
    main(*sys.argv[1:])
