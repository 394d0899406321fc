"""A server: where it is and how to get in, as the environment says, and the events with which it answers."""

import json
import os
import socket
import ssl
from base64 import b64encode
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain, takewhile
from queue import SimpleQueue
from threading import Thread
from typing import Any

import httpx

from docedit.errors import UsageError
from docedit.models.base import Cause, ModelSettingError
from docedit.models.failure import Failure, FailureKind, from_event, from_response
from docedit.models.partial import check_size
from docedit.models.redact import Redactor, secrets_among
from docedit.waiting import take

Json = dict[str, Any]

_CONNECT_SECONDS = 10
_ERROR_BODY_BYTES = 64_000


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


class _Connection:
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

    def post(self, path: str, body: Json, on_silence: Callable[[], None]) -> Generator[Json, None, None]:
        """The response's events. A thread reads them, so that `on_silence` can end the call by raising."""
        arrivals: SimpleQueue[Json | Exception | None] = SimpleQueue()

        def read() -> None:
            try:
                for event in self._events(path, body, connection):
                    arrivals.put(event)
                arrivals.put(None)
            except Exception as error:
                arrivals.put(error)

        with closing(_Connection()) as connection:
            Thread(target=read, daemon=True).start()
            while (arrival := take(arrivals, on_silence=on_silence)) is not None:
                if isinstance(arrival, Exception):
                    raise arrival
                yield arrival

    def _events(self, path: str, body: Json, connection: _Connection) -> Generator[Json, None, None]:
        url, (path, _, query) = self.address.url, path.partition("?")
        prefix = url.raw_path.decode().partition("?")[0].rstrip("/")
        target = url.copy_with(userinfo=b"", path=prefix + path).copy_merge_params(query)
        tracing = {"trace": connection.trace}
        try:
            with self._client.stream("POST", target, content=json.dumps(body), extensions=tracing) as response:
                if not response.is_success:
                    start = next(response.iter_bytes(_ERROR_BODY_BYTES), b"")
                    raise from_response(response.status_code, response.headers, start)
                for event in events(response.iter_bytes()):
                    if not isinstance(event, dict):
                        raise Failure(FailureKind.FOREIGN, "an event is not a JSON object")
                    if event.get("error"):
                        raise from_event(event["error"])
                    yield event
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise Failure(FailureKind.SILENT) from None
        except httpx.RequestError as error:
            if _is_untrusted(error):
                raise Failure(FailureKind.UNTRUSTED, str(error)) from None
            # Waiting will not start a server on this machine.
            is_down = isinstance(error, httpx.ConnectError) and self.address.is_loopback
            raise Failure(FailureKind.UNREACHABLE if is_down else FailureKind.DISCONNECTED, str(error)) from None


def _is_untrusted(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def events(chunks: Iterable[bytes]) -> Iterator[Any]:
    """Server-sent events, one JSON value a line, or a single JSON value. The first line tells which."""
    lines = _lines(chunks)
    first = next((line for line in lines if line.strip()), b"").removeprefix(b"\xef\xbb\xbf")
    lines = chain([first], lines)
    if first.strip() == b"{":
        payloads: Iterable[bytes] = [_joined(lines)]
    elif first.startswith(b"{"):
        payloads = (line for line in lines if line.strip())
    elif not first or first.startswith((b":", b"data:", b"event:", b"id:", b"retry:")):
        payloads = _event_data(lines)
    else:
        raise Failure(FailureKind.FOREIGN, first.decode("utf-8", "replace"))
    for payload in payloads:
        if payload == b"[DONE]":
            return
        try:
            yield json.loads(payload)
        except (ValueError, RecursionError):
            raise Failure(FailureKind.BROKEN, "an event is not valid JSON") from None


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # Not httpx's iter_lines, which also splits at U+2028 and the like inside JSON strings.
    line = bytearray()
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield bytes(line + end).removesuffix(b"\r")
            line.clear()
        line += rest
        check_size(len(line))
    yield bytes(line)


def _event_data(lines: Iterator[bytes]) -> Iterator[bytes]:
    for first in lines:
        # Gemini reports an error amid its events as bare JSON.
        bare = first.startswith(b"{")
        event = takewhile(bool, chain([first], lines))
        data = _joined(event if bare else (line[5:] for line in event if line.startswith(b"data:")))
        if data:
            yield data


def _joined(lines: Iterable[bytes]) -> bytes:
    joined = bytearray()
    for line in lines:
        joined += line + b"\n"
        check_size(len(joined))
    return bytes(joined.strip())
