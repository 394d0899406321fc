"""What the memory commands share: the project's memory, and the ways to show an item."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from docedit.cli import terminal
from docedit.cli.progress import Display
from docedit.cli.terminal import styled
from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory.items.model import REPOSITORY, Item
from docedit.memory.listings import FactListing
from docedit.memory.recall.search import encode_items, load_encoder
from docedit.project.folder import find_project
from docedit.text.words import one_line

if TYPE_CHECKING:
    from docedit.memory.recall.semantic import Encoder


def current_memory() -> ProjectMemory:
    """That of the working folder's project. A command has one, so that it gives each warning once."""
    meta = click.get_current_context().meta
    memory: ProjectMemory = meta.setdefault("docedit.memory", ProjectMemory(find_project(Path.cwd()), warn))
    return memory


def use_memory(project: Path) -> ProjectMemory:
    """Make another project's memory the current one."""
    memory = click.get_current_context().meta["docedit.memory"] = ProjectMemory(project, warn)
    return memory


def warn(message: str) -> None:
    terminal.say(styled(message, fg="yellow"), err=True)


def may_ask(yes: bool, as_json: bool) -> bool:
    return terminal.is_interactive() and not yes and not as_json


def encoder() -> "Encoder | None":
    if not current_memory().exists:
        return None
    try:
        with Display() as display:
            return load_encoder(display)
    except DoceditError as error:
        warn(f"Memory is searched by words only. {error}")
        return None


def encode_for_recall() -> None:
    if found := encoder():
        current_memory().read(encode_items, found)


def headline(item: Item) -> str:
    note = item.category if item.state == "active" else f"{item.category}, {item.state}"
    if item.source == REPOSITORY:
        note += ", from the repository"
    return terminal.join(
        styled(f"{item.id:>3}", bold=True), f"  {one_line(item.text)}  ", styled(f"({note})", dim=True)
    )


def show_item(item: Item, as_json: bool) -> None:
    if as_json:
        terminal.say_json(FactListing.of(item).model_dump())
    else:
        terminal.say(headline(item))
