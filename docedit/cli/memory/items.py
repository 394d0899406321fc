"""Commands that add, change, look at and forget facts."""

from collections.abc import Sequence
from datetime import datetime

import click

from docedit.cli import options, terminal
from docedit.cli.memory.console import MemoryConsole, warn
from docedit.cli.memory.review import announce, follow_up
from docedit.cli.terminal import plural, styled
from docedit.errors import DoceditError, UsageError
from docedit.memory import forget as forgetting
from docedit.memory.items import files, service, vault
from docedit.memory.items.model import CATEGORIES, REPOSITORY, SIGNALS, Item, category_name, tag_names
from docedit.memory.listings import FactListing
from docedit.memory.recall.search import find_items, find_turns
from docedit.memory.sessions.hidden import HiddenPassage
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
    console = MemoryConsole(as_json)
    draft = service.TypedFact(options.typed(text), category, signal, tags, until.date() if until else None)
    saved = console.memory.create(service.add, draft.to_item())
    if draft.holds_secret:
        warn("A secret in it was hidden.")
    announce(console, saved)
    if not saved.is_new and (category or signal or tags):
        warn(f"Its category, signal and tags stay as they were. Change them with: docedit memory edit {saved.item.id}")
    console.encode_for_recall()


@click.command()
@click.argument("item_id", metavar="ID")
def edit(item_id: str) -> None:
    """Open a memory in your editor."""
    console = MemoryConsole()
    item = console.memory.read(vault.get, item_id)
    path = console.memory.read(files.path_of, item)
    before = read_text(path)
    if not console.may_ask:
        raise UsageError(f"`memory edit` needs a terminal. Change {path} with any tool instead.")
    try:
        after = click.edit(before, extension=".md", require_save=False) or ""
    except UnicodeError as error:
        raise DoceditError("The editor did not save UTF-8, so nothing was changed. Save as UTF-8.") from error
    if after.splitlines() == before.splitlines():
        console.say("Nothing was changed.")
        return
    saved = console.memory.write(service.replace_file, item, before, after)
    console.say(f"Saved memory {saved.item.id}.")
    follow_up(console, saved)


@click.command()
@click.argument("item_id", metavar="ID")
@options.as_json
def restore(item_id: str, as_json: bool) -> None:
    """Put a superseded or archived memory back in force."""
    console = MemoryConsole(as_json)
    saved = console.memory.write(service.restore, console.memory.read(vault.get, item_id).ref)
    console.show_fact(saved.item, f"Restored memory {saved.item.id}: {one_line(saved.item.text)}")
    follow_up(console, saved)
    console.encode_for_recall()


@click.command("list")
@click.option("--category", help="Only this category.")
@click.option("--signal", type=click.Choice(SIGNALS, case_sensitive=False), help="Only this kind.")
@click.option("--tag", "tags", multiple=True, help="Only with this tag. Repeatable.")
@click.option("--all", "retired", is_flag=True, help="Also those that are superseded, archived or expired.")
@options.as_json
def list_items(category: str | None, signal: str | None, tags: tuple[str, ...], retired: bool, as_json: bool) -> None:
    """List memories."""
    console = MemoryConsole(as_json)
    items = [
        item
        for item in console.memory.read(vault.all_items if retired else vault.in_force)
        if category is None or item.category == category_name(category)
        if signal in (None, item.signal) and set(tag_names(tags)) <= set(item.tags)
    ]
    for item in items:
        console.show_fact(item, _headline(item))
    if not items:
        console.say("No memories. Add one with `docedit memory add`, or learn from edits with `docedit memory save`.")


@click.command()
@click.argument("item_id", metavar="ID")
@options.as_json
def show(item_id: str, as_json: bool) -> None:
    """Show a memory, with where it came from."""
    console = MemoryConsole(as_json)
    item = console.memory.read(vault.get, item_id)
    console.show_fact(item, styled(item.text, bold=True))
    for key, value in (FactListing.of(item).model_dump() | {"tags": ", ".join(item.tags)}).items():
        if key not in ("type", "text") and value not in (None, ""):
            console.say(f"  {key.replace('_', ' ')}: {one_line(str(value))}")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--deep", is_flag=True, help="Also search sessions, and memories no longer in force.")
@options.as_json
def search(query: tuple[str, ...], deep: bool, as_json: bool) -> None:
    """Search memories, the best match first."""
    console = MemoryConsole(as_json)
    text, encoder = options.typed(" ".join(query)), console.encoder()
    items = console.memory.read(find_items, text, _HITS, encoder, retired=deep)
    turns = console.memory.read(find_turns, text, encoder)[:_HITS] if deep else []
    for item in items:
        console.show_fact(item, _headline(item))
    for turn in turns:
        where = {"session": turn.session, "turn": turn.number, "started": turn.started}
        data = {"type": "turn", **where, "speaker": turn.speaker, "text": turn.text}
        source = one_line(f"{turn.session}#{turn.number}") + (", taken back" if turn.withdrawn else "")
        said = abridged(f"{turn.speaker}: {turn.text}", _LONGEST_TURN)
        console.show(data, f"{turn.started[:10]}  {said}  ", styled(f"({source})", dim=True))
    if not items and not turns:
        console.say("Nothing found." if deep else "Nothing found. --deep searches sessions too.")


