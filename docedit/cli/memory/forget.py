"""Commands that delete facts, and their words in the transcripts."""

from collections.abc import Sequence

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import current_memory, headline, may_ask, warn
from docedit.cli.terminal import plural, styled
from docedit.errors import DoceditError, UsageError
from docedit.memory import forget as forgetting
from docedit.memory.forget import Forgotten
from docedit.memory.items import vault
from docedit.memory.items.model import category_name
from docedit.memory.sessions.hidden import HiddenPassage
from docedit.text.words import one_line


@click.command()
@click.argument("item_id", metavar="ID")
def forget(item_id: str) -> None:
    """Delete a memory, for good."""
    item = current_memory().read(vault.get, item_id)
    forgotten = current_memory().write(forgetting.forget, [item.ref])
    if forgotten.items:
        terminal.say(f"Forgot memory {item.id}: {one_line(item.text)}")
    _follow_up(forgotten, terminal.is_interactive())


@click.command()
@click.argument("category")
@options.yes
def clear(category: str, yes: bool) -> None:
    """Delete every memory of a category, for good."""
    name = category_name(category)
    items = [item for item in current_memory().read(vault.all_items) if item.category == name and not item.vault]
    if not items:
        raise DoceditError(f"No memory has the category {category}. `docedit memory list --all` shows them.")
    if not yes:
        if not terminal.is_interactive():
            raise UsageError(f"This deletes all of {name} ({len(items)}). To go ahead, add --yes.")
        for item in items:
            terminal.say(headline(item))
        if not click.confirm("Forget these?"):
            return
    forgotten = current_memory().write(forgetting.forget, [item.ref for item in items])
    terminal.say(f"Forgot {plural(len(forgotten.items), 'item')} of {name}.")
    _follow_up(forgotten, may_ask(yes, as_json=False))


@click.command()
@click.option("-y", "--yes", is_flag=True, help="Without asking, erase those that state a fact word for word.")
def erase(yes: bool) -> None:
    """Take the sentences that state forgotten facts out of the transcripts, for good."""
    passages = current_memory().read(forgetting.passages_to_erase)
    if not passages:
        terminal.say("No transcript states a forgotten fact.")
    elif yes:
        literal = [passage for passage in passages if passage.is_literal]
        _erase(literal)
        if others := len(passages) - len(literal):
            warn(f"Kept {plural(others, 'similar sentence')}. To see and erase them, run this in a terminal.")
    elif terminal.is_interactive():
        _offer_erasing(passages)
    else:
        _show(passages)
        raise UsageError("Nothing was erased. Run this in a terminal, or with --yes for those that are word for word.")


def _follow_up(forgotten: Forgotten, asking: bool) -> None:
    if forgotten.changed:
        warn(f"Kept {plural(forgotten.changed, 'item')} that had changed meanwhile.")
    for copy in forgotten.copies:
        warn(f"Memory {copy.id} says the same, and is still recalled. To drop it: docedit memory forget {copy.id}")
    for item in forgotten.restorable:
        terminal.say(f"Memory {item.id} stays superseded. To bring it back: docedit memory restore {item.id}")
    for place in forgotten.elsewhere:
        warn(place)
    if forgotten.problem:
        raise DoceditError(forgotten.problem)
    if forgotten.passages and asking:
        _offer_erasing(forgotten.passages)
    elif forgotten.passages:
        warn(f"{_still_held(forgotten.passages)} To take them out: docedit memory erase")


def _still_held(passages: Sequence[HiddenPassage]) -> str:
    return (
        f"The transcripts (sessions/ and large.md) still hold {plural(len(passages), 'sentence')} of what you forgot."
    )


def _offer_erasing(passages: Sequence[HiddenPassage]) -> None:
    terminal.say(_still_held(passages))
    literal = [passage for passage in passages if passage.is_literal]
    _show(literal)
    chosen = literal if literal and click.confirm("Erase these from the transcripts too?") else []
    for passage in passages:
        if not passage.is_literal:
            _show([passage])
            if click.confirm("This only seems to say the same. Erase it?"):
                chosen.append(passage)
    if chosen:
        _erase(chosen)
    if len(chosen) < len(passages):
        terminal.say("What you kept stays out of search and recall. `docedit memory erase` asks again.")


def _show(passages: Sequence[HiddenPassage]) -> None:
    for passage in passages:
        note = passage.session if passage.is_literal else f"{passage.session}, similar"
        terminal.say(f"  {passage.text}  ", styled(f"({one_line(note)})", dim=True))


def _erase(passages: Sequence[HiddenPassage]) -> None:
    current_memory().write(forgetting.erase, passages)
    terminal.say(f"Erased {plural(len(passages), 'sentence')} from the transcripts.")
