"""Across the project's pages: search, and where a link leads."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from docedit.engine.workspace.browsing import Link, link_at
from docedit.errors import DoceditError
from docedit.markdown.document import Document
from docedit.text.changeset import Edit
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()

_MOST_HITS = 300
# Characters shown of a hit's line.
_BEFORE, _AFTER = 30, 90


class FoundLine(BaseModel):
    file: str
    line: int
    before: str
    words: str
    after: str


class Found(BaseModel):
    hits: list[FoundLine]
    # How many lines hold the words, listed or not.
    total: int


class Destination(BaseModel):
    file: str
    # None if the page has no such heading or id.
    line: int | None
    # Of another site. The place is then the link's own.
    url: str | None = None


@routes.add("search")
def search(launch: Launch, words: Annotated[str, Field(max_length=500)]) -> Found:
    found = launch.workspace.browsing.find_words(words, launch.documents())
    hits = [
        FoundLine(
            file=launch.name_of(hit.path),
            line=hit.line,
            before=hit.before if len(hit.before) <= _BEFORE else "…" + hit.before[-_BEFORE:],
            words=hit.words,
            after=hit.after[:_AFTER],
        )
        for hit in islice(found, _MOST_HITS)
    ]
    return Found(hits=hits, total=len(hits) + sum(1 for _ in found))


@routes.add("link/follow")
def follow(launch: Launch, file: str, address: str, kind: Literal["markdown", "wiki"]) -> Destination:
    """Without a `file`, it is in an answer, which names pages from the root, or copies a link of one that it cites."""
    link = Link(kind, address, 0, 0)
    for citation in launch.answer.citations if launch.answer and not file else ():
        if citation.file == link.parts.path.partition(":")[0] and not link.parts.fragment:
            return Destination(file=citation.file, line=citation.line)
        with suppress(DoceditError):
            return _destination(launch, launch.document(citation.file), link)
    return _destination(launch, launch.source(file), link)


@routes.add("link/at")
def follow_at(launch: Launch, file: str, position: int) -> Destination:
    """Follow the link at a position of the saved text."""
    path = launch.document(file)
    document = Document(launch.workspace.texts.read(path), path.suffix)
    (place,) = Units(document.text).from_page([Edit(position, position, "")])
    link = link_at(document, min(max(place.start, 0), len(document.text)))
    if link is None:
        raise DoceditError("There is no link on this line.")
    if link.address.startswith(("https://", "http://")):
        return Destination(file=file, line=document.lines.number(place.start), url=link.address)
    return _destination(launch, path, link)


def _destination(launch: Launch, path: Path, link: Link) -> Destination:
    target, line = launch.workspace.browsing.destination(path, link)
    if not target.is_relative_to(launch.project):
        raise DoceditError(f"{link.address} leads outside the project.")
    return Destination(file=launch.name_of(launch.document(launch.name_of(target))), line=line)
