"""The operations that add text without quoting its place: append, and insert_at_marker."""

import re

from docedit.markdown.blocks import Block, Kind
from docedit.markdown.patterns import HEADING_MARKS
from docedit.markdown.prefixes import BULLET, blanked, in_container, prefix_of_line, with_prefix
from docedit.markdown.structure import Structure
from docedit.markdown.tables import TABLE_RULE
from docedit.markdown.tidy import stands_alone
from docedit.merger.place.lists import is_loose
from docedit.merger.problems import Refusal
from docedit.text.changeset import Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_HEADING = lazy_regex(HEADING_MARKS)


def append(structure: Structure, content: str) -> Edit:
    """Rows join the last table, and items the last list. Anything else is a block of its own."""
    text, content = structure.text, content.strip("\n")
    if not text.strip():
        return Edit(0, len(text), content + "\n" * bool(text or content))
    end = len(text.rstrip("\n"))
    path = structure.path_at(len(text.rstrip()))
    if not path[-1].closed and len(path) == 2:
        message = "the document ends in a fence or comment that is open, and would take in the new text; close it first"
        raise Refusal("open fence", message, path[-1].span)
    if not structure.markdown:
        joins = prefix_of_line(text[line_start(text, end) : end]).strip() == prefix_of_line(content).strip() != ""
    elif len(path) > 1 and path[1].kind == "list":
        bullet = BULLET.match(content)
        joins = bullet is not None and bullet[0][-1] == path[1].children[0].name[-1] and not is_loose(text, path[1])
    else:
        joins = len(path) == 2 and path[1].kind == "table" and _is_rows(content)
    return Edit(end, end, ("\n" if joins else "\n\n") + content)


def _is_rows(content: str) -> bool:
    return "|" in content.partition("\n")[0] and not TABLE_RULE.search(content)


def at_marker(structure: Structure, extent: Span, content: str) -> tuple[Edit, Span]:
    """The edit that puts `content` in a marker's place, and the text that it joins. The markers are masked."""
    text, block = structure.text, structure.block_at(extent.start)
    is_alone = stands_alone(text, extent)
    if block is None or block.kind in ("front matter", "html") or (block.kind == "comment" and not is_alone):
        return Edit(*extent, content.strip("\n")) if is_alone else _as_words(text, extent, content), extent
    kinds = [new.kind for new in Structure(content.strip(), structure.suffix).root.children]
    if not is_alone:
        return _within_line(structure, block, extent, content, kinds), extent
    edit = _on_own_line(structure, extent, content.strip("\n"))
    # A sentence goes on with the paragraph that its marker is a line of.
    prefix = blanked(text[line_start(text, extent.start) : extent.start])
    joins = kinds == [block.kind] == ["paragraph"] and prefix == structure.prefix_of(block)
    return edit, block.span if joins else extent


def _as_words(text: str, extent: Span, content: str) -> Edit:
    has_two_spaces = content[:1].isspace() and text.endswith(" ", 0, extent.start)
    return Edit(extent.start - 1 if has_two_spaces else extent.start, extent.end, content)


def _on_own_line(structure: Structure, extent: Span, content: str) -> Edit:
    """The line's bullet or heading marks are not written twice."""
    text, path = structure.text, structure.path_at(extent.start)
    line = line_start(text, extent.start)
    if path[-1].kind == "heading" and text[path[-1].start] == "#":
        content = in_container(content, structure.prefix_of(path[-1]))
        return Edit(path[-1].start if _HEADING.match(content) else extent.start, extent.end, content)
    item = next((block for block in reversed(path) if block.kind == "item" and block.start >= line), None)
    if item:
        outer = structure.prefix_of(item)
        items = in_container(content, outer)
        if own := BULLET.match(items):
            if len(own[0]) == len(item.name) == 1:
                # Another bullet sign would start another list.
                items = re.sub(rf"(\A|\n{re.escape(outer)}){re.escape(own[0])}(?= )", rf"\g<1>{item.name}", items)
            return Edit(item.start, extent.end, items)
        first_line, _, others = items.partition("\n")
        if BULLET.match(others.removeprefix(outer)) and not first_line.endswith(":"):
            return Edit(*extent, items)
    return Edit(*extent, in_container(content, blanked(text[line : extent.start])))


def _within_line(structure: Structure, block: Block, extent: Span, content: str, kinds: list[Kind]) -> Edit:
    """Words go on with the line. Blocks go after it, where the line can end there."""
    text, body = structure.text, content.strip("\n")
    after = text[extent.end : line_end(text, extent.end)]
    is_one_line_block = not after.strip() and block.kind == "paragraph" and kinds in (["heading"], ["list"])
    if "\n" not in content.rstrip("\n") and not is_one_line_block:
        return _as_words(text, extent, body)
    prefix = structure.prefix_of(block)
    if block.kind in ("table", "heading"):
        if after.strip():
            where = "a table's cell" if block.kind == "table" else "a heading"
            raise Refusal("structure", f"its marker stands in {where}, which holds only one line of text", extent)
    elif not content.startswith("\n") and (kinds[:1] == ["paragraph"] or block.kind != "paragraph"):
        return Edit(*extent, in_container(body, prefix))
    gap = content[: len(content) - len(content.lstrip("\n"))]
    parent = structure.path_at(extent.start)[-2]
    if parent.kind == "item" and BULLET.match(body):
        gap = gap or "\n"
        prefix = structure.prefix_of(parent) if parent.end == extent.end else prefix
    gap = gap or ("\n" if block.kind == "table" and _is_rows(body) else "\n\n")
    new = _line_breaks(gap, prefix) + in_container(body, prefix)
    start = line_start(text, extent.start) + len(text[line_start(text, extent.start) : extent.start].rstrip())
    if after.strip():
        return Edit(start, extent.end + len(after) - len(after.lstrip()), new + _line_breaks("\n\n", prefix))
    return Edit(start, extent.end, new)


def _line_breaks(feeds: str, prefix: str) -> str:
    return with_prefix(feeds[:-1], prefix) + "\n" + prefix
