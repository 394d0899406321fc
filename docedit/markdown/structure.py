"""Questions about a text's layout: what is code, what is locked, where sections lie."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from docedit.markdown.blocks import Block, Parsed, parse_blocks
from docedit.text.changeset import Span
from docedit.text.source import line_end, line_start

CODE_BLOCKS = ("fence", "indented code")
_BACKTICKS = re.compile(r"(?<!\\)(\\*)(`+)")
_LOCK = re.compile(r"<!--\s*docedit:\s*(un)?lock\s*-->", re.IGNORECASE)


class Section(NamedTuple):
    """A heading and all that follows it, subsections too. Level 0 is the text before the first heading."""

    level: int
    title: str
    span: Span
    # Where the heading ends, and where the first subsection starts.
    body_start: int
    own_end: int


class Structure:
    """Parses on first need. Text that is not Markdown has no blocks, no code and one section."""

    def __init__(self, text: str, markdown: bool = True, parsed: Parsed | None = None) -> None:
        self.text = text
        self.markdown = markdown
        self._parsed = {} if parsed is None else parsed
        self._code_spans: dict[Span, list[Span]] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        return parse_blocks(self.text, self._parsed) if self.markdown else []

    def revised(self, text: str) -> "Structure":
        """The structure of a similar text, which parses only the sections that differ."""
        return Structure(text, self.markdown, self._parsed)

    def block_at(self, position: int) -> Block | None:
        index = bisect_right(self.blocks, position, key=lambda block: block.span.start) - 1
        return self.blocks[index] if index >= 0 and position < self.blocks[index].span.end else None

    def blocks_in(self, span: Span) -> list[Block]:
        first = bisect_right(self.blocks, span.start, key=lambda block: block.span.end)
        return self.blocks[first : bisect_left(self.blocks, span.end, key=lambda block: block.span.start)]

    def in_code_block(self, position: int) -> bool:
        block = self.block_at(position)
        return block is not None and block.kind in CODE_BLOCKS

    def in_code(self, position: int) -> bool:
        """Whether the character at `position` is in fenced, indented or inline code."""
        if self.in_code_block(position):
            return True
        region = self.inline_region(position)
        if region not in self._code_spans:
            self._code_spans[region] = list(code_spans(self.text, region))
        spans = self._code_spans[region]
        index = bisect_right(spans, position, key=lambda span: span.start) - 1
        return index >= 0 and position < spans[index].end

    def inline_region(self, position: int) -> Span:
        """The stretch within which backticks pair up: a block, or one row of a table."""
        block = self.block_at(position)
        if block is None:
            return Span(position, position)
        if block.kind == "table":
            return Span(line_start(self.text, position), line_end(self.text, position))
        return block.span

    @cached_property
    def sections(self) -> list[Section]:
        headings = [block for block in self.blocks if block.level]
        starts = [*(heading.span.start for heading in headings), len(self.text)]
        ends = dict.fromkeys(range(1, 7), len(self.text))
        sections = []
        for heading, own_end in zip(reversed(headings), reversed(starts), strict=False):
            span = Span(heading.span.start, ends[heading.level])
            sections.append(Section(heading.level, heading.title, span, heading.span.end, own_end))
            ends.update(dict.fromkeys(range(heading.level, 7), span.start))
        if starts[0] or not headings:
            sections.append(Section(0, "", Span(0, starts[0]), 0, starts[0]))
        return sections[::-1]

    def section_at(self, position: int) -> Section:
        """The innermost one."""
        return self.sections[max(0, bisect_right(self.sections, position, key=lambda one: one.span.start) - 1)]

    @cached_property
    def locks(self) -> list[Span]:
        """Locked text with its two comments. A lock that is never closed holds to the end, and past it."""
        locks, start = [], None
        for comment in _LOCK.finditer(self.text):
            if self.in_code(comment.start()):
                continue
            if start is None and not comment[1]:
                start = comment.start()
            elif start is not None and comment[1]:
                locks.append(Span(start, comment.end()))
                start = None
        return locks if start is None else [*locks, Span(start, len(self.text) + 1)]


def anchor_of(title: str) -> str:
    """The id that GitHub gives a heading."""
    return re.sub(r"\]\([^)]*\)|[^\w\- ]", "", title.casefold()).replace(" ", "-")


def code_spans(text: str, region: Span) -> Iterator[Span]:
    """Inline code in `region`, by CommonMark's rule: a run of backticks pairs with the next run of its length."""
    runs = list(_BACKTICKS.finditer(text, *region))
    starts: dict[int, list[int]] = defaultdict(list)
    for run in runs:
        starts[len(run[2])].append(run.start(2))
    position = region.start
    for run in runs:
        escaped = len(run[1]) % 2
        size = len(run[2]) - escaped
        index = bisect_right(starts[size], run.start(2))
        if run.start(2) >= position and index < len(starts[size]):
            position = starts[size][index] + size
            yield Span(run.start(2) + escaped, position)
