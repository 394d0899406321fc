"""One page before and after an operation."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from docedit.markdown.address import Link
from docedit.markdown.document import Document
from docedit.sites.page import Page
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end

_NEAR = 200


class PageVersion:
    """A page at one path, with one text."""

    def __init__(self, path: str, document: Document) -> None:
        self.path, self.document, self.page = path, document, Page.of(document)
        self._headings = self.page.headings

    def raw_span(self, span: Span) -> Span:
        """From the text without markers to the file as it is stored."""
        return self.document.source.raw_span(self.document.span_from_clean(span))

    def respelling(self, link: Link, addresses: Mapping[Link, str | None]) -> Edit | None:
        """The edit of the clean text that gives `link` its new address, among the new `addresses` of the page's links.

        The two readings of a suggestion may share a piece of their addresses. It changes only if both need that.
        """
        for edit in self._respellings(link, addresses):
            sharing = (
                other
                for other in self._suggested_by_line.get(link.line, ())
                if any(piece.overlaps(edit.span) for piece in other.pieces or [other.span])
            )
            if all(edit in self._respellings(other, addresses) for other in sharing):
                return edit
        return None

    def _respellings(self, link: Link, addresses: Mapping[Link, str | None]) -> Iterator[Edit]:
        """Each changes one piece of the address."""
        address, pieces = addresses.get(link), link.pieces or [link.span]
        texts = [piece.of(self.document.clean) for piece in pieces]
        for index, piece in enumerate(pieces):
            head, tail = "".join(texts[:index]), "".join(texts[index + 1 :])
            if address and address.startswith(head) and address.removeprefix(head).endswith(tail):
                yield Edit(*piece, address.removeprefix(head).removesuffix(tail))

    @cached_property
    def _suggested_by_line(self) -> dict[int, list[Link]]:
        links = defaultdict(list)
        for link in self.page.links:
            if link.reading != "both":
                links[link.line].append(link)
        return links

    def line_at(self, position: int) -> str:
        text = self.document.clean
        # A page may be one long line with thousands of links.
        before, after = text[max(0, position - _NEAR) : position], text[position : position + _NEAR]
        return (before.rpartition("\n")[2] + after.partition("\n")[0]).strip()

    def title_above(self, position: int) -> str:
        index = bisect_right(self._headings, position, key=lambda heading: heading.start)
        return self._headings[index - 1].title if index else ""

    def words_under(self, position: int) -> str:
        """From the line after this one up to the next heading."""
        text, index = self.document.clean, bisect_right(self._headings, position, key=lambda heading: heading.start)
        end = self._headings[index].start if index < len(self._headings) else len(text)
        return " ".join(text[line_end(text, position) : end].split()).lstrip("=- ")

    def lines_titled(self, titles: Iterable[str]) -> list[Span]:
        """The first line of each anchor that has one of these titles, in the stored text."""
        starts = (start for title in titles for start in self._starts_by_title.get(title, ()))
        return [self.raw_span(Span(start, line_end(self.document.clean, start))) for start in starts]

    @cached_property
    def _starts_by_title(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for anchor in self.page.anchors:
            starts[anchor.title].append(anchor.start)
        return starts


@dataclass(frozen=True, eq=False)
class PageRevision:
    # None for a page that is created, and for one that is deleted.
    old: PageVersion | None
    new: PageVersion | None
    # From the old stored text to the new.
    changes: ChangeSet
    # From old title to new, for headings that were renamed before they moved away, which `changes` cannot show.
    retitled: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def unchanged(cls, version: PageVersion) -> "PageRevision":
        return cls(version, version, ChangeSet(len(version.document.source.raw)))

    def kept_at(self, span: Span) -> int | None:
        """Where a stretch of the old page starts in the new stored text, unless it was edited."""
        assert self.old
        raw = self.old.raw_span(span)
        return None if self.changes.touches(raw) else self.changes.map_position(raw.start, "after")
