"""Questions about a text's layout: which block holds a position, what is code, what is locked, where sections lie."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from docedit.markdown.blocks import CODE, Block
from docedit.markdown.inline import code_spans
from docedit.markdown.parser import parse_blocks
from docedit.markdown.prefixes import blanked
from docedit.markdown.sections import Section, sections_of
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".qmd", ".rmd")
_LOCK = lazy_regex(r"<!--\s*docedit:\s*(un)?lock\s*-->", re.IGNORECASE)
_RECENT_TEXTS = 4


class Structure:
    """Parses on first need. Text that is not Markdown has no blocks, no code and one section."""

    def __init__(self, text: str, suffix: str = ".md") -> None:
        self.text = text
        self.suffix = suffix
        self.markdown = suffix in MARKDOWN_SUFFIXES
        # By inline region: the start and end of each code span in turn.
        self._code_edges: dict[Span, array[int]] = {}
        # Shared by a text and its revisions.
        self._recent = {text: self}

    def revised(self, text: str) -> "Structure":
        """The structure of another text of the same file. One that was just asked for is not parsed again."""
        recent = self._recent
        structure = recent.pop(text, None) or Structure(text, self.suffix)
        structure._recent, recent[text] = recent, structure
        for stale in list(recent)[:-_RECENT_TEXTS]:
            recent.pop(stale, None)
        return structure

    @cached_property
    def root(self) -> Block:
        return parse_blocks(self.text, self.suffix) if self.markdown else Block("document", 0, len(self.text))

    @property
    def front_matter(self) -> str:
        """With its delimiters. Empty if there is none."""
        first = self.block_at(0)
        return first.span.of(self.text) if first and first.kind == "front matter" else ""

    def path_at(self, position: int) -> list[Block]:
        """The document, and the ever smaller blocks that hold `position`."""
        return self.root.path_to(position)

    def block_at(self, position: int) -> Block | None:
        """The leaf that holds `position`."""
        block = self.path_at(position)[-1]
        return block if block.is_leaf else None

    def blocks_with(self, pattern: re.Pattern[str], region: Span | None = None) -> Iterator[Block]:
        """The leaves in which a match of `pattern` ends. Containers without one are not parsed."""
        position, end = region or (0, len(self.text))
        while found := pattern.search(self.text, position, end):
            block = self.block_at(found.end() - 1)
            position = max(found.end(), block.end if block else 0)
            if block:
                yield block

    def prefix_of(self, block: Block) -> str:
        """What a new line must start with to stand in the same containers as `block`, and as far in."""
        return blanked(self.text[line_start(self.text, block.start) : block.start])

    def in_code_block(self, position: int) -> bool:
        block = self.block_at(position)
        return block is not None and block.kind in CODE

    def in_code(self, position: int) -> bool:
        """Whether the character at `position` is in fenced, indented or inline code."""
        return self.in_code_block(position) or self.code_span_at(position) is not None

    def code_span_at(self, position: int) -> Span | None:
        """The inline code that holds the character at `position`."""
        region = self.inline_region(position)
        if region not in self._code_edges:
            self._code_edges[region] = array("q", chain.from_iterable(code_spans(self.text, region)))
        edges = self._code_edges[region]
        index = bisect_right(edges, position)
        return Span(edges[index - 1], edges[index]) if index % 2 else None

    def inline_region(self, position: int) -> Span:
        """The stretch within which marks such as backticks pair up: a block, or one row of a table."""
        block = self.block_at(position)
        if block is None:
            return Span(position, position)
        if block.kind == "table":
            return Span(max(block.start, line_start(self.text, position)), line_end(self.text, position))
        return block.span

    @cached_property
    def sections(self) -> list[Section]:
        """In the order of their headings."""
        return sections_of(self.root, self.text)

    def sections_in(self, span: Span) -> list[Section]:
        """Those whose heading's last line ends in `span`."""
        first = bisect_left(self.sections, span.start, key=lambda section: section.body_start)
        return self.sections[first : bisect_right(self.sections, span.end + 1, key=lambda section: section.body_start)]

    def section_at(self, position: int) -> Section:
        """The innermost one."""
        index = max(0, bisect_right(self.sections, position, key=lambda section: section.span.start) - 1)
        while index and self.sections[index].span.end <= position < len(self.text):
            index -= 1
        return self.sections[index]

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
