"""Listens on the loopback address until interrupted."""

import os
import secrets
import socket
from collections.abc import Callable

import uvicorn

from docedit.errors import DoceditError
from docedit.web.app import build_app
from docedit.web.guard import HOST
from docedit.web.site import Site

_SECONDS_TO_FINISH_REQUESTS = 2


def serve(site: Site, port: int, on_ready: Callable[[str], None]) -> None:
    """Port 0 is any free one. `on_ready` gets the page's address. Ends by raising KeyboardInterrupt."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise DoceditError(f"Cannot use port {port}: {cause}. Give another --port, or none for a free one.") from error
    with listener:
        # Without this, each small reply waits some 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_hex(20)
        config = uvicorn.Config(
            build_app(site, port, token),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH_REQUESTS,
        )
        try:
            on_ready(f"http://{HOST}:{port}/{token}/")
            uvicorn.Server(config).run([listener])
        finally:
            site.calls.cancel()
