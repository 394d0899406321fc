"""Listing, opening and creating the project's documents, and serving its images."""

import os
from pathlib import Path

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from docedit.engine.workspace.browsing import Link
from docedit.errors import DoceditError
from docedit.markdown.document import MARKDOWN_SUFFIXES
from docedit.storage.files import create, read_text
from docedit.text.changeset import Edit
from docedit.text.diff import between
from docedit.text.source import Source
from docedit.web.launch import DOCUMENT_SUFFIXES, Launch
from docedit.web.routing import Routes
from docedit.web.tabs import Endings, Units, endings_of

routes = Routes()

_MOST_RECENT = 12
_IMAGES = {f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif", "bmp")}
_IMAGES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}


class Opened(BaseModel):
    file: str
    text: str
    revision: str
    # Typing that an earlier tab could not save.
    edits: list[Edit]
    endings: Endings
    new: bool
    live_in_code: bool


@routes.add("files")
def list_files(launch: Launch, images: bool = False) -> list[str]:
    root = launch.project.as_posix().rstrip("/") + "/"
    paths = launch.documents((*DOCUMENT_SUFFIXES, *_IMAGES)) if images else launch.documents()
    return [path.as_posix().removeprefix(root) for path in paths]


@routes.add("open")
def open_file(launch: Launch, file: str, owner: str, earlier: str | None = None, live: tuple[str, ...] = ()) -> Opened:
    """`owner` names this opening of the file. With a draft, the text is that, as `edits` over its own base."""
    path = launch.document(file)
    file = launch.name_of(path)
    draft = launch.state.take_draft(file, owner, earlier, live)
    if not draft and (moved := launch.moved_to(file)):
        return open_file(launch, moved, owner, earlier, live)
    tab = launch.tabs.tab(owner)
    tab.drafted = bool(draft)
    # Like other editors, make a file that was named at the launch only once something is typed.
    new = file == launch.named_file and not os.path.lexists(path)
    with launch.state.changing() as kept:
        kept.recent = [name for name in kept.recent if name != file]
        if draft or new or path.exists():
            kept.recent = [file, *kept.recent][:_MOST_RECENT]
    if draft:
        tab.raw = draft.base
    else:
        tab.raw = "" if new else read_text(path)
    text = Source(tab.raw).text
    edits = Units(text).to_page(between(text, draft.text).edits) if draft else []
    return Opened(
        file=file,
        text=text,
        revision=launch.tabs.remember(text),
        edits=edits,
        endings=endings_of(tab.raw),
        new=new and not text,
        live_in_code=launch.in_code or path.suffix.lower() not in (*MARKDOWN_SUFFIXES, ""),
    )


@routes.add("create")
def create_file(launch: Launch, file: str, text: str = "") -> str:
    path = new_document(launch, file)
    create(path, text)
    return launch.name_of(path)


def new_document(launch: Launch, name: str) -> Path:
    """The path for a name as the author typed it, which may lack its `.md`."""
    name = name.strip()
    if name.rpartition("/")[2] in ("", ".", ".."):
        raise DoceditError(f"{name or 'That'} names a folder. Add the file's name, as in {Path(name, 'plan.md')}.")
    is_whole = name.lower().endswith(DOCUMENT_SUFFIXES) or name == launch.named_file
    return launch.document(name if is_whole else f"{name}.md")


def is_image(path: Path) -> bool:
    return path.suffix.lower() in _IMAGES


def _image(request: Request) -> Response:
    """The image `file`, or that which an `address` in the page `file` names."""
    launch: Launch = request.app.state.launch
    name, address = request.query_params.get("file", ""), request.query_params.get("address")
    try:
        if address:
            link = Link("wiki" if request.query_params.get("kind") == "wiki" else "markdown", address, 0, 0)
            name = os.path.relpath(launch.workspace.browsing.image(launch.source(name), link) or "/", launch.project)
        path = launch.inside(name)
    except DoceditError as error:
        return PlainTextResponse(str(error), 403)
    if is_image(path):
        launch.images.add(path)
    if not is_image(path) or not path.is_file():
        return PlainTextResponse("The project has no such image.", 404)
    return FileResponse(path, media_type=_IMAGES[path.suffix.lower()])


routes.append(Route("/api/image", _image))
