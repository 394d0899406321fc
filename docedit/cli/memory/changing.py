"""Commands that change items."""

from datetime import datetime

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import encode_for_recall, headline, located, one_line, opened_store, project, warn
from docedit.cli.memory.deciding import announce, may_ask
from docedit.errors import DoceditError, UsageError
from docedit.memory import authoring, catalog, keeping, shelf, vaults
from docedit.memory.item import CATEGORIES, SIGNALS, Item, category_name
from docedit.memory.itemfile import MalformedError
from docedit.memory.redaction import redact_own_keys
from docedit.memory.store import memory_folder
from docedit.storage.files import explained, read_text, write_private


@click.command()
@click.argument("text")
@click.option("--category", help=f"One of {', '.join(CATEGORIES)}, or your own. writing_style goes with every edit.")
@click.option("--signal", type=click.Choice(SIGNALS, case_sensitive=False), help="What kind of fact it is.")
@click.option("--tag", "tags", multiple=True, help="A topic. Repeatable.")
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), help="The last day on which it holds.")
@options.as_json
def add(
    text: str, category: str | None, signal: str | None, tags: tuple[str, ...], until: datetime | None, as_json: bool
) -> None:
    """Remember a fact."""
    draft = authoring.drafted(text, category, signal, tags, until.date() if until else None)
    with opened_store(create=True) as store:
        kept = authoring.add(store, draft)
    if authoring.holds_secret(text):
        warn("A secret in it was hidden.")
    announce(kept, may_ask(False, as_json), as_json)
    if not kept.is_new and (category or signal or tags):
        warn(f"Its category, signal and tags stay as they were. Change them with: docedit memory edit {kept.item.id}")
    encode_for_recall()


@click.command()
@click.argument("item_id", metavar="ID")
def edit(item_id: str) -> None:
    """Open a memory in your editor."""
    holder, item = located(item_id)
    with opened_store(holder) as store:
        path = shelf.path_of(store, item)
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
    try:
        with opened_store(holder) as store:
            authoring.replace_file(store, item, before, after)
    except MalformedError as error:
        draft = memory_folder(holder) / f"draft-{path.name}"
        with explained(f"write {draft}"):
            write_private(draft, redact_own_keys(after))
        raise DoceditError(f"Not saved: {error}. Your text is in {draft}; correct it and move it to {path}.") from error
    terminal.say(f"Saved memory {vaults.shared(holder, item).id}.")


@click.command()
@click.argument("item_id", metavar="ID")
def forget(item_id: str) -> None:
    """Delete a memory, for good."""
    holder, item = located(item_id)
    with opened_store(holder) as store:
        keeping.forget(store, [catalog.one(store, item.id)])
    terminal.say(f"Forgot memory {vaults.shared(holder, item).id}: {one_line(item.text)}")
    _name_copies([item])


@click.command()
@click.argument("category")
@options.yes
def clear(category: str, yes: bool) -> None:
    """Delete every memory of a category, for good."""
    name = category_name(category)
    with opened_store() as store:
        items = [item for item in catalog.everything(store) if item.category == name]
    if not items:
        raise DoceditError(f"No memory has the category {category}. `docedit memory list --all` shows them.")
    if not yes:
        if not terminal.is_interactive():
            raise UsageError(f"This deletes all of {name} ({len(items)}). To go ahead, add --yes.")
        for item in items:
            terminal.say(headline(item))
        if not click.confirm("Forget these?"):
            return
    with opened_store() as store:
        files = {item.file for item in items}
        keeping.forget(store, [item for item in catalog.everything(store) if item.file in files])
    terminal.say(f"Forgot {terminal.plural(len(items), 'item')} of {name}.")
    _name_copies(items)


def _name_copies(forgotten: list[Item]) -> None:
    for copy in authoring.still_recalled(project(), forgotten):
        warn(f"Memory {copy.id} says the same, and is still recalled. To drop it: docedit memory forget {copy.id}")
