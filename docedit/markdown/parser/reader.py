"""Reads the blocks of one region, and gathers those between an opening and its closing into a wrapper."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from marko import block
from marko.parser import Parser
from marko.source import Source

from docedit.markdown.blocks import Block, Kind
from docedit.markdown.inline import without_code
from docedit.markdown.parser.region import Region
from docedit.markdown.tags import Tag, closable_names, tags_in
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end

_BLANK_LINES_AND_INDENT = lazy_regex(r"(?: *+\n)*+( *+)")
_INDENT = lazy_regex(" *")
_MAY_HOLD_TAGS = lazy_regex(r"<[/A-Za-z>]|\{[{%]")


class Mode(NamedTuple):
    # Indentation makes no code, and braces hold scripts.
    mdx: bool = False
    # Markdown goes on inside HTML without a blank line.
    open_html: bool = False


class Element(NamedTuple):
    """One kind of block."""

    # The characters that it can start with.
    starts: str
    # Looks at the line where the reader stands, after its indent. If such a block starts there, it moves to its end.
    read: Callable[["Reader"], Block | None]
    # Whether it may start right under a paragraph. A function tells that for one line, without reading on. Its flag
    # says that the line is lazy: outside the paragraph's container.
    interrupts: bool | Callable[["Reader", bool], object] = False


class Grammar:
    def __init__(self, elements: Sequence[Element], read_text: Callable[["Reader"], Block]) -> None:
        """The elements are in order of priority. `read_text` takes the lines that start none of them."""
        self.read_text = read_text
        # Asking every element about every line would be most of the cost.
        self.by_start: dict[str, list[Element]] = {}
        for element in elements:
            for character in element.starts:
                self.by_start.setdefault(character, []).append(element)


class _Placed(NamedTuple):
    """A block, and where it lies in the region."""

    block: Block
    span: Span


class _OpenTag(NamedTuple):
    tag: Tag
    # The index of the block that holds it.
    holder: int
    mode_before: Mode


class Reader(Source):
    # marko asks its own elements whether a definition's address on the next line starts a block instead.
    parser = Parser()

    def __init__(self, region: Region, grammar: Grammar, mode: Mode) -> None:
        super().__init__(region.text)
        self.push_state(block.Document())
        self.region, self.text, self.grammar, self.mode = region, region.text, grammar, mode
        # Of the line where the reader stands.
        self.indent = 0
        self._placed: list[_Placed] = []
        self._open: list[_OpenTag] = []
        self._open_names: Counter[str] = Counter()
        # By a block's index: its tags whose partners are in other blocks.
        self._paired: dict[int, list[Tag]] = {}
        # By a block's index: the number of wrappers around it.
        self._depths: dict[int, int] = {}
        self._searches: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}

    @property
    def previous(self) -> Block | None:
        return self._placed[-1].block if self._placed else None

    @property
    def innermost_tag(self) -> Tag | None:
        return self._open[-1].tag if self._open else None

    @property
    def is_at_indented_code(self) -> bool:
        return self.indent >= 4 and not self.mode.mdx

    def is_open(self, name: str) -> bool:
        return self._open_names[name] > 0

    def read(self) -> list[Block]:
        while self.skip_blank_lines():
            start = self.pos
            self.add(self._read_block(), start)
        if self._paired:
            return self._wrapped()
        return [placed.block for placed in self._placed]

    def add(self, found: Block, start: int) -> None:
        self._placed.append(_Placed(found, Span(start, self.pos)))
        if found.kind == "tag" or (
            found.kind in ("paragraph", "html") and _MAY_HOLD_TAGS.search(self.text, start, self.pos)
        ):
            self._pair_tags(found.kind, start)

    def skip_blank_lines(self) -> bool:
        """Move to the first mark or letter of the next line that has one. False at the end of the region."""
        skipped = _BLANK_LINES_AND_INDENT.match(self.text, self.pos)
        assert skipped
        self.pos, self.indent = skipped.end(), len(skipped[1])
        return self.pos < len(self.text)

    def leaf(self, kind: Kind, end: int, name: str = "") -> Block:
        """The block from where the reader stands through the line that holds `end`. The reader moves to its end."""
        start, self.pos = self.pos, line_end(self.text, end)
        return Block(kind, self.region.real(start), self.region.real(self.pos), name)

    def leaf_matching(self, pattern: re.Pattern[str], kind: Kind) -> Block | None:
        found = self.expect_re(pattern)
        return self.leaf(kind, found.end()) if found else None

    def later(self, content: Callable[[], str], start: int) -> Callable[[], list[Block]]:
        """A function that parses a container's `content`, which starts at `start`."""
        region, grammar, mode, depths, index = self.region, self.grammar, self.mode, self._depths, len(self._placed)
        return lambda: Reader(region.inner(content(), start, depths.get(index, 0)), grammar, mode).read()

    def search(self, pattern: re.Pattern[str], start: int) -> re.Match[str] | None:
        """`pattern.search`, remembered, so that many openers without a closer do not each read to the end."""
        since, found = self._searches.get(pattern, (len(self.text) + 1, None))
        if since > start or (found and found.start() < start):
            self._searches[pattern] = since, found = start, pattern.search(self.text, start)
        return found

    def ends_paragraph(self, line: int, lazy: bool = False) -> bool:
        """Whether the line that starts at `line` is blank, or starts a block that may follow a paragraph directly."""
        indent = _INDENT.match(self.text, line)
        assert indent
        first = self.text[indent.end() : indent.end() + 1]
        if first in ("", "\n"):
            return True
        if first not in self.grammar.by_start:
            return False
        here = self.pos, self.indent
        self.pos, self.indent = indent.end(), len(indent[0])
        ends = not self.is_at_indented_code and any(
            interrupts(self, lazy) if callable(interrupts) else interrupts and read(self)
            for _, read, interrupts in self.grammar.by_start[first]
        )
        self.pos, self.indent = here
        return ends

    def _read_block(self) -> Block:
        for element in () if self.is_at_indented_code else self.grammar.by_start.get(self.text[self.pos], ()):
            if found := element.read(self):
                return found
        return self.grammar.read_text(self)

    @cached_property
    def _closable(self) -> set[str]:
        return closable_names(self.text)

    def _pair_tags(self, kind: Kind, start: int) -> None:
        index = len(self._placed) - 1
        text = self.text[start : self.pos]
        for tag in tags_in(without_code(text) if kind == "paragraph" else text, start):
            if tag.role == "opens" and tag.name in self._closable:
                self._open.append(_OpenTag(tag, index, self.mode))
                self._open_names[tag.name] += 1
                self.mode = Mode(self.mode.mdx or tag.is_component, self.mode.open_html or tag.holds_markdown)
            elif tag.role == "closes" and self._open_names[tag.name]:
                self._close(tag, index)

    def _close(self, tag: Tag, index: int) -> None:
        """Tags that are still open inside this pair, such as a `<p>`, are never closed."""
        while True:
            opening = self._open.pop()
            self._open_names[opening.tag.name] -= 1
            if opening.tag.name == tag.name:
                break
        self.mode = opening.mode_before
        if opening.holder != index:
            self._paired.setdefault(opening.holder, []).append(opening.tag)
            self._paired.setdefault(index, []).append(tag)

    def _wrapped(self) -> list[Block]:
        levels: list[list[Block]] = [[]]
        for index, placed in enumerate(self._placed):
            if index not in self._paired:
                self._depths[index] = len(levels) - 1
                levels[-1].append(placed.block)
                continue
            for piece in self._pieces(placed, sorted(self._paired[index])):
                if piece.kind == "opening":
                    self.region.check_depth(len(levels), placed.span.start)
                    levels.append([])
                levels[-1].append(piece)
                if piece.kind == "closing":
                    children = levels.pop()
                    levels[-1].append(Block("wrapper", children[0].start, piece.end, piece.name, children))
        return levels[0]

    def _pieces(self, placed: _Placed, tags: list[Tag]) -> Iterator[Block]:
        """A block, cut at the tags that open or close a wrapper."""
        real, position = self.region.real, placed.span.start
        for tag in (*tags, None):
            between = self.text[position : tag.span.start if tag else placed.span.end]
            if between.strip():
                start = position + len(between) - len(between.lstrip())
                yield Block(placed.block.kind, real(start), real(position + len(between.rstrip())))
            if tag:
                kind: Kind = "opening" if tag.role == "opens" else "closing"
                yield Block(kind, real(tag.span.start), real(tag.span.end), tag.name)
                position = tag.span.end
