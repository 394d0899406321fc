"""Moving a section, or a sentence, item or row within its passage. The model says what and where; the program moves."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from docedit.harness.small.assignment import Assignment, Declined, Result
from docedit.harness.small.calls import Line, numbered
from docedit.harness.small.intent import Intent
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import part_at_marker, parts, refill
from docedit.harness.small.passages import target
from docedit.harness.small.sections import candidates, heading_line, named_in_full
from docedit.harness.small.terms import plain, terms
from docedit.markdown.sections import Section

Thing = TypeVar("Thing")

_UNCLEAR = (
    "It is not clear what to move where. A small model can move a section, or an item within its list, "
    "to the top, to the end, or before or after another."
)
_WORDS_IN_NAME = 8


def move(assignment: Assignment, intent: Intent) -> Result:
    return _move_section(assignment) if intent.extent == "section" else _move_part(assignment, intent)


def _move_section(assignment: Assignment) -> Result:
    own = assignment.section if assignment.section and assignment.section.level else None
    named = ({own.title: own} if own else {}) | candidates(assignment)
    section, position, beside = _read(assignment, named, own, partial(_of_same_level, assignment))
    # The marker's own section is the model's guess when it has missed a title.
    if section == own and any(one not in (section, beside) for one in named_in_full(assignment)):
        raise Declined(_UNCLEAR)
    peers = _of_same_level(assignment, section)
    if position == "swap":
        assert beside
        if beside not in peers or abs(peers.index(beside) - peers.index(section)) != 1:
            raise Declined("A small model can only swap sections that are neighbours. Move one at a time.")
        position = "before" if beside.span < section.span else "after"
    beside = beside or _at_the_edge(peers, position)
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
    return [one for one in assignment.document.structure.sections if one.level == section.level]


def _move_part(assignment: Assignment, intent: Intent) -> Result:
    if intent.extent == "whole":
        raise Declined(_UNCLEAR)
    passage = target(assignment, intent)
    slots = parts(assignment.text, passage)
    named = {" ".join(plain(slot.of(assignment.text)).split()[:_WORDS_IN_NAME]): slot for slot in slots}
    if not 1 < len(named) == len(slots):
        raise Declined(_UNCLEAR)
    # As in "put this at the end of Fares". Moving it to the end of its own list would be wrong.
    elsewhere = terms(assignment.wish) - terms(passage.span.of(assignment.text))
    sections = (one for one in assignment.document.structure.sections if not one.span.overlaps(passage.span))
    if any(set() < terms(one.title) <= elsewhere for one in sections):
        raise Declined(_UNCLEAR)
    part, position, beside = _read(assignment, named, part_at_marker(assignment, slots), lambda _: slots)
    if position == "swap":
        assert beside
        others = [{part: beside, beside: part}.get(span, span) for span in slots]
    else:
        others = [span for span in slots if span != part]
        others.insert(others.index(beside or _at_the_edge(others, position)) + (position == "after"), part)
    if others == slots:
        raise Declined("It is already there.")
    return Result(
        f"Reordered a {passage.kind}.", [replacement(assignment.text, refill(assignment.text, slots, others))]
    )


def _read(
    assignment: Assignment,
    things: Mapping[str, Thing],
    at_marker: Thing | None,
    peers: Callable[[Thing], Sequence[Thing]],
) -> tuple[Thing, str, Thing | None]:
    """What moves, "before", "after" or "swap", and beside what. None stands for all the others."""
    line = Line(assignment, "move", numbered(things))
    name = line.pick([*things, "this", "none"])
    thing = at_marker if name == "this" else things.get(name)
    if thing is None:
        raise Declined(_UNCLEAR)
    position, _ = line.label(("first", "last", "before", "after", "swap", "up", "down"))
    if position in ("up", "down"):
        row = peers(thing)
        index = row.index(thing) + (1 if position == "down" else -1)
        if not 0 <= index < len(row):
            raise Declined(f"It cannot go any further {position}.")
        return thing, "swap", row[index]
    if position in ("first", "last"):
        return thing, "before" if position == "first" else "after", None
    line.write(";")
    others = [other for other in things if things[other] != thing]
    anchor = line.pick([*others, "none"], after="\n")
    if anchor not in others:
        raise Declined(_UNCLEAR)
    return thing, position, things[anchor]


def _at_the_edge(things: Sequence[Thing], position: str) -> Thing:
    return things[0] if position == "before" else things[-1]
