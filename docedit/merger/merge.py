"""The merger's one entry: operations in, one checked ChangeSet out."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.revision import Revision
from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.merger.accounting import Tasks, sparing_markers, tidying
from docedit.merger.operations import Operation
from docedit.merger.place.limits import trespasses
from docedit.merger.place.neighbours import protecting_neighbours
from docedit.merger.place.order import Ordering, plan
from docedit.merger.place.placer import Placer
from docedit.merger.result import AppliedChange, applied_changes
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage
from docedit.text.changeset import ChangeSet, Edit, Span


@dataclass(frozen=True)
class Merged:
    # Over `document.text`, with the dealt-with markers taken out. Empty when the reply was refused.
    changes: ChangeSet
    result: Document
    accepted: bool
    problems: Sequence[Diagnostic] = ()
    applied: Sequence[AppliedChange] = ()
    dealt_with: frozenset[int] = field(default_factory=frozenset)

    @cached_property
    def changes_by_task(self) -> dict[int, list[int]]:
        """The numbers of those that serve it."""
        numbers: dict[int, list[int]] = {}
        for change in self.applied:
            for task in change.tasks:
                numbers.setdefault(task, []).append(change.operation.number)
        return numbers


def merge(document: Document, operations: Sequence[Operation], rules: Rules) -> Merged:
    """All or nothing."""
    try:
        return _merge(document, [operation.within(rules.name) for operation in operations], rules)
    except TooDeepError as error:
        return refusal(document, [Diagnostic("too deep", str(error))])


def _merge(document: Document, operations: list[Operation], rules: Rules) -> Merged:
    placer = Placer(document, rules)
    planned = plan(placer, operations)
    if problems := [*planned.problems, *trespasses(document, rules, planned.placements)]:
        return refusal(document, problems)
    merged = _fitted(document, planned, rules)
    if damage := [problem for problem in merged.problems if problem.blocks(rules.force)]:
        return refusal(document, _blamed(placer, operations, damage))
    return merged


def _fitted(document: Document, planned: Ordering, rules: Rules) -> Merged:
    """The plan carried out, with a blank line or an indent added where that alone keeps its neighbours whole."""
    merged = _finish(document, planned, rules)
    if not any(problem.kind in ("structure", "open fence") for problem in merged.problems):
        return merged
    edited = document.revised(planned.changes.apply(document.text))
    additions = protecting_neighbours(Revision(document, edited, planned.changes, _named(planned)))
    if not additions or additions.length != planned.changes.new_length:
        return merged
    back, placements = planned.changes.invert(document.text), list(planned.placements)
    for addition in additions.edits:
        # It belongs to the change that is nearest above, so that the two are undone together.
        position = back.map_position(addition.start, "before")
        owner = min(range(len(placements)), key=lambda index: _distance(placements[index].edits, position))
        placements[owner] = replace(placements[owner], edits=(*placements[owner].edits, Edit(position, position, "")))
    second = _finish(document, Ordering(planned.changes.compose(additions), placements), rules)
    return merged if any(problem.severity != "warning" for problem in second.problems) else second


def _distance(edits: Sequence[Edit], position: int) -> float:
    return min((max(0, position - edit.end) for edit in edits if edit.start <= position + 1), default=math.inf)


def _named(planned: Ordering) -> list[Span]:
    return [span for placed in planned.placements for span in (placed.anchor, placed.joins) if span]


def _finish(document: Document, planned: Ordering, rules: Rules) -> Merged:
    tasks = Tasks(document, rules)
    served = {placed.operation.number: tasks.served_by(placed) for placed in planned.placements}
    dealt_with = rules.served.union(*served.values()) - rules.held
    edits = sparing_markers(document, planned.changes, dealt_with)
    tidy = tidying(document, edits, dealt_with)
    changes = edits.compose(tidy.changes) if tidy.changes else edits
    result = document.revised(document.source.to_raw(changes).apply(document.source.raw))
    if result.text != changes.apply(document.text):
        message = "it would join a carriage return and a line feed that stand apart, or start the file with a BOM"
        return refusal(document, [Diagnostic("line endings", message)])
    problems = new_damage(Revision(document, result, changes, _named(planned)), rules.project) if changes else []
    applied = applied_changes(document, planned.placements, served, edits, tidy)
    return Merged(changes, result, True, problems, applied, dealt_with)


def _blamed(placer: Placer, operations: list[Operation], problems: list[Diagnostic]) -> list[Diagnostic]:
    """Name the change behind the first error: halve the list to find the one whose arrival brings it."""

    def is_faulty(count: int) -> bool:
        merged = _fitted(placer.document, plan(placer, operations[:count]), placer.rules)
        return any(problem.kind == problems[0].kind for problem in merged.problems)

    culprit = operations[bisect_left(range(1, len(operations)), True, key=is_faulty)]
    return [replace(problems[0], changes=(culprit.number,))]


def refusal(document: Document, problems: Sequence[Diagnostic]) -> Merged:
    return Merged(ChangeSet(len(document.text)), document, False, problems)