@click.command()
@click.argument("item_id", metavar="ID")
def forget(item_id: str) -> None:
    """Delete a memory, for good."""
    console = MemoryConsole()
    item = console.memory.read(vault.get, item_id)
    forgotten = console.memory.write(forgetting.forget, [item.ref])
    if forgotten.items:
        console.say(f"Forgot memory {item.id}: {one_line(item.text)}")
    _after_forgetting(console, forgotten)


@click.command()
@click.argument("category")
@options.yes
def clear(category: str, yes: bool) -> None:
    """Delete every memory of a category, for good."""
    console, name = MemoryConsole(yes=yes), category_name(category)
    items = [item for item in console.memory.read(vault.all_items) if item.category == name and not item.vault]
    if not items:
        raise DoceditError(f"No memory has the category {category}. `docedit memory list --all` shows them.")
    if console.may_ask:
        for item in items:
            console.say(_headline(item))
        if not click.confirm("Forget these?"):
            return
    elif not yes:
        raise UsageError(f"This deletes all of {name} ({len(items)}). To go ahead, add --yes.")
    forgotten = console.memory.write(forgetting.forget, [item.ref for item in items])
    console.say(f"Forgot {plural(len(forgotten.items), 'item')} of {name}.")
    _after_forgetting(console, forgotten)


@click.command()
@click.option("-y", "--yes", is_flag=True, help="Without asking, erase those that state a fact word for word.")
def erase(yes: bool) -> None:
    """Take the sentences that state forgotten facts out of the transcripts, for good."""
    console = MemoryConsole(yes=yes)
    passages = console.memory.read(forgetting.passages_to_erase)
    if not passages:
        console.say("No transcript states a forgotten fact.")
    elif yes:
        literal = [passage for passage in passages if passage.is_literal]
        _erase(console, literal)
        if others := len(passages) - len(literal):
            warn(f"Kept {plural(others, 'similar sentence')}. To see and erase them, run this in a terminal.")
    elif console.may_ask:
        _offer_erasing(console, passages)
    else:
        _show_passages(passages)
        raise UsageError("Nothing was erased. Run this in a terminal, or with --yes for those that are word for word.")


def _headline(item: Item) -> str:
    note = item.category if item.state == "active" else f"{item.category}, {item.state}"
    if item.source == REPOSITORY:
        note += ", from the repository"
    number = styled(f"{item.id:>3}", bold=True)
    return terminal.join(number, f"  {one_line(item.text)}  ", styled(f"({note})", dim=True))


def _after_forgetting(console: MemoryConsole, forgotten: forgetting.Forgotten) -> None:
    if forgotten.changed:
        warn(f"Kept {plural(forgotten.changed, 'item')} that had changed meanwhile.")
    for copy in forgotten.copies:
        warn(f"Memory {copy.id} says the same, and is still recalled. To drop it: docedit memory forget {copy.id}")
    for item in forgotten.restorable:
        console.say(f"Memory {item.id} stays superseded. To bring it back: docedit memory restore {item.id}")
    for place in forgotten.elsewhere:
        warn(place)
    if forgotten.problem:
        raise DoceditError(forgotten.problem)
    if forgotten.passages and console.may_ask:
        _offer_erasing(console, forgotten.passages)
    elif forgotten.passages:
        warn(f"{_still_held(forgotten.passages)} To take them out: docedit memory erase")


def _still_held(passages: Sequence[HiddenPassage]) -> str:
    sentences = plural(len(passages), "sentence")
    return f"The transcripts (sessions/ and large.md) still hold {sentences} of what you forgot."


def _offer_erasing(console: MemoryConsole, passages: Sequence[HiddenPassage]) -> None:
    console.say(_still_held(passages))
    literal = [passage for passage in passages if passage.is_literal]
    _show_passages(literal)
    chosen = literal if literal and click.confirm("Erase these from the transcripts too?") else []
    for passage in passages:
        if not passage.is_literal:
            _show_passages([passage])
            if click.confirm("This only seems to say the same. Erase it?"):
                chosen.append(passage)
    if chosen:
        _erase(console, chosen)
    if len(chosen) < len(passages):
        console.say("What you kept stays out of search and recall. `docedit memory erase` asks again.")


def _show_passages(passages: Sequence[HiddenPassage]) -> None:
    for passage in passages:
        note = passage.session if passage.is_literal else f"{passage.session}, similar"
        terminal.say(f"  {passage.text}  ", styled(f"({one_line(note)})", dim=True))


def _erase(console: MemoryConsole, passages: Sequence[HiddenPassage]) -> None:
    console.memory.write(forgetting.erase, passages)
    console.say(f"Erased {plural(len(passages), 'sentence')} from the transcripts.")
