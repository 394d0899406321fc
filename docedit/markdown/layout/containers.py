"""The blank lines between blocks, and the marks and indents of lists."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from docedit.markdown.blocks import Block
from docedit.markdown.layout.style import LayoutStyle
from docedit.markdown.layout.touched import Relayout, TouchedPage
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start

# Beside any other block, a blank line may change what a site generator makes of it.
_STAND_APART = ("paragraph", "heading", "list", "fence", "table", "quote", "rule", "front matter")
_TAB = 4


def gap_layouts(page: TouchedPage, style: LayoutStyle) -> Iterator[Relayout]:
    if not style.formatter:
        return
    text = page.text
    for _, container in page.containers():
        if page.is_code_to(style, container):
            continue
        # An item that is new to a loose list is parted from its neighbours, as they are from theirs.
        is_loose = _is_loose(container, text) if container.kind == "list" else container.kind in ("document", "quote")
        for above, below in page.gaps(container):
            gap = Span(above.end, line_start(text, below.start))
            blank = page.structure.prefix_of(below).rstrip()
            is_parted = is_loose and {above.kind, below.kind} <= {*_STAND_APART, "item"}
            if container.kind == "list" and style.formatter == "prettier":
                is_parted = _has_blank_line(above.children, text)
            if gap.start < gap.end and (is_parted or gap.of(text).count("\n") > 1):
                yield _relayout(text, Span(above.end, below.start), [Edit(*gap, f"\n{blank}\n")])
    if page.leaves and (last := page.leaves[-1][-1]).closed and not text[last.end :].strip():
        yield _relayout(text, Span(last.end, len(text)), [Edit(last.end, len(text), "\n")])


def _is_loose(items: Block, text: str) -> bool:
    return _has_blank_line(items.children, text) or any(_has_blank_line(item.children, text) for item in items.children)


def _has_blank_line(blocks: Sequence[Block], text: str) -> bool:
    return any(text.count("\n", above.end, below.start) > 1 for above, below in pairwise(blocks))


def _relayout(text: str, span: Span, edits: Sequence[Edit]) -> Relayout:
    return Relayout(span, ChangeSet.of(text, edits).trimmed(text).edits)


def list_layouts(page: TouchedPage, style: LayoutStyle) -> Iterator[Relayout]:
    """All items of a list have the same mark, so the list is the block that an edit touches."""
    altered = {block for path in page.leaves for block in path}
    for parent, block in page.containers():
        if not parent or block.kind != "list" or page.is_code_to(style, block):
            continue
        if block in altered or any(page.gaps(block)):
            marks = _marks(block, parent, style)
            column = _shared_column(block.children[0], marks[0], style)
            edits = [
                edit
                for item, mark in zip(block.children, marks, strict=True)
                for edit in _item_edits(page.text, item, mark, column, altered, style)
            ]
            yield _relayout(page.text, block.span, edits)


def _marks(block: Block, parent: Block, style: LayoutStyle) -> list[str]:
    written = [item.name for item in block.children]
    # Lists that follow each other are told apart by their marks.
    index = parent.children.index(block)
    beside = (other for other in parent.children[max(0, index - 1) : index + 2] if other is not block)
    if any(other.kind == "list" and _is_numbered(other) == _is_numbered(block) for other in beside):
        return written
    if not _is_numbered(block):
        return [style.bullet or written[0]] * len(written)
    if not style.numbering:
        return written
    first, *others = (int(mark[:-1]) for mark in written)
    sign = "." if style.formatter else written[0][-1]
    repeats = first <= 1 and others[:1] == [first] if style.numbering == "either" else style.numbering == "ones"
    if style.formatter == "mdformat":
        numbers = [first, *([1] * len(others) if repeats else range(first + 1, first + len(written)))]
        return [f"{number:0{len(str(max(numbers)))}}{sign}" for number in numbers]
    return [f"{first if repeats else first + place}{sign}" for place in range(len(written))]


def _is_numbered(block: Block) -> bool:
    return block.children[0].name[0].isdigit()


def _shared_column(first: Block, mark: str, style: LayoutStyle) -> int:
    """Where prettier keeps the text of all items, if the first has it at a tab stop, as in `1.  Text`. Otherwise 0."""
    is_aligned = first.name == mark and first.children and first.children[0].start - first.start == _TAB
    return _TAB if is_aligned and style.formatter == "prettier" else 0


def _item_edits(
    text: str, item: Block, mark: str, text_column: int, altered: set[Block], style: LayoutStyle
) -> Iterator[Edit]:
    """The new mark, and each later line moved as far as the item's text is."""
    first, end = item.children[0] if item.children else None, item.start + len(item.name)
    if first and style.formatter and first.kind != "indented code" and not text[end : first.start].strip(" "):
        mark, end = f"{mark} ".ljust(text_column), first.start
    yield Edit(item.start, end, mark)
    if not first or first.start > line_end(text, item.start):
        return
    column, growth = _column(text, item.start), len(mark) - (end - item.start)
    for child in item.children:
        indent = _column(text, child.start) - column
        shift = growth
        if child is not first and child in altered and style.indent and child.kind != "indented code":
            shift = max(first.start - item.start + growth, style.indent) - indent
        start = line_end(text, child.start) + 1 if child is first else line_start(text, child.start)
        while shift and start < child.end:
            place = Span(start + column, start + column + max(1, -shift))
            if place.end < (end := line_end(text, start)) and not place.of(text).strip(" "):
                yield Edit(place.start, place.start - min(0, shift), " " * shift)
            start = end + 1


def _column(text: str, position: int) -> int:
    return position - line_start(text, position)
