"""`Workspace.browsing`: where some words stand, what is still open, and where a link leads."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.engine.markers import inspect
from docedit.engine.suggestions import suggestions_in
from docedit.engine.workspace.links import Links
from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.job import Job
from docedit.markdown.address import Link
from docedit.markdown.anchors import HEADING_ATTRIBUTES, Anchor
from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER
from docedit.sites.page import Page
from docedit.storage.files import real_path
from docedit.text.regex import lazy_regex
from docedit.text.search import Term
from docedit.text.source import Source

__all__ = ["Browsing", "ItemKind", "Link", "heading_above", "link_at"]

ItemKind = Literal["question", "marker", "suggestion", "comment", "broken link", "unreadable"]

_SUGGESTION = lazy_regex(r"\{(?:\+\+|--|~~|==|>>)")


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

    def open_items(self, pages: Sequence[Path], job: Job) -> Iterator[Diagnostic]:
        """Each has one of the kinds in `ItemKind`."""
        for path in pages:
            yield from _open_items(path, self._texts, job)
        broken, _ = self._links.check(pages)
        for link in broken:
            yield replace(link, kind="broken link", message=f"{link.subject}: {link.message}")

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


def _open_items(path: Path, texts: Texts, job: Job) -> Iterator[Diagnostic]:
    """A file's markers, the questions in them, its suggestions and its comments."""

    def item(line: int, kind: ItemKind, message: str) -> Diagnostic:
        return Diagnostic(kind, message, "warning", nearby=(Nearby(line, ""),), file=path.as_posix())

    try:
        text = texts.read(path)
        if not OPENER.search(text) and not _SUGGESTION.search(text):
            return
        document = Document(text, path.suffix, job.in_code)
        found, suggestions = inspect(path, document, job), suggestions_in(document)
    except DoceditError as error:
        yield item(1, "unreadable", str(error))
        return
    for marker in found.markers:
        for question in marker.questions:
            yield item(marker.line, "question", question)
        if not marker.questions:
            yield item(marker.line, "marker", marker.instruction)
    for unclosed in found.diagnostics:
        yield item(unclosed.line or 1, "marker", unclosed.message)
    for suggestion in suggestions:
        if suggestion.kind == "comment":
            yield item(suggestion.line, "comment", suggestion.reason)
        else:
            mark = next((mark for mark in suggestion.marks if not suggestion.removes_marker(mark)), suggestion.marks[0])
            sides = (mark.old.of(document.text).strip(), mark.new.of(document.text).strip())
            yield item(suggestion.line, "suggestion", " → ".join(sides).strip())


def link_at(document: Document, position: int) -> Link | None:
    """The link of that line whose address is nearest. An address follows its link's words, so one ahead wins."""
    line = document.lines.number(position)
    links = [link for link in Page.of(document).links if link.line == line and link.kind != "string"]
    ahead = (link for link in links if document.span_from_clean(link.span).end + 2 >= position)
    return next(ahead, links[-1] if links else None)


def heading_above(document: Document, line: int) -> tuple[int, str] | None:
    """The line and the title of the heading whose section holds a line."""
    heading = next((heading for heading in reversed(Page.of(document).headings) if heading.line <= line), None)
    return (heading.line, HEADING_ATTRIBUTES.sub("", heading.written)) if heading else None
