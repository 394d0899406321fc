"""Fits an edit to the blocks where it falls: whole lines go between lines, and new lines take their container's prefix.

Text is otherwise written as given. Where a quote shows the prefixes, so does its new text.
"""

import re

from docedit.markdown.blocks import CODE, PREFIXED, Block
from docedit.markdown.patterns import HEADING_MARKS
from docedit.markdown.prefixes import BULLET, has_prefix, in_container, prefix_of_line, with_prefix
from docedit.markdown.structure import Structure
from docedit.markdown.tables import TABLE_RULE
from docedit.markdown.tidy import removal, stands_alone
from docedit.merger.locate.locator import Match
from docedit.text.changeset import Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD

_HEADING_LINE = rf"\n{HEADING_MARKS}"
_ITEM_LINE = lazy_regex(rf"\n{BULLET.pattern}")
_NEW_ITEM = lazy_regex(rf"\n(?:[ \t>]*\n)*(?P<prefix>[ \t>]*){BULLET.pattern}", re.MULTILINE)
_BARE_LINE = lazy_regex(r"\n[^\s>]")
_AS_GIVEN = ("front matter", "html", "script", "comment")


def fitted(structure: Structure, match: Match, edits: list[Edit]) -> list[Edit]:
    """The edits of an operation that quotes its place."""
    text, quote = structure.text, match.span.trimmed(structure.text)
    if not structure.markdown:
        return edits
    if len(edits) == 1 and not edits[0].text and edits[0].span.holds(quote):
        return _deletion(structure, edits[0], quote)
    result = []
    for edit in edits:
        if "\n" in edit.text and edit.start == edit.end:
            if edit.start >= quote.end:
                edit = _after_quote(structure, edit, _shows_lines(text, match) or _shows_prefix(text, match))
            elif edit.start <= quote.start:
                edit = _before_quote(structure, edit)
        result.append(with_container_prefix(structure, match, edit))
    return result


def _shows_lines(text: str, match: Match) -> bool:
    """Whether the quote shows how a line goes on in its container, or the real lines go on without a prefix."""
    return "\n" in match.reading.find.strip("\n") or bool(_BARE_LINE.search(text, *match.span.trimmed(text)))


def _shows_prefix(text: str, match: Match) -> bool:
    starts_line = line_start(text, match.span.start + 1) >= match.span.start
    return starts_line and prefix_of_line(match.reading.find.lstrip("\n")) != ""


def in_place_of(structure: Structure, span: Span, content: str) -> str:
    """New text for a stretch that lies in one container, with that container's prefix."""
    first, last = (structure.block_at(position) for position in span.trimmed(structure.text))
    if not first or not last or first.start > span.start or not content.strip():
        return content
    prefix = structure.prefix_of(first)
    return in_container(content, prefix) if structure.prefix_of(last).startswith(prefix) else content


def delete_span(text: str, span: Span) -> list[Edit]:
    """Remove a stretch with the blank line or space that it would leave."""
    if "\n" in (text[span.start], text[span.end - 1]):
        return [Edit(*span, "")]
    return list(removal(text, [span]).edits)


def _deletion(structure: Structure, edit: Edit, quote: Span) -> list[Edit]:
    """A block, item or row that is deleted takes its line along, though the quote stopped short of the line feed."""
    text, path = structure.text, structure.path_at(quote.end)
    if path[-1].kind in (*CODE, *_AS_GIVEN) or not stands_alone(text, quote):
        return [edit]
    line_feeds = text.count("\n", edit.start, quote.start) + text.count("\n", quote.end, edit.end)
    is_item = any(block.kind == "item" and block.span == quote for block in path)
    # A quote of several blocks shows the blank lines between them, so it is taken to show all that should go.
    is_one_block = "\n\n" not in quote.of(text) or any(block.span == quote for block in path)
    return delete_span(text, quote) if (line_feeds == 0 and is_one_block) or (line_feeds == 1 and is_item) else [edit]


