"""The common form into which every source is read."""

import ntpath
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from docedit.memory.items.model import Item

ACTIONS = ("command", "edit", "read", "other")
# What became of the action that the entry links to.
FAILED, REFUSED = "failed", "refused"
TITLE, FACT = "title", "fact"
# The document that an editing session was about.
DOCUMENT = "document"
# These two only serve routing: a working folder, and the project folder in which another tool keeps the source.
FOLDER, HOME = "folder", "home"
# The conversation is one that docedit itself had with the agent, as its model.
ECHO = "echo"
# In bytes, and in characters.
LONGEST_LINE, LONGEST_MESSAGE = 10_000_000, 200_000


class ImportedTurn(NamedTuple):
    conversation: str
    # The same whenever, and from whichever copy, the record is read.
    key: int
    time: float
    # A speaker, a kind of action, or one of the above.
    kind: str
    text: str
    # The name of a tool, the id of the reply that the text is a block of, or how a fact is filed.
    label: str = ""
    # For an outcome, the key of its action. For a prompt, a key for the record that it follows, negated if that is
    # not the one just before it, as after a rewind.
    link: int = 0


@dataclass
class Cursor:
    """How far a transcript, which may still be growing, has been read."""

    offset: int = 0
    # Of all that lies before the offset, so that a rewritten file is read again.
    checksum: int = 0
    # The one that the last record belonged to.
    conversation: str = ""
    # The link that a prompt would have if it followed that record.
    link: int = 0


@dataclass
class Received:
    """What was new to one project."""

    sessions: int = 0
    messages: int = 0
    actions: int = 0
    facts: int = 0


@dataclass
class Report:
    projects: dict[Path, Received] = field(default_factory=dict)
    bad_lines: int = 0
    long_lines: int = 0
    unfinished_lines: int = 0
    shortened_messages: int = 0
    # Sessions that wait for a project, from this import or an earlier one.
    unsorted: int = 0
    # Sessions that were passed over, because memory is off where they belong.
    switched_off: int = 0
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def key_of(*parts: object) -> int:
    """Fits SQLite's integers."""
    data = "\0".join(map(str, parts)).encode("utf-8", "replace")
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def text_at(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    return value if isinstance(value, str) else ""


def objects_in(value: object) -> list[dict[str, Any]]:
    return [member for member in value if isinstance(member, dict)] if isinstance(value, list) else []


def moment(written: object, otherwise: float) -> float:
    """From ISO 8601, or from milliseconds as JavaScript counts them."""
    try:
        if isinstance(written, int | float):
            parsed = datetime.fromtimestamp(written / 1000, UTC)
        else:
            parsed = datetime.fromisoformat(str(written))
        return parsed.timestamp() if 1970 < parsed.year < 3000 else otherwise
    except (ValueError, OverflowError, OSError):
        return otherwise


def full_path(name: str, folder: str = "") -> str:
    """A relative name is taken from `folder`, if there is one. The name may come from another system."""
    if not name or not folder or ntpath.isabs(name) or name.startswith(("/", "~")):
        return name
    return os.path.normpath(Path(folder, name))


def fact_entry(conversation: str, time: float, item: Item) -> ImportedTurn:
    filing = ",".join([item.category, item.signal, item.source.replace(",", " "), *item.tags])
    return ImportedTurn(conversation, key_of(FACT, item.text), time, FACT, item.text, filing)


def fact_in(entry: ImportedTurn) -> Item:
    category, signal, source, *tags = f"{entry.label},,".split(",")
    return Item(entry.text, category, signal, tuple(filter(None, tags)), source or "user-told")
