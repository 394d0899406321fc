"""Across the project's pages: search, what is still open, and where a link leads."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal, cast

from pydantic import BaseModel, Field

from docedit.engine.workspace.browsing import ItemKind, Link, link_at
from docedit.errors import DoceditError
from docedit.markdown.document import Document
from docedit.project.files import is_markdown
from docedit.text.changeset import Edit
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()

_MOST_HITS, _MOST_ITEMS_OF_A_KIND = 300, 300
# Characters shown of a hit's line, and of an item.
_BEFORE, _AFTER, _ITEM = 30, 90, 200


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


class OpenItemRow(BaseModel):
    file: str
    line: int
    kind: ItemKind
    text: str


class OpenItems(BaseModel):
    items: list[OpenItemRow]
    # By kind, listed or not.
    totals: dict[str, int]


class Destination(BaseModel):
    file: str
    # None if the page has no such heading or id.
    line: int | None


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


@routes.add("open-items")
def open_items(launch: Launch) -> OpenItems:
    pages = [path for path in launch.documents() if is_markdown(path.name)]
    totals, items = Counter[str](), list[OpenItemRow]()
    for item in launch.workspace.browsing.open_items(pages, launch.job()):
        totals[item.kind] += 1
        if totals[item.kind] <= _MOST_ITEMS_OF_A_KIND:
            file, kind = launch.name_of(Path(item.file)), cast(ItemKind, item.kind)
            items.append(OpenItemRow(file=file, line=item.line or 1, kind=kind, text=item.message[:_ITEM]))
    return OpenItems(items=items, totals=totals)


@routes.add("link/follow")
def follow(launch: Launch, file: str, address: str, kind: Literal["markdown", "wiki"]) -> Destination:
    return _destination(launch, launch.document(file), Link(kind, address, 0, 0))


@routes.add("link/at")
def follow_at(launch: Launch, file: str, position: int) -> Destination:
    """Follow the link at a position of the saved text."""
    path = launch.document(file)
    document = Document(launch.workspace.texts.read(path), path.suffix)
    (place,) = Units(document.text).from_page([Edit(position, position, "")])
    link = link_at(document, min(max(place.start, 0), len(document.text)))
    if link is None:
        raise DoceditError("There is no link to a page on this line.")
    return _destination(launch, path, link)


def _destination(launch: Launch, path: Path, link: Link) -> Destination:
    target, line = launch.workspace.browsing.destination(path, link)
    if not target.is_relative_to(launch.project):
        raise DoceditError(f"{link.address} leads outside the project.")
    return Destination(file=launch.name_of(launch.document(launch.name_of(target))), line=line)
