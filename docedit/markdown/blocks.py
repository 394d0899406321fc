"""The block structure of a Markdown text, from marko. Inline parsing is skipped: it is slow on hostile input."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from marko import block
from marko.parser import Parser
from marko.source import Source

from docedit.errors import DoceditError
from docedit.text.changeset import Span

MOST_NESTING = 40

Kind = Literal["front matter", "heading", "paragraph", "table", "fence", "indented code", "html", "rule", "definition"]

FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?!\s*\n)(?P<yaml>(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
    r"|\+\+\+[ \t]*\n(?P<toml>(?:.*\n)*?)\+\+\+[ \t]*(?:\n|\Z)"
)
TABLE_RULE = re.compile(r"^(?=.*\|)(?=.*-)[ \t>]*[|:\- \t]+$", re.MULTILINE)
_BEFORE_HEADING = re.compile(r"\n\n(?=#{1,6} )")
_PLAIN_LINE = re.compile(r" *[^\W\d_]")


class Block(NamedTuple):
    """A block that holds no other. Its span starts after the first line's list or quote prefix."""

    kind: Kind
    span: Span
    # Headings only.
    level: int = 0
    title: str = ""
    # False for a fence that its container, or the text, ended.
    closed: bool = True


class TooDeepError(DoceditError):
    def __init__(self, line: int) -> None:
        super().__init__(f"Lists and quotes nest more than {MOST_NESTING} deep at line {line}. Flatten them.")


# The blocks of stretches already parsed. A text and its revisions share one, and so most of the work.
Parsed = dict[str, list[Block]]


def parse_blocks(text: str, parsed: Parsed) -> list[Block]:
    """`text` has no BOM and only line feeds, or marko's offsets would be wrong."""
    front = FRONT_MATTER.match(text)
    start = front.end() if front else 0
    blocks = [Block("front matter", Span(0, start))] if front else []
    cuts = [*(cut.end() for cut in _BEFORE_HEADING.finditer(text, start)), len(text)]
    parser, index, reach = _BlockParser(), 0, 0
    while index < len(cuts):
        last = min(index + reach, len(cuts) - 1)
        stretch = text[start : cuts[last]]
        if stretch not in parsed:
            try:
                parsed[stretch] = list(_leaves(parser.parse(stretch), stretch))
            except _TooDeep as deep:
                raise TooDeepError(text.count("\n", 0, start + deep.args[0]) + 1) from None
        found = parsed[stretch]
        if found and found[-1].span.end == len(stretch) and cuts[last] < len(text):
            # A fence or comment runs on through the blank line, so what follows is no heading.
            reach = 2 * reach + 1
            continue
        blocks += (Block(one.kind, Span(one.span.start + start, one.span.end + start), *one[2:]) for one in found)
        start, index, reach = cuts[last], last + 1, 0
    return blocks


class _TooDeep(Exception):
    pass


class _Fence(block.FencedCode):
    closed = False

    @classmethod
    def parse(cls, source: Source) -> "_Fence":  # type: ignore[override]
        """marko does not say whether it met a closing fence."""
        opening = source.context.code_info.leading
        fence = cls(("", "", ""))
        source.next_line()
        source.consume()
        while not fence.closed and not source.exhausted and (line := source.next_line()) is not None:
            source.consume()
            fence.closed = opening in line and not line.startswith("    ") and not line.strip().strip(opening[0])
        return fence


class _Paragraph(block.Paragraph):
    @classmethod
    def break_paragraph(cls, source: Source, lazy: bool = False) -> bool:
        """A line that starts with a letter opens no block, and asking every kind of block is most of the cost."""
        return not _PLAIN_LINE.match(source._buffer, source.pos) and super().break_paragraph(source, lazy)


class _BlockParser(Parser):
    def __init__(self) -> None:
        super().__init__()
        self.block_elements.update(FencedCode=_Fence, Paragraph=_Paragraph)
        self._elements = super()._build_block_element_list()
        self._depth = -1

    def _build_block_element_list(self) -> list[type[block.BlockElement]]:
        return self._elements

    def parse_source(self, source: Source) -> list[block.BlockElement]:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise _TooDeep(source.pos)
        elements = super().parse_source(source)
        self._depth -= 1
        return elements

    def parse_inline(self, element: block.BlockElement, source: Source) -> None:
        pass


_KINDS: dict[type, Kind] = {
    block.CodeBlock: "indented code",
    block.HTMLBlock: "html",
    block.ThematicBreak: "rule",
    block.LinkRefDef: "definition",
}


def _leaves(parent: block.BlockElement, text: str) -> Iterator[Block]:
    for element in parent.children:
        if not isinstance(element, block.BlockElement) or not element.source_span:
            continue
        span = Span(*element.source_span)
        if isinstance(element, block.Quote | block.List | block.ListItem):
            yield from _leaves(element, text)
        elif isinstance(element, _Fence):
            yield Block("fence", span, closed=element.closed)
        elif isinstance(element, block.Heading | block.SetextHeading):
            # A heading inside a list or quote starts no section, which level 0 marks.
            yield Block("heading", span, element.level * isinstance(parent, block.Document), element.inline_body)
        elif isinstance(element, block.Paragraph):
            # marko's own table extension misses a table directly under a line of prose.
            yield Block("table" if TABLE_RULE.search(text, *span) else "paragraph", span)
        elif kind := _KINDS.get(type(element)):
            yield Block(kind, span)
