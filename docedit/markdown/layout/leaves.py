"""The layout inside each touched paragraph, table, heading, rule and link definition."""

from collections.abc import Iterator, Sequence

from docedit.markdown.blocks import Block
from docedit.markdown.layout.paragraphs import emphasis_edits, wrapping_edits
from docedit.markdown.layout.style import LayoutStyle, columns
from docedit.markdown.layout.touched import Relayout, TouchedPage
from docedit.markdown.prefixes import without_prefix
from docedit.markdown.tables import cells
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.diff import between
from docedit.text.regex import lazy_regex

# In characters. No paragraph that a person reads is longer.
_LONGEST_PARAGRAPH = 50_000
_NARROWEST_COLUMN = 3
_DEFINITION = lazy_regex(r"""(\[[^\]\n]+\]:)\s*(\S+)(?:\s+(".*"))?""")


def leaf_layouts(page: TouchedPage, style: LayoutStyle) -> Iterator[Relayout]:
    for path in page.leaves:
        block = path[-1]
        if page.is_code_to(style, block):
            continue
        text = block.span.of(page.text)
        edits = ChangeSet.of(text, _edits(page, path, text, style)).edits
        yield Relayout(block.span, [edit.shifted(block.start) for edit in edits])


def _edits(page: TouchedPage, path: Sequence[Block], text: str, style: LayoutStyle) -> Iterator[Edit]:
    block = path[-1]
    prefix = page.structure.prefix_of(block)
    if block.kind == "paragraph" and len(text) <= _LONGEST_PARAGRAPH:
        yield from emphasis_edits(text, style)
        if style.formatter or style.wrap != "keep":
            yield from wrapping_edits(page.text, path, style)
    elif block.kind == "table" and style.aligns_tables:
        yield from _table_edits(text, prefix, style)
    elif block.kind == "heading":
        heading = f"{'#' * block.level} {block.name}".strip() if style.formatter and ">" not in prefix else text
        yield from between(text, _with_emphasis(heading, style)).edits
    elif block.kind == "rule" and style.rule and len(path) == 2 and block.start:
        yield Edit(0, len(text), style.rule)
    elif block.kind == "definition" and style.formatter == "prettier" and (found := _DEFINITION.fullmatch(text)):
        parts = list(filter(None, found.groups()))
        is_broken = style.wrap == "fill" and columns(prefix + " ".join(parts)) > style.width
        yield from between(text, (f"\n{prefix}  " if is_broken else " ").join(parts)).edits


def _with_emphasis(text: str, style: LayoutStyle) -> str:
    return ChangeSet.of(text, emphasis_edits(text, style)).apply(text)


def _table_edits(text: str, prefix: str, style: LayoutStyle) -> Iterator[Edit]:
    lines = without_prefix(text, prefix).split("\n")
    header, rule, *body = ([_with_emphasis(cell.strip(" \t"), style) for cell in cells(line)] for line in lines)
    # Which column a stray cell belongs to is for the author to say.
    if any(len(row) != len(rule) for row in (header, *body)) or any(line.lstrip()[:1] == ">" for line in lines):
        return
    widths = [max(_NARROWEST_COLUMN, *map(columns, column)) for column in zip(header, *body, strict=True)]
    is_compact = (
        style.formatter == "prettier" and style.wrap == "never" and sum(widths) + 3 * len(widths) >= style.width
    )
    if is_compact:
        widths = [0] * len(widths)
    dashes = [mark[0] + "-" * max(1, width - 2) + mark[-1] for mark, width in zip(rule, widths, strict=True)]
    start = 0
    for number, (old, row) in enumerate(zip(text.split("\n"), (header, dashes, *body), strict=True)):
        new = f"{prefix if number else ''}| {' | '.join(map(_padded, row, rule, widths))} |"
        yield from (edit.shifted(start) for edit in between(old, new).edits)
        start += len(old) + 1


def _padded(cell: str, mark: str, width: int) -> str:
    spare = max(0, width - columns(cell))
    left = 0 if not mark.endswith(":") else spare // 2 if mark.startswith(":") else spare
    return " " * left + cell + " " * (spare - left)
