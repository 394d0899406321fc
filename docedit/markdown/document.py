"""A file as docedit sees it: its markers, and the clean text that is left without them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from docedit.errors import DoceditError
from docedit.markdown.generated import Generated, find_generated
from docedit.markdown.markers import Marker, scan_markers
from docedit.markdown.sections import Section
from docedit.markdown.structure import MARKDOWN_SUFFIXES, Structure
from docedit.markdown.suggestions import Mark, scan_marks, settled
from docedit.markdown.tidy import extents, removal, stands_alone
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import Lines, Source, line_end

if TYPE_CHECKING:
    from docedit.markdown.address import Link
    from docedit.markdown.anchors import Anchor

__all__ = ["MARKDOWN_SUFFIXES", "Document"]


class Document:
    """Three views of one file: `source.raw` as decoded, `text` with plain line feeds, and `clean` without markers.

    A marker's spans are over `text`. Blocks and sections, in `structure`, are over `clean`.
    """

    def __init__(self, raw: str, suffix: str = ".md", in_code: bool = False, like: Structure | None = None) -> None:
        self.source = Source(raw)
        self.text = self.source.text
        # Standard input, and a file without a suffix such as README, are taken for Markdown.
        self.suffix = suffix.lower() or ".md"
        self.in_code = in_code
        self.markdown = self.suffix in MARKDOWN_SUFFIXES
        self._unmasked = like.revised(self.text) if like else Structure(self.text, self.suffix)
        # CriticMarkup. A marker in text that is suggested for deletion has been dealt with.
        self.marks, self.half_typed, structure = scan_marks(self._unmasked)
        deleted = [mark.old for mark in self.marks if mark.kind != "comment"]
        # `masked` has the positions of `text`, with a run of letters in place of each marker.
        self.markers, self.unclosed, self.masked = scan_markers(structure, in_code, deleted)
        self._settled: dict[bool, Document] = {}

    def revised(self, raw: str) -> "Document":
        """Another text of the same file, read by the same rules."""
        return Document(raw, self.suffix, self.in_code, self._unmasked)

    def after(self, changes: ChangeSet) -> "Document":
        """The file with these changes of `text` made."""
        return self.revised(self.source.to_raw(changes).apply(self.source.raw))

    @cached_property
    def cleaning(self) -> ChangeSet:
        """From `text` to `clean`."""
        return removal(self.text, (marker.span for marker in self.markers))

    @cached_property
    def clean(self) -> str:
        return self.cleaning.apply(self.text)

    @cached_property
    def structure(self) -> Structure:
        return self._unmasked.revised(self.clean)

    @cached_property
    def generated(self) -> list[Generated]:
        """Over `clean`."""
        return find_generated(self.structure)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def links(self) -> list["Link"]:
        """Over `clean`, as the text stands: the signs of a suggestion are read as text."""
        # Most edits touch no link, and do not load the scanner.
        from docedit.markdown.scan import find_links

        return find_links(self.structure, self._line_in_text)

    @cached_property
    def anchors(self) -> list["Anchor"]:
        """Read as `links` are."""
        from docedit.markdown.anchors import find_anchors

        return find_anchors(self.structure, self._line_in_text)

    def _line_in_text(self, position: int) -> int:
        return self.lines.number(self.span_from_clean(Span(position, position + 1)).start)

    def markers_near(self, span: Span) -> list[Marker]:
        """Those that overlap `span`."""
        first = bisect_right(self.markers, span.start, key=lambda marker: marker.span.end)
        return self.markers[first : bisect_left(self.markers, span.end, key=lambda marker: marker.span.start)]

    def marks_near(self, span: Span) -> list[Mark]:
        """Those that overlap `span`."""
        first = bisect_right(self.marks, span.start, key=lambda mark: mark.span.end)
        return self.marks[first : bisect_left(self.marks, span.end, key=lambda mark: mark.span.start)]

    @cached_property
    def suggested(self) -> Counter[str]:
        """Each mark but the comments, as it is written, and the opener of each that is half typed."""
        marks = [mark.span for mark in self.marks if mark.kind != "comment"]
        return Counter(span.of(self.text) for span in (*marks, *(half.span for half in self.half_typed)))

    def settling(self, accept: bool) -> ChangeSet:
        """From `text` to the text with every suggestion accepted, or rejected."""
        return settled(self.text, self.marks, accept)

    def settled(self, accept: bool) -> "Document":
        if self.marks and accept not in self._settled:
            self._settled[accept] = self.revised(self.settling(accept).apply(self.text))
        return self._settled.get(accept, self)

    def check_suggestions(self, where: str = "") -> None:
        for half in self.half_typed:
            line = self.lines.number(half.span.start)
            advice = "Finish it, or put it in backticks if it is no suggestion."
            raise DoceditError(f"{where}The suggestion on line {line} {half.fault}. {advice}")

    def markers_in(self, span: Span) -> list[Marker]:
        return [marker for marker in self.markers_near(span) if span.holds(marker.span)]

    def extent(self, marker: Marker) -> Span:
        """The marker in `text`, with its comment if that holds nothing else."""
        return next(extents(self.text, [marker.span]))

    def stands_alone(self, marker: Marker) -> bool:
        return stands_alone(self.text, self.extent(marker))

    def is_locked(self, marker: Marker) -> bool:
        position = self.clean_position(marker)
        return any(lock.start < position < lock.end for lock in self.structure.locks)

    def clean_position(self, marker: Marker) -> int:
        return self.cleaning.map_position(marker.span.start, "before")

    def section_of(self, marker: Marker) -> Section:
        """The innermost section around a marker. One that sits right on top of a heading belongs to that heading."""
        position = self.clean_position(marker)
        if self.stands_alone(marker):
            next_line = line_end(self.text, self.extent(marker).end) + 1
            if not self.text[next_line : line_end(self.text, next_line)].strip():
                position -= 1
        return self.structure.section_at(position)

    def markers_of_sections(self, clean: Span) -> list[Marker]:
        """Those whose section's heading lies in this stretch."""
        headings = ((marker, self.section_of(marker).heading) for marker in self.markers)
        return [marker for marker, heading in headings if heading and clean.holds(heading.span)]

    def span_to_clean(self, span: Span) -> Span:
        return self.cleaning.map_inner(span)

    def span_from_clean(self, span: Span) -> Span:
        """The same stretch in `text`, without the markers at its edges."""
        if span.start < span.end:
            return self._restore.map_inner(span)
        # New text goes on the side where the marker's spare white space will still part it from the marker.
        start, end = self._restore.map_outer(Span(span.start, span.start))
        position = end if 0 < end < len(self.text) and self.text[end - 1].isspace() else start
        return Span(position, position)

    def edit_from_clean(self, edit: Edit) -> Edit:
        return Edit(*self.span_from_clean(edit.span), edit.text)

    @cached_property
    def _restore(self) -> ChangeSet:
        return self.cleaning.invert(self.text)
