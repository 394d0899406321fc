"""python -m benchmarks.quality --model MODEL"""

from difflib import unified_diff

import click

from benchmarks.quality.run import run_task, table
from benchmarks.quality.tasks import EVERYDAY, load_tasks


@click.command()
@click.option("--model", default="local", show_default=True, help="As for `docedit process`.")
@click.option("--set-aside", is_flag=True, help="Run the third that is kept out of tuning, and not the rest.")
@click.option("--everyday", is_flag=True, help="Run the 40 in everyday wording, which are kept out of tuning too.")
@click.option("--diffs", is_flag=True, help="Show what was written wrongly, and why a task was refused.")
@click.argument("names", nargs=-1)
def main(model: str, set_aside: bool, everyday: bool, diffs: bool, names: tuple[str, ...]) -> None:
    """Measure how often a model's edits are right, refused or wrong. NAMES picks single tasks."""
    chosen = load_tasks(EVERYDAY) if everyday else [task for task in load_tasks() if task.set_aside == set_aside]
    tasks = {task.name: task for task in chosen}
    if unknown := set(names) - set(tasks):
        raise click.UsageError(f"No task here is called {min(unknown)}. Choose from: {', '.join(tasks)}.")
    trials = []
    for name in names or tasks:
        trial = run_task(tasks[name], model)
        trials.append(trial)
        click.echo(f"{trial.verdict:8}{name} ({trial.seconds:.0f} s)", err=True)
        if trial.failed or (diffs and trial.verdict != "right" and trial.remarks):
            click.echo(f"        {trial.remarks}", err=True)
        if diffs and trial.verdict == "wrong":
            sides = (text.splitlines(keepends=True) for text in (trial.task.original, trial.result))
            click.echo("".join(unified_diff(*sides, n=0)), err=True)
    click.echo(table(trials))
    if failures := sum(trial.failed for trial in trials):
        click.echo(f"\n{failures} of the runs ended in an error.")


main()