def _after_quote(structure: Structure, edit: Edit, shows_prefix: bool) -> Edit:
    """New lines go after the whole of the row, heading or list item that was quoted in part."""
    text, path = structure.text, structure.path_at(edit.start)
    block, position, new = path[-1], edit.start, edit.text
    if not new.startswith("\n") or not block.is_leaf:
        return edit
    if block.kind == "heading" and (new.startswith("\n\n") or text[block.start] == "#"):
        position = block.end
    elif block.kind == "table":
        position = line_end(text, position)
        if position == line_end(text, block.start) and not TABLE_RULE.match(new, 1):
            position = line_end(text, position + 1)
    elif block.kind == "paragraph" and (bullet := _NEW_ITEM.match(new)):
        items = [parent for parent in path if parent.kind == "item"]
        sibling = next((item for item in items if structure.prefix_of(item) == bullet["prefix"]), None)
        if items and not bullet["prefix"] and not shows_prefix and (not sibling or sibling.end > items[-1].end):
            sibling = items[-1]
            new = with_prefix(new, structure.prefix_of(sibling))
        if sibling and not new.endswith("\n"):
            position = sibling.end
    return Edit(position, position, new)


def _before_quote(structure: Structure, edit: Edit) -> Edit:
    """New lines go before the whole row, and a new section before the labels of the quoted heading."""
    text = structure.text
    block = structure.block_at(line_end(text, edit.start))
    if block is None or not edit.text.endswith("\n") or edit.start == line_end(text, edit.start):
        return edit
    position = line_start(text, edit.start) if block.kind in ("table", "heading") else edit.start
    section = structure.section_at(block.start) if block.kind == "heading" else None
    if section and section.heading is block and re.search(_HEADING_LINE, "\n" + edit.text):
        position = section.span.start
    return Edit(position, position, edit.text)


def with_container_prefix(structure: Structure, match: Match, edit: Edit) -> Edit:
    """New lines that were written without a prefix get that of the container which they are in."""
    text = structure.text
    if "\n" not in edit.text or _shows_lines(text, match):
        return edit
    adds_lines_above = edit.start == edit.end == line_start(text, edit.start) and edit.text.endswith("\n")
    path = structure.path_at(line_end(text, edit.start) if adds_lines_above else edit.start)
    # In `new`, each line that may need the prefix follows a line feed. So does the rest of a line that is split.
    rest = text[edit.end : edit.end + 1].strip("\n") if line_start(text, edit.end) < edit.end else ""
    new = "\n" + edit.text if adds_lines_above else edit.text + rest
    first_line = next((line for line in new.split("\n")[1:] if line.strip()), None)
    if first_line is None or path[-1].kind in _AS_GIVEN:
        return edit
    for container, child in zip(path[-2::-1], path[:0:-1], strict=True):
        if container.start >= edit.start or (container.kind == "item" and _shows_prefix(text, match)):
            continue
        inside = new[: _end_of_part_inside(text, container, edit, new)].rstrip("\n")
        if "\n" in inside:
            prefix = structure.prefix_of(child)
            is_indented = first_line[0] in " \t" and ">" not in prefix and path[-1].kind not in CODE
            if has_prefix(first_line, prefix) or is_indented or (">" in prefix and ">" in prefix_of_line(first_line)):
                return edit
            # A blank line at the end of whole lines is inside too.
            size = len(new) - 1 if adds_lines_above else len(inside)
            new = with_prefix(new[:size], prefix) + new[size:]
            return edit._replace(text=new[1:] if adds_lines_above else new.removesuffix(rest))
    return edit


def _end_of_part_inside(text: str, container: Block, edit: Edit, new: str) -> int:
    """How much of the new text is in the container. At its end, a new block may well be meant to follow it."""
    if container.kind not in (*PREFIXED, "wrapper"):
        return 0
    if container.end > edit.end:
        has_sibling = container.kind == "item" and not edit.text.endswith("\n")
        outside = _ITEM_LINE.search(new) if has_sibling else None
    elif container.kind == "item":
        outside = re.search(f"{_ITEM_LINE.pattern}|{_HEADING_LINE}|\n\n", new)
    elif WORD.search(text, *edit.span):
        outside = re.search(_HEADING_LINE, new)
    else:
        outside = re.search(f"{_HEADING_LINE}|\n\n", new)
    return outside.start() if outside else len(new)
