"""CommonMark's blocks, and GitHub's tables."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from marko import block

from docedit.markdown.blocks import Block, Children, Kind
from docedit.markdown.parser.reader import Element, Reader
from docedit.markdown.tables import TABLE_RULE
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

# A line that starts with a letter opens no block, so only the others are looked at.
_LINE_TO_CHECK = lazy_regex(r"\n *+(?:[-+*_=#>`~<\d:$%{!?/\[(\\\n]|\|[-: |]++$|\Z)", re.MULTILINE)
_UNDERLINE = lazy_regex(r" {0,3}(?:(=+)|-+) *$", re.MULTILINE)
_INDENTED_LINES = lazy_regex(r".*+(?:\n(?: *+\n)*+ {4} *+[^ \n].*+)*+")
_BULLET = lazy_regex(r"(\d{1,9}[.)]|[-+*])(?: {1,4}+(?=[^ \n])|( *+$)| )", re.MULTILINE)
_BLANK_LINE = lazy_regex(r"\n *(?:\n|\Z)")
_BLANK_LINE_OR_COLONS = lazy_regex(r"\n *(?::{3,} *)?(?:\n|\Z)")
_ONLY_QUOTE_MARKS = lazy_regex("[> ]*")
# Lines that are blank or start with a letter, after any quote marks and bullets.
_PLAIN_LINES = lazy_regex(r"(?: {0,3}+(?:> ?+)*+(?:(?:[-+*] |1[.)] )*+[^\W\d_].*+)?(?:\n|\Z))++")
_HTML_ENDS = {
    1: lazy_regex(r"</(?:script|pre|style|textarea)>", re.IGNORECASE),
    2: lazy_regex("-->"),
    3: lazy_regex(r"\?>"),
    4: lazy_regex(">"),
    5: lazy_regex(r"\]\]>"),
}


class Prefix(NamedTuple):
    """What a container's later lines start with."""

    # Matches all such lines that follow the end of a line.
    lines: re.Pattern[str]
    # Matches a line feed with the prefix after it.
    mark: re.Pattern[str]


_QUOTED = Prefix(lazy_regex(r"(?:\n {0,3}>.*+)*+"), lazy_regex(r"\n {0,3}> ?"))
_QUOTED_AT_ANY_INDENT = Prefix(lazy_regex(r"(?:\n *+>.*+)*+"), lazy_regex(r"\n *> ?"))


@lru_cache(maxsize=256)
def indented_by(width: int) -> Prefix:
    return Prefix(re.compile(rf"(?:\n(?: *+\n)*+ {{{width}}} *+[^ \n].*+)*+"), re.compile(rf"\n {{1,{width}}}"))


def container(source: Reader, kind: Kind, content: int, prefix: Prefix, name: str = "") -> Block:
    """The container that starts where the reader stands, and whose first line's content starts at `content`."""
    end = prefixed_end(source, content, prefix)
    children: Children
    if source.ends_paragraph(end + 1, lazy=True):
        children = content_between(source, content, end, prefix)
    else:
        end, children = _with_lazy_lines(source, content, end, prefix)
    start, source.pos = source.pos, end
    return Block(kind, source.region.real(start), source.region.real(end), name, children)


def prefixed_end(source: Reader, position: int, prefix: Prefix) -> int:
    """The end of this line and of the prefixed ones after it."""
    text, start = source.text, line_end(source.text, position)
    lines = prefix.lines.match(text, start)
    assert lines
    if lines.end() > start and (tag := source.innermost_tag) and prefix not in (_QUOTED, _QUOTED_AT_ANY_INDENT):
        # Formatters indent a wrapper's closing line so that it seems to belong to the last item of a list.
        first_of_name = _line_with_tag(tag.name).search(text, position, lines.end())
        if first_of_name and first_of_name["closes"]:
            return start + len(text[start : first_of_name.start()].rstrip())
    return lines.end()


@lru_cache(maxsize=256)
def _line_with_tag(name: str) -> re.Pattern[str]:
    if name == ":":
        return re.compile(r"(?P<closes>\n *:{3,} *$)|:::", re.MULTILINE)
    return re.compile(rf"(?P<closes>\n *</{re.escape(name[1:])}>)|{re.escape(name)}[\s>]", re.IGNORECASE)


def content_between(source: Reader, start: int, end: int, prefix: Prefix) -> Callable[[], list[Block]]:
    text = source.text
    return source.later(lambda: prefix.mark.sub("\n", text[start:end]), start)


def _with_lazy_lines(source: Reader, content: int, end: int, prefix: Prefix) -> tuple[int, Children]:
    """A line without the prefix still belongs to the container if it continues a paragraph there.

    Where that holds more than plain text, only a parse can tell. Lazy lines are then tried in growing batches, so that
    the cost stays linear.
    """
    text, batch = source.text, 4
    lazy: list[int] = []

    def children(until: int) -> Callable[[], list[Block]]:
        # A lazy line starts with a letter here, so that it can be nothing but text.
        edges = [content - 1, *(line for line in lazy if line < until), until]
        pieces = (text[start + 1 : stop] for start, stop in pairwise(edges))
        return source.later(lambda: prefix.mark.sub("\n", "x".join(pieces)), content)

    start = content
    while _PLAIN_LINES.fullmatch(text, start, end):
        last = max(start, line_start(text, end))
        if _ONLY_QUOTE_MARKS.fullmatch(text, last, end) or source.ends_paragraph(end + 1, lazy=True):
            return end, children(end)
        lazy.append(start := end + 1)
        end = prefixed_end(source, start, prefix)
    while True:
        while len(lazy) < batch and not source.ends_paragraph(end + 1, lazy=True):
            lazy.append(end + 1)
            end = prefixed_end(source, end + 1, prefix)
        parsed = Block("document", 0, 0, children=children(end))
        for line in lazy:
            position = source.region.real(line)
            holder = parsed.path_to(position)[-1]
            if holder.kind not in ("paragraph", "heading") or holder.start >= position:
                return line - 1, children(line - 1)
        if len(lazy) < batch:
            return end, list(parsed.children)
        batch *= 8


