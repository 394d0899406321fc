"""Follows the author's typing through a file's later texts, to tell when another program has taken it away."""

from collections.abc import Sequence
from dataclasses import dataclass

from docedit.text.changeset import ChangeSet, Edit, Span, joined
from docedit.text.diff import between


@dataclass(frozen=True)
class Typing:
    """The `spans` of a plain text that the author typed."""

    text: str
    spans: Sequence[Span] = ()

    @property
    def passages(self) -> list[str]:
        return [span.of(self.text).strip() for span in self.spans]

    def with_typed(self, changes: ChangeSet) -> "Typing":
        moved = (
            Span(changes.map_position(start, "after"), changes.map_position(end, "before")) for start, end in self.spans
        )
        spans = (*moved, *changes.new_spans)
        return Typing(changes.apply(self.text), joined(span for span in spans if span.start < span.end))

    def carried_to(self, later: str) -> "Typing":
        """What is left of it in a later text."""
        if later == self.text or not self.spans:
            return Typing(later, self.spans)
        changes, left = between(self.text, later), []
        for span in self.spans:
            start = span.start
            # What stands in the place of typed words, or among them, was not typed.
            for edit in (*changes.touches(span), Edit(span.end, span.end, "")):
                if start < edit.start:
                    new_start = changes.map_position(start, "after")
                    left.append(Span(new_start, new_start + edit.start - start))
                start = max(start, edit.end)
        return Typing(later, left)

    def missing_from(self, later: str) -> "Typing":
        """The part of it that a later text lacks. Words that were only moved or wrapped anew are not missing."""
        if later == self.text or not self.spans:
            return Typing(self.text)
        changes, before, after = between(self.text, later), _unwrapped(self.text), _unwrapped(later)

        def is_missing(span: Span) -> bool:
            removed = (
                self.text[max(edit.start, span.start) : min(edit.end, span.end)] for edit in changes.touches(span)
            )
            words = _unwrapped(span.of(self.text))
            return any(text.strip() for text in removed) and after.count(words) < before.count(words)

        return Typing(self.text, list(filter(is_missing, self.spans)))

    def putting_back(self, later: str) -> ChangeSet:
        """Takes back a later text's changes to the typing, and leaves its other changes."""
        changes = between(self.text, later)
        reverts = [
            Edit(new.start, new.end, edit.span.of(self.text))
            for edit, new in zip(changes.edits, changes.new_spans, strict=True)
            if any(edit.start < span.end and span.start < edit.end for span in self.spans)
        ]
        return ChangeSet.of(later, reverts)


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
