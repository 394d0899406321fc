"""What holds for every HTTP adapter when the server answers."""

import json
from dataclasses import replace
from itertools import groupby

import pytest

from docedit.harness.request import Message, Request
from docedit.models import partial
from docedit.models.base import CutOffError, ModelError, Usage
from docedit.models.endpoint import events
from tests.models.conftest import REQUEST
from tests.models.loopback import KEY, Raw, Refuse, Say, Silence

SCHEMA = {
    "type": "object",
    "properties": {"answer": {"anyOf": [{"type": "string"}, {"type": "null"}]}},
    "required": ["answer"],
    "additionalProperties": False,
}
WITH_SCHEMA = replace(REQUEST, schema=SCHEMA)


def test_a_conversation_goes_out_and_the_reply_comes_back_unaltered(serve, provider):
    text = " Größe\u2028日本語\u0085🐧\r\n\ndata: [DONE]\x0c\n"
    turns = (Message("user", text), Message("assistant", "first try"), Message("user", "again"))
    session = serve(provider, text)
    assert session.ask(Request("system", turns)).text == text
    (sent,) = session.requests
    assert sent.turns == ["system", text, "first try", "again"]
    assert sent.headers[session.server.wire.key_header].removeprefix("Bearer ") == KEY
    assert sent.schema is None


def test_progress_goes_from_waiting_through_thinking_to_writing(serve, provider):
    session = serve(provider, Say("a reply in several pieces", thinking="hmm"))
    assert session.ask().text == "a reply in several pieces"
    activities = [activity for activity, _ in groupby(step.activity for step in session.progress)]
    assert activities == ["waiting for the model", "thinking", "writing"]
    assert sorted({step.done for step in session.progress if step.activity == "writing"}) == [7, 14, 21, 25]


def test_tokens_are_counted(serve, provider):
    cached = 0 if provider == "ollama" else 100
    assert serve(provider, Say("ok", tokens=(120, 30, 100))).ask().usage == Usage(120, 30, cached)


def test_tokens_are_estimated_when_the_server_gives_none(serve, provider):
    usage = serve(provider, Say("word " * 100, tokens=None)).ask().usage
    assert usage.estimated and usage.input_tokens > 0 and 100 <= usage.output_tokens <= 200


def test_a_cut_off_reply_fails_and_keeps_what_came(serve, provider):
    session = serve(provider, Say('{"looks": "whole"}', ending="cut off"))
    with pytest.raises(CutOffError, match="max_output_tokens") as caught:
        session.ask()
    assert caught.value.partial.text == '{"looks": "whole"}'
    assert len(session.requests) == 1


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
def test_a_refusal_fails(serve, provider):
    with pytest.raises(ModelError, match="declined"):
        serve(provider, Say("half a reply", ending="refused")).ask()


@pytest.mark.parametrize("reply", [Say(""), Say(" \n", thinking="only thoughts"), Say("<think>never closed")])
def test_an_empty_reply_fails(serve, provider, reply):
    with pytest.raises(ModelError, match="empty"):
        serve(provider, reply).ask()


def test_thoughts_left_in_the_text_are_dropped(serve):
    assert serve("openai", '<think>{"a": 1}</think>\n\nkeep <think>x</think>').ask().text == "keep <think>x</think>"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Say("half", ending="unfinished"), "before the model had finished"),
        (Say("half", ending="dropped"), "connection .* failed"),
        (Say("half", ending="error"), "overloaded mid-stream"),
        (Raw(b""), "before the model had finished"),
        (Raw(b'data: {"type": "mess'), "not valid JSON"),
        (Raw(b"<html>Sign in</html>"), "does not answer as this provider does"),
        (Raw(b"data: [1]\n\n"), "not a JSON object"),
        (Raw(b'data: {"choices": 1, "candidates": 1, "message": 1}\n\n'), "unexpected shape"),
    ],
)
def test_a_broken_stream_fails_under_status_200(serve, provider, reply, cause):
    with pytest.raises(ModelError, match=cause):
        serve(provider, reply).ask()


def test_a_line_above_10_mb_is_refused(serve):
    with pytest.raises(ModelError, match="10 MB"):
        serve("openai", Raw(b"data: " + b"x" * 10_000_001)).ask()


def test_a_long_reply_is_refused_while_it_streams(serve, provider, monkeypatch):
    monkeypatch.setattr(partial, "MAX_REPLY_BYTES", 1000)
    session = serve(provider, "x" * 5000)
    with pytest.raises(ModelError, match="was stopped"):
        session.ask()
    assert max(step.done for step in session.progress) == 1000


def test_an_exception_from_on_progress_ends_the_call_as_it_is(serve, provider):
    def stop(step):
        if step.activity == "writing":
            raise ValueError("stop")

    session = serve(provider, "some reply")
    with pytest.raises(ValueError, match="stop"):
        session.model.complete(REQUEST, stop)
    assert len(session.requests) == 1


