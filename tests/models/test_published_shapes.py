"""Replies in the shapes that services are reported to send, which no SDK describes."""

import json

import pytest

from docedit.models.base import ModelError
from tests.models.loopback import KEY, Raw, Say
from tests.models.test_replies import SCHEMA, WITH_SCHEMA


def stream(*deltas):
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "stop"}]
    return Raw("".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices).encode())


def error(status, /, **fields):
    return Raw(json.dumps({"error": fields}).encode(), status)


def openrouter(raw):
    return error(400, message="Provider returned error", code=400, metadata={"raw": raw, "provider_name": "Azure"})


def test_lm_studio_puts_the_json_among_its_thoughts_so_it_is_asked_without_the_schema(serve):
    thoughts = stream({"role": "assistant", "reasoning_content": '{"a": 1}'}, {"content": ""})
    session = serve("openai", lambda sent: thoughts if sent.schema else "plain")
    assert session.ask(WITH_SCHEMA).text == session.ask(WITH_SCHEMA).text == "plain"
    assert [sent.schema for sent in session.requests] == [SCHEMA, None, None]
    assert "only thought" in session.notices[0]


def test_a_model_that_only_ever_thinks_is_not_blamed_on_the_window(serve):
    session = serve("openai", Say("", thinking="hm"))
    with pytest.raises(ModelError, match="--think off") as failure:
        session.ask(WITH_SCHEMA)
    assert "window" not in str(failure.value)
    assert len(session.requests) == 2


def test_mistral_sends_its_content_as_chunks(serve):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
    reply = stream({"content": [thought]}, {"content": [thought, {"type": "text", "text": "Do"}]}, {"content": "ne"})
    session = serve("openai", reply)
    assert session.ask().text == "Done"
    assert "thinking" in {step.activity for step in session.progress}


@pytest.mark.parametrize("raw", ["out of cheese", json.dumps({"error": {"message": "out of cheese"}})])
def test_openrouters_hidden_cause_is_shown(serve, raw):
    session = serve("openai", openrouter(raw))
    with pytest.raises(ModelError, match=r"Provider returned error: out of cheese\)"):
        session.ask(WITH_SCHEMA)


def test_a_hidden_cause_is_redacted(serve):
    with pytest.raises(ModelError) as failure:
        serve("openai", openrouter(f"no luck with {KEY}")).ask()
    assert KEY not in str(failure.value)


def test_a_hidden_cause_about_thinking_keeps_the_schema(serve):
    session = serve("openai", openrouter("Reasoning is mandatory for this endpoint"), "ok", think="off")
    session.ask(WITH_SCHEMA)
    assert (session.requests[1].schema, session.requests[1].body["reasoning_effort"]) == (SCHEMA, "low")


def test_geminis_unexplained_400_is_retried_without_the_schema(serve):
    refusal = error(400, code=400, message="Request contains an invalid argument.", status="INVALID_ARGUMENT")
    session = serve("gemini", lambda sent: refusal if sent.schema else "plain")
    assert session.ask(WITH_SCHEMA).schema_dropped
    assert "invalid argument" in session.notices[0]


def test_geminis_field_violation_is_shown(serve):
    details = [{"fieldViolations": [{"field": "contents[0]", "description": "must not be empty"}]}]
    with pytest.raises(ModelError, match=r"contents\[0\] must not be empty"):
        serve("gemini", error(400, message="Request contains an invalid argument.", details=details)).ask()


@pytest.mark.parametrize(("status", "unit"), [(413, "minute"), (429, "min")])
def test_a_request_over_the_tokens_per_minute_is_no_overflow_and_is_not_retried(serve, status, unit):
    message = f"Request too large for model `m` in organization `o` on tokens per {unit} (TPM): Limit 6000"
    session = serve("openai", error(status, message=message, type="tokens", code="rate_limit_exceeded"))
    with pytest.raises(ModelError, match=r"tokens per minute that your account.*--budget") as failure:
        session.ask()
    assert "window" not in str(failure.value)
    assert len(session.requests) == 1
