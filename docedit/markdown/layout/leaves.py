"""The layout inside each touched paragraph, table, heading, rule and link definition."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docedit.markdown.blocks import Block
from docedit.markdown.inline import without_code
from docedit.markdown.layout.style import LayoutStyle, columns
from docedit.markdown.layout.touched import Relayout, TouchedPage, letters_of
from docedit.markdown.patterns import TASK_BOX
from docedit.markdown.prefixes import blanked, prefix_of_line, without_prefix
from docedit.markdown.tables import cells
from docedit.markdown.tags import BRACES, HTML_TAG
from docedit.text.changeset import ChangeSet, Edit, Span, edited, holder_of
from docedit.text.diff import between, equal_pairs, hunks
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start
from docedit.text.words import UNSPACED

# In characters. No paragraph that a person reads is longer.
_LONGEST_PARAGRAPH = 50_000
_NARROWEST_COLUMN = 3
_DEFINITION = lazy_regex(r"""(\[[^\]\n]+\]:)\s*(\S+)(?:\s+(".*"))?""")
# What is no prose, and stays as it is: tags, templates, attributes, formulas, addresses and escaped characters.
_VERBATIM = lazy_regex(
    rf"\\[^\w\s]|\\_|{HTML_TAG}|<!--(?s:.{{0,3000}}?)-->|\{{[{{%](?s:.{{0,3000}}?)[}}%]\}}|\[\[[^\[\]]*+\]\]"
    r"|(?<!\$)\$(?![\s$])[^$]{1,1000}+(?<!\s)\$|\$\$[^$]{1,1000}+\$\$|(?<=\])\((?:[^()\n]|\([^()\n]*+\))*+\)"
    rf"|(?<=://)[^\s<>\]*]++|{BRACES}"
)
_BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
# No line is broken inside these. An address has been masked by then.
_WHOLE = {
    "prettier": lazy_regex(rf"{_BRACKETS}(?=\0)|!{_BRACKETS}"),
    "mdformat": lazy_regex(rf"{_BRACKETS}(?=\0|\[)(?:{_BRACKETS})?"),
}
# At the start of a line, these words would start a block.
_STARTS_BLOCK = lazy_regex(r">|```|~~~|:::|!!!|(?:[-+*:]|#{1,6}|\d+[.)]|=+|-+)(?:\s|$)")
_ENDS_SENTENCE = lazy_regex(r"[.!?:][\"')*_]*$")
_UNSPACED = lazy_regex(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_TASK_BOX = lazy_regex(f"{TASK_BOX} ")
# Anything but white space, punctuation and what is masked.
_IN_WORD = r"[^\s\x00\x01!-)+-/:-@\[-^`{-~“”‘’«»—–…]"
_EMPHASIS = lazy_regex(rf"(?<!{_IN_WORD})(?P<mark>\*\*|__|\*|_)(?!\s)[^*_]++(?<!\s)(?P=mark)(?!{_IN_WORD})")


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
        yield from _emphasis_edits(text, style)
        if style.formatter or style.wrap != "keep":
            yield from _wrapping_edits(page.text, path, style)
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
    return edited(text, _emphasis_edits(text, style))


def _table_edits(text: str, prefix: str, style: LayoutStyle) -> Iterator[Edit]:
    lines = without_prefix(text, prefix).split("\n")
    header, rule, *body = ([_with_emphasis(cell.strip(" \t"), style) for cell in cells(line)] for line in lines)
    # Which column a stray cell belongs to is for the author to say.
    if any(len(row) != len(rule) for row in (header, *body)) or any(line.lstrip()[:1] == ">" for line in lines):
        return
    widths = [max(_NARROWEST_COLUMN, *map(columns, column)) for column in zip(header, *body, strict=True)]
    is_too_wide = sum(widths) + 3 * len(widths) >= style.width
    if is_too_wide and style.formatter == "prettier" and style.wrap == "never":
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


class _Word(NamedTuple):
    width: int
    # The white space before it, with any prefix, and whether that holds a line break.
    gap: Span
    was_broken: bool = False
    # Whether a line must start here, or must not.
    breaks: bool | None = None


def _masked(text: str) -> str:
    """The same length, with a null character in place of each that is no prose."""
    hidden = without_code(text, "\1")
    return _VERBATIM.sub(lambda found: "\0" * len(found[0]), hidden)


def _emphasis_edits(text: str, style: LayoutStyle) -> Iterator[Edit]:
    """Only a pair that stands clear of words and of other marks means the same with either character."""
    hidden = _masked(text) if style.emphasis or style.strong else ""
    # From the inside out.
    for _ in range(2):
        for pair in _EMPHASIS.finditer(hidden):
            size, (start, end) = len(pair["mark"]), pair.span()
            if wanted := (style.emphasis if size == 1 else style.strong) * size:
                yield from (Edit(start, start + size, wanted), Edit(end - size, end, wanted))
        hidden = _EMPHASIS.sub(lambda pair: "." * len(pair[0]), hidden)


def _wrapping_edits(whole_text: str, path: Sequence[Block], style: LayoutStyle) -> Iterator[Edit]:
    """Over the paragraph's own text."""
    parent, paragraph = path[-2:]
    text, before = paragraph.span.of(whole_text), whole_text[line_start(whole_text, paragraph.start) : paragraph.start]
    # A paragraph may share its line with a tag.
    if prefix_of_line(before) != before or whole_text[paragraph.end : paragraph.end + 1].strip("\n"):
        return
    prefix, column = blanked(before), columns(before.expandtabs(4))
    if parent.kind == "item" and parent.children[0] is paragraph:
        if style.formatter == "prettier" and _TASK_BOX.match(text):
            prefix += " " * 4
        elif style.formatter == "mdformat":
            prefix += " " * (style.indent - (paragraph.start - parent.start))
    words, joins = _words(text, prefix, style)
    yield from joins
    column, has_overflowed = column + words[0].width, False
    for index, word in enumerate(words[1:], 1):
        breaks = word.breaks
        if breaks is None:
            overflows = column + _width_until_break(words, index) > style.width
            # The rest of a line that was too long runs on into the next, unless that starts a new sentence.
            runs_on = has_overflowed and not _ENDS_SENTENCE.search(text[max(0, word.gap.start - 4) : word.gap.start])
            stays = word.was_broken and (style.wrap == "keep" or (style.wrap == "limit" and not runs_on))
            breaks = stays or (overflows and style.wrap in ("fill", "limit"))
        if breaks:
            has_overflowed = not word.was_broken
        if not word.breaks and (style.formatter or breaks != word.was_broken):
            yield Edit(*word.gap, f"\n{prefix}" if breaks else " ")
        column = (columns(prefix.expandtabs(4)) if breaks else column + 1) + word.width
    if style.formatter:
        yield Edit(len(text.rstrip(" \t")), len(text), "")


