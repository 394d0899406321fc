"""What the memory commands share: the project, its store, and the ways to show an item."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from docedit.cli import terminal
from docedit.cli.progress import Display
from docedit.cli.terminal import styled
from docedit.errors import DoceditError
from docedit.memory import catalog
from docedit.memory.facts import item_data
from docedit.memory.index import skip_warnings
from docedit.memory.item import Item
from docedit.memory.projects import enrol, project_at
from docedit.memory.search import fetched_encoder
from docedit.memory.shelf import tended
from docedit.memory.store import Store, has_memory
from docedit.memory.vaults import holder_of
from docedit.project.folder import find_project

if TYPE_CHECKING:
    from docedit.memory.semantic import Encoder


def project() -> Path:
    return find_project(Path.cwd())


@contextmanager
def opened_store(holder: Path | None = None, *, create: bool = False) -> Iterator[Store]:
    """This project's, unless another folder is named. Files that cannot be read are named, once in a command."""
    with tended(holder or project(), create=create) as store:
        yield store
        skipped = skip_warnings(store)
    said = click.get_current_context().meta.setdefault("docedit.warnings", set())
    for warning in (*skipped, *store.warnings):
        if warning not in said:
            said.add(warning)
            warn(warning)
    if create and not holder:
        enrol(project_at(project()))


def located(item_id: str) -> tuple[Path, Item]:
    """The project or its vault, and the item under the id that it has there."""
    holder, local_id = holder_of(project(), item_id)
    with opened_store(holder) as store:
        return holder, catalog.one(store, local_id)


def warn(message: str) -> None:
    terminal.say(styled(message, fg="yellow"), err=True)


def encoder() -> "Encoder | None":
    if not has_memory(project()):
        return None
    try:
        with Display() as display:
            return fetched_encoder(display)
    except DoceditError as error:
        warn(f"Memory is searched by words only. {error}")
        return None


def encode_for_recall() -> None:
    if found := encoder():
        from docedit.memory.semantic import encode_items

        with opened_store() as store:
            encode_items(store, found)


def one_line(text: str) -> str:
    return " ".join(text.split())


def headline(item: Item) -> str:
    state = "" if item.state == "active" else f", {item.state}"
    note = styled(f"({item.category}{state})", dim=True)
    return terminal.join(styled(f"{item.id:>3}", bold=True), f"  {one_line(item.text)}  ", note)


def report(item: Item, as_json: bool) -> None:
    if as_json:
        terminal.say_json(item_data(item))
    else:
        terminal.say(headline(item))
