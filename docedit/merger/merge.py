"""The merger's one entry: operations in, one checked ChangeSet out."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.revision import Revision
from docedit.checks.structure import Displaced, displaced_blocks
from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.markdown.lists import reindented
from docedit.markdown.prefixes import BULLET
from docedit.merger.accounting import sparing_markers, tasks_served, tidying
from docedit.merger.operations import Operation
from docedit.merger.place.order import Arrangement
from docedit.merger.place.placer import Placement, Placer
from docedit.merger.result import AppliedChange, applied_changes
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage, trespasses
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start


@dataclass(frozen=True)
class Merged:
    # Over `document.text`, with the dealt-with markers taken out. Empty when the reply was refused.
    changes: ChangeSet
    result: Document
    accepted: bool
    problems: Sequence[Diagnostic] = ()
    applied: Sequence[AppliedChange] = ()
    dealt_with: frozenset[int] = frozenset()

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
        return _refusal(document, [Diagnostic("too deep", str(error))])


def _merge(document: Document, operations: list[Operation], rules: Rules) -> Merged:
    placer = Placer(document, rules)
    arranged = Arrangement(placer, operations)
    if problems := [*arranged.problems, *trespasses(document, rules, arranged.placements)]:
        return _refusal(document, problems)
    merged = _fitted(document, arranged, rules)
    if damage := [problem for problem in merged.problems if problem.blocks(rules.force)]:
        return _refusal(document, _blamed(placer, operations, damage))
    return merged


def _fitted(document: Document, arranged: Arrangement, rules: Rules) -> Merged:
    """The changes made, with a blank line or an indent added where that alone keeps its neighbours whole."""
    changes, placements = arranged.changes, list(arranged.placements)
    merged = _finish(document, changes, placements, rules)
    if not any(problem.kind in ("structure", "open fence") for problem in merged.problems):
        return merged
    edited = document.revised(changes.apply(document.text))
    additions = _protecting_neighbours(Revision(document, edited, changes, _named(placements)))
    if not additions or additions.length != changes.new_length:
        return merged
    back = changes.invert(document.text)
    for addition in additions.edits:
        # It belongs to the change that is nearest above, so that the two are undone together.
        position = back.map_position(addition.start, "before")
        owner = min(range(len(placements)), key=lambda index: _distance(placements[index].edits, position))
        placements[owner] = placements[owner]._replace(edits=(*placements[owner].edits, Edit(position, position, "")))
    second = _finish(document, changes.compose(additions), placements, rules)
    return merged if any(problem.severity != "warning" for problem in second.problems) else second


def _distance(edits: Sequence[Edit], position: int) -> float:
    return min((max(0, position - edit.end) for edit in edits if edit.start <= position + 1), default=math.inf)


def _named(placements: list[Placement]) -> list[Span]:
    return [span for placed in placements for span in (placed.anchor, placed.joins) if span]


def _finish(document: Document, planned: ChangeSet, placements: list[Placement], rules: Rules) -> Merged:
    served = tasks_served(document, rules.tasks, placements)
    dealt_with = rules.served.union(*served.values()) - rules.held
    edits = sparing_markers(document, planned, dealt_with)
    tidy = tidying(document, edits, dealt_with)
    changes = edits.compose(tidy) if tidy else edits
    result = document.after(changes)
    if result.text != changes.apply(document.text):
        message = "it would join a carriage return and a line feed that stand apart, or start the file with a BOM"
        return _refusal(document, [Diagnostic("line endings", message)])
    problems = new_damage(Revision(document, result, changes, _named(placements)), rules.project) if changes else []
    applied = list(applied_changes(document, placements, served, edits, tidy))
    return Merged(changes, result, True, problems, applied, dealt_with)


def _blamed(placer: Placer, operations: list[Operation], problems: list[Diagnostic]) -> list[Diagnostic]:
    """Name the change behind the first error: halve the list to find the one whose arrival brings it."""

    def is_faulty(count: int) -> bool:
        merged = _fitted(placer.document, Arrangement(placer, operations[:count]), placer.rules)
        return any(problem.kind == problems[0].kind for problem in merged.problems)

    culprit = operations[bisect_left(range(1, len(operations)), True, key=is_faulty)]
    return [replace(problems[0], changes=(culprit.number,))]


def _refusal(document: Document, problems: Sequence[Diagnostic]) -> Merged:
    return Merged(ChangeSet(len(document.text)), document, False, problems)


def _protecting_neighbours(revision: Revision) -> ChangeSet:
    """Over `revision.new.text`: blank lines between blocks that would join, and indents under a wider bullet."""
    edits: dict[int, Edit] = {}
    for displaced in displaced_blocks(revision):
        for edit in list(_indents(revision, displaced)) or _blank_lines(revision, displaced):
            edits.setdefault(edit.start, edit)
    return ChangeSet.of(revision.new.text, map(revision.new.edit_from_clean, edits.values()))


def _indents(revision: Revision, displaced: Displaced) -> Iterator[Edit]:
    """The lines of an item whose bullet was widened, as from `*` to `1.`, move in with its text."""
    old, forward = revision.old.structure, revision.forward
    for item in displaced.path:
        bullet = BULLET.match(revision.new.clean, forward.map_position(item.start, "after"))
        if item.kind == "item" and bullet:
            for edit in reindented(old, item, max(0, len(bullet[0]) - len(item.name))):
                if not forward.near(Span(line_start(old.text, edit.start), edit.start + 1 + len(item.name))):
                    yield edit.shifted(forward.map_position(edit.start, "after") - edit.start)


def _blank_lines(revision: Revision, displaced: Displaced) -> Iterator[Edit]:
    """Only where an edit put the two lines next to each other."""
    text, span = revision.new.clean, displaced.span
    block = revision.new.structure.block_at(span.start)
    if block is None or block.kind in ("fence", "comment", "math"):
        return
    marks = revision.old.structure.prefix_of(displaced.path[-1]).rstrip()
    above, below = line_start(text, span.start) - 1, line_end(text, span.end)
    for seam, is_joined in ((above, block.start < above), (below, block.end > below)):
        if is_joined and revision.backward.indexes_near(Span(seam, seam + 1)):
            other_line = line_start(text, seam) if seam == above else seam + 1
            yield Edit(seam, seam, "\n" + (marks if text.startswith(marks, other_line) else ""))
