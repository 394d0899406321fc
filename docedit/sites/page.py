"""What one page offers to links, and the links that it holds."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from docedit.markdown.address import Link, Reading, reference_label
from docedit.markdown.anchors import Anchor
from docedit.markdown.document import Document
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.sites.ids import IdStyle, comparable, ids_in_style
from docedit.text.changeset import ChangeSet, Span
from docedit.text.regex import lazy_regex

# Docusaurus leaves it out of a page's route.
NUMBER_PREFIX = lazy_regex(r"\A\d+\s*[-_.]+\s*(?=[^-_.\s\d])")
_FIELD = lazy_regex(r"^(title|slug|id)[ \t]*[:=](.+)", re.MULTILINE)
_INCLUSION = lazy_regex(
    r"--8<--|::: +[\w-]+(?:\.|-click)|[`:]{3,}\{(?:include|eval-rst|auto)"
    r"|\{%-? *include|\{\{< *include|import .*\.mdx?['\"]"
)

_Item = TypeVar("_Item", Anchor, Link)


@dataclass
class Page:
    anchors: Sequence[Anchor]
    links: Sequence[Link]
    # From the front matter: its `title`, `slug` and `id`, where it has them.
    fields: dict[str, str]
    # Where its generator adds text, and so perhaps anchors, that the file does not hold.
    inclusions: Sequence[int] = ()
    _ids: dict[IdStyle, tuple[list[str], dict[tuple[Reading, str], int]]] = field(
        default_factory=dict, compare=False, repr=False
    )

    @classmethod
    def of(cls, document: Document) -> "Page":
        """Markers are no part of a page: a link in one is none, and one in a heading does not change its id.

        A page with open suggestions has the anchors and links of both its readings.
        """
        return cls._of_both_readings(document) if document.marks else cls._as_it_stands(document)

    @classmethod
    def _of_both_readings(cls, document: Document) -> "Page":
        rejected, accepted = (cls._of_reading(document, accept) for accept in (False, True))
        anchors, links = _united(rejected.anchors, accepted.anchors), _united(rejected.links, accepted.links)
        return cls(anchors, links, rejected.fields, sorted({*rejected.inclusions, *accepted.inclusions}))

    @classmethod
    def _of_reading(cls, document: Document, accept: bool) -> "Page":
        """The page with all its suggestions settled, but with the positions that `document` has."""
        settling, settled = document.settling(accept), document.settled(accept)
        page, back = cls._as_it_stands(settled), settling.invert(document.text)

        def in_text(span: Span) -> Span:
            start, end = settled.span_from_clean(span)
            return Span(back.map_position(start, "after"), back.map_position(end, "before"))

        def place(position: int) -> tuple[int, int]:
            first = in_text(Span(position, position + 1))
            return document.lines.number(first.start), document.span_to_clean(first).start

        anchors, links = [], []
        for anchor in page.anchors:
            line, start = place(anchor.start)
            anchors.append(anchor._replace(line=line, start=start))
        for link in page.links:
            pieces = tuple(map(document.span_to_clean, _kept_pieces(in_text(link.span), settling)))
            links.append(Link(link.kind, link.address, *place(link.start), pieces=pieces if len(pieces) > 1 else ()))
        return cls(anchors, links, page.fields, [place(start)[1] for start in page.inclusions])

    @classmethod
    def _as_it_stands(cls, document: Document) -> "Page":
        structure, anchors = document.structure, document.anchors
        fields = {
            key: value for key, written in _FIELD.findall(structure.front_matter) if (value := written.strip(" \t\"'"))
        }
        # A template or a plugin may write a heading's words.
        inclusions = [
            anchor.start for anchor in anchors if anchor.level and ("{{" in anchor.title or not anchor.title.strip())
        ]
        inclusions += [
            block.start for block in structure.blocks_with(_INCLUSION) if _INCLUSION.match(structure.text, block.start)
        ]
        return cls(anchors, document.links, fields, inclusions)

    @property
    def headings(self) -> list[Anchor]:
        return [anchor for anchor in self.anchors if anchor.kind == "heading"]

    @property
    def title(self) -> str:
        """That of the front matter, else the first heading. It may be empty."""
        return self.fields.get("title") or next((heading.title for heading in self.headings), "")

    def id_of(self, anchor: int, style: IdStyle) -> str:
        return self._in_style(style)[0][anchor]

    def find(self, id: str, style: IdStyle, reading: Reading = "both") -> int | None:
        """The index of the anchor with this id. Where the page's two readings differ on that, `reading` decides."""
        if style != "obsidian" or "#" not in id:
            indexes, key = self._in_style(style)[1], comparable(id, style)
            return indexes.get((reading, key), indexes.get(("both", key)))
        # A path of headings, as in `Tuesday#Notes`.
        wanted = [comparable(part, style) for part in id.split("#")]
        for index, own in enumerate(self._in_style(style)[0]):
            if comparable(own, style) == wanted[0]:
                del wanted[0]
                if not wanted:
                    return index
        return None

    def parents(self, anchor: int) -> list[int]:
        """The headings that a heading stands under, outermost first."""
        found, level = list[int](), self.anchors[anchor].level
        for index in range(anchor - 1, -1, -1):
            if 0 < self.anchors[index].level < level:
                found.insert(0, index)
                level = self.anchors[index].level
        return found

    def names(self, path: str) -> set[str]:
        """The keys of all that a link may call this page by. Any link to it has one of them among its `link_keys`."""
        names = {name_key(path), *(name_key(self.fields[key]) for key in ("slug", "id") if key in self.fields)}
        if self.fields.get("slug") == "/":
            names.add(name_key(posixpath.dirname(path)))
        if is_index(path) or name_key(path) == name_key(posixpath.dirname(path)):
            names.add(name_key(posixpath.dirname(path)))
        return names | {name_key(anchor.id) for anchor in self.anchors if anchor.id}

    def _in_style(self, style: IdStyle) -> tuple[list[str], dict[tuple[Reading, str], int]]:
        if style not in self._ids:
            own, indexes = [""] * len(self.anchors), dict[tuple[Reading, str], int]()
            # The page as it stands comes last, so that its ids hold unless a link is suggested too.
            readings: list[Reading] = ["rejected"]
            if any(anchor.reading != "both" for anchor in self.anchors):
                readings.insert(0, "accepted")
            for reading in readings:
                present = [index for index, anchor in enumerate(self.anchors) if anchor.reading in ("both", reading)]
                ids = ids_in_style([self.anchors[index] for index in present], style)
                for index, id in zip(reversed(present), reversed(ids), strict=True):
                    key = comparable(id, style)
                    own[index], indexes[reading, key], indexes["both", key] = id, index, index
            self._ids[style] = own, indexes
        return self._ids[style]


