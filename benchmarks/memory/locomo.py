"""Evidence recall@10 of session search: python -m benchmarks.memory.locomo DATA.json.gz

The data is LoCoMo (Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang, 2024; CC BY-NC 4.0), which is not shipped.
It is a list of conversations, each with `sessions` (id, started, turns) and `questions` (question, evidence).
"""

import gzip
import json
import sys
from datetime import datetime
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from docedit import Hit, Memory


def shares_found(conversation):
    with TemporaryDirectory() as folder:
        memory = Memory(Path(folder))
        for one in conversation["sessions"]:
            memory.add_session(one["id"], datetime.fromisoformat(one["started"]), one["turns"])
        for one in conversation["questions"]:
            top = memory.search_sessions(one["question"])
            yield fmean(hit in top for hit in {Hit(*place) for place in one["evidence"]})


if __name__ == "__main__":
    with gzip.open(sys.argv[1]) as data:
        shares = [share for conversation in json.load(data) for share in shares_found(conversation)]
    print(f"recall@10: {fmean(shares):.3f} ({len(shares)} questions)")
