"""Moving a section, or a sentence, item or row within its passage. The model says what and where; the program moves."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from docedit.harness.small.calls import Line
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import part_at_marker, parts, plain, refill
from docedit.harness.small.passages import target
from docedit.harness.small.plan import Plan
from docedit.harness.small.sections import candidates, heading_line

Thing = TypeVar("Thing")

_UNCLEAR = (
    "It is not clear what to move where. A small model can move a section, or an item within its list, "
    "to the top, to the end, or before or after another."
)
_WORDS_IN_NAME = 8


def move(job: Job, plan: Plan) -> Result:
    return _move_section(job) if plan.extent == "section" else _move_part(job, plan)


def _move_section(job: Job) -> Result:
    own = job.section if job.section and job.section.level else None
    section, position, beside = _read(job, ({own.title: own} if own else {}) | candidates(job), own)
    peers = [one for one in job.document.structure.sections if one.level == section.level]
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


def _move_part(job: Job, plan: Plan) -> Result:
    if plan.extent == "whole":
        raise Declined(_UNCLEAR)
    passage = target(job, plan)
    slots = parts(job.text, passage)
    named = {" ".join(plain(slot.of(job.text)).split()[:_WORDS_IN_NAME]): slot for slot in slots}
    if not 1 < len(named) == len(slots):
        raise Declined(_UNCLEAR)
    part, position, beside = _read(job, named, part_at_marker(job, slots))
    if position == "swap":
        assert beside
        others = [{part: beside, beside: part}.get(span, span) for span in slots]
    else:
        others = [span for span in slots if span != part]
        others.insert(others.index(beside or _at_the_edge(others, position)) + (position == "after"), part)
    if others == slots:
        raise Declined("It is already there.")
    return Result(f"Reordered a {passage.kind}.", [replacement(job.text, refill(job.text, slots, others))])


def _read(job: Job, things: Mapping[str, Thing], at_marker: Thing | None) -> tuple[Thing, str, Thing | None]:
    """What moves, "before", "after" or "swap", and beside what. None stands for all the others."""
    line = Line(job, "move", [f"{number}. {name}" for number, name in enumerate(things, 1)])
    name = line.pick([*things, "this", "none"])
    thing = at_marker if name == "this" else things.get(name)
    if thing is None:
        raise Declined(_UNCLEAR)
    position, _ = line.label(("first", "last", "before", "after", "swap"))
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
