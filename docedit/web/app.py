"""Serves the page, its assets and its routes on the loopback address, behind the guard."""

import os
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from docedit.errors import DoceditError
from docedit.web import memory
from docedit.web.launch import Launch
from docedit.web.routes import asking, browsing, calling, documents, history, news, preferences, review, saving, survey
from docedit.web.security import HOST, Guard, page_policy

_AREAS = (asking, browsing, calling, documents, history, memory, news, preferences, review, saving, survey)
ROUTES: list[BaseRoute] = [route for area in _AREAS for route in area.routes]
_SECONDS_TO_FINISH_REQUESTS = 2
_STATIC = Path(__file__).with_name("static")
# Python's own table comes from the system, where a script may be listed as plain text.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".woff2": "font/woff2", ".svg": "image/svg+xml"}


def serve(launch: Launch, port: int, on_ready: Callable[[str, str], None]) -> None:
    """Port 0 is any free one. Ends by raising KeyboardInterrupt.

    `on_ready` gets the page's address, and another that leads there only once.
    """
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise DoceditError(f"Cannot use port {port}: {cause}. Give another --port, or none for a free one.") from error
    with listener:
        # Without this, each small reply waits some 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_hex(20)
        guard = build_app(launch, port, token)
        config = uvicorn.Config(
            guard,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH_REQUESTS,
        )
        server = uvicorn.Server(config)
        launch.is_stopping = lambda: server.should_exit
        try:
            on_ready(f"http://{HOST}:{port}/{token}/", f"http://{HOST}:{port}{guard.ticket}")
            server.run([listener])
        finally:
            launch.calls.runner.stop()


def build_app(launch: Launch, port: int, token: str) -> Guard:
    routes = [Route("/", _page), *ROUTES, Route("/{name}", _asset)]
    app = Starlette(routes=[Mount(f"/{token}", routes=routes)])
    app.state.launch = launch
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
