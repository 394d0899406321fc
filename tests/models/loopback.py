"""A scripted model server on 127.0.0.1, for any test that needs one.

    with Loopback("openai", Refuse(429, headers={"retry-after": "0"}), "the reply") as server:
        run(["docedit", "process", "--model", server.spec, ...], env=os.environ | server.env)
    assert "make it shorter" in server.requests[0].prompt

A reply is a string, a Say, a Refuse, a Raw, a Silence, or a function from a Received to one of these.
The last reply repeats. Leaving the block fails the test if a request did not fit the SDK's types.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from select import select
from threading import Event, Lock, Thread

from tests.models.wires import WIRES, Say, check_schema

__all__ = ["KEY", "Loopback", "Raw", "Received", "Refuse", "Say", "Silence"]

KEY = "test-key-0123456789abcdefghij"


@dataclass(frozen=True)
class Refuse:
    """An error status, with a body in the provider's format."""

    status: int
    message: str = "no"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """Bytes that no SDK would vouch for."""

    body: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


class Silence:
    """Nothing, until the server stops or the client hangs up."""


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict
    body: dict
    # The system prompt, then each message.
    turns: list
    schema: dict | None

    @property
    def prompt(self):
        return "\n\n".join(self.turns)


class Loopback:
    def __init__(self, provider, *replies, window=131_072, tls=None):
        self.wire = WIRES[provider]
        self.spec = f"{provider}:scripted"
        self.replies = list(replies)
        # What Ollama's /api/show tells: a trained length, None, or a Refuse.
        self.window = window
        self.requests = []
        self.faults = []
        self.stopping = Event()
        # Set when a client closes a connection that was met with Silence.
        self.hung_up = Event()
        self._lock = Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.loopback = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}{self.wire.base_path}"
        self.env = {self.wire.address_variable: self.url, self.wire.key_variable: KEY}

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()
        if self.faults:
            raise self.faults[0]

    def reply_to(self, path, headers, body):
        if path == "/api/show":
            if isinstance(self.window, Refuse):
                return self.window
            return Raw(json.dumps(self.wire.show(body, self.window)).encode())
        self.wire.check(path, headers, body)
        request = Received(path, headers, body, self.wire.turns(body), self.wire.schema(body))
        if request.schema is not None:
            check_schema(request.schema)
        with self._lock:
            self.requests.append(request)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        return Say(reply) if isinstance(reply, str) else reply

    def render(self, reply):
        if isinstance(reply, Refuse):
            body = json.dumps(self.wire.error(reply.status, reply.message)).encode()
            return Raw(body, reply.status, {"content-type": "application/json", **reply.headers})
        if isinstance(reply, Say):
            events = self.wire.events(reply)
            if reply.ending == "error":
                events.append(self.wire.error(503, "overloaded mid-stream"))
            body = b"".join(map(self.wire.frame, events)) + (self.wire.closing if reply.ends else b"")
            promised = {"content-length": str(len(body) + 1)} if reply.ending == "dropped" else {}
            return Raw(body, headers={"content-type": self.wire.content_type, **promised})
        return reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        loopback = self.server.loopback
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            body = json.loads(self.rfile.read(int(headers["content-length"])))
            reply = loopback.render(loopback.reply_to(self.path, headers, body))
        except Exception as fault:
            loopback.faults.append(fault)
            reply = Raw(b"the scripted server found a fault", 418)
        if isinstance(reply, Silence):
            while not loopback.stopping.is_set() and not select([self.connection], [], [], 0.02)[0]:
                pass
            if not loopback.stopping.is_set():
                loopback.hung_up.set()
            return
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

    def log_message(self, *_):
        pass
