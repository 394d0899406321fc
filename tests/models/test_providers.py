"""What is peculiar to Anthropic, OpenAI and Gemini."""

import json
from itertools import pairwise

import pytest

from docedit.harness.request import Message, Request
from docedit.models.base import CutOffError, ModelError, Options, Usage
from docedit.models.choose import choose_model
from tests.models.conftest import bodies_for
from tests.models.loopback import Raw, Say
from tests.models.wires import WIRES

CACHED = {"cache_control": {"type": "ephemeral"}}


def test_anthropic_caches_the_system_prompt_and_the_stable_text(serve):
    session = serve("anthropic", "ok")
    session.ask(Request("system", (Message("user", "document, instruction", stable_until=9),)))
    body = session.requests[0].body
    assert body["system"] == [{"type": "text", "text": "system", **CACHED}]
    assert body["messages"][0]["content"] == [
        {"type": "text", "text": "document,", **CACHED},
        {"type": "text", "text": " instruction", **CACHED},
    ]


def test_anthropic_is_not_paid_to_cache_a_one_off_message(serve):
    session = serve("anthropic", "ok")
    session.ask()
    assert session.requests[0].body["messages"][0]["content"] == [{"type": "text", "text": "Shorten this."}]


def marked_prefixes(body):
    """What the API caches: all the blocks up to each mark."""
    blocks = [*body["system"], *(block for turn in body["messages"] for block in turn["content"])]
    texts = [block["text"] for block in blocks]
    return [texts[: index + 1] for index, block in enumerate(blocks) if "cache_control" in block]


def test_each_follow_up_to_anthropic_reads_all_of_the_last_request_from_the_cache(serve):
    session = serve("anthropic", "ok")
    messages = (Message("user", "guide, task", stable_until=6),)
    for turn in range(5):
        session.ask(Request("system", messages))
        messages += Message("assistant", f"reply {turn}"), Message("user", f"follow-up {turn}")
    for earlier, later in pairwise(session.requests):
        written = marked_prefixes(earlier.body)[-1]
        assert "".join(written) == "".join(earlier.turns)
        assert marked_prefixes(later.body)[:3] == [["system"], ["system", "guide,"], written]


def test_anthropic_gets_four_cache_marks_at_most_and_no_blank_block(serve):
    session = serve("anthropic", "ok")
    session.ask(Request("system", (Message("user", "text\n", stable_until=4),) * 5))
    assert json.dumps(session.requests[0].body).count("cache_control") <= 4
    assert session.requests[0].turns[1:] == ["text\n"] * 5


def test_anthropic_is_asked_again_when_it_strays_from_the_schema_and_both_tries_are_counted(serve):
    completion = serve("anthropic", Say("stray", ending="schema_enforcement_failed"), "fits").ask()
    assert (completion.text, completion.usage) == ("fits", Usage(240, 60))


def test_anthropics_full_window_is_a_cut_off(serve):
    with pytest.raises(CutOffError):
        serve("anthropic", Say("half", ending="model_context_window_exceeded")).ask()


@pytest.mark.parametrize(
    ("provider", "env", "sent"),
    [
        ("openai", {"OPENAI_API_KEY": ""}, {"authorization": None}),
        ("openai", {"OPENAI_API_KEY": "", "LM_API_TOKEN": "lm"}, {"authorization": "Bearer lm"}),
        ("openai", {"OPENAI_API_KEY": "", "OPENROUTER_API_KEY": "router"}, {"authorization": None}),
        (
            "openai",
            {"OPENAI_ORG_ID": "o", "OPENAI_PROJECT_ID": "p"},
            {"openai-organization": "o", "openai-project": "p"},
        ),
        ("anthropic", {"ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": "t"}, {"authorization": "Bearer t"}),
        ("gemini", {"GOOGLE_API_KEY": "wins"}, {"x-goog-api-key": "wins"}),
        ("ollama", {"OLLAMA_API_KEY": ""}, {"authorization": None}),
    ],
)
def test_headers_follow_the_environment(serve, provider, env, sent):
    session = serve(provider, "ok", env=env)
    session.ask()
    assert {name: session.requests[0].headers.get(name) for name in sent} == sent


def test_openai_itself_gets_no_extensions(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    body = bodies_for(choose_model("openai:m", Options()), "off", 100)[0]
    WIRES["openai"].check("/v1/chat/completions", {}, body)
    assert (body["max_completion_tokens"], body["store"]) == (100, False)
    assert not {"max_tokens", "chat_template_kwargs"} & set(body)


def test_openrouter_is_told_not_to_shorten_the_prompt(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://openrouter.ai/api/v1")
    monkeypatch.setenv("OPENROUTER_API_KEY", "key")
    body = bodies_for(choose_model("openai:m", Options()), "high")[0]
    assert body["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert body["reasoning"] == {"effort": "high"}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_compatible_server_that_does_not_stream_is_understood(serve, indent):
    body = {"choices": [{"message": {"content": "whole"}, "finish_reason": "stop"}]}
    assert serve("openai", Raw(json.dumps(body, indent=indent).encode())).ask().text == "whole"


@pytest.mark.parametrize(
    ("provider", "event", "cause"),
    [
        ("openai", {"choices": [{"delta": {"refusal": "I cannot"}, "finish_reason": "stop"}]}, "declined.*I cannot"),
        ("openai", {"choices": [{"delta": {"content": "half"}, "finish_reason": "error"}]}, "broke off"),
        ("openai", {"choices": [{"delta": {"content": "half"}}]}, "broke off"),
        ("gemini", {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "declined.*PROHIBITED_CONTENT"),
    ],
)
def test_other_bad_endings_fail(serve, provider, event, cause):
    wire = WIRES[provider]
    with pytest.raises(ModelError, match=cause):
        serve(provider, Raw(wire.frame(event) + wire.closing)).ask()


def test_gemini_continues_a_paused_reply(serve):
    session = serve("gemini", Say("one, ", ending="CONTINUATION", continuation="dG9rZW4="), "two")
    completion = session.ask()
    assert (completion.text, completion.usage) == ("one, two", Usage(240, 60))
    assert [sent.body.get("continuationToken") for sent in session.requests] == [None, "dG9rZW4="]


@pytest.mark.parametrize("token", [None, "dG9rZW4="])
def test_a_gemini_reply_that_stays_paused_is_a_cut_off(serve, token):
    with pytest.raises(CutOffError):
        serve("gemini", Say("more", ending="CONTINUATION", continuation=token)).ask()


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("models/gemini-x", "/v1/models/gemini-x:"),
        ("gemini-flash-latest", "/v1beta/models/gemini-flash-latest:"),
        ("../a?b#c", "/v1/models/..%2Fa%3Fb%23c:"),
    ],
)
def test_a_gemini_name_stays_one_segment_of_the_path(serve, name, path):
    session = serve("gemini", "ok", name=name)
    session.ask()
    assert session.requests[0].path.startswith(path)


def test_a_server_is_told_not_to_store_the_request(serve):
    session = serve("openai", "ok")
    session.ask()
    assert session.requests[0].body["store"] is False


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (400, {"error": {"message": 'Invalid JSON payload received. Unknown name "store": Cannot find field.'}}),
        (422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "store"], "msg": "Extra inputs"}]}),
    ],
)
def test_a_server_that_knows_no_store_is_asked_without_it_from_then_on(serve, status, error):
    session = serve("openai", lambda sent: Raw(json.dumps(error).encode(), status) if "store" in sent.body else "ok")
    assert [session.ask().text, session.ask().text] == ["ok", "ok"]
    assert ["store" in request.body for request in session.requests] == [True, True, False, False]
