"""A file's text without its BOM and with plain line feeds, and the way back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex

BOM = "\ufeff"
_LINE_ENDING = lazy_regex(r"\r\n?|\n")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Source:
    """`raw` is the file as decoded. Everything that reads or edits it works on `text`."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self._skipped = int(raw.startswith(BOM))
        self.text = with_line_feeds(raw[self._skipped :])

    def to_raw(self, changes: ChangeSet) -> ChangeSet:
        """The same changes over `raw`. New lines end as the line that they are put in does."""
        if self.raw == self.text:
            return changes
        edits = []
        for edit in changes.edits:
            start = self._raw_position(edit.start)
            text = edit.text.replace("\n", self._ending_at(start)) if "\n" in edit.text else edit.text
            edits.append(Edit(start, self._raw_position(edit.end), text))
        return ChangeSet(len(self.raw), tuple(edits))

    def raw_span(self, span: Span) -> Span:
        return Span(self._raw_position(span.start), self._raw_position(span.end))

    def plain_position(self, raw_position: int) -> int:
        return raw_position - bisect_left(self._dropped, raw_position)

    def to_plain(self, changes: ChangeSet) -> ChangeSet:
        """Changes over `raw` as changes over `text`. An edit of half a CRLF, or of the BOM, is lost."""
        plain = self.plain_position
        edits = (Edit(plain(start), plain(end), with_line_feeds(new)) for start, end, new in changes.edits)
        return ChangeSet(len(self.text), tuple(edits))

    @cached_property
    def _dropped(self) -> list[int]:
        """Where `raw` has a character that `text` lacks."""
        return [0] * self._skipped + [pair.start() for pair in re.finditer("\r\n", self.raw)]

    @cached_property
    def _shortened(self) -> list[int]:
        """Positions in `text` of the line feeds that stand for two characters."""
        return [pair.start() - self._skipped - count for count, pair in enumerate(re.finditer("\r\n", self.raw))]

    def _raw_position(self, position: int) -> int:
        return position + self._skipped + bisect_left(self._shortened, position)

    def _ending_at(self, position: int) -> str:
        # A last line without an ending follows the first line.
        ending = _LINE_ENDING.search(self.raw, position) or _LINE_ENDING.search(self.raw)
        return ending.group() if ending else "\n"


class Lines:
    """Line numbers, counted from 1, of positions in a text with line feeds."""

    def __init__(self, text: str) -> None:
        self._length = len(text)
        self._starts = [0, *(feed.end() for feed in re.finditer("\n", text))]

    def number(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def range(self, span: Span) -> tuple[int, int]:
        """The first and last line that `span` has a part in."""
        return self.number(span.start), self.number(max(span.start, span.end - 1))

    def span(self, first: int, last: int) -> Span:
        """Lines `first` through `last`, as far as they exist."""
        start, end = (self._starts[index] if index < len(self._starts) else self._length for index in (first - 1, last))
        return Span(start, max(start, end))


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """The position of the line feed that ends this line, or the end of the text."""
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def occurrences(text: str, needle: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Where `needle` starts, overlapping places included."""
    position = text.find(needle, start, end)
    while position >= 0:
        yield position
        position = text.find(needle, position + 1, end)
