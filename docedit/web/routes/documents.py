"""Listing, opening, creating and moving the project's documents, renaming a heading, and serving images."""

import os
from pathlib import Path

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from docedit.engine.workspace.browsing import Link, heading_above
from docedit.errors import DoceditError
from docedit.markdown.document import MARKDOWN_SUFFIXES
from docedit.proposals.outcome import Outcome
from docedit.storage.files import create, read_text
from docedit.text.changeset import Edit
from docedit.text.counting import plural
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


class Moved(BaseModel):
    # The open file's new name, if it was among what moved.
    file: str | None
    notes: list[str]
    # If there is more to see than the links that followed one page.
    entry: int | None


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
    path = _new_document(launch, file)
    create(path, text)
    return launch.name_of(path)


@routes.add("move")
def move(launch: Launch, source: str, to: str, open_file: str | None) -> Moved:
    """A page, an image or a folder. `to` may be a folder, which takes it under its present name. Links follow."""
    path, to = launch.inside(source), to.strip()
    for name, call in launch.calls.status().items():
        if call.running and Path(name).is_relative_to(source):
            raise DoceditError(f"The model is at work on {name}. Wait for it, or cancel it, and then move the page.")
    into, is_page = to.endswith("/") or launch.inside(to).is_dir(), not path.is_dir() and not _is_image(path)
    if is_page:
        launch.document(source)
    destination = _new_document(launch, to) if is_page and not into else launch.inside(to)
    if _is_image(path) and not into and not _is_image(destination):
        raise DoceditError(f"{to} is no name for an image. End it in {path.suffix}, or with a slash for a folder.")
    outcome = launch.workspace.links.move([path], destination, launch.job(), into)
    is_plain = is_page and not outcome.problems and all(link.kind == "link" for link in outcome.links)
    file = launch.moved_to(open_file) if open_file else None
    return Moved(file=file, notes=_notes(outcome), entry=None if is_plain else outcome.session)


@routes.add("heading")
def heading_at(launch: Launch, file: str, line: int) -> tuple[int, str]:
    """The line and the title of the heading of the section that holds a line."""
    heading = heading_above(launch.workspace.inspect(launch.document(file), launch.job()).document, line)
    if heading is None:
        raise DoceditError("There is no heading at or above the cursor.")
    return heading


@routes.add("heading/rename")
def rename_heading(launch: Launch, file: str, line: int, old: str, title: str) -> list[str]:
    if heading_at(launch, file, line) != (line, old):
        raise DoceditError(f"{file} has just changed on disk. Look at it, and try again.")
    return _notes(launch.workspace.links.rename_heading(launch.document(file), line, title, launch.job()))


def _new_document(launch: Launch, name: str) -> Path:
    """The path for a name as the author typed it, which may lack its `.md`."""
    name = name.strip()
    if name.rpartition("/")[2] in ("", ".", ".."):
        raise DoceditError(f"{name or 'That'} names a folder. Add the file's name, as in {Path(name, 'plan.md')}.")
    is_whole = name.lower().endswith(DOCUMENT_SUFFIXES) or name == launch.named_file
    return launch.document(name if is_whole else f"{name}.md")


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in _IMAGES


def _notes(outcome: Outcome) -> list[str]:
    problems = list(outcome.describe_problems())
    if outcome.error:
        raise DoceditError("\n".join([problem.message for problem in outcome.problems] or [outcome.error]))
    files = len({link.file for link in outcome.links})
    followed = (
        f"{plural(len(outcome.links), 'link')} in {plural(files, 'file')} followed."
        if files
        else "No link had to change."
    )
    return [f"{followed} Undo AI takes it all back.", *problems] if outcome.written else list(outcome.notes)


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
    if _is_image(path):
        launch.images.add(path)
    if not _is_image(path) or not path.is_file():
        return PlainTextResponse("The project has no such image.", 404)
    return FileResponse(path, media_type=_IMAGES[path.suffix.lower()])


routes.append(Route("/api/image", _image))