def test_an_exception_from_on_progress_closes_a_silent_connection(serve, provider):
    def stop(step):
        if session.requests:
            raise ValueError("stop")

    session = serve(provider, Silence())
    with pytest.raises(ValueError, match="stop"):
        session.model.complete(REQUEST, stop)
    assert session.server.hung_up.wait(30)


def test_a_rejected_schema_is_dropped_with_one_notice(serve, provider):
    session = serve(provider, lambda sent: Refuse(400, "json_schema is not supported") if sent.schema else "plain")
    assert session.ask(WITH_SCHEMA).text == session.ask(WITH_SCHEMA).text == "plain"
    assert [sent.schema for sent in session.requests] == [SCHEMA, None, None]
    (notice,) = session.notices
    assert "without the reply's JSON schema" in notice and "json_schema is not supported" in notice


def test_the_schema_stays_when_it_was_not_the_trouble(serve):
    session = serve("openai", *[Refuse(400, "bad model name format")] * 7, "fine")
    with pytest.raises(ModelError, match="bad model name"):
        session.ask(WITH_SCHEMA)
    session.ask(WITH_SCHEMA)
    assert session.requests[-1].schema == SCHEMA


def setting_in(body, path):
    for name in path.split("."):
        body = body.get(name, {})
    return body


@pytest.mark.parametrize(
    ("provider", "think", "path", "value"),
    [
        ("anthropic", "off", "thinking.type", "disabled"),
        ("anthropic", "high", "thinking.type", "adaptive"),
        ("anthropic", "medium", "output_config.effort", "medium"),
        ("openai", "off", "reasoning_effort", "none"),
        ("openai", "off", "chat_template_kwargs.enable_thinking", False),
        ("openai", "low", "reasoning_effort", "low"),
        ("ollama", "off", "think", False),
        ("ollama", "high", "think", "high"),
        ("gemini", "off", "generationConfig.thinkingConfig.thinkingLevel", "MINIMAL"),
        ("gemini", "medium", "generationConfig.thinkingConfig.thinkingLevel", "MEDIUM"),
    ],
)
def test_think_is_sent_in_the_providers_terms_and_only_when_set(serve, provider, think, path, value):
    for level, expected in ((think, value), (None, {})):
        session = serve(provider, "ok", think=level)
        session.ask(WITH_SCHEMA)
        assert setting_in(session.requests[0].body, path) == expected
        assert session.requests[0].schema == SCHEMA


def test_a_model_that_must_think_is_asked_to_think_little(serve):
    session = serve("anthropic", Refuse(400, "thinking.type: disabled is not supported"), "ok", think="off")
    session.ask(WITH_SCHEMA)
    assert session.requests[1].body["output_config"]["effort"] == "low"
    assert session.requests[1].schema == SCHEMA
    assert "--think off" in session.notices[0]


def test_a_model_that_cannot_think_is_asked_without_it_from_then_on(serve):
    session = serve("ollama", Refuse(400, '"scripted" does not support thinking'), "ok", think="high")
    session.ask()
    session.ask()
    assert [sent.body.get("think") for sent in session.requests] == ["high", None, None]


@pytest.mark.parametrize(
    ("provider", "path"),
    [
        ("anthropic", "max_tokens"),
        ("openai", "max_tokens"),
        ("ollama", "options.num_predict"),
        ("gemini", "generationConfig.maxOutputTokens"),
    ],
)
def test_the_lower_output_limit_is_sent(serve, provider, path):
    session = serve(provider, "ok", max_output_tokens=500)
    for limit in (None, 200, 900):
        session.ask(replace(REQUEST, max_tokens=limit))
    assert [setting_in(sent.body, path) for sent in session.requests] == [500, 200, 500]


@pytest.mark.parametrize(
    "body",
    [
        '\ufeff: comment\r\n\r\nevent: x\r\ndata:{"a":\r\ndata: "é\u2028"}\r\n\r\ndata: {"b": 2}\n\ndata: [DONE]\n\nx',
        'data: {"a": "é\u2028"}\n\n{\n  "b": 2\n}',
        '{"a": "é\u2028"}\n\n{"b": 2}',
    ],
)
def test_events_do_not_depend_on_where_the_network_splits_them(body):
    data = body.encode()
    for size in (1, 2, 5, len(data)):
        chunks = [data[start : start + size] for start in range(0, len(data), size)]
        assert list(events(chunks)) == [{"a": "é\u2028"}, {"b": 2}]


def test_a_surrogate_pair_is_joined_across_events_and_a_lone_half_fails(serve):
    def stream(*pieces):
        choices = [*({"delta": {"content": piece}} for piece in pieces), {"finish_reason": "stop"}]
        return Raw("".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices).encode())

    session = serve("openai", stream("\ud83d", "\udc27"), stream("\ud83d"))
    assert session.ask().text == "🐧"
    with pytest.raises(ModelError, match="Unicode"):
        session.ask()
