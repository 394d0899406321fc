"""Keys reach the server that they are for, and nothing else."""

import traceback
from base64 import b64encode

import pytest

from docedit.errors import UsageError
from docedit.harness.request import Message, Request
from docedit.models.base import ModelError, Options
from docedit.models.choose import choose_model
from tests.models.loopback import KEY, Loopback, Raw, Refuse, Say
from tests.models.wires import WIRES


def everything_shown_by(session):
    with pytest.raises(ModelError) as caught:
        session.ask()
    parts = [*traceback.format_exception(caught.value), session.progress, session.model, session.model.name]
    return repr(parts)


@pytest.mark.parametrize(
    "reply",
    [
        Refuse(401, f"bad key {KEY}"),
        Refuse(500, "x" * 575 + KEY),
        Raw(f'data: {{"type": "error", "error": "{KEY}"}}\n\n'.encode()),
        Raw(f"<p>{KEY}</p>".encode()),
        Say(f"your key is {KEY}"),
        Say(f"your key is {KEY}", ending="cut off"),
    ],
)
def test_an_echoed_key_is_not_shown(serve, provider, reply):
    assert KEY[:12] not in everything_shown_by(serve(provider, reply))


def test_a_key_that_the_document_holds_may_come_back(serve):
    assert serve("openai", KEY).ask(Request("s", (Message("user", f"Quote {KEY}"),))).text == KEY


def test_a_stand_in_key_leaves_ordinary_words_alone(serve):
    session = serve("openai", "x marks the text", Refuse(400, "unexpected"), env={"OPENAI_API_KEY": "x"})
    assert session.ask().text == "x marks the text"
    assert "unexpected" in everything_shown_by(session)


def test_secrets_in_the_address_are_sent_and_not_shown(serve):
    basic = b64encode(b"alice:pass/word").decode()
    address = "http://alice:pass%2Fword@{host}/v1/?api-key=in-the-query"
    echo = Refuse(401, f"{basic} pass/word pass%2Fword in-the-query")
    session = serve("openai", echo, env={"OPENAI_BASE_URL": address})
    shown = everything_shown_by(session)
    assert not [secret for secret in (basic, "pass/word", "pass%2Fword", "in-the-query") if secret in shown]
    assert session.requests[0].headers["authorization"] == f"Basic {basic}"
    assert session.requests[0].path == "/v1/chat/completions?api-key=in-the-query"


@pytest.mark.parametrize("key", ["first-half\nsecond-half", "first-half\u200bsecond-half", "first-half second-half"])
def test_a_mangled_key_is_refused_without_being_shown(provider, monkeypatch, key):
    variable = WIRES[provider].key_variable
    monkeypatch.setenv(variable, key)
    with pytest.raises(UsageError, match=variable) as caught:
        choose_model(f"{provider}:m", Options())
    assert "half" not in str(caught.value)


def test_a_line_break_after_a_key_is_dropped(serve):
    session = serve("openai", "ok", env={"OPENAI_API_KEY": KEY + "\r\n"})
    session.ask()
    assert session.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_redirect_is_not_followed(serve, provider):
    with Loopback(provider, "ok") as elsewhere:
        session = serve(
            provider, lambda sent: Raw(b"", 307, {"location": elsewhere.url.removesuffix("/v1") + sent.path})
        )
        with pytest.raises(ModelError, match="redirect"):
            session.ask()
    assert not elsewhere.requests


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(serve):
    with Loopback("openai", "from the proxy") as proxy:
        assert serve("openai", "direct", env={"HTTP_PROXY": proxy.url}).ask().text == "direct"
