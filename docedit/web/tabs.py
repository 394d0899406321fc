"""What open tabs hold: their texts, the page's way of counting in them, their line endings, and the files shown."""

import re
import threading
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from docedit.errors import DoceditError
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.diff import between
from docedit.text.digest import digest
from docedit.text.source import BOM, Source

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_KEPT, _MOST_WATCHED = 8, 200
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Units:
    """Converts between Python's positions, in code points, and the page's, in UTF-16 units."""

    def __init__(self, text: str) -> None:
        self._points = [] if text.isascii() else [found.start() for found in _TWO_UNITS.finditer(text)]
        self._units = [position + count for count, position in enumerate(self._points)]

    def of(self, position: int) -> int:
        return position + bisect_left(self._points, position)

    def to_page(self, edits: Iterable[Edit]) -> list[Edit]:
        return [Edit(self.of(start), self.of(end), text) for start, end, text in edits]

    def in_text(self, unit: int) -> int:
        return unit - bisect_left(self._units, unit)

    def from_page(self, edits: Iterable[Edit]) -> list[Edit]:
        return [Edit(self.in_text(start), self.in_text(end), text) for start, end, text in edits]


class Endings(BaseModel):
    """Lets the page write its text out as the file had it, even once the file or the server is gone."""

    bom: bool
    # Each line ending, with the number of lines in a row that have it.
    runs: list[tuple[str, int]]


def endings_of(raw: str) -> Endings:
    found = re.findall(r"\r\n?|\n", raw) if "\r" in raw else ["\n"]
    return Endings(bom=raw.startswith(BOM), runs=[(ending, len(list(run))) for ending, run in groupby(found)])


def written_like(raw: str, text: str) -> str:
    """A plain text with the BOM and the line endings of a raw one."""
    source = Source(raw)
    if source.text == text:
        return raw
    return text if source.text == raw else source.to_raw(between(source.text, text)).apply(raw)


class Typed(NamedTuple):
    """A tab's text, as `changes` over the plain text `base` that it last had from the file."""

    base: str
    changes: ChangeSet
    text: str


@dataclass
class Tab:
    """The number and text of the last request from one opening of a file that was saved, and whether it has a draft."""

    saved: int = 0
    text: str = ""
    drafted: bool = False
    # The file's raw text when the tab last had it.
    raw: str = ""
    lock: threading.Lock = field(default_factory=threading.Lock)


class Tabs:
    """Remembers the latest, so that a tab need send only a revision's name and what was typed since."""

    def __init__(self) -> None:
        self._texts: OrderedDict[str, str] = OrderedDict()
        self._tabs: OrderedDict[str, Tab] = OrderedDict()
        self._lock = threading.Lock()

    def remember(self, text: str) -> str:
        revision = digest(text).hex()
        with self._lock:
            _kept(self._texts, revision, text, _MOST_KEPT)
        return revision

    def tab(self, owner: str) -> Tab:
        with self._lock:
            return _kept(self._tabs, owner, Tab(), _MOST_KEPT)

    def typed(self, revision: str, edits: list[Edit], base: str | None) -> Typed | None:
        """None if the revision is forgotten. The tab then asks again with its `base`."""
        if base is not None:
            self.remember(base)
        elif (base := self._texts.get(revision)) is None:
            return None
        try:
            changes = ChangeSet.of(base, Units(base).from_page(edits))
        except ValueError as error:
            raise DoceditError("The page's edits do not fit its text. Download the text, then reload.") from error
        return Typed(base, changes, changes.apply(base))


class Watch:
    """Counts the changes to the files that were asked for last.

    It compares stamps. The system's notices would need a watch on every folder, and miss changes on a network drive.
    """

    def __init__(self) -> None:
        self._stamps: OrderedDict[Path, str | None] = OrderedDict()
        self._changes = 0
        self._lock = threading.Lock()

    def add(self, path: Path) -> str | None:
        """Returns its present stamp."""
        with self._lock:
            now = _stamp(path)
            _kept(self._stamps, path, now, _MOST_WATCHED)
            return now

    def changes(self) -> int:
        with self._lock:
            for path, earlier in list(self._stamps.items()):
                self._stamps[path] = _stamp(path)
                self._changes += self._stamps[path] != earlier
            return self._changes


def _stamp(path: Path) -> str | None:
    """It differs once the file has changed."""
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_mode}"
    return None


def _kept(latest: OrderedDict[Key, Value], key: Key, default: Value, most: int) -> Value:
    """The value of a key that has just been used. The one unused for longest makes room for it."""
    value = latest.setdefault(key, default)
    latest.move_to_end(key)
    if len(latest) > most:
        latest.popitem(last=False)
    return value
