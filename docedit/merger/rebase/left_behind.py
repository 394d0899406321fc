"""Notices typing that extends a section or block which an edit takes away, and so would be left behind."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from docedit.markdown.document import Document
from docedit.merger.place.moves import extent
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Edit, Span, joined


class LeftBehind:
    """`current` is `base` with typing. A diff sees no clash in typing at the very end of the text that goes."""

    def __init__(self, base: Document, current: Document) -> None:
        self._base, self._current = base, current

    def check(self, changes: ChangeSet, is_move: bool) -> None:
        """`changes` are over `base.text`. A deletion counts only if it takes a whole section."""
        base, current = self._base, self._current
        removals = (edit for edit in changes.edits if is_move or not edit.text.strip())
        for removed in joined(base.span_to_clean(edit.span) for edit in removals):
            for kind, old in self._last_parts(removed.trimmed(base.clean), is_move):
                new = self._now(kind, old)
                if new and _words(current, new, kind) - _words(base, old, kind):
                    span = current.span_from_clean(new)
                    raise TypingClashError(current.lines.number(span.start), "", span.of(current.text))

    def _last_parts(self, removed: Span, with_blocks: bool) -> Iterator[tuple[str, Span]]:
        """The sections in `removed`, and the blocks at its end, each with its kind."""
        structure = self._base.structure
        for section in structure.sections_in(removed):
            if section.heading and removed.holds(span := extent(structure, section)):
                yield "section", Span(section.heading.start, span.end)
        for block in structure.path_at(removed.end)[1:] if with_blocks else ():
            if removed.holds(block.span):
                yield block.kind, block.span

    def _now(self, kind: str, old: Span) -> Span | None:
        """None if its start was typed over, which is a clash of its own."""
        structure = self._current.structure
        located = self._typing.locate(ChangeSet(len(self._base.clean), (Edit(old.start, old.start + 1, ""),)))
        if not located:
            return None
        start = located[0].start
        if kind == "section":
            section = structure.section_at(start)
            return Span(start, extent(structure, section).end) if section.heading else None
        blocks = (block for block in reversed(structure.path_at(start)) if block.kind == kind)
        return next((Span(start, block.end) for block in blocks), None)

    @cached_property
    def _typing(self) -> Rebase:
        return Rebase(self._base.clean, self._current.clean)


def _words(document: Document, clean: Span, kind: str) -> Counter[str]:
    """A section's include those of its markers."""
    words = clean.of(document.clean).split()
    for marker in document.markers if kind == "section" else ():
        heading = document.section_of(marker).heading
        if heading and clean.holds(heading.span):
            words += marker.instruction.split()
    return Counter(words)
