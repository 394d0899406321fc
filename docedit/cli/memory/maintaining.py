"""The command for upkeep."""

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import encode_for_recall, opened_store
from docedit.memory import upkeep


@click.command()
@click.argument("kind", type=click.Choice([*upkeep.DAYS_BETWEEN, "full"]))
@click.option("--dry-run", is_flag=True, help="List the chores without doing them.")
@options.as_json
def maintain(kind: str, dry_run: bool, as_json: bool) -> None:
    """Merge, promote, compress, archive and re-index. Nothing is deleted."""
    chores = run_upkeep(list(upkeep.DAYS_BETWEEN) if kind == "full" else [kind], dry_run, as_json)
    if not chores and not as_json:
        terminal.say("Nothing to do.")
    if not dry_run:
        encode_for_recall()


def run_upkeep(kinds: list[str] | None, dry_run: bool, as_json: bool) -> int:
    """With no `kinds`, what is due. Returns the number of chores."""
    with opened_store() as store:
        chores = upkeep.maintain(store, kinds or upkeep.due(store), dry_run=dry_run)
    # Unasked, only what touches an item is worth a line.
    for chore in (chore for chore in chores if kinds or chore.id):
        if as_json:
            terminal.say_json({"type": "chore", "action": chore.action, "id": chore.id or None, "reason": chore.reason})
        else:
            what = f"memory {chore.id}: {chore.reason}" if chore.id else chore.reason
            terminal.say(f"{'Would' if dry_run else 'Upkeep:'} {chore.action} {what}.")
    return len(chores)
