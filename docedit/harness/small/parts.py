"""The sentences of a paragraph, the items of a list, and the rows and cells of a table."""

import re
from collections.abc import Sequence
from itertools import pairwise

from docedit.harness.small.assignment import Assignment
from docedit.harness.small.passages import Passage
from docedit.markdown.tables import TABLE_RULE, cells
from docedit.text.changeset import Edit, Span
from docedit.text.words import sentence_spans

_SERIES = re.compile(r":\**\s+((?:[^,.:;()]{1,40},\s)+[^,.:;()]{1,60}?)\.?\Z")
_SERIES_GAP = re.compile(r",?\s(?:and|or|&)\s(?=[^,]*\Z)|,\s")
_BULLET = re.compile(r"\S+[ \t]*")


def parts(text: str, passage: Passage) -> list[Span]:
    """An item comes without its bullet and with all that is nested in it. A table's header is not a part."""
    start, end = passage.span
    if passage.kind == "paragraph":
        found = sentence_spans(text[start:end], wrapped=True)
        return [Span(start + sentence.start, start + sentence.end) for sentence in found]
    if passage.kind == "list":
        return [_without_bullet(text, item) for item in passage.items]
    if passage.kind == "table" and (rule := TABLE_RULE.search(text, start, end)):
        return [Span(*row.span()) for row in re.compile(r".*\|.*").finditer(text, rule.end(), end)]
    return []


def series(text: str, paragraph: Passage) -> list[Span]:
    """The entries of "Crew: Ana, Raj and Lee" at the end of a paragraph."""
    found = _SERIES.search(text, *paragraph.span)
    if found is None:
        return []
    gaps = [gap.span() for gap in _SERIES_GAP.finditer(text, *found.span(1))]
    return [Span(left[1], right[0]) for left, right in pairwise([(0, found.start(1)), *gaps, (found.end(1), 0)])]


def part_at_marker(assignment: Assignment, spans: Sequence[Span]) -> Span | None:
    """The part that an inline marker stands in or straight after."""
    if assignment.position is None or not assignment.inline:
        return None
    return next((span for span in spans if assignment.position <= span.end), None)


def refill(text: str, slots: Sequence[Span], order: Sequence[Span]) -> Edit:
    """Put the parts in this order. Bullets and numbering stay where they are, and spare ones go from the end."""
    gaps = ["", *(text[left.end : right.start] for left, right in pairwise(slots))]
    filled = "".join(gap + span.of(text) for gap, span in zip(gaps, order, strict=False))
    return Edit(slots[0].start, slots[-1].end, filled)


def header(text: str, table: Passage) -> list[str]:
    rule = TABLE_RULE.search(text, *table.span)
    return cells(text[table.span.start : rule.start()].rstrip("\n").rpartition("\n")[2]) if rule else []


def _without_bullet(text: str, item: Span) -> Span:
    bullet = _BULLET.match(text, *item)
    return Span(bullet.end() if bullet else item.start, item.end)
