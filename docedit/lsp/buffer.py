"""One version of an editor's buffer, and positions in it as the editor counts them."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lsprotocol import types

from docedit.text.changeset import ChangeSet, Span
from docedit.text.diff import between
from docedit.text.source import Source

# The protocol knows only these. pygls splits lines as Python does, also at a form feed or U+2028, so it is not used.
_LINE_ENDING = re.compile(r"\r\n?|\n")
# The codec of each position encoding, and the bytes in one of its units.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Buffer:
    """An offset is over `text` as the editor sent it. A span is over the plain text, as the engine's are."""

    uri: str
    # Real. An untitled buffer has a made-up one, where there is no file.
    path: Path
    text: str
    # None for a file that is not open.
    version: int | None
    encoding: str
    is_untitled: bool = False

    @cached_property
    def source(self) -> Source:
        return Source(self.text)

    def changed(self, change: types.TextDocumentContentChangeEvent, version: int) -> "Buffer":
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self._offset(change.range.start), self._offset(change.range.end)
            text = self.text[:start] + text + self.text[end:]
        return replace(self, text=text, version=version)

    def place(self, position: types.Position) -> int:
        """In the plain text."""
        return self.source.plain_position(self._offset(position))

    def span(self, range: types.Range) -> Span:
        return Span(*sorted((self.place(range.start), self.place(range.end))))

    def range(self, span: Span) -> types.Range:
        return types.Range(*map(self._position, self.source.raw_span(span)))

    def text_edits(self, changes: ChangeSet) -> list[types.TextEdit]:
        """`changes` are over `text`. They go word by word, so a cursor in words that stay keeps its place."""
        plain = self.source.text
        words = (
            part.shifted(edit.start)
            for edit in self.source.to_plain(changes).edits
            for part in between(edit.span.of(plain), edit.text).edits
        )
        return [
            types.TextEdit(types.Range(self._position(start), self._position(end)), text)
            for start, end, text in self.source.to_raw(ChangeSet.of(plain, words)).edits
        ]

    @cached_property
    def _line_starts(self) -> list[int]:
        # An editor drops the BOM of a file that it opens for an edit.
        first = int(self.version is None and self.text.startswith("\ufeff"))
        return [first, *(ending.end() for ending in _LINE_ENDING.finditer(self.text))]

    def _position(self, offset: int) -> types.Position:
        line = max(bisect_right(self._line_starts, offset) - 1, 0)
        codec, size = _CODECS[self.encoding]
        before = self.text[self._line_starts[line] : offset].encode(codec, "surrogatepass")
        return types.Position(line, len(before) // size)

    def _offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        if position.line >= len(self._line_starts):
            return len(self.text)
        start = self._line_starts[position.line]
        ending = _LINE_ENDING.search(self.text, start)
        line = self.text[start : ending.start() if ending else None]
        codec, size = _CODECS[self.encoding]

        def units(count: int) -> int:
            return len(line[:count].encode(codec, "surrogatepass")) // size

        return start + bisect_right(range(len(line) + 1), position.character, key=units) - 1
