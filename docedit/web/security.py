"""Lets in only the page that was opened at the printed address."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_HEADERS = {
    # Only the page itself gets a policy that lets anything run. A project's SVG image, opened alone, does not.
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
}


def page_policy(nonce: str) -> str:
    return (
        f"default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data:; "
        "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )


class Guard:
    """The token is the first step of every path. A cookie would also be sent to every other port of this host.

    The path `ticket` leads to the page once. It is for a browser's command line, which other users can read.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self._token = app, token
        self.ticket = f"/{secrets.token_hex(20)}"
        self._is_ticket_used = False
        # Browsers leave out the default port.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        path, answer = scope["path"], self.app
        if not self._is_ticket_used and secrets.compare_digest(path.encode(errors="replace"), self.ticket.encode()):
            self._is_ticket_used, path = True, f"/{self._token}/"
            answer = RedirectResponse(path, 303)
        refusal = self._refusal(Headers(scope=scope), path)
        await (PlainTextResponse(refusal, 403) if refusal else answer)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, path: str) -> str | None:
        host = headers.get("host", "")
        if host not in self._hosts:
            return "docedit answers only at the address that it printed."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "docedit answers only its own page."
        offered = path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(offered.encode(errors="replace"), self._token.encode()):
            return "This address is incomplete or out of date. Open the one that `docedit edit` printed."
        return None
