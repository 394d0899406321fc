"""A document before and after a merge, for the checks that blame only new damage."""

from dataclasses import dataclass
from functools import cached_property

from docedit.markdown.document import Document
from docedit.merger.problems import Nearby, Problem, Severity
from docedit.text.changeset import ChangeSet, Span
from docedit.text.source import line_end, line_start


@dataclass(frozen=True)
class Revision:
    old: Document
    new: Document
    # From `old.text` to `new.text`.
    changes: ChangeSet

    @cached_property
    def forward(self) -> ChangeSet:
        """From `old.clean` to `new.clean`."""
        if not self.old.markers and not self.new.markers:
            return self.changes
        return self.old.cleaning.invert(self.old.text).compose(self.changes).compose(self.new.cleaning)

    @cached_property
    def backward(self) -> ChangeSet:
        return self.forward.invert(self.old.clean)

    def origin(self, position: int) -> int | None:
        """Where a character of `new.clean` stood in `old.clean`, or None if it is new."""
        return (
            None
            if self.backward.touches(Span(position, position + 1))
            else self.backward.map_position(position, "after")
        )

    def problem(self, kind: str, message: str, position: int, severity: Severity = "error") -> Problem:
        """`position` is in `new.clean`."""
        text = self.new.clean
        line = self.new.lines.number(self.new.span_from_clean(Span(position, min(len(text), position + 1))).start)
        shown = Nearby(line, text[line_start(text, position) : line_end(text, position)][:200])
        return Problem(kind, message, severity, nearby=(shown,))
