"""The account of each change that landed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.merger.placement import Placement
from docedit.text.changeset import ChangeSet, Edit, Span


@dataclass(frozen=True)
class Landed:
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


def describe_landed(
    document: Document,
    placements: Sequence[Placement],
    served: Mapping[int, frozenset[int]],
    edits: ChangeSet,
    tidy: ChangeSet,
) -> list[Landed]:
    """`edits` are the placements combined, and `tidy` takes markers out of their result."""
    text = document.text
    groups = _groups(placements, edits)
    landed = []
    for placed in placements:
        number = placed.operation.number
        members, indexes = groups[number]
        own = tuple(edits.edits[index] for index in sorted(indexes))
        reverts = (_reverted(text, edits.edits[index], edits.new_spans[index], tidy) for index in sorted(indexes))
        line = document.lines.number(own[0].start if own else placed.anchor.start)
        changes, revert = ChangeSet(len(text), own), ChangeSet(tidy.new_length, tuple(reverts))
        matched = placed.anchor.of(text)
        landed.append(
            Landed(placed.operation, placed.how, line, matched, served[number], frozenset(members), changes, revert)
        )
    return landed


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


def _reverted(text: str, edit: Edit, written: Span, tidy: ChangeSet) -> Edit:
    start, end = (tidy.map_position(position, "before") for position in written)
    return Edit(start, end, edit.span.of(text))
