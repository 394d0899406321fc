"""Which optional parts of a request are sent, and what happens when a server rejects one."""

import pytest

from docedit.errors import UsageError
from docedit.models.base import ModelError, Options
from docedit.models.choose import choose_model
from docedit.project.folder import user_folder
from docedit.project.settings import load_settings
from tests.models.conftest import bodies_for
from tests.models.loopback import Refuse
from tests.models.test_replies import SCHEMA, WITH_SCHEMA


def parts(sent):
    return sent.body.get("reasoning_effort"), sent.schema is not None, "store" in sent.body


@pytest.mark.parametrize(
    ("efforts", "effort"), [({"none", "low", None}, "none"), ({"low", None}, "low"), ({None}, None)]
)
@pytest.mark.parametrize("takes_schema", [True, False])
@pytest.mark.parametrize("takes_store", [True, False])
def test_only_what_the_server_rejects_is_given_up_though_it_names_nothing(
    serve, efforts, effort, takes_schema, takes_store
):
    def reply(sent):
        level, has_schema, has_store = parts(sent)
        is_taken = level in efforts and (takes_schema or not has_schema) and (takes_store or not has_store)
        return "ok" if is_taken else Refuse(400, "nein")

    session = serve("openai", reply, think="off")
    assert session.ask(WITH_SCHEMA).schema_dropped is not takes_schema
    assert len(session.notices) == (len(session.requests) > 1)
    assert parts(session.requests[-1]) == (effort, takes_schema, takes_store)
    session.requests.clear()
    session.ask(WITH_SCHEMA)
    assert list(map(parts, session.requests)) == [(effort, takes_schema, takes_store)]


def test_a_request_that_is_always_rejected_fails_with_the_plainest_ones_reason(serve, provider):
    session = serve(provider, lambda sent: Refuse(400, "no schemas" if sent.schema else "max_tokens is too large"))
    with pytest.raises(ModelError, match="HTTP 400: max_tokens is too large"):
        session.ask(WITH_SCHEMA)
    assert len(session.requests) == (7 if provider == "openai" else 2)
    assert not session.notices


def test_a_later_run_knows_nothing_of_a_rejection(serve):
    session = serve("openai", lambda sent: Refuse(400) if sent.schema else "ok")
    session.ask(WITH_SCHEMA)
    choose_model("openai:scripted", Options()).complete(WITH_SCHEMA, session.progress.append)
    assert [sent.schema for sent in session.requests] == [SCHEMA, None, SCHEMA, None]


def test_a_server_that_fails_on_the_schema_gets_the_last_attempt_without_it(serve, provider):
    session = serve(provider, lambda sent: Refuse(500) if sent.schema else "ok")
    assert session.ask(WITH_SCHEMA).text == session.ask(WITH_SCHEMA).text == "ok"
    assert [sent.schema for sent in session.requests] == [SCHEMA] * 3 + [None] * 2


def test_an_overloaded_server_keeps_the_schema(serve):
    session = serve("openai", *[Refuse(503)] * 3, "ok")
    assert not session.ask(WITH_SCHEMA).schema_dropped


def test_a_family_that_must_think_costs_no_rejected_call(serve):
    session = serve("anthropic", "ok", name="claude-sonnet-5-6", think="off")
    session.ask()
    (sent,) = session.requests
    assert sent.body["output_config"]["effort"] == "low"
    assert "does not take --think off" in session.notices[0]


@pytest.mark.parametrize(
    ("rejects", "expected"),
    [
        ({}, ("low", True, True)),
        ({"openai:gpt": []}, ("none", True, True)),
        ({"openai:": ["store"], "openai:gpt-6": ["schema"], "ollama:": ["think off"]}, ("none", False, True)),
    ],
)
def test_the_users_longest_name_replaces_the_family(serve, rejects, expected):
    session = serve("openai", "ok", name="gpt-6.2-sol", think="off", rejects=rejects)
    session.ask(WITH_SCHEMA)
    assert list(map(parts, session.requests)) == [expected]


@pytest.mark.parametrize("rejects", [{}, {"openai:": ["store"]}])
@pytest.mark.parametrize("address", ["", "https://eu.api.openai.com/v1"])
def test_every_request_to_openai_itself_forbids_storing(monkeypatch, address, rejects):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    bodies = bodies_for(choose_model("openai:m", Options(think="high", rejects=rejects)), "high")
    assert [body["store"] for body in bodies] == [False] * len(bodies)
    assert {body.get("reasoning_effort") for body in bodies} == {"high", None}


@pytest.mark.parametrize("table", ['{"openai:m" = ["shema"]}', '{m = ["schema"]}', '["schema"]'])
def test_a_wrong_override_is_explained(tmp_path, table):
    user_folder().mkdir(parents=True, exist_ok=True)
    (user_folder() / "config.toml").write_text(f"model_rejects = {table}")
    with pytest.raises(UsageError, match=r"model_rejects must be a table .* schema, think off, think level, store"):
        load_settings(tmp_path, {})


def test_a_project_has_no_say(tmp_path):
    (tmp_path / ".docedit").mkdir()
    (tmp_path / ".docedit/config.toml").write_text('model_rejects = {"openai:" = ["store"]}')
    with pytest.raises(UsageError, match="a project may not set model_rejects"):
        load_settings(tmp_path, {})
