"""Replies in the shapes that services are reported to send, which no SDK describes."""

import json
import ssl

import pytest
import trustme
import truststore

from docedit.harness.reply import decode_reply
from docedit.harness.short_calls import decode_search
from docedit.models.base import ModelError, Options
from docedit.models.choose import choose_model
from tests.models.conftest import Session
from tests.models.loopback import KEY, Loopback, Raw, Say
from tests.models.test_replies import SCHEMA, WITH_SCHEMA
from tests.models.wires import WIRES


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
    mandatory = openrouter("Reasoning is mandatory for this endpoint")
    session = serve("openai", lambda sent: "ok" if sent.body["reasoning_effort"] == "low" else mandatory, think="off")
    session.ask(WITH_SCHEMA)
    assert (session.requests[-1].schema, session.requests[-1].body["reasoning_effort"]) == (SCHEMA, "low")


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


@pytest.mark.parametrize("name", ["gpt-6.1-terra", "a-deployment"])
@pytest.mark.parametrize("think", [None, "off"])
def test_a_reasoning_model_behind_a_gateway_gets_its_limit_by_the_new_name(serve, name, think):
    def reply(sent):
        for field in {"max_tokens", "chat_template_kwargs"} & set(sent.body):
            return error(400, message="Unsupported parameter", param=field, code="unsupported_parameter")
        return "ok"

    session = serve("openai", reply, name=name, think=think, max_output_tokens=900)
    assert not session.ask(WITH_SCHEMA).schema_dropped
    body = session.requests[-1].body
    assert (body["max_completion_tokens"], body["store"]) == (900, False)
    assert body.get("reasoning_effort") == (think and "none")
    assert (len(session.requests) == 1) is name.startswith("gpt")


@pytest.mark.parametrize("field", ["chat_template_kwargs", "stream_options", "cache_control"])
def test_a_server_that_rejects_one_field_gets_all_the_others(serve, field):
    def reply(sent):
        return error(422, message="Extra inputs") if field in json.dumps(sent.body) else "ok"

    session = serve("openai", reply, name="anthropic/claude-haiku-5-5", think="off")
    assert session.ask(WITH_SCHEMA).text == "ok"
    first, last = session.requests[0], session.requests[-1]
    assert first.turns == last.turns
    assert set(first.body) - set(last.body) <= {field}
    assert last.body["reasoning_effort"] == "none"
    assert f"without `{field}`" in session.notices[0]


@pytest.mark.parametrize(("name", "is_marked"), [("anthropic/claude-sonnet-5-6", True), ("qwen/qwen3", False)])
def test_claude_behind_a_gateway_is_told_what_to_cache(serve, name, is_marked):
    session = serve("openai", "ok", name=name)
    session.ask()
    text = "You edit documents."
    marked = [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]
    assert session.requests[0].body["messages"][0]["content"] == (marked if is_marked else text)


@pytest.mark.parametrize(
    ("name", "think", "limit", "expected"),
    [
        ("claude-sonnet-5-5", "off", None, {"type": "between_tools"}),
        ("claude-haiku-4-5", "off", None, {"type": "disabled"}),
        ("claude-haiku-4-5-20251001", "medium", None, {"type": "enabled", "budget_tokens": 8192}),
        ("claude-haiku-4-5", "high", 6000, {"type": "enabled", "budget_tokens": 3000}),
        ("gemini-2.5-flash", "off", None, {"thinkingBudget": 0}),
        ("gemini-2.5-pro", "off", None, {"thinkingBudget": 1024, "includeThoughts": True}),
        ("gemini-3.8-flash", "high", None, {"thinkingLevel": "HIGH", "includeThoughts": True}),
    ],
)
def test_each_family_is_told_how_to_think_in_its_own_terms(serve, name, think, limit, expected):
    provider = "gemini" if name.startswith("gemini") else "anthropic"
    session = serve(provider, "ok", name=name, think=think, max_output_tokens=limit)
    session.ask()
    (sent,) = session.requests
    assert (sent.body.get("thinking") or sent.body["generationConfig"]["thinkingConfig"]) == expected
    assert "output_config" not in sent.body


@pytest.mark.parametrize(
    ("provider", "event"),
    [
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_RESPONSE"}]}),
        ("gemini", {"candidates": [{"finishReason": "OTHER"}]}),
        ("openai", {"choices": [{"delta": {"content": "half"}, "finish_reason": "insufficient_system_resource"}]}),
        ("anthropic", {"type": "message_delta", "delta": {"stop_reason": "pause_turn"}}),
    ],
)
def test_an_ending_that_is_no_refusal_is_tried_again(serve, provider, event):
    session = serve(provider, Raw(WIRES[provider].frame(event)), "ok")
    assert session.ask().text == "ok"
    assert "broke off" in session.notices[0]


def test_a_choice_in_another_letter_case_is_understood():
    change = {"op": "Move_Section", "heading": "## A", "position": "BEFORE", "anchor": "b"}
    reply = decode_reply(json.dumps({"changes": [change], "markers": [{"marker": 1, "status": "partly Done"}]}))
    assert (reply.operations[0].op, reply.operations[0].position) == ("move_section", "before")
    assert reply.markers[0].status == "partly done"
    assert decode_search('{"concerns": "All"}').concerns == "all"


@pytest.mark.parametrize("store", ["the system's", "SSL_CERT_FILE", None])
def test_a_companys_own_authority_is_trusted_where_it_is_installed(monkeypatch, tmp_path, store):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    if store == "SSL_CERT_FILE":
        authority.cert_pem.write_to_path(tmp_path / "company.pem")
        monkeypatch.setenv(store, str(tmp_path / "company.pem"))
    elif store:
        system = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(system)
        monkeypatch.setattr(truststore, "SSLContext", lambda protocol: system)
    with Loopback("openai", "ok", tls=tls) as server:
        for variable, value in server.env.items():
            monkeypatch.setenv(variable, value)
        session = Session(server, choose_model(server.spec, Options()))
        if store:
            assert session.ask().text == "ok"
        else:
            with pytest.raises(ModelError, match=r"certificate of https://127.0.0.1:\d+ is not trusted"):
                session.ask()