def _quote(source: Reader) -> Block:
    content = source.pos + (2 if source.text.startswith("> ", source.pos) else 1)
    return container(source, "quote", content, _QUOTED_AT_ANY_INDENT if source.mode.mdx else _QUOTED)


def _rule(source: Reader) -> Block | None:
    return source.leaf("rule", source.pos) if _is_rule(source) else None


def _is_rule(source: Reader) -> bool:
    # The first test spares marko's, for the many lines that are list items.
    return not source.text[source.pos + 2 : source.pos + 3].isalnum() and block.ThematicBreak.match(source)


def _list(source: Reader) -> Block | None:
    items: list[Block] = []
    bullet, end = _BULLET.match(source.text, source.pos), source.pos
    while bullet:
        items.append(_item(source, bullet))
        end, sign = source.pos, bullet[1][-1]
        source.skip_blank_lines()
        bullet = None if source.is_at_indented_code else _BULLET.match(source.text, source.pos)
        if bullet and (bullet[1][-1] != sign or (len(bullet[1]) == 1 and _is_rule(source))):
            bullet = None
    source.pos = end
    return Block("list", items[0].start, items[-1].end, children=items) if items else None


def _item(source: Reader, bullet: re.Match[str]) -> Block:
    if bullet[2] is None:
        return container(source, "item", bullet.end(), indented_by(source.indent + len(bullet[0])), bullet[1])
    if _BLANK_LINE.match(source.text, bullet.end()):
        return source.leaf("item", bullet.end(), bullet[1])
    return container(source, "item", bullet.end(), indented_by(source.indent + len(bullet[1]) + 1), bullet[1])


def _list_interrupts(source: Reader, lazy: bool) -> bool:
    bullet = _BULLET.match(source.text, source.pos)
    return bullet is not None and (lazy or (bullet[2] is None and bullet[1][:-1] in ("", "1")))


def _heading(source: Reader) -> Block | None:
    if not (line := block.Heading.match(source)):
        return None
    parsed = block.Heading(line)
    heading = source.leaf("heading", source.pos, parsed.inline_body)
    heading.level = parsed.level
    return heading


def _fence(source: Reader) -> Block | None:
    if not block.FencedCode.match(source):
        return None
    closing = closing_fence(source)
    fence = source.leaf("fence", closing.end() if closing else _last_line(source))
    fence.closed = closing is not None
    return fence


def closing_fence(source: Reader) -> re.Match[str] | None:
    """The line, with the line feed before it, that closes the fence which marko has just matched."""
    marks = source.context.code_info.leading
    return source.search(_closing_fence(marks, source.indent + 3 if source.mode.mdx else 3), source.pos)


@lru_cache(maxsize=256)
def _closing_fence(marks: str, most_indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,{most_indent}}}({marks[0]}{{{len(marks)},}}) *$", re.MULTILINE)


def _last_line(source: Reader) -> int:
    return max(source.pos, len(source.text.rstrip()))


def _html(source: Reader) -> Block | None:
    if not (number := _html_kind(source)):
        return None
    if number not in _HTML_ENDS:
        # The fence that closes a directive ends the HTML inside it too.
        blank = (_BLANK_LINE_OR_COLONS if source.is_open(":") else _BLANK_LINE).search(source.text, source.pos)
        return source.leaf("html", blank.start() if blank else len(source.text))
    closer = source.search(_HTML_ENDS[number], source.pos)
    end = closer.end() if closer else _last_line(source)
    is_comment = number == 2 and not source.text[end : line_end(source.text, end)].strip()
    html = source.leaf("comment" if is_comment else "html", end, "raw")
    html.closed = closer is not None
    return html


def _html_kind(source: Reader) -> int:
    """CommonMark's number for this kind of HTML block, or 0. Kinds 6 and 7 run on to a blank line."""
    number = block.HTMLBlock.match(source)
    return 0 if source.mode.open_html and number >= 6 else number


def _definition(source: Reader) -> Block | None:
    return source.leaf("definition", source.context.linkref_info.end - 1) if block.LinkRefDef.match(source) else None


def read_text(source: Reader) -> Block:
    """Indented code, a paragraph, or what a later line makes of that: a heading with an underline, or a table."""
    text, start = source.text, source.pos
    if source.is_at_indented_code and (code := source.leaf_matching(_INDENTED_LINES, "indented code")):
        return code
    kind: Kind = "paragraph"
    position = start
    while found := _LINE_TO_CHECK.search(text, position):
        end = found.start()
        position = end + 1
        if kind == "paragraph" and (underline := _UNDERLINE.match(text, position)):
            heading = source.leaf("heading", position, " ".join(text[start:end].split()))
            heading.level = 1 if underline[1] else 2
            return heading
        if source.ends_paragraph(position):
            return source.leaf(kind, end)
        if kind == "paragraph" and TABLE_RULE.match(text, position):
            header = line_start(text, end)
            if header > start:
                return source.leaf(kind, header - 1)
            kind = "table"
    return source.leaf(kind, len(text))


ELEMENTS = [
    Element("-_*", _rule, interrupts=True),
    Element(">", _quote, lambda source, lazy: True),
    Element("-+*0123456789", _list, _list_interrupts),
    Element("#", _heading, interrupts=True),
    Element("`~", _fence, interrupts=True),
    Element("<", _html, lambda source, lazy: 0 < _html_kind(source) < 7),
    Element("[", _definition),
]
