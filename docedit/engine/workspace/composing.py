"""Help with writing: wrapping a selection in a marker, and completing markers, their `@` references, and links."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, cast

from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.markdown.address import Link, LinkKind
from docedit.markdown.anchors import heading_id
from docedit.markdown.document import Document
from docedit.markdown.markers import CLOSER, OPENER
from docedit.markdown.structure import Structure
from docedit.project.files import project_file
from docedit.project.index import LinkIndex
from docedit.sites.site import Site, Target
from docedit.sites.spelling import respelled
from docedit.sites.starts import Form
from docedit.storage.files import real_path
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import Source, line_start

OPENING, CLOSING = "/@puffin: ", f" {CLOSER}"
_STARTED_OPENER = lazy_regex(r"(?<!\S)/(?:@[a-zA-Z]*)?\Z|/@[a-zA-Z]*\Z")
_STARTED_REFERENCE = lazy_regex(r'(?<![A-Za-z0-9@/.+_-])@(?:"([^"\n]*)"?|(?!/)([^\s"`]*))\Z')
# Each group has the name of its kind of link.
_STARTED_LINK = lazy_regex(
    r"(?:(?:\]\(|^ {0,3}\[[^^\]\n][^\]\n]*\]: )(?:<(?P<enclosed>[^<>]*)|(?P<markdown>[^\s()<>]*))"
    r'|\[\[(?P<wiki>[^\[\]|]*)|\b(?:href|src)="(?P<html>[^"]*))\Z',
    re.MULTILINE,
)
_LONGEST_ADDRESS = 500
_NEEDS_QUOTES = lazy_regex(r"[\s`,;()<>\[\]，。、；（）]")
_OTHER_SUFFIXES = (".txt", ".rst", ".json", ".yaml", ".yml", ".toml", ".xml", ".csv")
_MOST_FILES = 200


class CompletionOffer(NamedTuple):
    kind: Literal["marker", "file", "heading"]
    # It replaces `span` of the plain text. A marker's is its opening, which CLOSING must follow.
    text: str
    span: Span
    detail: str = ""


def wrapping(document: Document, selection: Span) -> ChangeSet | None:
    """Makes the selected words a marker's instruction. None where that would give no live marker."""
    words = selection.of(document.text).strip()
    start = document.text.find(words, selection.start)
    span = Span(start, start + len(words))
    if not words or CLOSER in words or OPENER.search(words) or document.markers_near(span) or "\n\n" in words:
        return None
    if not document.in_code and document.masked.in_code(start):
        return None
    return ChangeSet.of(document.text, [Edit(start, start, OPENING), Edit(span.end, span.end, CLOSING)])


def completions(path: Path, text: str, position: int, index: LinkIndex | None, texts: Texts) -> list[CompletionOffer]:
    """For the cursor at `position` of the plain text. It is not parsed, since a marker being typed is still open."""
    line = line_start(text, position)
    opener = next(reversed([*OPENER.finditer(text, max(text.rfind("\n\n", 0, position), 0), position)]), None)
    if opener is None or CLOSER in text[opener.end() : position]:
        started = _STARTED_OPENER.search(text, max(line, position - len(OPENING)), position)
        if started and OPENING.startswith(started[0].lower()):
            return [CompletionOffer("marker", OPENING, Span(*started.span()), "An instruction for docedit")]
        started = _STARTED_LINK.search(text, max(line, position - _LONGEST_ADDRESS), position)
        if not started or not index or Structure(text, path.suffix).in_code(started.start()):
            return []
        kind = cast("LinkKind", started.lastgroup)
        link, site = Link(kind, started[kind], 0, started.start(kind)), index.site(texts.buffers, float("inf"))
        source = real_path(path).as_posix()
        found = _to_headings(link, source, site) if "#" in link.address else _to_files(link, source, site, index)
        return list(found) if link.is_local else []
    reference = _STARTED_REFERENCE.search(text, max(line, opener.end()), position)
    if reference is None or index is None:
        return []
    name, has_heading, _ = (reference[1] or reference[2] or "").partition("#")
    span = Span(*reference.span())
    if has_heading:
        return list(_headings(path, name, span, index, texts))
    return [CompletionOffer("file", _reference(file), span) for file in _files(path, name, index)]


def _to_files(link: Link, source: str, site: Site, index: LinkIndex) -> Iterator[CompletionOffer]:
    """Those whose path holds the last name typed, spelt as the site does. Pages come first, and the nearest of them."""
    typed = link.decoded(link.address).rstrip("./").rpartition("/")[2].casefold()
    start = site.resolve(source, link) if link.address.startswith("/") else None
    form = start.form._replace(naming="route") if start else Form("page")
    for files in (index.pages, index.other_files):
        names = {file: file[len(index.root) :].casefold() for file in files if file != source}
        wanted = (file for file, name in names.items() if typed in name and "/." not in name)
        for file in sorted(wanted, key=lambda file: -len(posixpath.commonpath((source, file))))[:_MOST_FILES]:
            if address := respelled(site, source, link._replace(address=""), Target(file, form)):
                yield CompletionOffer("file", address, link.span, page.title if (page := site.page(file)) else "")


def _to_headings(link: Link, source: str, site: Site) -> Iterator[CompletionOffer]:
    to_page = link._replace(address=link.address.partition("#")[0])
    target = site.resolve(source, to_page)
    if not target or not (page := site.page(target.path)):
        return
    style = "obsidian" if link.kind == "wiki" else site.generator(target.path).id_styles[0]
    for index, anchor in enumerate(page.anchors):
        if address := respelled(site, source, to_page, target._replace(anchor=index, id_style=style)):
            yield CompletionOffer("heading", address, link.span, anchor.title)


def _files(path: Path, typed: str, index: LinkIndex) -> list[str]:
    """Each by a name that leads to it: from the document's folder if it lies there, else from the project's root."""
    own = real_path(path)
    folder, root = f"{own.parent.as_posix()}/", f"{index.root}/"
    files = [*index.pages, *(file for file in index.other_files if file.endswith(_OTHER_SUFFIXES))]
    near = [file.removeprefix(folder) for file in files if file.startswith(folder) and file != own.as_posix()]
    taken, far = {*near, own.name}, []
    for file in files:
        if not file.startswith(folder) and "/." not in file[len(index.root) :]:
            name = file.removeprefix(root)
            far.append(Path(os.path.relpath(file, folder)).as_posix() if name in taken else name)
    return [name for name in (*near, *far) if typed.casefold() in name.casefold() and name[0] != "#"][:_MOST_FILES]


def _headings(path: Path, name: str, span: Span, index: LinkIndex, texts: Texts) -> Iterator[CompletionOffer]:
    with suppress(DoceditError):
        text = Source(texts.read(project_file(index.project, name, path))).text
        titles = {heading_id(section.title): section.title for section in Structure(text).sections if section.title}
        for id, title in titles.items():
            yield CompletionOffer("heading", _reference(f"{name}#{id}"), span, title)


def _reference(name: str) -> str:
    return f'@"{name}"' if _NEEDS_QUOTES.search(name) else f"@{name}"
