"""Where a server is and how to get in, as the environment says."""

import json
import os
import socket
import ssl
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

import httpx

from docedit.errors import UsageError
from docedit.models.base import Cause, ModelSettingError
from docedit.models.redact import Redactor, secrets_among

_CONNECT_SECONDS = 10


def setting(variable: str, cause: Cause = "address") -> str:
    """A variable that is fit for a header or a URL, or "". The error leaves out the value, which may be secret."""
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()) or " " in value:
        message = f"{variable} holds a line break, a space or a character outside ASCII. Set it again."
        raise ModelSettingError(message, cause)
    return value


class ServerAddress:
    def __init__(self, variable: str, text: str) -> None:
        self.variable = variable
        malformed = ModelSettingError(
            f"{variable} is not a valid address. Write it like http://HOST:PORT/PATH or https://HOST/PATH, "
            "with any user name or password percent-encoded.",
            "address",
        )
        try:
            self.url = url = httpx.URL(text)
            url.host.encode("idna")
        except (httpx.InvalidURL, UnicodeError):
            raise malformed from None
        # A later "@" or a fragment betrays an unescaped password, part of which would be taken for the host.
        misread = b"@" in url.raw_path or url.fragment
        if url.scheme not in ("http", "https") or not url.host or misread or not 0 <= (url.port or 0) < 2**16:
            raise malformed

    def __str__(self) -> str:
        """Without the user, path and query, any of which may hold a key."""
        return f"{self.url.scheme}://{self.url.netloc.decode()}"

    @property
    def is_loopback(self) -> bool:
        return self.url.host in ("localhost", "127.0.0.1", "::1")


class Key:
    """The first of `variables` that is set."""

    def __init__(self, variables: Sequence[str], *, required: bool) -> None:
        self.variable = next((variable for variable in variables if setting(variable, "key")), variables[0])
        self.value = setting(self.variable)
        if required and not self.value:
            raise ModelSettingError(f"This model needs a key. Set {' or '.join(variables)} in the environment.", "key")

    def as_bearer(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.value}"} if self.value else {}


class Connection:
    """The socket of one request. Closing it from another thread ends a read that is blocked."""

    def __init__(self) -> None:
        self._socket: socket.socket | None = None
        self._closed = False

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
            if self._closed:
                self.close()

    def close(self) -> None:
        self._closed = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)


def _trusted() -> ssl.SSLContext:
    """The certificates that the environment names, or else the system's, where a company installs its proxy's."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return httpx.create_ssl_context()
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Endpoint:
    def __init__(self, address: ServerAddress, key: Key, headers: Mapping[str, str], timeout: float) -> None:
        url = address.url
        self.address = address
        self.key = key
        login = (url.username, url.password) if url.userinfo else None
        secrets = [key.value, *secrets_among(url.params.multi_items())]
        if login:
            secrets += [*login, b64encode(":".join(login).encode()).decode()]
        self.redactor = Redactor(secrets)
        try:
            self._client = httpx.Client(
                auth=login,
                headers={"content-type": "application/json", **headers},
                timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
                # Loading certificates is slow, so plain http gets a context that trusts none.
                verify=_trusted() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                # A document meant for this machine must not travel through a proxy.
                trust_env=not address.is_loopback,
                follow_redirects=False,
                # With no idle connections there is nothing to close afterwards.
                limits=httpx.Limits(max_keepalive_connections=0),
            )
        except OSError:
            raise UsageError("The TLS certificates cannot be read. Check SSL_CERT_FILE and SSL_CERT_DIR.") from None
        except (ImportError, ValueError, httpx.InvalidURL):
            raise UsageError(
                "The proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. Correct its address; "
                "for a SOCKS proxy, install `httpx[socks]`."
            ) from None

    def post(
        self, path: str, body: Any, query: Mapping[str, str], connection: Connection
    ) -> AbstractContextManager[httpx.Response]:
        url = self.address.url
        prefix = url.raw_path.decode().partition("?")[0].rstrip("/")
        target = url.copy_with(userinfo=b"", path=prefix + path).copy_merge_params(query)
        return self._client.stream("POST", target, content=json.dumps(body), extensions={"trace": connection.trace})
