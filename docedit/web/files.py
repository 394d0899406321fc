"""Listing, opening, creating and saving the project's documents, and serving its images."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from docedit.errors import DoceditError
from docedit.history.clashes import Clash, merge_around_clashes
from docedit.history.disk import check_writable, create, read_text
from docedit.history.rebase import TypingClashError
from docedit.history.store import History
from docedit.project.files import markdown_files
from docedit.project.folder import find_project
from docedit.text.changeset import Edit
from docedit.text.diff import between
from docedit.text.source import Source
from docedit.web.keeping import Draft
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.texts import Typed, Units

routes = Routes()

_MOST_RECENT = 12
_IMAGES = {f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif", "bmp")}
_IMAGES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}


@routes.add("files")
def list_files(site: Site) -> list[str]:
    return [site.name_of(path) for path in markdown_files(site.project)]


@routes.add("open")
def open_file(site: Site, file: str, owner: str) -> dict[str, Any]:
    """`owner` names this opening of the file. With a draft, the text is that, as `edits` over its own base."""
    path = site.document(file)
    file = site.name_of(path)
    draft = site.keeper.take_draft(file, owner)
    # Like other editors, make a file that was named at the launch only once something is typed.
    new = file == site.named_file and not os.path.lexists(path)
    text = draft.base if draft else "" if new else Source(read_text(path)).text
    with site.keeper.changing() as kept:
        kept.recent = list(dict.fromkeys([file, *kept.recent]))[:_MOST_RECENT]
    edits = Units(text).to_page(between(text, draft.text).edits) if draft else []
    return {"file": file, "text": text, "revision": site.texts.remember(text), "edits": edits, "new": new and not text}


@routes.add("create")
def create_file(site: Site, file: str, text: str = "") -> str:
    file = file.strip()
    path = site.document(file if Path(file).suffix or file == site.named_file else f"{file}.md")
    create(path, text)
    return site.name_of(path)


@routes.add("sync")
def sync(
    site: Site, file: str, owner: str, revision: str, edits: list[Edit], base: str | None = None, new: bool = False
) -> dict[str, Any] | None:
    """Save a tab's typing, if any, and tell it what else has changed. What cannot be saved is kept as a draft."""
    if not (typed := site.texts.typed(revision, edits, base)):
        return None
    path = None
    try:
        path = site.document(file)
        text = _saved(path, typed, new)
    except DoceditError as error:
        state = {"state": "refused", "message": str(error), "missing": bool(path and not os.path.lexists(path))}
        if path and isinstance(error, TypingClashError):
            state = _clash(site, path, typed)
        return state | {"drafted": _drafted(site, Draft(file=file, base=typed.base, text=typed.text), owner)}
    site.keeper.drop_draft(file, owner)
    news = Units(typed.text).to_page(between(typed.text, text).edits) if text != typed.text else []
    return {"state": "saved", "revision": site.texts.remember(text), "edits": news, "read_only": _read_only(path)}


@routes.add("discard")
def discard(site: Site, file: str, owner: str) -> None:
    site.keeper.drop_draft(file, owner)


def _saved(path: Path, typed: Typed, new: bool) -> str:
    if new and not os.path.lexists(path):
        if typed.text:
            create(path, typed.text)
        return typed.text
    raw = History(find_project(path)).save_typing(path, typed.base, typed.changes) if typed.changes else read_text(path)
    return Source(raw).text


def _clash(site: Site, path: Path, typed: Typed) -> dict[str, Any]:
    text = Source(read_text(path)).text
    pieces = merge_around_clashes(typed.base, typed.text, text)
    shown = [piece._asdict() if isinstance(piece, Clash) else piece for piece in pieces]
    return {"state": "clash", "pieces": shown, "text": text, "revision": site.texts.remember(text)}


def _drafted(site: Site, draft: Draft, owner: str) -> bool:
    """Whether the tab can be closed without loss."""
    with suppress(DoceditError):
        if draft.text == draft.base:
            site.keeper.drop_draft(draft.file, owner)
        else:
            site.keeper.keep_draft(draft, owner)
        return True
    return False


def _read_only(path: Path) -> bool:
    with suppress(DoceditError):
        check_writable(path)
        return False
    return os.path.lexists(path)


def _image(request: Request) -> Response:
    try:
        path = request.app.state.site.inside(request.query_params.get("file", ""))
    except DoceditError as error:
        return PlainTextResponse(str(error), 403)
    # Unlike Path.is_file, this is false for a name that is too long.
    if path.suffix.lower() not in _IMAGES or not os.path.isfile(path):  # noqa: PTH113
        return PlainTextResponse("The project has no such image.", 404)
    return FileResponse(path, media_type=_IMAGES[path.suffix.lower()])


routes.append(Route("/api/image", _image))
