from contextlib import ExitStack
from dataclasses import replace

import pytest

from docedit.harness.request import Message, Request
from docedit.models import remote
from docedit.models.base import Options
from docedit.models.choose import choose_model
from docedit.models.extras import choices
from tests.models.loopback import Loopback
from tests.models.wires import WIRES

REQUEST = Request("You edit documents.", (Message("user", "Shorten this."),))


def bodies_for(model, think, limit=None):
    """Each request that would be tried, for an address that no test may call."""
    request = replace(REQUEST, max_tokens=limit)
    return [model.body(request, extras) for extras in choices(None, think, model.optional_parts(request))]


class Clock:
    """Time that passes only when someone sleeps."""

    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(remote, "monotonic", lambda: clock.now)
    monkeypatch.setattr(remote, "sleep", clock.sleep)
    return clock


@pytest.fixture(params=WIRES)
def provider(request):
    return request.param


class Session:
    """A model, the server behind it, and the progress that it has reported."""

    def __init__(self, server, model):
        self.server = server
        self.requests = server.requests
        self.model = model
        self.progress = []

    def ask(self, request=REQUEST):
        return self.model.complete(request, self.progress.append)

    @property
    def notices(self):
        return [step.activity for step in self.progress if step.notice]


@pytest.fixture
def serve(monkeypatch):
    """`env` overrides the server's variables; `{host}` in a value stands for its host and port."""
    with ExitStack() as servers:

        def start(provider, *replies, env=None, name="scripted", window=131_072, **options):
            server = servers.enter_context(Loopback(provider, *replies, window=window))
            for variable, value in (server.env | (env or {})).items():
                monkeypatch.setenv(variable, value.replace("{host}", server.url.split("/")[2]))
            return Session(server, choose_model(f"{provider}:{name}", Options(**options)))

        yield start
