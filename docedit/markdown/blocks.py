"""A node of the block tree."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Literal

from docedit.errors import DoceditError
from docedit.text.changeset import Span

MOST_NESTING = 40

Kind = Literal[
    # Containers. Each line of an item, quote, admonition, footnote or description carries a prefix.
    "document",
    "list",
    "item",
    "quote",
    "admonition",  # MkDocs' `!!!`, `???` and `===`
    "footnote",
    "description",  # the `: text` of a definition list
    "wrapper",  # all from an opening to its closing: a directive, an HTML or JSX element, a template's block
    # Leaves.
    "front matter",
    "heading",
    "paragraph",
    "table",
    "fence",  # code between two delimiters, of any dialect
    "indented code",
    "math",
    "html",
    "comment",
    "script",  # an MDX import, export or expression
    "rule",
    "definition",
    "label",  # a target for links, such as `(name)=` or `<a id="name"></a>`
    "options",  # the `:key: value` lines of a MyST directive
    "opening",
    "closing",
    "tag",  # a line of tags that opens and closes nothing
]
CODE = ("fence", "indented code")
PREFIXED = ("item", "quote", "admonition", "footnote", "description")

Children = Sequence["Block"] | Callable[[], Sequence["Block"]]

_START, _END = attrgetter("start"), attrgetter("end")


class TooDeepError(DoceditError):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"Lists, quotes and other containers nest more than {MOST_NESTING} deep at line {line}. Flatten them."
        )


class Block:
    """It runs from its first mark or letter to the end of its last line, without that line's line feed.

    A container's children are parsed on first use, so an edit pays only for the containers that it looks into.
    """

    __slots__ = ("_children", "closed", "end", "kind", "level", "name", "start")

    def __init__(self, kind: Kind, start: int, end: int, name: str = "", children: Children = ()) -> None:
        self.kind, self.start, self.end = kind, start, end
        # A heading's title, an item's bullet or number, a footnote's label, a wrapper's name.
        self.name = name
        # Headings only.
        self.level = 0
        # False for a fence or comment that its container, or the text, ended.
        self.closed = True
        self._children = children

    def __repr__(self) -> str:
        return f"Block({self.kind!r}, {self.start}, {self.end}, {self.name!r})"

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def is_leaf(self) -> bool:
        return self.kind not in ("document", "list", "wrapper", *PREFIXED)

    @property
    def children(self) -> "Sequence[Block]":
        if callable(self._children):
            self._children = self._children()
        return self._children

    def children_near(self, span: Span) -> "Sequence[Block]":
        """Those that overlap `span` or meet it at either end."""
        children = self.children
        return children[bisect_left(children, span.start, key=_END) : bisect_right(children, span.end, key=_START)]

    def path_to(self, position: int) -> "list[Block]":
        """This block and the ever smaller ones that hold `position`. A block holds its own end."""
        path = [self]
        while True:
            children = path[-1].children
            index = bisect_right(children, position, key=_START) - 1
            if index < 0 or position > children[index].end:
                return path
            path.append(children[index])

    def leaves_near(self, span: Span) -> "Iterator[Block]":
        for child in self.children_near(span):
            if child.is_leaf:
                yield child
            else:
                yield from child.leaves_near(span)


def span_of(blocks: Sequence[Block]) -> Span:
    return Span(blocks[0].start, blocks[-1].end)
