"""A file's saved versions, and typing that another program has taken away."""

from typing import Annotated

from pydantic import BaseModel, Field

from docedit.engine.workspace.history import Version
from docedit.storage.files import read_text
from docedit.text.source import Source
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()

RowId = Annotated[int, Field(ge=0, lt=2**63)]


class Comparison(BaseModel):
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
    before = Source(read_text(path)).text
    after = site.versions.with_losses_put_back(site.name_of(path), before)
    return Comparison(before=before, after=after)


@routes.add("lost/dismiss")
def dismiss_lost(site: Site, file: str, ids: list[RowId]) -> None:
    site.versions.dismiss_losses(site.name_of(site.document(file)), ids)