def _united(rejected: Sequence[_Item], accepted: Sequence[_Item]) -> list[_Item]:
    shared = set(rejected) & set(accepted)
    items = [item if item in shared else item._replace(reading="rejected") for item in rejected]
    items += (item._replace(reading="accepted") for item in accepted if item not in shared)
    return sorted(items, key=lambda item: item.start)


def _kept_pieces(span: Span, deletions: ChangeSet) -> Iterator[Span]:
    start = span.start
    for index in deletions.indexes_near(span):
        deleted = deletions.edits[index]
        if deleted.span.overlaps(span):
            if start < deleted.start:
                yield Span(start, deleted.start)
            start = deleted.end
    yield Span(start, span.end)


def without_suffix(path: str) -> str:
    """Without the suffix of a page, be it Markdown's or that of the page built from it."""
    return path.rpartition(".")[0] if path.lower().endswith((*MARKDOWN_SUFFIXES, ".html")) else path


def name_key(path: str) -> str:
    """The last part of a path, reduced to what every way of linking to it has in common."""
    name = NUMBER_PREFIX.sub("", without_suffix(path.rstrip("/").rpartition("/")[2]))
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", name).casefold())


def is_index(path: str) -> bool:
    """Whether a link to its folder leads to this page."""
    return without_suffix(posixpath.basename(path)).lower() in ("index", "readme", "_index")


def link_keys(link: Link, source: str) -> set[str]:
    """The keys of the names of the pages that a link from the page `source` may lead to."""
    if link.kind == "undefined":
        return {name_key(reference_label(link.address) or link.address)}
    parts = link.parts
    if not parts.path:
        return {name_key(link.decoded(parts.fragment))}
    path = link.decoded(parts.path)
    if key := name_key(path):
        # A site's base, as in `/project/`, leads to its first page.
        return {key, ""} if path.startswith("/") and path.strip("/").count("/") < 2 else {key}
    # As in `../`: the link names no page, but one of the folders that it stands in.
    return {"", "index", "readme", *map(name_key, source.split("/")[-2 - path.count("..") : -1])}
