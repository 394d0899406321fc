"""Help with writing a marker: wrapping a selection in one, and completing its opener and its `@` references."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.markdown.anchors import heading_id
from docedit.markdown.document import Document
from docedit.markdown.markers import CLOSER, OPENER
from docedit.markdown.structure import Structure
from docedit.project.files import project_file
from docedit.project.index import LinkIndex
from docedit.storage.files import real_path
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import Source, line_start

OPENING, CLOSING = "/@puffin: ", f" {CLOSER}"
_STARTED_OPENER = lazy_regex(r"(?<!\S)/(?:@[a-zA-Z]*)?\Z|/@[a-zA-Z]*\Z")
_STARTED_REFERENCE = lazy_regex(r'(?<![A-Za-z0-9@/.+_-])@(?:"([^"\n]*)"?|(?!/)([^\s"`]*))\Z')
_NEEDS_QUOTES = lazy_regex(r"[\s`,;()<>\[\]，。、；（）]")
_OTHER_SUFFIXES = (".txt", ".rst", ".json", ".yaml", ".yml", ".toml", ".xml", ".csv")
_MOST_FILES = 200


class MarkerCompletion(NamedTuple):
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


def completions(path: Path, text: str, position: int, index: LinkIndex | None, texts: Texts) -> list[MarkerCompletion]:
    """For the cursor at `position` of the plain text. It is not parsed, since a marker being typed is still open."""
    line = line_start(text, position)
    opener = next(reversed([*OPENER.finditer(text, max(text.rfind("\n\n", 0, position), 0), position)]), None)
    if opener is None or CLOSER in text[opener.end() : position]:
        started = _STARTED_OPENER.search(text, max(line, position - len(OPENING)), position)
        if started and OPENING.startswith(started[0].lower()):
            return [MarkerCompletion("marker", OPENING, Span(*started.span()), "An instruction for docedit")]
        return []
    reference = _STARTED_REFERENCE.search(text, max(line, opener.end()), position)
    if reference is None or index is None:
        return []
    name, has_heading, _ = (reference[1] or reference[2] or "").partition("#")
    span = Span(*reference.span())
    if has_heading:
        return list(_headings(path, name, span, index, texts))
    return [MarkerCompletion("file", _reference(file), span) for file in _files(path, name, index)]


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


def _headings(path: Path, name: str, span: Span, index: LinkIndex, texts: Texts) -> Iterator[MarkerCompletion]:
    with suppress(DoceditError):
        text = Source(texts.read(project_file(index.project, name, path))).text
        titles = {heading_id(section.title): section.title for section in Structure(text).sections if section.title}
        for id, title in titles.items():
            yield MarkerCompletion("heading", _reference(f"{name}#{id}"), span, title)


def _reference(name: str) -> str:
    return f'@"{name}"' if _NEEDS_QUOTES.search(name) else f"@{name}"
