"""Commands that only look."""

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import encoder, located, one_line, opened_store, project, report
from docedit.cli.terminal import styled
from docedit.memory import catalog, vaults
from docedit.memory.facts import item_data
from docedit.memory.item import SIGNALS, category_name, tag_names
from docedit.memory.search import search_items, search_turns

_HITS = 10
_LONGEST_TURN = 300


@click.command("list")
@click.option("--category", help="Only this category.")
@click.option("--signal", type=click.Choice(SIGNALS, case_sensitive=False), help="Only this kind.")
@click.option("--tag", "tags", multiple=True, help="Only with this tag. Repeatable.")
@click.option("--all", "retired", is_flag=True, help="Also those that are superseded, archived or expired.")
@options.as_json
def list_items(category: str | None, signal: str | None, tags: tuple[str, ...], retired: bool, as_json: bool) -> None:
    """List memories."""
    with opened_store() as store:
        items = [
            item
            for item in (*catalog.everything(store), *vaults.shared_items(project(), retired=True))
            if retired or item.in_force
            if category is None or item.category == category_name(category)
            if signal in (None, item.signal) and set(tag_names(list(tags))) <= set(item.tags)
        ]
    for item in items:
        report(item, as_json)
    if not items and not as_json:
        terminal.say("No memories. Add one with `docedit memory add`, or learn from edits with `docedit memory save`.")


@click.command()
@click.argument("item_id", metavar="ID")
@options.as_json
def show(item_id: str, as_json: bool) -> None:
    """Show a memory, with where it came from."""
    item = vaults.shared(*located(item_id))
    fields = item_data(item)
    if as_json:
        terminal.say_json(fields)
        return
    terminal.say(styled(item.text, bold=True))
    for key, value in (fields | {"tags": ", ".join(item.tags)}).items():
        if key not in ("type", "text") and value not in (None, ""):
            terminal.say(f"  {key.replace('_', ' ')}: {one_line(str(value))}")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--deep", is_flag=True, help="Also search sessions, and memories no longer in force.")
@options.as_json
def search(query: tuple[str, ...], deep: bool, as_json: bool) -> None:
    """Search memories, the best match first."""
    text, by_meaning = " ".join(query), encoder()
    items, turns = [], []
    for holder in vaults.holders(project()):
        with opened_store(holder) as store:
            items += [vaults.shared(holder, one) for one in search_items(store, text, by_meaning, retired=deep)[:_HITS]]
            turns += search_turns(store, text, by_meaning)[:_HITS] if deep else []
    for item in items:
        report(item, as_json)
    for turn in turns:
        if as_json:
            where = {"session": turn.session, "turn": turn.number, "started": turn.started}
            terminal.say_json({"type": "turn", **where, "speaker": turn.speaker, "text": turn.text})
        else:
            said = one_line(f"{turn.speaker}: {turn.text}")
            source = one_line(f"({turn.session}#{turn.number}{', taken back' * turn.withdrawn})")
            shown = said if len(said) <= _LONGEST_TURN else f"{said[:_LONGEST_TURN]}…"
            terminal.say(f"{turn.started[:10]}  {shown}  ", styled(source, dim=True))
    if not items and not turns and not as_json:
        terminal.say("Nothing found." if deep else "Nothing found. --deep searches sessions too.")
