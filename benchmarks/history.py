"""Many seeded runs of the stateful tests: python -m benchmarks.history [INTERLEAVINGS] [KILLS] [SECTION MOVES]"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.history.sections import move_sections
from tests.history.sites import interleave, kill_once


def run(scenario: Callable[[Path, int], Counter[str]], seed: int) -> Counter[str]:
    with TemporaryDirectory() as name:
        try:
            return scenario(Path(name), seed)
        except Exception as error:
            print(f"{scenario.__name__}, seed {seed}: {error!r}", flush=True)
            return Counter(["FAILED"])


def main(interleavings: int = 10_000, kills: int = 1000, section_moves: int = 10_000) -> None:
    with Pool() as pool:
        killed, tried = Counter[str](), 0
        # A child that finishes before its moment comes does not count.
        while (missing := kills - killed["kills"] - killed["FAILED"]) > 0:
            killed = sum(pool.map(partial(run, kill_once), range(tried, tried + missing)), killed)
            tried += missing
        print(f"{kills:,} kills: {dict(killed.most_common())}", flush=True)
        failed = killed["FAILED"]
        for scenario, runs in ((interleave, interleavings), (move_sections, section_moves)):
            total = Counter[str]()
            for done, counts in enumerate(pool.imap(partial(run, scenario), range(runs), 50), 1):
                total += counts
                if done % 1000 == 0 or done == runs:
                    print(f"{done:,} runs of {scenario.__name__}: {dict(total.most_common())}", flush=True)
            failed += total["FAILED"]
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
