"""What the memory commands share: the project's memory, and the way to talk to the user."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from docedit.cli import terminal
from docedit.cli.progress import Display
from docedit.cli.terminal import styled
from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory.items.model import Item
from docedit.memory.listings import FactListing
from docedit.memory.recall.search import load_encoder
from docedit.project.folder import find_project

if TYPE_CHECKING:
    from docedit.memory.recall.semantic import Encoder


class MemoryConsole:
    """A command has one, so that it gives each warning once. Without a `project`, it is the working folder's."""

    def __init__(self, as_json: bool = False, yes: bool = False, project: Path | None = None) -> None:
        self.memory = ProjectMemory(project or find_project(Path.cwd()), warn)
        self.as_json = as_json
        self.may_ask = terminal.is_interactive() and not yes and not as_json

    def say(self, *pieces: str, err: bool = False) -> None:
        """For a person only."""
        if not self.as_json:
            terminal.say(*pieces, err=err)

    def show(self, data: dict[str, Any], *pieces: str) -> None:
        """The data with --json, and otherwise the text, if there is any."""
        if self.as_json:
            terminal.say_json(data)
        elif pieces:
            terminal.say(*pieces)

    def show_fact(self, item: Item, *pieces: str) -> None:
        self.show(FactListing.of(item).model_dump(), *pieces)

    def encoder(self) -> "Encoder | None":
        if not self.memory.exists:
            return None
        try:
            with Display() as display:
                return load_encoder(display)
        except DoceditError as error:
            warn(f"Memory is searched by words only. {error}")
            return None

    def encode_for_recall(self) -> None:
        if encoder := self.encoder():
            self.memory.read(encoder.encode_items)


def warn(message: str) -> None:
    terminal.say(styled(message, fg="yellow"), err=True)
