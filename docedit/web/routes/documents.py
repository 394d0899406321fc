"""Listing, opening and creating the project's documents, and serving its images."""

import os
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from docedit.errors import DoceditError
from docedit.markdown.document import MARKDOWN_SUFFIXES
from docedit.project.files import markdown_files
from docedit.storage.files import create, read_text
from docedit.text.diff import between
from docedit.text.source import Source
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.tabs import Units

routes = Routes()

_MOST_RECENT = 12
_IMAGES = {f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif", "bmp")}
_IMAGES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}


@routes.add("files")
def list_files(site: Site) -> list[str]:
    return [site.name_of(path) for path in markdown_files(site.project)]


@routes.add("open")
def open_file(
    site: Site, file: str, owner: str, earlier: str | None = None, live: tuple[str, ...] = ()
) -> dict[str, Any]:
    """`owner` names this opening of the file. With a draft, the text is that, as `edits` over its own base."""
    path = site.document(file)
    file = site.name_of(path)
    draft = site.state.take_draft(file, owner, earlier, live)
    site.tabs.tab(owner).drafted = bool(draft)
    # Like other editors, make a file that was named at the launch only once something is typed.
    new = file == site.named_file and not os.path.lexists(path)
    with site.state.changing() as kept:
        kept.recent = [name for name in kept.recent if name != file]
        if draft or new or path.exists():
            kept.recent = [file, *kept.recent][:_MOST_RECENT]
    if draft:
        text, edits = draft.base, Units(draft.base).to_page(between(draft.base, draft.text).edits)
    else:
        text, edits = "" if new else Source(read_text(path)).text, []
    return {
        "file": file,
        "text": text,
        "revision": site.tabs.remember(text),
        "edits": edits,
        "new": new and not text,
        "live_in_code": site.in_code or path.suffix.lower() not in (*MARKDOWN_SUFFIXES, ""),
    }


@routes.add("create")
def create_file(site: Site, file: str, text: str = "") -> str:
    file = file.strip()
    path = site.document(file if Path(file).suffix or file == site.named_file else f"{file}.md")
    create(path, text)
    return site.name_of(path)


def _image(request: Request) -> Response:
    try:
        path = request.app.state.site.inside(request.query_params.get("file", ""))
    except DoceditError as error:
        return PlainTextResponse(str(error), 403)
    if path.suffix.lower() not in _IMAGES or not path.is_file():
        return PlainTextResponse("The project has no such image.", 404)
    return FileResponse(path, media_type=_IMAGES[path.suffix.lower()])


routes.append(Route("/api/image", _image))
