"""Places a reply's operations in dependency order, whichever order they were listed in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.markdown.document import Document
from docedit.merger.locate.escapes import looks_escaped
from docedit.merger.locate.folding import fold
from docedit.merger.locate.locator import Locator, Search
from docedit.merger.operations import Operation
from docedit.merger.place.conflicts import Conflict, combine
from docedit.merger.place.moved_text import carried, list_edits
from docedit.merger.place.placer import Placement, Placer
from docedit.merger.place.quoted import ANCHORED, already_applied, anchored_edits
from docedit.merger.problems import Refusal
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import Lines, line_end, line_start

MOST_LINKS = 30
_MOST_QUOTED = 600
# A reply that is refused anyway is not worth searching for more reasons than this.
_MOST_PROBLEMS = 10


@dataclass
class Ordering:
    """Every span is over the document's text. An operation that builds on another has that one's spans."""

    changes: ChangeSet
    placements: list[Placement] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)
    # By operation: the edits that follow from it, such as the new numbers of a list.
    side_edits: dict[int, list[Edit]] = field(default_factory=dict)


def plan(placer: Placer, operations: Sequence[Operation]) -> Ordering:
    text = placer.document.text
    result = Ordering(ChangeSet(len(text)))
    operations = _without_idle(operations)
    absent = [operation for operation in operations if not _place(placer, result, operation, approximate=False)]
    _combine(placer.document, result)
    # A quote of another operation's result is no misquote, so it must not be matched approximately.
    edited = result.changes.apply(text) if absent else ""
    written = "\0".join(operation.folded_content for operation in operations) if absent else ""
    waiting = [
        operation
        for operation in absent
        if operation.op in ANCHORED
        and (
            (operation.find in edited and operation.find not in text)
            or (fold(operation.find) in written and _parents(operation, operations))
        )
    ]
    for operation in absent:
        if len(result.problems) >= _MOST_PROBLEMS and not placer.rules.all_problems:
            return result
        if operation not in waiting:
            _place(placer, result, operation, approximate=True)
    if absent:
        _combine(placer.document, result)
    for _ in range(MOST_LINKS):
        settled = _place_on_result(text, result, waiting) if waiting else set()
        waiting = [operation for operation in waiting if operation.number not in settled]
        if not settled:
            result.problems += (_orphan(operation, operations, waiting) for operation in waiting)
            break
    else:
        message = f"it ends a chain of more than {MOST_LINKS} changes that each quote the one before"
        result.problems += (Diagnostic("cycle", message, changes=(operation.number,)) for operation in waiting)
    result.problems += _half_escaped(result.placements)
    result.placements = [
        replace(placed, edits=(*placed.edits, *result.side_edits.get(placed.operation.number, ())))
        for placed in result.placements
    ]
    result.placements.sort(key=lambda placed: placed.operation.number)
    result.problems.sort(key=lambda problem: problem.changes)
    return result


def _place(placer: Placer, result: Ordering, operation: Operation, approximate: bool) -> bool:
    """Whether the operation is settled, as placed or as refused."""
    text = placer.document.text
    try:
        placed = placer.place(operation, approximate)
        if not ChangeSet.of(text, placed.edits):
            raise already_applied(placed.anchor)
        result.placements.append(placed)
    except Refusal as refusal:
        if refusal.kind == "absent" and not approximate:
            return False
        result.problems.append(refused(operation, refusal, text))
    return True


def _combine(document: Document, result: Ordering) -> None:
    def with_moves(placements: list[Placement]) -> ChangeSet:
        result.side_edits = list_edits(document, placements)
        return combine(document.text, carried(document, placements, result.side_edits))

    result.changes, result.placements = _without_conflicts(
        document.text, result.placements, result.problems, with_moves
    )


def _without_conflicts(
    text: str, placements: list[Placement], problems: list[Diagnostic], combined: Callable[[list[Placement]], ChangeSet]
) -> tuple[ChangeSet, list[Placement]]:
    while True:
        try:
            return combined(placements), placements
        except Conflict as conflict:
            numbers = (conflict.first.operation.number, conflict.second.operation.number)
            message = "they alter the same text in different ways; make them one change"
            problems.append(Diagnostic("conflict", message, changes=numbers, nearby=nearby(text, [conflict.span])))
            placements = [placed for placed in placements if placed.operation.number not in numbers]


def _place_on_result(text: str, result: Ordering, waiting: list[Operation]) -> set[int]:
    """Settle the operations whose quotes stand in the text as edited so far, and return their numbers."""
    edited, back = result.changes.apply(text), result.changes.invert(text)
    locator, settled, placements = Locator(edited), set(), []
    for operation in waiting:
        try:
            match = locator.locate(operation.find, Search(Span(0, len(edited)), approximate=False))
            if not back.indexes_near(match.span):
                continue
            edits = tuple(anchored_edits(locator, operation, match))
            placements.append(
                Placement(operation, edits, match.span, "chained" + ", unescaped" * match.reading.unescaped)
            )
        except Refusal as refusal:
            if refusal.kind == "absent":
                continue
            result.problems.append(refused(operation, refusal, edited))
        settled.add(operation.number)
    later, placements = _without_conflicts(edited, placements, result.problems, partial(combine, edited))
    for placed in placements:
        spans = [back.map_outer(span) for span in (placed.anchor, *(edit.span for edit in placed.edits))]
        stand_ins = tuple(Edit(*span, "") for span in spans)
        result.placements.append(replace(placed, anchor=spans[0], edits=stand_ins))
    result.changes = result.changes.compose(later)
    return settled


def _orphan(operation: Operation, operations: Sequence[Operation], waiting: list[Operation]) -> Diagnostic:
    for parent in _parents(operation, operations):
        numbers = tuple(sorted((operation.number, parent.number)))
        if parent in waiting:
            return Diagnostic(
                "cycle", "each quotes text that only another unplaced change would write", changes=numbers
            )
        message = f"it quotes the new text of change {parent.number}, which does not stand in the result"
        return Diagnostic("absent", message, changes=(operation.number,))
    return Diagnostic("absent", "it quotes the result of changes that could not be placed", changes=(operation.number,))


def _half_escaped(placements: list[Placement]) -> list[Diagnostic]:
    """Where one quote had to be unescaped, a backslash and an n in another's new text may be a line break too."""
    if not any("unescaped" in placed.how for placed in placements):
        return []
    unclear = [
        placed.operation
        for placed in placements
        if "unescaped" not in placed.how
        and looks_escaped(placed.operation.content)
        and "\\n" not in placed.operation.find
    ]
    message = "the reply is escaped twice, so `\\n` in this change's new text may or may not be a line break"
    return [Diagnostic("escaping", message, changes=(operation.number,)) for operation in unclear]


