"""The time to fix one typo, against another release: python -m benchmarks.embedded MODEL.gguf OTHER_DOCEDIT"""

import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks.measure import Cost, cost_of
from docedit.engine.workspace import Workspace
from docedit.job import Job

DOCEDIT = str(Path(sys.executable).with_name("docedit"))
WARM_UP = "Here is your {}."
# One a round, so that a loaded model has never read the sentence before.
SENTENCES = [
    "The kiosk scans the label on each book and prints a {} for the reader.",
    "After you have paid at the desk, keep the {} until the end of the month.",
    "Anyone who returns a damaged item gets a {} and a note from the staff.",
]


def write_task(folder: Path, sentence: str) -> None:
    (folder / "spec.md").write_text(f"# Kiosk\n\n{sentence.format('reciept')} /@puffin: fix the typo @/\n")


def check_result(folder: Path, sentence: str) -> None:
    if (folder / "spec.md").read_text() != f"# Kiosk\n\n{sentence.format('receipt')}\n":
        raise SystemExit(f"The typo was not fixed:\n{(folder / 'spec.md').read_text()}")


def fresh(program: str, model: str, sentence: str) -> Cost:
    """In a folder and a home of its own, since an older release refuses a newer one's history."""
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as home:
        folder = Path(name)
        write_task(folder, sentence)
        command = [program, "process", "spec.md", "--yes", "--json", "--model", model]
        cost = cost_of(command, folder, os.environ | {"DOCEDIT_HOME": home})
        check_result(folder, sentence)
    return cost


def loaded(workspace: Workspace, model: str, folder: Path, sentence: str) -> Cost:
    """As in `watch`, the page and the language server, which keep one Workspace."""
    write_task(folder, sentence)
    cpu, wall = time.process_time(), time.perf_counter()
    workspace.process([folder / "spec.md"], Job({"model": model}))
    check_result(folder, sentence)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.process_time() - cpu, time.perf_counter() - wall, peak)


@click.command()
@click.argument("gguf", type=click.Path(exists=True, resolve_path=True))
@click.argument("other", type=click.Path(exists=True), required=False)
@click.option("--rounds", type=click.IntRange(1, len(SENTENCES)), default=len(SENTENCES))
def main(gguf: str, other: str | None, rounds: int) -> None:
    """OTHER is the `docedit` command of the release to compare with. Each figure is a median."""
    model, workspace = f"local:{gguf}", Workspace()
    costs: dict[str, list[Cost]] = {}
    # This saves the model's prompts, if no run has yet.
    fresh(DOCEDIT, model, WARM_UP)
    # Before the model is loaded here, since a child's peak memory starts at its parent's.
    for sentence in SENTENCES[:rounds]:
        if other:
            costs.setdefault("other release", []).append(fresh(str(Path(other).absolute()), model, sentence))
        costs.setdefault("fresh process", []).append(fresh(DOCEDIT, model, sentence))
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as os.environ["DOCEDIT_HOME"]:
        loaded(workspace, model, Path(name), WARM_UP)
        costs["model loaded"] = [loaded(workspace, model, Path(name), sentence) for sentence in SENTENCES[:rounds]]
    medians = {name: Cost(*map(statistics.median, zip(*found, strict=True))) for name, found in costs.items()}
    first = next(iter(medians.values()))
    for name, (cpu, wall, megabytes) in medians.items():
        ratios = f"{cpu / first.cpu:.2f} of the CPU time, {wall / first.wall:.2f} of the wait"
        click.echo(f"{name:14}{cpu:6.1f} CPU s{wall:7.1f} s{megabytes:6.0f} MB   {ratios}")


if __name__ == "__main__":
    main()
