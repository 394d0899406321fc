"""Commands that add, change and look at items."""

from datetime import datetime

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import current_memory, encode_for_recall, encoder, may_ask, show_item, warn
from docedit.cli.memory.review import announce, follow_up
from docedit.cli.terminal import styled
from docedit.errors import DoceditError, UsageError
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.items.model import CATEGORIES, SIGNALS, category_name, tag_names
from docedit.memory.items.service import TypedFact
from docedit.memory.listings import FactListing
from docedit.memory.recall.search import find_items, find_turns
from docedit.memory.sessions.queries import IndexedTurn
from docedit.memory.terms import abridged
from docedit.storage.files import read_text
from docedit.text.words import one_line

_HITS = 10
_LONGEST_TURN = 300


@click.command()
@click.argument("text")
@click.option("--category", help=f"One of {', '.join(CATEGORIES)}, or your own.")
@click.option("--signal", type=click.Choice(SIGNALS, case_sensitive=False), help="What kind of fact it is.")
@click.option("--tag", "tags", multiple=True, help="A topic. Repeatable.")
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), help="The last day on which it holds.")
@options.as_json
def add(
    text: str, category: str | None, signal: str | None, tags: tuple[str, ...], until: datetime | None, as_json: bool
) -> None:
    """Remember a fact."""
    draft = TypedFact(options.typed(text), category, signal, tags, until.date() if until else None)
    saved = current_memory().create(item_service.add, draft.to_item())
    if draft.holds_secret:
        warn("A secret in it was hidden.")
    announce(saved, may_ask(False, as_json), as_json)
    if not saved.is_new and (category or signal or tags):
        warn(f"Its category, signal and tags stay as they were. Change them with: docedit memory edit {saved.item.id}")
    encode_for_recall()


@click.command()
@click.argument("item_id", metavar="ID")
def edit(item_id: str) -> None:
    """Open a memory in your editor."""
    memory = current_memory()
    item = memory.read(vault.get, item_id)
    path = memory.read(item_service.path_of, item)
    before = read_text(path)
    if not terminal.is_interactive():
        raise UsageError(f"`memory edit` needs a terminal. Change {path} with any tool instead.")
    try:
        after = click.edit(before, extension=".md", require_save=False) or ""
    except UnicodeError as error:
        raise DoceditError("The editor did not save UTF-8, so nothing was changed. Save as UTF-8.") from error
    if after.splitlines() == before.splitlines():
        terminal.say("Nothing was changed.")
        return
    saved = memory.write(item_service.replace_file, item, before, after)
    terminal.say(f"Saved memory {saved.item.id}.")
    follow_up(saved, asking=True, as_json=False)


@click.command()
@click.argument("item_id", metavar="ID")
@options.as_json
def restore(item_id: str, as_json: bool) -> None:
    """Put a superseded or archived memory back in force."""
    memory = current_memory()
    saved = memory.write(item_service.restore, memory.read(vault.get, item_id).ref)
    if as_json:
        terminal.say_json(FactListing.of(saved.item).model_dump())
    else:
        terminal.say(f"Restored memory {saved.item.id}: {one_line(saved.item.text)}")
    follow_up(saved, may_ask(False, as_json), as_json)
    encode_for_recall()


@click.command("list")
@click.option("--category", help="Only this category.")
@click.option("--signal", type=click.Choice(SIGNALS, case_sensitive=False), help="Only this kind.")
@click.option("--tag", "tags", multiple=True, help="Only with this tag. Repeatable.")
@click.option("--all", "retired", is_flag=True, help="Also those that are superseded, archived or expired.")
@options.as_json
def list_items(category: str | None, signal: str | None, tags: tuple[str, ...], retired: bool, as_json: bool) -> None:
    """List memories."""
    items = [
        item
        for item in (current_memory().read(vault.all_items) if retired else current_memory().read(vault.in_force))
        if category is None or item.category == category_name(category)
        if signal in (None, item.signal) and set(tag_names(tags)) <= set(item.tags)
    ]
    for item in items:
        show_item(item, as_json)
    if not items and not as_json:
        terminal.say("No memories. Add one with `docedit memory add`, or learn from edits with `docedit memory save`.")


@click.command()
@click.argument("item_id", metavar="ID")
@options.as_json
def show(item_id: str, as_json: bool) -> None:
    """Show a memory, with where it came from."""
    item = current_memory().read(vault.get, item_id)
    if as_json:
        terminal.say_json(FactListing.of(item).model_dump())
        return
    terminal.say(styled(item.text, bold=True))
    for key, value in (FactListing.of(item).model_dump() | {"tags": ", ".join(item.tags)}).items():
        if key not in ("type", "text") and value not in (None, ""):
            terminal.say(f"  {key.replace('_', ' ')}: {one_line(str(value))}")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--deep", is_flag=True, help="Also search sessions, and memories no longer in force.")
@options.as_json
def search(query: tuple[str, ...], deep: bool, as_json: bool) -> None:
    """Search memories, the best match first."""
    memory, text, by_meaning = current_memory(), options.typed(" ".join(query)), encoder()
    items = memory.read(find_items, text, _HITS, by_meaning, retired=deep)
    turns = memory.read(find_turns, text, by_meaning)[:_HITS] if deep else []
    for item in items:
        show_item(item, as_json)
    for turn in turns:
        _show_turn(turn, as_json)
    if not items and not turns and not as_json:
        terminal.say("Nothing found." if deep else "Nothing found. --deep searches sessions too.")


def _show_turn(turn: IndexedTurn, as_json: bool) -> None:
    if as_json:
        where = {"session": turn.session, "turn": turn.number, "started": turn.started}
        terminal.say_json({"type": "turn", **where, "speaker": turn.speaker, "text": turn.text})
        return
    source = one_line(f"{turn.session}#{turn.number}")
    if turn.withdrawn:
        source += ", taken back"
    said = abridged(f"{turn.speaker}: {turn.text}", _LONGEST_TURN)
    terminal.say(f"{turn.started[:10]}  {said}  ", styled(f"({source})", dim=True))
