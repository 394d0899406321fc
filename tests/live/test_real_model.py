"""The same promises from the embedded runtime and from the `openai:` adapter."""

import json

import pytest

from docedit.harness.request import Message, Request
from docedit.models.base import CutOffError, ModelError, Options
from docedit.models.choose import choose_model

pytestmark = pytest.mark.live


@pytest.fixture(params=["local", "openai"])
def model(request, gguf_path, monkeypatch):
    if request.param == "local":
        return choose_model(f"local:{gguf_path}", Options())
    monkeypatch.setenv("OPENAI_BASE_URL", request.getfixturevalue("server_address"))
    return choose_model("openai:smollm2", Options())


def ask(model, text, on_progress=lambda _: None, **settings):
    return model.complete(Request("You are a helpful assistant.", (Message("user", text),), **settings), on_progress)


def test_the_converted_model_makes_sense_and_streams(model):
    seen = []
    completion = ask(model, "What is the capital of France?", seen.append, max_tokens=200)
    assert "Paris" in completion.text
    lengths = [progress.done for progress in seen if progress.unit == "characters" and progress.done]
    assert len(set(lengths)) > 2
    assert max(lengths) == len(completion.text)


def test_tokens_are_counted_by_the_model(model):
    schema = {"enum": ["yes"]}
    short, long = (ask(model, "Say yes" + " now" * count, schema=schema).usage for count in (1, 21))
    assert long.input_tokens - short.input_tokens == 20
    assert 0 < long.output_tokens < 10
    assert long.cached_tokens > 0
    assert not long.estimated


def test_a_schema_binds_the_reply(model):
    schema = {
        "type": "object",
        "properties": {"colour": {"enum": ["mauve", "ochre"]}},
        "required": ["colour"],
        "additionalProperties": False,
    }
    assert json.loads(ask(model, "Name a river.", schema=schema).text) in ({"colour": "mauve"}, {"colour": "ochre"})


def test_a_cut_off_reply_is_an_error(model):
    with pytest.raises(CutOffError) as error:
        ask(model, "Tell me a long story.", max_tokens=8)
    assert error.value.partial.text
    assert error.value.partial.usage.output_tokens == 8


def test_overflow_is_an_error(model):
    with pytest.raises(ModelError, match=r"window|context") as error:
        ask(model, "word " * 5000)
    assert not isinstance(error.value, CutOffError)
