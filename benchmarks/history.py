"""Many seeded runs of the history's stateful test: python -m benchmarks.history [INTERLEAVINGS] [KILLS]"""

import sys
from collections import Counter
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.history.sites import interleave, kill_once


def run(scenario: Callable[[Path, int], Counter[str]], seed: int) -> Counter[str]:
    with TemporaryDirectory() as name:
        try:
            return scenario(Path(name), seed)
        except Exception as error:
            print(f"{scenario.__name__}, seed {seed}: {error!r}", flush=True)
            return Counter(["FAILED"])


def main(interleavings: int = 10_000, kills: int = 1000) -> None:
    mixed = sum((run(interleave, seed) for seed in range(interleavings)), Counter[str]())
    print(f"{interleavings:,} interleavings: {dict(mixed.most_common())}", flush=True)
    killed, seeds = Counter[str](), count()
    # A child that finishes before its moment comes does not count.
    while killed["kills"] + killed["FAILED"] < kills:
        killed += run(kill_once, next(seeds))
    print(f"{kills:,} kills: {dict(killed.most_common())}")
    sys.exit(bool(mixed["FAILED"] or killed["FAILED"]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
