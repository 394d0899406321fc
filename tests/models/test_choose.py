import re
import subprocess
import sys

import pytest

from docedit.errors import UsageError
from docedit.models.base import Options
from docedit.models.choose import choose_model
from tests.models.wires import WIRES


@pytest.mark.parametrize(
    ("spec", "hint"),
    [
        ("antropic:claude-x", "`anthropic:claude-x`"),
        ("OpenAI:gpt-5.5", "`openai:gpt-5.5`"),
        ("openai/gpt-5.5", "`openai:gpt-5.5`"),
        ("google:gemini-x", "`gemini:gemini-x`"),
        ("olama:qwen3:8b", "`ollama:qwen3:8b`"),
        ("gpt-5.5", "`openai:gpt-5.5`"),
        ("llama3:8b", "`ollama:llama3:8b`"),
        ("locl", "`local`"),
        ("models/tiny.gguf", "`local:models/tiny.gguf`"),
        ("zzz:y", "one of anthropic, openai"),
        ("", "PROVIDER:NAME"),
        ("openai", "name is missing"),
        ("command: ", "name is missing"),
        ("local:", "name is missing"),
        ("anthropic:m", "Set ANTHROPIC_API_KEY"),
        ("openai:m", "Set OPENAI_API_KEY"),
        ("gemini:m", "GEMINI_API_KEY"),
        ("command:no-such-program", "PATH"),
        ("command:echo 'open", "quotes"),
        ("command:A=b echo", "`env`"),
    ],
)
def test_a_wrong_spec_says_what_to_write(spec, hint):
    with pytest.raises(UsageError, match=re.escape(hint)):
        choose_model(spec, Options())


def test_a_misspelt_command_does_not_repeat_its_arguments():
    with pytest.raises(UsageError, match="command:llm") as caught:
        choose_model("comand:llm --key hunter2", Options())
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "address",
    [
        "ftp://hunter2@127.0.0.1",
        "http://",
        "http://127.0.0.1:port",
        "http://127.0.0.1:99999",
        "http://[::1",
        "http://a..b",
        "http://me:hunter2/x@127.0.0.1",
        "http://hunter2/x@127.0.0.1",
        "http://hunter2#x@127.0.0.1",
    ],
)
def test_a_malformed_address_is_refused_without_being_shown(provider, monkeypatch, address):
    variable = WIRES[provider].address_variable
    monkeypatch.setenv(variable, address)
    with pytest.raises(UsageError, match=variable) as caught:
        choose_model(f"{provider}:m", Options())
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(("variable", "value"), [("SSL_CERT_FILE", "missing.pem"), ("HTTPS_PROXY", "odd://127.0.0.1")])
def test_unusable_network_settings_are_named(monkeypatch, variable, value):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv(variable, value)
    with pytest.raises(UsageError, match=variable):
        choose_model("openai:m", Options())


def test_plain_http_loads_no_certificates(serve):
    assert serve("openai", "ok", env={"SSL_CERT_FILE": "missing.pem"}).ask().text == "ok"


def test_a_model_is_named_as_it_was_written():
    assert [choose_model(spec, Options()).name for spec in ("local", "ollama:qwen3:8b")] == ["local", "ollama:qwen3:8b"]


def test_only_the_chosen_adapter_is_imported():
    script = (
        "import sys; from docedit.models.choose import Options, choose_model;"
        "choose_model('command:cat', Options()); print(*sys.modules)"
    )
    modules = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert "docedit.models.command" in modules
    assert not modules & {"httpx", "docedit.models.local", "docedit.models.openai"}
