"""The account of each change that was applied."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from docedit.markdown.document import Document
from docedit.merger.accounting import Tidy
from docedit.merger.operations import Operation
from docedit.merger.place.placer import Placement
from docedit.text.changeset import ChangeSet, Edit


@dataclass(frozen=True)
class AppliedChange:
    operation: Operation
    how: str
    line: int
    # The real text that its quote stood for.
    matched: str
    tasks: frozenset[int]
    # The numbers of the changes that stand or fall with it, its own included.
    group: frozenset[int]
    # The group's edits over the document's text, and their reversal over the result.
    changes: ChangeSet
    revert: ChangeSet
    # For replace_all: the places replaced, and those passed over, by reason, such as "in code".
    count: int = 0
    skipped: tuple[tuple[str, int], ...] = ()


def applied_changes(
    document: Document,
    placements: Sequence[Placement],
    served: Mapping[int, frozenset[int]],
    edits: ChangeSet,
    tidy: Tidy,
) -> list[AppliedChange]:
    """`edits` are the placements combined, and `tidy` takes markers out of their result."""
    groups = _groups(placements, edits)
    # Each group's edits and their reversal, under the lowest number in it.
    both_ways: dict[int, tuple[frozenset[int], ChangeSet, ChangeSet]] = {}
    by_all = Counter(task for tasks in served.values() for task in tasks)
    applied = []
    for placed in placements:
        number = placed.operation.number
        members, indexes = groups[number]
        if (key := min(members)) not in both_ways:
            by_group = Counter(task for member in members for task in served[member])
            alone = {task for task, count in by_group.items() if count == by_all[task]}
            own = ChangeSet(edits.length, tuple(edits.edits[index] for index in sorted(indexes)))
            both_ways[key] = frozenset(members), own, _reversal(document, edits, sorted(indexes), tidy, alone)
        group, own, revert = both_ways[key]
        line = document.lines.number(own.edits[0].start if own else placed.anchor.start)
        matched = placed.anchor.of(document.text)
        change = AppliedChange(placed.operation, placed.how, line, matched, served[number], group, own, revert)
        if placed.replaced:
            change = replace(change, count=placed.replaced.count, skipped=placed.replaced.skipped)
        applied.append(change)
    return applied


def _groups(placements: Sequence[Placement], edits: ChangeSet) -> dict[int, tuple[set[int], set[int]]]:
    """For each change: the changes that share an edit with it, and the indexes of all their edits."""
    groups: dict[int, tuple[set[int], set[int]]] = {}
    owners: dict[int, int] = {}
    for placed in placements:
        members = {placed.operation.number}
        indexes = {index for edit in placed.edits for index in edits.indexes_near(edit.span)}
        for other in {owners[index] for index in indexes if index in owners}:
            members |= groups[other][0]
            indexes |= groups[other][1]
        groups.update(dict.fromkeys(members, (members, indexes)))
        owners.update(dict.fromkeys(indexes, placed.operation.number))
    return groups


def _reversal(document: Document, edits: ChangeSet, indexes: list[int], tidy: Tidy, tasks: set[int]) -> ChangeSet:
    """Over the result: takes back some edits, and brings back the markers of the `tasks` that only they served."""
    markers = (document.markers[task - 1] for task in tasks if task <= len(document.markers))
    spans = (span for marker in markers if (span := marker.span_after(edits)))
    restored = sorted({index for span in spans for index in tidy.changes.indexes_near(span)})
    removals = [tidy.changes.edits[index] for index in restored]
    restoring = ChangeSet(
        tidy.changes.new_length,
        tuple(
            Edit(*tidy.changes.new_spans[index], tidy.changes.edits[index].span.of(tidy.edited)) for index in restored
        ),
    )

    def moved(position: int) -> int:
        """From the edited text to the one with only the other markers removed."""
        back = sum(min(position, removal.end) - removal.start for removal in removals if removal.start < position)
        return tidy.changes.map_position(position, "before") + back

    reverts = (
        Edit(
            moved(edits.new_spans[index].start),
            moved(edits.new_spans[index].end),
            edits.edits[index].span.of(document.text),
        )
        for index in indexes
    )
    return restoring.compose(ChangeSet(restoring.new_length, tuple(reverts)))
