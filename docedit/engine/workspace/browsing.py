"""`Workspace.browsing`: where some words stand, and where a link leads."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from docedit.engine.workspace.links import Links
from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.markdown.address import Link
from docedit.markdown.anchors import HEADING_ATTRIBUTES, Anchor
from docedit.markdown.document import Document
from docedit.markdown.links import definitions, references
from docedit.sites.page import Page
from docedit.storage.files import real_path
from docedit.text.regex import lazy_regex
from docedit.text.search import Term
from docedit.text.source import Source, line_end, line_start

__all__ = ["Browsing", "Link", "heading_above", "link_at"]

_WEB_ADDRESS = lazy_regex(r"(?<![(\"'])https?://[^\s<>]*[\w/]")


@dataclass(frozen=True)
class LineWithWords:
    """A line that holds the words, cut around their first place in it."""

    path: Path
    line: int
    before: str
    words: str
    after: str


class Browsing:
    def __init__(self, texts: Texts, links: Links) -> None:
        self._texts, self._links = texts, links

    def find_words(self, words: str, paths: Sequence[Path]) -> Iterator[LineWithWords]:
        """Letter case, Unicode form and wrapping do not count. A file that cannot be read is passed over."""
        term = Term.exact(words)
        for path in paths if words.strip() else ():
            try:
                text = unicodedata.normalize("NFC", Source(self._texts.read(path)).text)
            except DoceditError:
                continue
            line, counted, position = 1, 0, 0
            while found := term.pattern.search(text, position):
                line, counted = line + text.count("\n", counted, found.start()), found.start()
                start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
                position = len(text) if end < 0 else end
                yield LineWithWords(path, line, text[start : found.start()], found[0], text[found.end() : position])

    def image(self, source: Path, link: Link) -> Path | None:
        """The file that an image's address names, even if that is not there. None for one on another site."""
        target = self._links.recent_site(source).resolve(source.as_posix(), link)
        return Path(target.path) if target else None

    def outline(self, path: Path) -> list[tuple[Anchor, str]]:
        """A page's headings, each with the id that a link to it takes."""
        site, name = self._links.recent_site(path), real_path(path).as_posix()
        page, style = Page.of(Document(self._texts.read(path), path.suffix)), site.generator(name).id_styles[0]
        return [(anchor, page.id_of(index, style)) for index, anchor in enumerate(page.anchors) if anchor.level]

    def backlinks(self, path: Path, line: int | None = None) -> list[tuple[Path, Link]]:
        """The links to a page or, if a heading below its title starts on `line`, to that heading."""
        index, name = self._links.index(path), real_path(path).as_posix()
        site = index.site(self._texts.buffers)
        page = site.page(name)
        anchors = {number for number, anchor in enumerate(page.anchors if page else ()) if anchor.line == line}
        is_heading = page and any(page.anchors[number].level > 1 for number in anchors)
        return [
            (Path(source), link)
            for source, link, target in index.links_to(site, [name])
            if not is_heading or target.anchor in anchors
        ]

    def destination(self, source: Path, link: Link) -> tuple[Path, int | None]:
        """The file that a link leads to, and the line of its heading or id. None if the page has no such one."""
        site = self._links.recent_site(source)
        target = site.resolve(source.as_posix(), link)
        if target is None:
            raise DoceditError(f"{link.address} does not lead to a page of this project.")
        if target.missing == "file":
            raise DoceditError(
                f"{link.address} leads nowhere: there is no file {target.path.removeprefix(site.root + '/')}."
            )
        page = site.page(target.path)
        if page and target.anchor is not None:
            return Path(target.path), page.anchors[target.anchor].line
        return Path(target.path), None if target.missing else 1


def link_at(document: Document, position: int) -> Link | None:
    """The link of that line whose address or label is nearest. Those follow the link's words, so one ahead wins."""
    line, links = document.lines.number(position), Page.of(document).links
    ends = {document.span_from_clean(link.span).end: link for link in links if link.line == line}
    by_line = {link.line: link for link in links}
    defined = {one.label: by_line.get(document.lines.number(one.span.start)) for one in definitions(document.masked)}
    for use in references(document.masked, set(defined)):
        if document.lines.number(use.span.end) == line and (link := defined[use.label]):
            ends[use.span.end] = link
    text = document.text
    for bare in _WEB_ADDRESS.finditer(text, line_start(text, position), line_end(text, position)):
        ends.setdefault(bare.end(), Link("markdown", bare[0], line, bare.start()))
    places = sorted(end for end, link in ends.items() if link.kind != "string")
    return ends[next((end for end in places if end + 2 >= position), places[-1])] if places else None


def heading_above(document: Document, line: int) -> tuple[int, str] | None:
    """The line and the title of the heading whose section holds a line."""
    heading = next((heading for heading in reversed(Page.of(document).headings) if heading.line <= line), None)
    return (heading.line, HEADING_ATTRIBUTES.sub("", heading.written)) if heading else None
