"""Reads a memory of co-cli, or its context.md."""

from collections.abc import Iterator
from pathlib import Path

from docedit.memory.capture import notes
from docedit.memory.capture.entries import HOME, Entry, fact_entry, key_of
from docedit.memory.itemfile import parse
from docedit.storage.files import read_text
from docedit.text.source import Source

SOURCE = "co-cli"
FOLDERS = (".co-cli", "co-cli")
CONTEXT = "context.md"


def read(path: Path) -> Iterator[Entry]:
    """Raises ValueError, saying what is wrong with the file."""
    text, time = read_text(path), path.stat().st_mtime
    if path.name.lower() == CONTEXT:
        items = [notes.fact_under(*statement, SOURCE) for statement in notes.statements(Source(text).text)]
    else:
        # Items have co-cli's format. This one gets an id of its own anyway.
        items = [parse(text, "0", time)]
    home = next((folder.parent for folder in path.parents if folder.name in FOLDERS), path.parent)
    name = f"{SOURCE}-{key_of(home):x}"
    yield Entry(name, key_of(name, HOME), time, HOME, str(home))
    for item in items:
        if item.in_force:
            yield fact_entry(name, time, item)
