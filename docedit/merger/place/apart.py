"""Keeps a marker that stays off the lines of new blocks, such as those of a draft that comes with a question."""

from docedit.markdown.blocks import Block
from docedit.markdown.document import Document
from docedit.markdown.prefixes import blanked, prefix_of_line
from docedit.markdown.tidy import removal
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start


def setting_apart(document: Document, changes: ChangeSet, dealt_with: frozenset[int]) -> ChangeSet:
    """Over the result of `changes`: line breaks in place of the spaces between such a marker and the new text."""
    staying = (document.extent(marker) for marker in document.markers if marker.number not in dealt_with)
    beside = [extent for extent in staying if changes.indexes_near(Span(extent.start - 1, extent.end + 1))]
    if not beside:
        return ChangeSet(changes.new_length)
    result = _Result(document, changes)
    return ChangeSet.of(
        result.text, filter(None, (result.line_break(old) for old in beside if not changes.touches(old)))
    )


class _Result:
    def __init__(self, document: Document, changes: ChangeSet) -> None:
        self._document, self._changes = document, changes
        self.text = changes.apply(document.text)
        self._cleaning = removal(self.text, filter(None, (marker.span_after(changes) for marker in document.markers)))
        self._structure = document.structure.revised(self._cleaning.apply(self.text))

    def line_break(self, old: Span) -> Edit | None:
        """`old` is where the marker stood."""
        text, was = self.text, self._document.text
        start, end = self._changes.map_inner(old)
        before, after = _rest_of_line(text, Span(start, end))
        if (before, after) == _rest_of_line(was, old):
            return None
        prefix = blanked(prefix_of_line(was[line_start(was, old.start) : old.start]))
        if before.strip("> \t") and not after:
            spaces = Span(line_start(text, start) + len(before), start)
            if not self._may_end_line(old, spaces.start):
                below = text[line_end(text, end) + 1 : line_end(text, line_end(text, end) + 1)]
                # A blank line would cut the paragraph, list or table that goes on below.
                blank_line = "" if below.strip("> \t") else "\n" + prefix.rstrip()
                return Edit(*spaces, f"{blank_line}\n{prefix}")
        elif after and not before.strip("> \t"):
            spaces = Span(end, line_end(text, end) - len(after))
            if not _same_kind(self._document.masked.block_at(old.start), self._block_at(spaces.end)):
                return Edit(*spaces, f"\n{prefix}")
        return None

    def _may_end_line(self, old: Span, position: int) -> bool:
        """Only if it shared its line before, and the new text goes on in the same line and block."""
        shared = "".join(_rest_of_line(self._document.text, old))
        block = self._block_at(position - 1)
        written = (self._changes.edits[index] for index in self._changes.indexes_near(Span(old.start - 1, old.start)))
        if not shared.strip("> \t") or any("\n" in edit.text for edit in written):
            return False
        is_past_last_cell = block is not None and block.kind == "table" and self.text[position - 1] == "|"
        return not is_past_last_cell and _same_kind(self._document.masked.block_at(old.start), block)

    def _block_at(self, position: int) -> Block | None:
        return self._structure.block_at(self._cleaning.map_position(position, "after"))


def _rest_of_line(text: str, span: Span) -> tuple[str, str]:
    return text[line_start(text, span.start) : span.start].rstrip(), text[span.end : line_end(text, span.end)].lstrip()


def _same_kind(old: Block | None, new: Block | None) -> bool:
    return old is None or new is None or old.kind == new.kind
