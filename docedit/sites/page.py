"""What one page offers to links, and the links that it holds."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from docedit.markdown.address import INCLUDING_KINDS, Link, Reading, reference_label
from docedit.markdown.anchors import Anchor, rendered_title
from docedit.markdown.document import Document
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.sites.data.file import DataFile
from docedit.sites.ids import IdStyle, comparable, ids_in_style
from docedit.text.changeset import ChangeSet, Span
from docedit.text.regex import lazy_regex

# Docusaurus leaves it out of a page's route.
NUMBER_PREFIX = lazy_regex(r"\A\d+\s*[-_.]+\s*(?=[^-_.\s\d])")
# The keys of the front matter that may decide a page's address, and then those that say whether it has one.
ROUTE_FIELDS = ("slug", "id", "url", "permalink", "output-file", "date", "category", "categories", "title")
_FIELDS = (*ROUTE_FIELDS, "draft", "published", "headless", "orphan", "unlisted")
# Those that list its old addresses.
ALIAS_KEYS = ("aliases", "redirect_from")
# Among the `names` of each page that has any.
HAS_ALIASES = "/"
_ID_KEYS = ("pagination_next", "pagination_prev")
_PATH = lazy_regex(r"[^\n\[\]]*/[^\n]*|[^\n]*\.\w{2,8}(?:#\S+)?")
# What puts text into a page that cannot be read here. A file that is included is a link.
_INCLUSION = lazy_regex(
    r"""--8<-- +["']http|::: *[\w-]+(?:\.\w|-click)|"""
    r"""[`:]{3,}\{(?:eval-rst|auto)|\{%-? *(?:for |include +(?!\S+\.md\b(?!. +ignore missing)))"""
    # A shortcode with a closing tag only wraps the text between them.
    r"""|\{\{% *+(?P<name>\w[\w/-]*+)(?!(?s:.{0,20000}?)\{\{% */(?P=name))"""
    r"""|\{\{< *(?:include +\S*"|read)|\{\{ *\w+(?:\(.*\))? *\}\}(?![^\n])|import .*from ['"][^.].*\.mdx?['"]"""
)
# A template or a plugin may write a heading's words.
_MADE_TITLE = lazy_regex(r"\{\{|\A::: |\A\s*\Z")
_TAB = lazy_regex(r'(?m)^[ \t]*===[+!]* +"(.*)"')
_TERM = lazy_regex(r"(?m)^(\S.*)\n+ {0,3}: ")
# The date of a post, and the language of a translation.
_AROUND_NAME = lazy_regex(r"\A\d{4}-\d\d?-\d\d?-|\.[a-z]{2,3}(?:[-_][a-zA-Z]{2,4})?\Z")

_Item = TypeVar("_Item", Anchor, Link)


@dataclass
class Page:
    anchors: Sequence[Anchor]
    links: Sequence[Link]
    # From the front matter: those that bear on its address.
    fields: dict[str, str]
    # Where its generator adds text, and so perhaps anchors, that the file does not hold.
    inclusions: Sequence[int] = ()
    # Its old addresses, and the words of its content tabs and defined terms, to which some generators give ids.
    aliases: Sequence[str] = ()
    tabs: Sequence[str] = ()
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
        inclusions = sorted({*rejected.inclusions, *accepted.inclusions})
        return replace(rejected, anchors=anchors, links=links, inclusions=inclusions, _ids={})

    @classmethod
    def _of_reading(cls, document: Document, accept: bool) -> "Page":
        """The page with all its suggestions settled, but with the positions that `document` has."""
        settling, settled = document.settling(accept), document.settled(accept)
        page, back = cls._as_it_stands(settled), settling.invert(document.text)

        def in_text(span: Span) -> Span:
            return back.map_inner(settled.span_from_clean(span))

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
        return replace(page, anchors=anchors, links=links, inclusions=[place(start)[1] for start in page.inclusions])

    @classmethod
    def _as_it_stands(cls, document: Document) -> "Page":
        structure, anchors = document.structure, document.anchors
        inclusions = [anchor.start for anchor in anchors if anchor.level and _MADE_TITLE.search(anchor.title)]
        starts = (block.start for block in structure.blocks_with(_INCLUSION))
        inclusions += (start for start in starts if _INCLUSION.match(structure.text, start))
        tabs = _TAB.findall(structure.text) if "===" in structure.text else []
        tabs += map(rendered_title, _TERM.findall(structure.text)) if "\n: " in structure.text else ()
        if not structure.front_matter:
            return cls(anchors, document.links, {}, inclusions, tabs=tabs)
        front = DataFile.of_front_matter(structure.front_matter)
        values = front.settings.items
        fields = {item.name: text for item in values if item.name in _FIELDS and (text := " ".join(item.texts()))}
        aliases = [alias for item in values if item.name in ALIAS_KEYS for alias in item.texts()]
        links = sorted((*_links_in(front, document), *document.links), key=lambda link: link.start)
        return cls(anchors, links, fields, inclusions, aliases, tabs)

    @property
    def includes(self) -> list[Link]:
        return [link for link in self.links if link.kind in INCLUDING_KINDS]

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

    def has_tab(self, id: str, style: IdStyle) -> bool:
        """Whether one of its `tabs` would have this id. Their twins are numbered along with the headings."""
        ids = ids_in_style([Anchor("heading", "", 0, 0, 1, words, words) for words in self.tabs], style)
        return id in ids or re.sub(r"[-_]\d+\Z", "", id) in ids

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
        given = (self.fields[key] for key in ROUTE_FIELDS if key in self.fields and key != "date")
        folder, stem = posixpath.split(without_suffix(path))
        plain = _AROUND_NAME.sub("", stem)
        routes = (re.sub(r"/index(?:\.html)?\Z", "", route) for route in (*given, *self.aliases))
        names = set(map(name_key, (path, plain, *routes)))
        if is_index(plain) or name_key(path) == name_key(folder) or self.fields.get("slug") == "/":
            names |= {"index", name_key(folder), name_key(_AROUND_NAME.sub("", posixpath.basename(folder)))}
        names.update(includer_key(link.address) for link in self.includes)
        names.update(name_key(heading.title) for heading in self.anchors[:1] if heading.level == 1)
        names.update(name_key(anchor.id) for anchor in self.anchors if anchor.id)
        return names | {HAS_ALIASES} if self.aliases else names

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


def _links_in(front: DataFile, document: Document) -> Iterator[Link]:
    """The strings of the front matter that may name a file or a page."""
    for field_ in front.settings.items:
        for node in field_.strings() if field_.name not in (*_FIELDS, *ALIAS_KEYS) else ():
            span, is_id = front.inside(node), node.name in _ID_KEYS and node.text != "null"
            is_path = is_id or "contents" in (node.name, node.holder.name) or _PATH.fullmatch(node.text)
            if is_path and span.of(front.text) == node.text and "[[" not in node.text:
                line = document.lines.number(document.span_from_clean(span).start)
                yield Link("id" if is_id else "string", node.text, line, span.start)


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


def includer_key(path: str) -> str:
    """Among the `names` of each page that may include this file."""
    return f"+{name_key(path)}"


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
        is_short = path.strip("/").count("/") < (5 if "//" in path else 2 if path.startswith("/") else 0)
        return {key, ""} if is_short else {key}
    # As in `../`: the link names no page, but one of the folders that it stands in.
    return {"", "index", "readme", *map(name_key, source.split("/")[-2 - path.count("..") : -1])}
