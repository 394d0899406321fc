"""What one page offers to links, and the links that it holds."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from docedit.checks.links import broken_references
from docedit.links.address import Link, name_key, reference_label, without_suffix
from docedit.links.anchors import Anchor, IdStyle, comparable, find_anchors, ids_in_style
from docedit.links.scan import find_links
from docedit.markdown.document import Document
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

_FIELD = lazy_regex(r"^(title|slug|id)[ \t]*[:=](.+)", re.MULTILINE)
_INCLUSION = lazy_regex(
    r"--8<--|::: +[\w-]+(?:\.|-click)|[`:]{3,}\{(?:include|eval-rst|auto)"
    r"|\{%-? *include|\{\{< *include|import .*\.mdx?['\"]"
)


@dataclass
class Page:
    anchors: Sequence[Anchor]
    links: Sequence[Link]
    # From the front matter: its `title`, `slug` and `id`, where it has them.
    fields: dict[str, str]
    # Where its generator adds text, and so perhaps anchors, that the file does not hold.
    inclusions: Sequence[int] = ()
    _ids: dict[IdStyle, tuple[list[str], dict[str, int]]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, document: Document) -> "Page":
        """Markers are no part of a page: a link in one is none, and one in a heading does not change its id."""
        structure = document.structure

        def line_of(position: int) -> int:
            return document.lines.number(document.span_from_clean(Span(position, position + 1)).start)

        found = find_links(structure)
        if "[^" in structure.text or "][" in structure.text:
            found += [
                ("undefined", broken.span)
                for broken in broken_references(structure)
                if broken.is_certain or _is_collapsed(structure, broken.span)
            ]
        links = [Link(kind, span.of(structure.text), line_of(span.start), span.start) for kind, span in found]
        fields = {
            key: value for key, written in _FIELD.findall(structure.front_matter) if (value := written.strip(" \t\"'"))
        }
        anchors = find_anchors(structure, line_of)
        # A template or a plugin may write a heading's words.
        inclusions = [one.start for one in anchors if one.level and ("{{" in one.title or not one.title.strip())]
        inclusions += [
            block.start for block in structure.blocks_with(_INCLUSION) if _INCLUSION.match(structure.text, block.start)
        ]
        return cls(anchors, sorted(links, key=lambda link: link.start), fields, inclusions)

    @property
    def headings(self) -> list[Anchor]:
        return [anchor for anchor in self.anchors if anchor.kind == "heading"]

    @property
    def title(self) -> str:
        """That of the front matter, else the first heading. It may be empty."""
        return self.fields.get("title") or next((heading.title for heading in self.headings), "")

    def id_of(self, anchor: int, style: IdStyle) -> str:
        return self._in_style(style)[0][anchor]

    def find(self, id: str, style: IdStyle) -> int | None:
        """The index of the anchor with this id."""
        if style != "obsidian" or "#" not in id:
            return self._in_style(style)[1].get(comparable(id, style))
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

    def _in_style(self, style: IdStyle) -> tuple[list[str], dict[str, int]]:
        if style not in self._ids:
            ids = ids_in_style(self.anchors, style)
            self._ids[style] = ids, {comparable(id, style): index for index, id in reversed(list(enumerate(ids)))}
        return self._ids[style]


def _is_collapsed(structure: Structure, span: Span) -> bool:
    """As in `[label][]`, and not `array[3][]`."""
    starts_word = not structure.text[max(0, span.start - 1) : span.start].isalnum()
    return structure.text.endswith("][]", 0, span.end) and starts_word and not structure.in_code(span.start)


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
