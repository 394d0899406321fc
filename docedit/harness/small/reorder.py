"""Moving and sorting. The model only says what goes where, since it would drop and repeat text."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from rapidfuzz import fuzz

from docedit.harness.small.assignment import Assignment, Declined, Result, Unclear, replacement
from docedit.harness.small.calls import Line, numbered
from docedit.harness.small.intent import Intent
from docedit.harness.small.parts import header, part_at_marker, parts, refill, series
from docedit.harness.small.passages import candidates, heading_line, named_in_full, target
from docedit.harness.small.terms import plain, terms
from docedit.markdown.sections import Section
from docedit.markdown.tables import cells

Movable = TypeVar("Movable")

_UNCLEAR = (
    "It is not clear what to move where. A small model can move a section, or an item within its list, "
    "to the top, to the end, or before or after another."
)
_WORDS_IN_NAME = 8

_QUANTITY = re.compile(r"(?P<before>[^\w-]*)(?P<value>-?\d+(?:,\d{3})*(?:\.\d+)?)(?P<after>\D*)")
# Where the instruction holds some titles, even misspelt, the model picks among those. Out of 100.
_ALIKE = 80
_SURE = 0.6
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")


def move(assignment: Assignment, intent: Intent) -> Result:
    """A section, or a sentence, item or row within its passage."""
    return _move_section(assignment) if intent.extent == "section" else _move_part(assignment, intent)


def _move_section(assignment: Assignment) -> Result:
    own = assignment.section if assignment.section and assignment.section.level else None
    named = ({own.title: own} if own else {}) | candidates(assignment)
    section, position, beside = _read(assignment, named, own, partial(_of_same_level, assignment))
    # The marker's own section is the model's guess when it has missed a title.
    if section == own and any(mentioned not in (section, beside) for mentioned in named_in_full(assignment)):
        raise Declined(_UNCLEAR)
    peers = _of_same_level(assignment, section)
    if position == "swap":
        assert beside
        if beside not in peers or abs(peers.index(beside) - peers.index(section)) != 1:
            raise Declined("A small model can only swap sections that are neighbours. Move one at a time.")
        position = "before" if beside.span < section.span else "after"
    beside = beside or _first_or_last(peers, position)
    if section.span.overlaps(beside.span):
        raise Declined(_UNCLEAR if beside != section else "The section is already there.")
    operation = {
        "op": "move_section",
        "heading": heading_line(section),
        "position": position,
        "anchor": heading_line(beside),
    }
    return Result(f"Moved the section “{section.title}” {position} “{beside.title}”.", [operation])


def _of_same_level(assignment: Assignment, section: Section) -> list[Section]:
    return [peer for peer in assignment.sections if peer.level == section.level]


def _move_part(assignment: Assignment, intent: Intent) -> Result:
    if intent.extent == "whole":
        raise Declined(_UNCLEAR)
    passage = target(assignment, intent)
    slots = parts(assignment.text, passage)
    named = {" ".join(plain(slot.of(assignment.text)).split()[:_WORDS_IN_NAME]): slot for slot in slots}
    if not 1 < len(named) == len(slots):
        raise Declined(_UNCLEAR)
    # As in "put this at the end of Fares". Moving it to the end of its own list would be wrong.
    elsewhere = terms(assignment.instruction) - terms(passage.span.of(assignment.text))
    sections = (section for section in assignment.sections if not section.span.overlaps(passage.span))
    if any(set() < terms(section.title) <= elsewhere for section in sections):
        raise Declined(_UNCLEAR)
    part, position, beside = _read(assignment, named, part_at_marker(assignment, slots), lambda _: slots)
    if position == "swap":
        assert beside
        others = [{part: beside, beside: part}.get(span, span) for span in slots]
    else:
        others = [span for span in slots if span != part]
        others.insert(others.index(beside or _first_or_last(others, position)) + (position == "after"), part)
    if others == slots:
        raise Declined("It is already there.")
    return Result(
        f"Reordered a {passage.kind}.", [replacement(assignment.text, refill(assignment.text, slots, others))]
    )


def _read(
    assignment: Assignment,
    movables: Mapping[str, Movable],
    at_marker: Movable | None,
    peers: Callable[[Movable], Sequence[Movable]],
) -> tuple[Movable, str, Movable | None]:
    """What moves, "before", "after" or "swap", and beside what. None stands for all the others."""
    line = Line(assignment, "move", numbered(movables))
    name = line.pick([*movables, "this", "none"])
    moved = at_marker if name == "this" else movables.get(name)
    if moved is None:
        raise Declined(_UNCLEAR)
    position, _ = line.label(("first", "last", "before", "after", "swap", "up", "down"))
    if position in ("up", "down"):
        row = peers(moved)
        index = row.index(moved) + (1 if position == "down" else -1)
        if not 0 <= index < len(row):
            raise Declined(f"It cannot go any further {position}.")
        return moved, "swap", row[index]
    if position in ("first", "last"):
        return moved, "before" if position == "first" else "after", None
    line.write(";")
    others = [other for other in movables if movables[other] != moved]
    anchor = line.pick([*others, "none"], after="\n")
    if anchor not in others:
        raise Declined(_UNCLEAR)
    return moved, position, movables[anchor]


def _first_or_last(movables: Sequence[Movable], position: str) -> Movable:
    return movables[0] if position == "before" else movables[-1]


def sort(assignment: Assignment, intent: Intent) -> Result:
    """A list, a table, or a series at the end of a paragraph."""
    passage = target(assignment, intent)
    slots = series(assignment.text, passage) if passage.kind == "paragraph" else parts(assignment.text, passage)
    if not slots:
        raise Declined("A small model can only sort a whole list or table, or a series that follows a colon.")
    values = [slot.of(assignment.text) for slot in slots]
    titles = [title.strip() for title in header(assignment.text, passage)] if passage.kind == "table" else ["name"]
    line, instruction = Line(assignment, "sort", titles), assignment.instruction.casefold()
    named = [title for title in titles if title and fuzz.partial_ratio(title.casefold(), instruction) >= _ALIKE]
    column = line.pick([*(named or titles), "other"])
    if column not in titles:
        raise Declined("A small model can only sort alphabetically, by number, or by a column that you name.")
    if passage.kind == "table":
        values = ["".join(cells(row)[titles.index(column) :][:1]) for row in values]
    direction, certainty = line.label(("unknown", "ascending", "descending"))
    if direction == "unknown" or certainty < _SURE:
        raise Unclear("Should the order be ascending or descending?")
    keys = dict(zip(slots, _keys([value.strip(" *_`[") for value in values]), strict=True))
    order = sorted(slots, key=keys.__getitem__, reverse=direction == "descending")
    if order == slots:
        raise Declined(f"The {passage.kind} is already in that order.")
    return Result(f"Sorted a {passage.kind}.", [replacement(assignment.text, refill(assignment.text, slots, order))])


def _keys(values: list[str]) -> list[tuple[float, str]]:
    quantities = [match for value in values if (match := _QUANTITY.fullmatch(value))]
    units = {(quantity["before"], quantity["after"].rstrip("s")) for quantity in quantities}
    if len(quantities) == len(values) and len(units) == 1:
        return [(float(quantity["value"].replace(",", "")), "") for quantity in quantities]
    if any(re.match(r"\W*\d", value) and not _ISO_DATE.match(value) for value in values):
        raise Declined("The entries mix units or formats, so they cannot be compared safely.")
    # Padding puts "v9" before "v10"; decomposing puts "é" with "e".
    plain = (unicodedata.normalize("NFKD", value).casefold() for value in values)
    return [(0, re.sub(r"\d+", lambda digits: digits[0].zfill(20), value)) for value in plain]
