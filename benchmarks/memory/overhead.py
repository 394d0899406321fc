"""What memory adds to the CPU time of `docedit process`: python -m benchmarks.memory.overhead [RUNS]"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from docedit.memory import ProjectMemory
from docedit.memory.items import format
from docedit.memory.items.model import CATEGORIES, SIGNALS, Item
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.sessions.queries import add_session
from tests.models.loopback import Loopback

ITEMS, SESSIONS = 10_000, 1_000
MOST_TIMES = 1.25
DOCUMENT = "# Billing\n\nInvoices go out weekly. /@puffin: mention the refund deadline for annual invoices @/\n"
REPLY = {"summary": ["Edited"], "changes": [{"op": "replace", "find": "weekly", "content": "monthly"}]}


def fill(project, categories=CATEGORIES):
    """Word frequencies follow Zipf's law, with the marker's words among the common ones."""
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(5000)]
    vocabulary[10:50:10] = ["invoices", "refund", "annual", "deadline"]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]

    def sentence():
        return " ".join(chance.choices(vocabulary, weights, k=12)).capitalize() + "."

    memory = ProjectMemory(project)
    (memory.folder / "items").mkdir(parents=True)
    for number in range(1, ITEMS + 1):
        created = time.time() - chance.uniform(0, 3e7)
        category = categories[number % len(categories)]
        item = Item(sentence(), category, chance.choice(SIGNALS), created=created, number=number)
        (memory.folder / f"items/{number:03}-fact.md").write_text(format.render(item), encoding="utf-8")
    for number in range(SESSIONS):
        turns = [(speaker, sentence()) for speaker in ("user", "assistant") * 3]
        add_session(
            memory.project,
            SessionRecord(id=f"s{number}", started=datetime.now() - timedelta(hours=number), turns=tuple(turns)),
        )


def cpu_seconds(project, env):
    (project / "billing.md").write_text(DOCUMENT, encoding="utf-8")
    command = [Path(sys.executable).with_name("docedit"), "process", "billing.md"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=project, env=env, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(runs="21"):
    with tempfile.TemporaryDirectory() as scratch, Loopback("openai", json.dumps(REPLY)) as server:
        env = {"PATH": os.defpath, "HOME": scratch, "DOCEDIT_MODEL": server.spec, **server.env}
        projects = {name: Path(scratch, name) for name in ("off", "none", "large")}
        for project in projects.values():
            (project / ".docedit").mkdir(parents=True)
        (projects["off"] / ".docedit/config.toml").write_text("memory = false\n")
        for name in ("none", "large"):
            (projects[name] / ".docedit/config.toml").write_text("memory = true\n")
        fill(projects["large"])
        first = {name: cpu_seconds(project, env) for name, project in projects.items()}
        assert len(server.requests[2].prompt) > len(server.requests[1].prompt) + 4000, "nothing was recalled"
        rounds = [{name: cpu_seconds(project, env) for name, project in projects.items()} for _ in range(int(runs))]
    print(f"memory off: {statistics.median(times['off'] for times in rounds):.3f} s")
    for name, base in (("none", "off"), ("large", "off"), ("large", "none")):
        print(f"{name} against {base}: {statistics.median(times[name] / times[base] for times in rounds):.2f} times")
    print(f"first run on the large memory, which builds the index: {first['large']:.1f} s")
    if statistics.median(times["large"] / times["none"] for times in rounds) > MOST_TIMES:
        raise SystemExit(f"A run with {ITEMS:,} facts should take at most {MOST_TIMES} times one with none.")


if __name__ == "__main__":
    main(*sys.argv[1:])
