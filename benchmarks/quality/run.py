"""Runs a task through the real command line, and sums up the trials."""

import json
import os
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_dir

from benchmarks.quality.tasks import QualityTask, Verdict

_DOCEDIT = Path(sysconfig.get_path("scripts")) / "docedit"


@dataclass(frozen=True)
class Trial:
    task: QualityTask
    verdict: Verdict
    result: str
    # What docedit said of the markers that it did not carry out, and any error.
    remarks: str
    failed: bool
    repair_rounds: int
    input_tokens: int
    output_tokens: int
    seconds: float


def run_task(task: QualityTask, model: str) -> Trial:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        path = Path(folder) / "document.md"
        path.write_bytes(task.marked.encode())
        # Downloaded models are the one thing shared with the real home.
        environment = os.environ | {"HOME": home, "DOCEDIT_HOME": home, "XDG_CACHE_HOME": user_cache_dir()}
        command = [str(_DOCEDIT), "process", path.name, "--yes", "--json", "--model", model]
        started = time.monotonic()
        process = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        seconds = time.monotonic() - started
        result = path.read_bytes().decode()
    if process.returncode == 2 or not process.stdout:
        raise SystemExit(f"docedit could not run {task.name}:\n{process.stderr.decode()}{process.stdout.decode()}")
    outcome = json.loads(process.stdout)
    markers = outcome["markers"]
    answer = " ".join(marker["message"] for marker in markers if marker["status"] == "answered")
    remarks = [outcome["error"], *(words for marker in markers for words in (marker["message"], *marker["questions"]))]
    return Trial(
        task,
        task.judge(result, answer),
        result,
        " ".join(filter(None, remarks)),
        outcome["status"] == "failed",
        outcome["repair_rounds"],
        outcome["tokens"]["input"],
        outcome["tokens"]["output"],
        seconds,
    )


def table(trials: Sequence[Trial]) -> str:
    groups = {trial.task.kind: [one for one in trials if one.task.kind == trial.task.kind] for trial in trials}
    titles = ["Kind", "Tasks", "Right", "Refused", "Wrong", "Repair rounds", "Tokens in", "Tokens out", "Seconds"]
    rows = [titles, ["---"] * len(titles), *(_row(*group) for group in groups.items()), _row("**all**", trials)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _row(name: str, trials: Sequence[Trial]) -> list[str]:
    counts = [sum(trial.verdict == verdict for trial in trials) for verdict in ("right", "refused", "wrong")]
    costs = ("repair_rounds", "input_tokens", "output_tokens", "seconds")
    totals = [sum(getattr(trial, cost) for trial in trials) for cost in costs]
    return [name, *(f"{figure:,.0f}" for figure in (len(trials), *counts, *totals))]
