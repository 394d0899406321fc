"""The merger's one entry: operations in, one checked ChangeSet out."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.merger.accounting import sparing_markers, tasks_served, tidying
from docedit.merger.operations import Operation
from docedit.merger.place.limits import trespasses
from docedit.merger.place.order import Plan, plan
from docedit.merger.place.placer import Placer
from docedit.merger.problems import Problem
from docedit.merger.result import AppliedChange, applied_changes
from docedit.merger.revision import Revision
from docedit.merger.rules import Rules
from docedit.merger.validate import validate
from docedit.text.changeset import ChangeSet


@dataclass(frozen=True)
class Merged:
    # Over `document.text`, with the dealt-with markers taken out. Empty when the reply was refused.
    changes: ChangeSet
    result: Document
    accepted: bool
    problems: Sequence[Problem] = ()
    applied: Sequence[AppliedChange] = ()
    dealt_with: frozenset[int] = field(default_factory=frozenset)


def merge(document: Document, operations: Sequence[Operation], rules: Rules) -> Merged:
    """All or nothing, unless the rules say `partial`."""
    try:
        return _merge(document, operations, rules)
    except TooDeepError as error:
        return refusal(document, [Problem("too deep", str(error))])


def _merge(document: Document, operations: Sequence[Operation], rules: Rules) -> Merged:
    placer = Placer(document, rules)
    problems: list[Problem] = []
    fitting = list(operations)
    while True:
        planned = plan(placer, fitting)
        found = [*planned.problems, *trespasses(document, rules, planned.placements)]
        if not found:
            merged = _finish(document, planned, _holding_back(document, rules, operations, fitting))
            found = [problem for problem in merged.problems if _blocks(problem, rules)]
            if not found:
                return replace(merged, problems=[*problems, *merged.problems])
            found = _blamed(placer, fitting, found)
        problems += found
        unfit = {number for problem in found for number in problem.changes}
        fitting = [operation for operation in fitting if operation.number not in unfit]
        if not (rules.partial and unfit and fitting):
            return refusal(document, problems)


def _blocks(problem: Problem, rules: Rules) -> bool:
    return problem.severity == "refusal" or (problem.severity == "error" and not rules.force)


def _holding_back(document: Document, rules: Rules, asked: Sequence[Operation], fitting: list[Operation]) -> Rules:
    """A marker stays if a change that may be its own was left out."""
    numbers = {operation.number for operation in fitting}
    named = {operation.marker for operation in asked if operation.number not in numbers}
    held = rules.tasks & named if named <= rules.tasks else {marker.number for marker in document.markers} | rules.tasks
    return replace(rules, held=rules.held | held)


def _finish(document: Document, planned: Plan, rules: Rules) -> Merged:
    served = {placed.operation.number: tasks_served(document, rules, placed) for placed in planned.placements}
    dealt_with = frozenset[int]().union(*served.values()) - rules.held
    edits = sparing_markers(document, planned.changes, dealt_with)
    tidy = tidying(document, edits, dealt_with)
    changes = edits.compose(tidy.changes) if tidy.changes else edits
    result = document.revised(document.source.to_raw(changes).apply(document.source.raw))
    if result.text != changes.apply(document.text):
        message = "it would join a carriage return and a line feed that stand apart, or start the file with a BOM"
        return refusal(document, [Problem("line endings", message)])
    problems = validate(Revision(document, result, changes)) if changes else []
    applied = applied_changes(document, planned.placements, served, edits, tidy)
    return Merged(changes, result, True, problems, applied, dealt_with)


def _blamed(placer: Placer, operations: list[Operation], problems: list[Problem]) -> list[Problem]:
    """Name the change behind the first error: halve the list to find the one whose arrival brings it."""

    def is_faulty(count: int) -> bool:
        merged = _finish(placer.document, plan(placer, operations[:count]), placer.rules)
        return any(problem.kind == problems[0].kind for problem in merged.problems)

    culprit = operations[bisect_left(range(1, len(operations)), True, key=is_faulty)]
    return [replace(problems[0], changes=(culprit.number,))]


def refusal(document: Document, problems: Sequence[Problem]) -> Merged:
    return Merged(ChangeSet(len(document.text)), document, False, problems)
