"""What becomes of two facts that look alike: python -m benchmarks.memory.pairs [PAIRS.toml]"""

import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.memory import own_home
from docedit.memory import ProjectMemory
from docedit.memory.items import service as item_service
from docedit.memory.items.service import TypedFact

MOST_FALSE_CONFLICTS = 0.05


def added(pair):
    """Whether both are then recalled, and whether they are flagged as a conflict."""
    with TemporaryDirectory() as folder:
        memory = ProjectMemory(Path(folder))
        for text in pair:
            memory.create(item_service.add, TypedFact(text).to_item())
        return len(memory.edits.recall(["edit this"], 2000).notes) == 2, bool(memory.read(item_service.conflicts))


def main(path=None):
    labelled = tomllib.loads(Path(path or Path(__file__).with_suffix(".toml")).read_text(encoding="utf-8"))
    discarded, flagged = [], {label: [] for label in labelled}
    for label, pairs in labelled.items():
        for pair in pairs:
            is_kept, is_flagged = added(pair)
            if not is_kept:
                discarded.append(pair)
            if is_flagged:
                flagged[label].append(pair)
        print(f"{label}: {len(flagged[label])} of {len(pairs)} flagged as conflicts")
    print(f"discarded: {len(discarded)}", *discarded, "false conflicts:", *flagged["compatible"], sep="\n")
    if discarded or len(flagged["compatible"]) > MOST_FALSE_CONFLICTS * len(labelled["compatible"]):
        raise SystemExit(f"None should be discarded, and at most {MOST_FALSE_CONFLICTS:.0%} be false conflicts.")


if __name__ == "__main__":
    with own_home():
        main(*sys.argv[1:])
