"""A file's saved versions, and typing that another program has taken away."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from docedit.engine.lost_typing import Typing
from docedit.errors import DoceditError
from docedit.storage.files import read_text
from docedit.text.source import Source
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.versions import OwnEdits, Version

routes = Routes()

RowId = Annotated[int, Field(ge=0, lt=2**63)]


class Loss(TypedDict):
    id: int
    passages: list[str]


class Comparison(TypedDict):
    before: str
    after: str


@routes.add("versions")
def versions(site: Site, file: str) -> list[Version]:
    return site.versions.of(site.name_of(site.document(file)))


@routes.add("version")
def version(site: Site, file: str, id: RowId) -> str:
    return site.versions.text(site.name_of(site.document(file)), id)


@routes.add("lost/compare")
def compare_lost(site: Site, file: str) -> Comparison:
    """The file as it is, and as it would be with the lost typing back in it."""
    path = site.document(file)
    before = after = Source(read_text(path)).text
    for lost in reversed(_losses(site, path, before).values()):
        after = lost.missing_from(after).put_into(after)
    return {"before": before, "after": after}


@routes.add("lost/dismiss")
def dismiss_lost(site: Site, file: str, ids: list[RowId]) -> None:
    site.versions.dismiss_losses(site.name_of(site.document(file)), ids)


def keep_version(site: Site, path: Path, before: str, after: str) -> None:
    if before != after:
        site.versions.record(site.name_of(path), before, after, _own_edits(site, path))


def lost_typing(site: Site, path: Path, text: str) -> Iterator[Loss]:
    for id, lost in _losses(site, path, text).items():
        yield {"id": id, "passages": lost.passages}


def _losses(site: Site, path: Path, text: str) -> dict[int, Typing]:
    return site.versions.losses(site.name_of(path), text, _own_edits(site, path))


def _own_edits(site: Site, path: Path) -> OwnEdits:
    def since(moment: float) -> list[tuple[str, str]]:
        # Without its history, docedit's own edit is reported like another program's.
        with suppress(DoceditError):
            later = [logged for logged in site.workspace.history.log(path) if logged.entry.time.timestamp() >= moment]
            edits = (logged.edit_of(path) for logged in reversed(later))
            return [(Source(edit.before).text, Source(edit.after).text) for edit in edits if edit]
        return []

    return since
