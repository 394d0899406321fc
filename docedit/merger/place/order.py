"""Places a reply's operations in dependency order, whichever order they were listed in."""

from collections.abc import Sequence
from functools import cached_property

from docedit.checks.diagnostic import Diagnostic
from docedit.merger.locate.escapes import looks_escaped
from docedit.merger.locate.folding import fold
from docedit.merger.locate.locator import Locator, Search
from docedit.merger.operations import Operation
from docedit.merger.place.combine import Conflict, carried, combine, list_edits
from docedit.merger.place.placer import Placement, Placer
from docedit.merger.place.quoted import ANCHORED, already_applied, anchored_edits
from docedit.merger.problems import Refusal, nearby
from docedit.text.changeset import ChangeSet, Edit, Span

_MOST_LINKS = 30
# A reply that is refused anyway is not worth searching for more reasons than this.
_MOST_PROBLEMS = 10


class Arrangement:
    """Every span is over the document's text. An operation that builds on another has that one's spans."""

    def __init__(self, placer: Placer, operations: Sequence[Operation]) -> None:
        self._placer, self._text = placer, placer.document.text
        self._operations = _without_idle(operations)
        self.placements: list[Placement] = []
        self.problems: list[Diagnostic] = []
        absent = [operation for operation in self._operations if not self._place(operation, approximate=False)]
        self.changes, self.placements = self._combined(self._text, self.placements)
        # A quote of another operation's result is no misquote, so it must not be matched approximately.
        waiting = self._quoting_results(absent) if absent else []
        for operation in absent:
            if len(self.problems) >= _MOST_PROBLEMS and not placer.rules.all_problems:
                return
            if operation not in waiting:
                self._place(operation, approximate=True)
        if absent:
            self.changes, self.placements = self._combined(self._text, self.placements)
        numbering = list_edits(placer.document, self.placements)
        self._place_chains(waiting)
        self.problems += _half_escaped(self.placements)
        self.problems.sort(key=lambda problem: problem.changes)
        self.placements = [
            placed._replace(edits=(*placed.edits, *numbering[placed.operation.number]))
            for placed in sorted(self.placements, key=lambda placed: placed.operation.number)
        ]

    def _place(self, operation: Operation, approximate: bool) -> bool:
        """Whether the operation is settled, as placed or as refused."""
        try:
            placed = self._placer.place(operation, approximate)
            if not ChangeSet.of(self._text, placed.edits):
                raise already_applied(placed.anchor)
            self.placements.append(placed)
        except Refusal as refusal:
            if refusal.kind == "absent" and not approximate:
                return False
            self.problems.append(_refused(operation, refusal, self._text))
        return True

    def _combined(self, text: str, placements: list[Placement]) -> tuple[ChangeSet, list[Placement]]:
        """Without those that conflict, which become problems. Only the document's own text has moves."""
        while True:
            try:
                return combine(text, carried(self._placer.document, placements)), placements
            except Conflict as conflict:
                near = nearby(text, [conflict.span])
                self.problems.append(Diagnostic("conflict", str(conflict), changes=conflict.numbers, nearby=near))
                placements = [placed for placed in placements if placed.operation.number not in conflict.numbers]

    def _quoting_results(self, absent: list[Operation]) -> list[Operation]:
        edited = self.changes.apply(self._text)
        return [
            operation
            for operation in absent
            if operation.op in ANCHORED
            and ((operation.find in edited and operation.find not in self._text) or self._parent(operation))
        ]

    def _parent(self, operation: Operation) -> Operation | None:
        """The first operation whose new text holds this one's quote, other than as context that it also quotes."""
        quote = fold(operation.find)
        holders = (other for other, content in self._folded_contents if other is not operation and quote in content)
        return next((other for other in holders if quote not in fold(other.find)), None)

    @cached_property
    def _folded_contents(self) -> list[tuple[Operation, str]]:
        return [(operation, fold(operation.content)) for operation in self._operations]

    def _place_chains(self, waiting: list[Operation]) -> None:
        for _ in range(_MOST_LINKS):
            if not waiting or not (settled := self._place_on_result(waiting)):
                self.problems += (_orphan(operation, self._parent(operation), waiting) for operation in waiting)
                return
            waiting = [operation for operation in waiting if operation.number not in settled]
        message = f"it ends a chain of more than {_MOST_LINKS} changes that each quote the one before"
        self.problems += (Diagnostic("cycle", message, changes=(operation.number,)) for operation in waiting)

    def _place_on_result(self, waiting: list[Operation]) -> set[int]:
        """Settle the operations whose quotes stand in the text as edited so far, and return their numbers."""
        edited, back = self.changes.apply(self._text), self.changes.invert(self._text)
        locator, settled, placements = Locator(edited), set(), []
        for operation in waiting:
            try:
                match = locator.locate(operation.find, Search(Span(0, len(edited)), approximate=False))
                if not back.near(match.span):
                    continue
                edits = tuple(anchored_edits(locator, operation, match))
                placements.append(Placement(operation, edits, match.span, match._replace(step="chained").how))
            except Refusal as refusal:
                if refusal.kind == "absent":
                    continue
                self.problems.append(_refused(operation, refusal, edited))
            settled.add(operation.number)
        later, placements = self._combined(edited, placements)
        for placed in placements:
            spans = [back.map_outer(span) for span in (placed.anchor, *(edit.span for edit in placed.edits))]
            self.placements.append(placed._replace(anchor=spans[0], edits=tuple(Edit(*span, "") for span in spans)))
        self.changes = self.changes.compose(later)
        return settled


def _orphan(operation: Operation, parent: Operation | None, waiting: list[Operation]) -> Diagnostic:
    if parent and parent in waiting:
        numbers = tuple(sorted((operation.number, parent.number)))
        return Diagnostic("cycle", "each quotes text that only another unplaced change would write", changes=numbers)
    message = "it quotes the result of changes that could not be placed"
    if parent:
        message = f"it quotes the new text of change {parent.number}, which does not stand in the result"
    return Diagnostic("absent", message, changes=(operation.number,))


def _half_escaped(placements: list[Placement]) -> list[Diagnostic]:
    """Where one quote had to be unescaped, a backslash and an n in another's new text may be a line break too."""
    if not any("unescaped" in placed.how for placed in placements):
        return []
    others = (placed.operation for placed in placements if "unescaped" not in placed.how)
    unclear = [operation for operation in others if looks_escaped(operation.content) and "\\n" not in operation.find]
    message = "the reply is escaped twice, so `\\n` in this change's new text may or may not be a line break"
    return [Diagnostic("escaping", message, changes=(operation.number,)) for operation in unclear]


def _refused(operation: Operation, refusal: Refusal, text: str) -> Diagnostic:
    message = refusal.message
    if operation.lines:
        message = message.replace("in the document", "in lines {} to {}".format(*operation.lines))
    return Diagnostic(refusal.kind, message, changes=(operation.number,), nearby=nearby(text, refusal.near))


def _without_idle(operations: Sequence[Operation]) -> list[Operation]:
    """Drop repeats, and operations that ask for no change."""
    distinct: dict[Operation, Operation] = {}
    for operation in operations:
        replaces_with_itself = operation.op in ("replace", "replace_all") and operation.find == operation.content
        adds_nothing = ("insert" in operation.op or operation.op == "append") and not operation.content
        if not replaces_with_itself and not adds_nothing:
            distinct.setdefault(operation.copy_with(number=0, reason=""), operation)
    return list(distinct.values())
