"""The account of each change that was applied."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.merger.place.placer import Placement
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.groups import group_of_each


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
    tidy: ChangeSet,
) -> Iterator[AppliedChange]:
    """`edits` are the placements combined, and `tidy` takes markers out of their result."""
    indexes = {
        placed.operation.number: {index for edit in placed.edits for index in edits.indexes_near(edit.span)}
        for placed in placements
    }
    # Changes that share an edit stand or fall together.
    owners = defaultdict[int, list[int]](list)
    for number, own in indexes.items():
        for index in own:
            owners[index].append(number)
    groups = group_of_each([*([number] for number in indexes), *owners.values()])
    by_all = Counter(task for tasks in served.values() for task in tasks)
    undoing, untidying = edits.invert(document.text), tidy.invert(edits.apply(document.text))

    @cache
    def both_ways(group: frozenset[int]) -> tuple[ChangeSet, ChangeSet]:
        """The reversal also brings back the markers that only this group served."""
        own = sorted({index for number in group for index in indexes[number]})
        tasks = Counter(task for number in group for task in served[number])
        alone = (task for task, count in tasks.items() if count == by_all[task] and task <= len(document.markers))
        spans = filter(None, (document.markers[task - 1].span_after(edits) for task in alone))
        restored = sorted({index for span in spans for index in tidy.indexes_near(span)})
        restoring, removals = _only(untidying, restored), _only(tidy, restored).edits

        def moved(position: int) -> int:
            """From the edited text to the one with only the other markers removed."""
            back = sum(min(position, removal.end) - removal.start for removal in removals if removal.start < position)
            return tidy.map_position(position, "before") + back

        reverts = tuple(Edit(moved(start), moved(end), old) for start, end, old in _only(undoing, own).edits)
        return _only(edits, own), restoring.compose(ChangeSet(restoring.new_length, reverts))

    for placed in placements:
        number, matched = placed.operation.number, placed.anchor.of(document.text)
        changes, revert = both_ways(groups[number])
        line = document.lines.number(changes.edits[0].start if changes else placed.anchor.start)
        account = line, matched, served[number], groups[number], changes, revert
        yield AppliedChange(placed.operation, placed.how, *account, placed.replaced, placed.skipped)


def _only(changes: ChangeSet, indexes: list[int]) -> ChangeSet:
    return ChangeSet(changes.length, tuple(changes.edits[index] for index in indexes))