def _words(text: str, prefix: str, style: LayoutStyle) -> tuple[list[_Word], list[Edit]]:
    """With the edits that put a link or a piece of code on one line."""
    hidden, text = _masked(text), text.rstrip(" \t")
    whole = [Span(*link.span()) for link in _WHOLE[style.formatter or "prettier"].finditer(hidden)]
    # mdformat counts characters.
    measure = len if style.formatter == "mdformat" else columns
    gaps = re.finditer(rf"[ \t]*+\n(?:[ \t]*+>){{0,{prefix.count('>')}}}[ \t]*+|[ \t]++", text)
    words, joins, start = [_Word(0, Span(0, 0))], [], 0
    for gap in gaps:
        span, is_broken = Span(*gap.span()), "\n" in gap[0]
        words[-1] = words[-1]._replace(width=words[-1].width + measure(text[start : span.start]))
        start, mask = span.end, hidden[span.end - 1]
        if mask in "\0\1" and not is_broken:
            start = span.start
        elif is_broken and _must_stay_broken(text, gap, mask):
            words.append(_Word(0, span, was_broken=True, breaks=True))
        elif mask == "\1" or holder_of(span, whole):
            if is_broken and style.wrap in ("keep", "limit"):
                words.append(_Word(0, span, was_broken=True, breaks=True))
            else:
                joins.append(Edit(*span, " "))
                words[-1] = words[-1]._replace(width=words[-1].width + 1)
        else:
            starts_block = not is_broken and _STARTS_BLOCK.match(text, span.end)
            words.append(_Word(0, span, is_broken, False if starts_block or text[span.start - 1] == "\\" else None))
    words[-1] = words[-1]._replace(width=words[-1].width + measure(text[start:]))
    return words, joins


def _must_stay_broken(text: str, gap: re.Match[str], mask: str) -> bool:
    """A hard break, a break inside a tag, or one where a space would show in a script that has none."""
    before, after = text[gap.start() - 1], text[gap.end() : gap.end() + 1]
    if "  \n" in gap[0] or before == "\\" or mask == "\0":
        return True
    return not (before + after).isascii() and bool(_UNSPACED.match(before) and _UNSPACED.match(after))


def _width_until_break(words: Sequence[_Word], index: int) -> int:
    """Of this word and those that cannot be parted from it, each with its space."""
    end = index + 1
    while end < len(words) and words[end].breaks is False:
        end += 1
    return sum(word.width + 1 for word in words[index:end])


def formatted_layouts(page: TouchedPage, formatted: str) -> Iterator[Relayout]:
    """Takes from a formatter's output only what it did to the touched blocks. They are paired by their letters."""
    texts = page.structure, page.structure.revised(formatted)
    ours, theirs = (list(structure.root.leaves_near(Span(0, len(structure.text)))) for structure in texts)
    unlike = hunks([letters_of(leaf, page.text) for leaf in ours], [letters_of(leaf, formatted) for leaf in theirs])
    pairs = {ours[left]: theirs[right] for left, right in equal_pairs(unlike, len(ours))}
    for *_, leaf in page.leaves:
        if twin := pairs.get(leaf):
            old, new = leaf.span.of(page.text), twin.span.of(formatted)
            # Its later lines would not fit a list that the formatter has indented anew.
            if leaf.start - line_start(page.text, leaf.start) == twin.start - line_start(formatted, twin.start):
                yield Relayout(leaf.span, [edit.shifted(leaf.start) for edit in between(old, new).edits])
