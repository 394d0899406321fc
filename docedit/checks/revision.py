"""A document before and after some changes, for the checks that blame only new damage."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from docedit.markdown.document import Document
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import between
from docedit.text.source import line_end, line_start


class ChangeCause(NamedTuple):
    """Changes that stand or fall together."""

    numbers: tuple[int, ...]
    # Over the old text.
    edits: ChangeSet
    # What the author asked of them.
    instruction: str


@dataclass(frozen=True)
class Revision:
    old: Document
    new: Document
    # From `old.text` to `new.text`.
    changes: ChangeSet
    # What the changes' author quoted or named, over `old.text`. None if that is not known.
    named: Sequence[Span] | None = None
    causes: Sequence[ChangeCause] = ()

    @classmethod
    def between(cls, old: Document, new: Document) -> "Revision":
        return cls(old, new, between(old.text, new.text))

    def cause_at(self, span: Span) -> ChangeCause | None:
        """That of the first edit which meets `span` of `old.text`, or else of the nearest."""
        edits = self._edits_by_end
        index = bisect_left(edits, span.start, key=lambda pair: pair[0].end)
        if index < len(edits) and edits[index][0].start <= span.end:
            return edits[index][1]
        if beside := edits[max(0, index - 1) : index + 1]:
            return min(beside, key=lambda pair: abs(pair[0].start - span.start))[1]
        return next(iter(self.causes), None)

    @cached_property
    def _edits_by_end(self) -> list[tuple[Edit, ChangeCause]]:
        edits = ((edit, cause) for cause in self.causes for edit in cause.edits.edits)
        return sorted(edits, key=lambda pair: pair[0].end)

    @cached_property
    def forward(self) -> ChangeSet:
        """From `old.clean` to `new.clean`."""
        if not self.old.markers and not self.new.markers:
            return self.changes
        composed = self.old.cleaning.invert(self.old.text).compose(self.changes).compose(self.new.cleaning)
        return composed.trimmed(self.old.clean)

    @cached_property
    def backward(self) -> ChangeSet:
        return self.forward.invert(self.old.clean)

    @cached_property
    def changed_lines(self) -> str:
        """The old and the new lines that an edit has a part in, with the line before and after each."""
        return "\n".join((*_lines_around(self.old.clean, self.forward), *_lines_around(self.new.clean, self.backward)))

    @cached_property
    def accepted(self) -> "Revision":
        """The same revision, with every open suggestion taken as accepted and every comment as gone."""
        old, new = self.old, self.new
        if not old.marks and not new.marks:
            return self
        settling, before, after = old.settling(accept=True), old.settled(accept=True), new.settled(accept=True)
        changes = settling.invert(old.text).compose(self.changes).compose(new.settling(accept=True))
        named = self.named and [settling.map_outer(span) for span in self.named]
        return Revision(before, after, changes.trimmed(before.text), named)

    def origin(self, position: int) -> int | None:
        """Where a character of `new.clean` stood in `old.clean`, or None if it is new."""
        if self.backward.touches(Span(position, position + 1)):
            return None
        return self.backward.map_position(position, "after")

    def is_near_edit(self, span: Span) -> bool:
        """`span` is over `new.clean`."""
        return bool(self.backward.indexes_near(span))


def _lines_around(text: str, changes: ChangeSet) -> Iterator[str]:
    end = 0
    for edit in changes.edits:
        if edit.end >= end:
            start = max(end, line_start(text, max(0, line_start(text, edit.start) - 1)))
            end = line_end(text, line_end(text, edit.end) + 1)
            yield text[start:end]
