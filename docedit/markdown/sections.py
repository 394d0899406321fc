"""Where each heading's section starts and ends."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docedit.markdown.blocks import Block
from docedit.markdown.tags import tags_in
from docedit.text.changeset import Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start

_MAY_HOLD_HEADING = lazy_regex(r"\n[ \t]*(?:#|[=-]+[ \t]*$)", re.MULTILINE)
# MyST's and kramdown's attributes, on a line of their own.
_ATTRIBUTES = lazy_regex(r"\{:? *#[^{}\n]+\}")


class Section(NamedTuple):
    """A heading and all that follows it in its container, subsections too.

    Level 0 is the text before the first heading.
    """

    level: int
    title: str
    # From its labels, if it has any, up to the next section or the end of its container.
    span: Span
    # Where the heading's last line ends, and where the first subsection starts.
    body_start: int
    own_end: int
    heading: Block | None = None
    # The blocks of its container. Its own are `siblings[first:stop]`: labels, heading, body.
    # What stands just before the next heading, such as a comment or a rule, comes after `stop`.
    siblings: Sequence[Block] = ()
    first: int = 0
    stop: int = 0

    @property
    def blocks(self) -> Sequence[Block]:
        return self.siblings[self.first : self.stop]

    @property
    def body(self) -> Sequence[Block]:
        blocks = self.blocks
        return blocks[blocks.index(self.heading) + 1 :] if self.heading else blocks

    @property
    def below(self) -> Block | None:
        return self.siblings[self.stop] if self.stop < len(self.siblings) else None

    @property
    def rule_below(self) -> Block | None:
        return self.below if self.below and self.below.kind == "rule" else None

    @property
    def rule_above(self) -> Block | None:
        return above if self.first and (above := self.siblings[self.first - 1]).kind == "rule" else None

    @property
    def spare_rule(self) -> Block | None:
        """The one above, if without the section it would part nothing from nothing."""
        return self.rule_above if self.rule_below or not self.below else None


def sections_of(document: Block, text: str) -> list[Section]:
    sections = sorted(_sections_in(document, text), key=lambda section: section.span.start)
    top = (section.span.start for section in sections if section.siblings is document.children)
    opening_end = next(top, len(text))
    if opening_end or not sections:
        own_end = sections[0].span.start if sections else len(text)
        sections.insert(0, Section(0, "", Span(0, opening_end), 0, own_end))
    return sections


def _sections_in(container: Block, text: str) -> Iterator[Section]:
    """A heading in a list or a quote starts no section."""
    blocks = container.children
    # By level: the index at which a section of that level would end.
    ends = [len(blocks) - (container.kind == "wrapper")] * 7
    for index in range(len(blocks) - 1, -1, -1):
        block = blocks[index]
        if block.kind == "heading":
            yield _section(container, text, index, ends[block.level], ends[6])
            ends[block.level :] = [_first_label(blocks, text, index)] * (7 - block.level)
        elif block.kind == "tag" and any(tag.role == "divides" for tag in tags_in(block.span.of(text))):
            ends = [index] * 7
        elif block.kind in ("wrapper", "admonition") and _MAY_HOLD_HEADING.search(text, block.start, block.end):
            yield from _sections_in(block, text)


def _section(container: Block, text: str, index: int, end: int, own_end: int) -> Section:
    blocks = container.children
    heading, first, stop = blocks[index], _first_label(blocks, text, index), end
    if end < len(blocks) and (blocks[end].kind == "heading" or _is_label(blocks[end], text)):
        while stop > index + 1 and (blocks[stop - 1].kind in ("comment", "rule") or _is_label(blocks[stop - 1], text)):
            stop -= 1
    else:
        # A comment at the very end, such as the end of a lock or a linter's switch, is the page's.
        while stop > index + 1 and blocks[stop - 1].kind == "comment":
            stop -= 1

    def start_of(index: int) -> int:
        if index == len(blocks):
            return min(len(text), container.end + 1)
        line = line_start(text, blocks[index].start)
        return line if not index or line > blocks[index - 1].end else blocks[index].start

    span, body_start = Span(start_of(first), start_of(end)), min(len(text), heading.end + 1)
    return Section(heading.level, heading.name, span, body_start, start_of(own_end), heading, blocks, first, stop)


def _first_label(blocks: Sequence[Block], text: str, heading: int) -> int:
    first = heading
    while first and _is_label(blocks[first - 1], text):
        first -= 1
    return first


def _is_label(block: Block, text: str) -> bool:
    if block.kind == "paragraph":
        return bool(_ATTRIBUTES.fullmatch(text, block.start, block.end))
    return block.kind == "label"


def at_level(text: str, heading: Block, level: int) -> Edit:
    if "\n" not in heading.span.of(text):
        return Edit(heading.start, heading.start + heading.level, "#" * level)
    if level > 2:
        return Edit(*heading.span, f"{'#' * level} {' '.join(heading.name.split())}")
    underline = Span(line_start(text, heading.end), heading.end)
    return Edit(*underline, re.sub("[=-]", "=-"[level - 1], underline.of(text)))
