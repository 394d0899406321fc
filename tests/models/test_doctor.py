import json

import pytest
from click.testing import CliRunner

from docedit.cli.group import docedit
from tests.models.loopback import KEY, Raw, Refuse

FIX = json.dumps({"changes": [{"op": "replace", "find": "reciept", "content": "receipt"}]})


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def check(model):
    """The exit status, and the subjects that are not ok."""
    run = CliRunner().invoke(docedit, ["doctor", "--json", "--model", model], catch_exceptions=False)
    assert KEY not in run.output
    checks = json.loads(run.stdout)["checks"]
    return run.exit_code, {one["subject"]: one["status"] for one in checks if one["status"] != "ok"}


def test_a_working_model_passes_and_nothing_of_the_project_is_sent_or_written(serve, provider, project):
    (project / ".docedit").mkdir()
    (project / ".docedit/config.toml").write_text('context = ["style.md"]')
    (project / "style.md").write_text("A private style.")
    before = set(project.rglob("*"))
    session = serve(provider, FIX)
    assert check(f"{provider}:scripted") == (0, {})
    (sent,) = session.requests
    assert "A private style" not in sent.prompt
    assert set(project.rglob("*")) == before


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Refuse(401, f"Incorrect API key provided: {KEY}"), "key"),
        (Refuse(404, "The model `scripted` does not exist"), "model name"),
        (Refuse(400, "scripted is not a valid model ID"), "model name"),
        (Raw(b"404 page not found", 404), "address"),
        (Raw(b"<html>Sign in</html>"), "address"),
        (Refuse(400, "the request exceeds the available context size"), "context size"),
        (Refuse(402, "Insufficient credits"), "account"),
        ("", "reply"),
        ("I like kiosks.", "edit"),
        (FIX.replace("receipt", "recipe"), "edit"),
    ],
)
def test_a_failure_is_traced_to_its_cause(serve, reply, cause):
    serve("openai", reply)
    assert check("openai:scripted") == (1, {cause: "failed"})


def test_a_window_too_small_for_any_request(serve):
    serve("ollama", FIX, window=512)
    assert check("ollama:scripted") == (1, {"context size": "failed"})


def test_a_server_without_schemas_works_with_a_warning(serve):
    serve("openai", lambda sent: Refuse(400, "json_schema is not supported") if sent.schema else FIX)
    assert check("openai:scripted") == (0, {"schema support": "warning"})


@pytest.mark.parametrize(
    ("model", "cause"), [("anthropic:x", "key"), ("antropic:x", "model name"), ("ollama:x", "address")]
)
def test_a_fault_that_needs_no_call(monkeypatch, model, cause):
    monkeypatch.setenv("OLLAMA_HOST", "ftp://127.0.0.1")
    assert check(model) == (2, {cause: "failed"})
