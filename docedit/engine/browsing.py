"""Looking through a folder's pages: where some words stand, what is still open, and where a link leads."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.engine.markers import inspect
from docedit.engine.suggestions import suggestions_in
from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER
from docedit.sites.address import Link
from docedit.sites.page import Page
from docedit.sites.site import Site
from docedit.text.regex import lazy_regex
from docedit.text.search import Term
from docedit.text.source import Source

ItemKind = Literal["question", "marker", "suggestion", "comment", "broken link", "unreadable"]

_SUGGESTION = lazy_regex(r"\{(?:\+\+|--|~~|==|>>)")


@dataclass(frozen=True)
class Hit:
    """A line that holds the words, cut around their first place in it."""

    path: Path
    line: int
    before: str
    words: str
    after: str


def find_words(words: str, paths: Sequence[Path], texts: Texts) -> Iterator[Hit]:
    """Letter case, Unicode form and wrapping do not count. A file that cannot be read is passed over."""
    term = Term.exact(words)
    for path in paths if words.strip() else ():
        try:
            text = unicodedata.normalize("NFC", Source(texts.read(path)).text)
        except DoceditError:
            continue
        line, counted, position = 1, 0, 0
        while found := term.pattern.search(text, position):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
            position = len(text) if end < 0 else end
            yield Hit(path, line, text[start : found.start()], found[0], text[found.end() : position])


def open_items(path: Path, texts: Texts, job: Job) -> Iterator[Diagnostic]:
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
    links = [link for link in Page.of(document).links if link.line == line and link.kind != "mention"]
    ahead = (link for link in links if document.span_from_clean(link.span).end + 2 >= position)
    return next(ahead, links[-1] if links else None)


def destination(site: Site, source: Path, link: Link) -> tuple[Path, int | None]:
    """The file that a link leads to, and the line of its heading or id. None if the page has no such one."""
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
