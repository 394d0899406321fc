"""The sentences of a paragraph, the items of a list and the rows of a table, and which one an instruction means."""

import re
from collections.abc import Sequence
from itertools import pairwise

from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import Line
from docedit.harness.small.passages import Passage
from docedit.harness.small.terms import best_match, plain, terms
from docedit.markdown.prefixes import ITEM_PREFIX
from docedit.markdown.tables import TABLE_RULE, cells
from docedit.text.changeset import Edit, Span
from docedit.text.words import sentence_spans

_SERIES = re.compile(r":\**\s+((?:[^,.:;()]{1,40},\s)+[^,.:;()]{1,60}?)\.?\Z")
_SERIES_GAP = re.compile(r",?\s(?:and|or|&)\s(?=[^,]*\Z)|,\s")

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_SURE = 0.5
_UNCLEAR = "It is not clear which sentence or item is meant. Put the marker straight after it, and say “this one”."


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
    bullet = ITEM_PREFIX.match(item.of(text))
    return Span(item.start + (bullet.end() if bullet else 0), item.end)


def part_by_position(assignment: Assignment, spans: Sequence[Span]) -> Span | None:
    """For an instruction that is about one of them. None if it says what that one holds, and not where it is."""
    if len(spans) == 1:
        return spans[0]
    position, certainty = Line(assignment, "position").label((*_ORDINALS, "last", "this", "about"))
    if position == "about":
        return None
    counted = dict(zip(_ORDINALS, spans, strict=False))
    part = (counted | {"last": spans[-1], "this": part_at_marker(assignment, spans)}).get(position)
    if part is None or certainty < _SURE:
        raise Declined(_UNCLEAR)
    shares_a_word = terms(assignment.instruction) & terms(part.of(assignment.text))
    if position == "this" and not shares_a_word and _best_fit(assignment, spans):
        raise Declined(_UNCLEAR)
    return part


def part_described(assignment: Assignment, spans: Sequence[Span]) -> Span:
    """By shared words, since a small model often picks the wrong one. So this must not choose what to delete."""
    part = _best_fit(assignment, spans)
    if part is None:
        raise Declined(_UNCLEAR)
    return part


def _best_fit(assignment: Assignment, spans: Sequence[Span]) -> Span | None:
    return best_match(terms(assignment.instruction), [(span, plain(span.of(assignment.text))) for span in spans])


def part_pointed_at(assignment: Assignment, spans: Sequence[Span]) -> Span | None:
    """The one that holds the words that the instruction quotes, or that a marker inside the passage follows."""
    quoting = [
        span for span in spans if any(quote in span.of(assignment.text).casefold() for quote in assignment.quotes)
    ]
    if quoting:
        return quoting[0] if len(quoting) == 1 else None
    is_inside = (
        assignment.position is not None and bool(spans) and spans[0].start < assignment.position < spans[-1].start
    )
    return part_at_marker(assignment, spans) if is_inside else None
