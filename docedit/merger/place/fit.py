"""Fits an edit to the blocks where it falls: whole lines go between lines, and new lines take their container's prefix.

Text is otherwise written as given. Where a quote shows the prefixes, so does its new text.
"""

import re

from docedit.markdown.blocks import CODE, PREFIXED, Block, Kind
from docedit.markdown.lists import is_loose
from docedit.markdown.patterns import HEADING_MARKS
from docedit.markdown.prefixes import BULLET, blanked, has_prefix, in_container, prefix_of_line, with_prefix
from docedit.markdown.structure import Structure
from docedit.markdown.tables import TABLE_RULE
from docedit.markdown.tidy import removal, stands_alone
from docedit.merger.locate.locator import Match
from docedit.merger.problems import Refusal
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
        return Edit(path[-1].start if re.match(HEADING_MARKS, content) else extent.start, extent.end, content)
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