def refused(operation: Operation, refusal: Refusal, text: str) -> Diagnostic:
    message = refusal.message
    if operation.lines:
        message = message.replace("in the document", "in lines {} to {}".format(*operation.lines))
    return Diagnostic(refusal.kind, message, changes=(operation.number,), nearby=nearby(text, refusal.near))


def nearby(text: str, spans: Sequence[Span]) -> tuple[Nearby, ...]:
    lines = Lines(text)
    found = []
    for span in spans:
        first = min(span.end, span.start + text.startswith("\n", span.start))
        start = max(line_start(text, first), first - _MOST_QUOTED // 4)
        end = line_end(text, max(first, span.end - 1))
        shown = text[start : min(end, start + _MOST_QUOTED)] + "…" * (end - start > _MOST_QUOTED)
        found.append(Nearby(lines.number(first), shown))
    return tuple(dict.fromkeys(found))


def _without_idle(operations: Sequence[Operation]) -> list[Operation]:
    """Drop repeats, and operations that ask for no change."""
    distinct: dict[Operation, Operation] = {}
    for operation in operations:
        replaces_with_itself = operation.op in ("replace", "replace_all") and operation.find == operation.content
        adds_nothing = ("insert" in operation.op or operation.op == "append") and not operation.content
        if not replaces_with_itself and not adds_nothing:
            distinct.setdefault(operation.copy_with(number=0, reason=""), operation)
    return list(distinct.values())


def _parents(operation: Operation, operations: Sequence[Operation]) -> list[Operation]:
    """The operations whose new text holds this one's quote, other than as context that they also quote."""
    if operation.op not in ANCHORED:
        return []
    quote = fold(operation.find)
    holders = (other for other in operations if other is not operation and quote in other.folded_content)
    return [other for other in holders if quote not in fold(other.find)]
