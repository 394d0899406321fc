import pytest

from docedit.harness.request import Message, Request
from docedit.models.base import ModelError, Options
from docedit.models.choose import choose_model
from tests.models.loopback import Refuse, Say

# A token a byte, which is several times the estimate.
DIGITS = Request("system", (Message("user", "7" * 12_000),))


def windows(session):
    return [sent.body["options"]["num_ctx"] for sent in session.requests]


def server_that_overflows(how):
    def reply(sent):
        window, tokens = sent.body["options"]["num_ctx"], len(sent.prompt)
        if tokens <= window:
            return Say("read it all", tokens=(tokens, 3, 0))
        if how == "error":
            return Refuse(400, "the input length exceeds the context length")
        kept = {"fills the window": window - 1, "keeps half": window // 2 + 3}[how]
        return Say("read a part", tokens=(kept, 1, 0))

    return reply


def test_truncation_is_switched_off_and_the_window_fits_the_request_and_never_shrinks(serve):
    session = serve("ollama", Say("ok", tokens=(11_000, 5, 0)))
    session.ask(Request("system", (Message("user", "word " * 10_000),)))
    session.ask()
    assert windows(session) == [32_768, 32_768]
    assert session.requests[0].body["truncate"] is session.requests[0].body["shift"] is False


@pytest.mark.parametrize("how", ["error", "fills the window", "keeps half"])
def test_an_overflow_is_asked_again_in_a_wider_window(serve, how):
    session = serve("ollama", server_that_overflows(how))
    assert session.ask(DIGITS).text == "read it all"
    assert windows(session) == [8192, 16_384]
    assert "overflowed" in session.notices[0]


@pytest.mark.parametrize(
    "reply",
    [
        *map(server_that_overflows, ["error", "fills the window", "keeps half"]),
        Say("capped by the server", tokens=(1024, 5, 0)),
        Say("shifted while writing", tokens=(7000, 2000, 0)),
        Say("not counted", tokens=None),
    ],
)
def test_an_overflow_of_the_trained_length_fails(serve, reply):
    with pytest.raises(ModelError, match="context window"):
        serve("ollama", reply, window=8192).ask(DIGITS)


def test_a_request_that_cannot_fit_is_not_sent(serve):
    session = serve("ollama", "ok", window=2048)
    with pytest.raises(ModelError, match="holds 2048"):
        session.ask(DIGITS)
    assert not session.requests


def test_turns_that_an_old_server_might_drop_go_as_one(serve):
    session = serve("ollama", "ok")
    session.ask(Request("system", (*DIGITS.messages, Message("assistant", "first try"), Message("user", "again"))))
    system, turn = session.requests[0].turns
    assert system == "system" and turn.startswith("7" * 12_000) and "first try" in turn and turn.endswith("again")


@pytest.mark.parametrize("window", [40_960, None])
def test_the_window_is_the_trained_length(serve, window):
    session = serve("ollama", "ok", window=window)
    assert session.model.window() == window
    assert session.ask().text == "ok"


def test_a_missing_model_says_how_to_get_it(serve):
    with pytest.raises(ModelError, match="ollama pull scripted"):
        serve("ollama", "ok", window=Refuse(404, "model not found")).ask()


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":5000", "http://127.0.0.1:5000"),
        ("localhost/llm", "http://localhost:11434/llm"),
        ("[::1]", "http://[::1]:11434"),
        ("me:word@localhost", "http://me:word@localhost:11434"),
        ("https://localhost", "https://localhost"),
    ],
)
def test_ollama_host_may_leave_parts_out(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert str(choose_model("ollama:m", Options()).endpoint.address.url) == url
