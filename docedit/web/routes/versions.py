"""A file's saved versions, and typing that another program has taken away."""

from typing import Annotated

from pydantic import BaseModel, Field

from docedit.engine.workspace.history import Version
from docedit.storage.files import read_text
from docedit.text.source import Source
from docedit.web.launch import Launch
from docedit.web.routing import Routes

routes = Routes()

RowId = Annotated[int, Field(ge=0, lt=2**63)]


class Comparison(BaseModel):
    before: str
    after: str


@routes.add("versions")
def versions(launch: Launch, file: str) -> list[Version]:
    return launch.versions.of(launch.name_of(launch.document(file)))


@routes.add("version")
def version(launch: Launch, file: str, id: RowId) -> str:
    return launch.versions.text(launch.name_of(launch.document(file)), id)


@routes.add("lost/compare")
def compare_lost(launch: Launch, file: str) -> Comparison:
    """The file as it is, and as it would be with the lost typing back in it."""
    path = launch.document(file)
    before = Source(read_text(path)).text
    after = launch.versions.with_losses_put_back(launch.name_of(path), before)
    return Comparison(before=before, after=after)


@routes.add("lost/dismiss")
def dismiss_lost(launch: Launch, file: str, ids: list[RowId]) -> None:
    launch.versions.dismiss_losses(launch.name_of(launch.document(file)), ids)
