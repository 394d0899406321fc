"""What the memory commands share: the project, its store, and the ways to show an item."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from docedit.cli import terminal
from docedit.cli.progress import Display
from docedit.cli.terminal import styled
from docedit.errors import DoceditError
from docedit.memory.index import skipped_files
from docedit.memory.item import Item
from docedit.memory.search import fetched_encoder
from docedit.memory.shelf import tended
from docedit.memory.store import Store, has_memory
from docedit.project.folder import find_project

if TYPE_CHECKING:
    from docedit.memory.semantic import Encoder


def project() -> Path:
    return find_project(Path.cwd())


@contextmanager
def opened_store(*, create: bool = False) -> Iterator[Store]:
    """Files that cannot be read are named, once in a command."""
    with tended(project(), create=create) as store:
        yield store
        skipped = skipped_files(store)
    named = click.get_current_context().meta.setdefault("docedit.skipped", set())
    for path, reason in skipped:
        if path not in named:
            named.add(path)
            warn(f"Skipped {path}: {reason}.")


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


def created(item: Item) -> str:
    return datetime.fromtimestamp(int(item.created), UTC).isoformat()


def proposal_json(item: Item) -> dict[str, Any]:
    optional = ("signal", "valid_from", "valid_until", "session", "quote")
    always = {key: getattr(item, key) for key in ("text", "category", "tags", "confidence")}
    return {"type": "proposal", **always, **{key: getattr(item, key) or None for key in optional}}


def item_json(item: Item) -> dict[str, Any]:
    return proposal_json(item) | {
        "type": "item",
        "id": item.id,
        "status": item.state,
        "superseded_by": item.superseded_by or None,
        "source": item.source,
        "created": created(item),
        "uses": item.uses,
        "reinforced": item.reinforced,
        "file": item.file,
    }


def report(item: Item, as_json: bool) -> None:
    if as_json:
        terminal.say_json(item_json(item))
    else:
        terminal.say(headline(item))
