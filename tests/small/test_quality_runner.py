"""The benchmark's runner against the real command line, with a command that prints a fixed reply as the model."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.quality.run import run_task, table
from benchmarks.quality.tasks import load_tasks

TASKS = {task.name: task for task in load_tasks()}


def jobs(count):
    return {"changes": [{"op": "replace", "find": "--jobs 4", "content": f"--jobs {count}"}]}


@pytest.mark.parametrize(
    ("name", "reply", "counts"),
    [
        ("change-a-flag", jobs(8), "1 | 0 | 0 | 0"),
        ("change-a-flag", jobs(9), "0 | 0 | 1 | 0"),
        ("change-a-flag", {"questions": ["Which command?"]}, "0 | 1 | 0 | 0"),
        ("change-a-flag", {"changes": [{"op": "delete", "find": "absent words"}]}, "0 | 1 | 0 | 2"),
        ("fact-nearby", {"answer": "For 90 days."}, "1 | 0 | 0 | 0"),
    ],
)
def test_right_refused_wrong_and_repair_rounds_are_counted(name, reply, counts, tmp_path):
    (tmp_path / "reply.json").write_text(json.dumps(reply))
    trial = run_task(TASKS[name], f"command:cat {shlex.quote(str(tmp_path / 'reply.json'))}")
    assert f"| **all** | 1 | {counts} |" in table([trial])


def offered_tasks(*options):
    """The command lists them when it is given a name that it lacks."""
    command = [sys.executable, "-m", "benchmarks.quality", *options, "no-such-task"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    return set(result.stderr.partition("Choose from: ")[2].strip().removesuffix(".").split(", "))


def test_the_tasks_for_tuning_are_never_those_set_aside():
    tuning, set_aside = offered_tasks(), offered_tasks("--set-aside")
    assert tuning.isdisjoint(set_aside)
    assert tuning | set_aside == set(TASKS)
    assert len(tuning) == 2 * len(set_aside)
