"""The page, its assets and its routes, behind the guard."""

import secrets
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp

from docedit.web import actions, choosing, files, history, memory, reviews, saving, watching
from docedit.web.guard import Guard, page_policy
from docedit.web.site import Site

_ROUTES: list[BaseRoute] = [
    *actions.routes,
    *choosing.routes,
    *files.routes,
    *history.routes,
    *memory.routes,
    *reviews.routes,
    *saving.routes,
    *watching.routes,
]
_STATIC = Path(__file__).with_name("static")
# Python's own table comes from the system, where a script may be listed as plain text.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".woff2": "font/woff2", ".svg": "image/svg+xml"}


def build_app(site: Site, port: int, token: str) -> ASGIApp:
    routes = [Route("/", _page), *_ROUTES, Route("/{name}", _asset)]
    app = Starlette(routes=[Mount(f"/{token}", routes=routes)])
    app.state.site = site
    return Guard(app, port, token)


def _page(request: Request) -> Response:
    nonce = secrets.token_urlsafe()
    page = (_STATIC / "index.html").read_text(encoding="utf-8").replace("%NONCE%", nonce)
    return HTMLResponse(page, headers={"content-security-policy": page_policy(nonce)})


def _asset(request: Request) -> Response:
    file = next((file for file in _STATIC.iterdir() if file.name == request.path_params["name"]), None)
    if file is None:
        return Response(status_code=404)
    # A worker takes its policy from its script, and could not start in a sandbox.
    headers = {"content-security-policy": "default-src 'none'"}
    return FileResponse(file, media_type=_TYPES.get(file.suffix, "text/plain"), headers=headers)
