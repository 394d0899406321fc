"""The real llama.cpp runtime, on random weights."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from docedit.harness.request import Message, Request
from docedit.models.base import CutOffError, ModelError, Options
from docedit.models.local import load, runtime
from docedit.models.local.cache import cache_folder

CHOICE = {"enum": ["yes", "no"]}


def request(text="Hello", **settings):
    return Request("Be brief.", (Message("user", text),), **settings)


def ignore(_):
    pass


@pytest.fixture
def model(tiny_gguf):
    return load(str(tiny_gguf), Options())


def test_loading_imports_and_fetches_nothing():
    script = (
        "import sys; from docedit.models.base import Options; from docedit.models.local import load\n"
        "model = load(None, Options()); print(model.name, model.small, model.window())\n"
        "print({'xllamacpp', 'gguf', 'numpy', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "local True 4096\nset()\n"
    assert not cache_folder().exists()


def test_a_missing_library_is_named_before_any_download(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    monkeypatch.delitem(sys.modules, "docedit.models.local.runtime", raising=False)
    with pytest.raises(ModelError, match=r"import of xllamacpp.*--model"):
        load(None, Options()).complete(request(), ignore)
    assert not hub.downloads


def test_the_first_call_downloads_converts_and_answers_in_silence(hub, capfd):
    completion = load("smollm2", Options()).complete(request(schema=CHOICE), ignore)
    assert json.loads(completion.text) in CHOICE["enum"]
    assert completion.usage.input_tokens > len("Be brief.Hello")
    assert completion.usage.output_tokens > 0
    assert capfd.readouterr() == ("", "")


def test_a_cut_off_reply_is_an_error_and_the_lower_limit_holds(tiny_gguf):
    with pytest.raises(CutOffError) as error:
        load(str(tiny_gguf), Options(max_output_tokens=5)).complete(request(max_tokens=9), ignore)
    assert error.value.partial.usage.output_tokens == 5


def test_overflow_is_an_error(model):
    with pytest.raises(ModelError, match="window holds 4096"):
        model.complete(request("x" * 5000), ignore)


def test_a_bad_schema_is_an_error(model):
    with pytest.raises(ModelError, match="refused the request"):
        model.complete(request(schema={"type": "nonsense"}), ignore)


def test_a_damaged_file_is_named(tiny_gguf, tmp_path):
    (tmp_path / "cut.gguf").write_bytes(tiny_gguf.read_bytes()[:9000])
    with pytest.raises(ModelError, match=r"Could not load .*cut\.gguf"):
        load(str(tmp_path / "cut.gguf"), Options()).complete(request(), ignore)


def test_ctrl_c_ends_the_call_and_the_model_works_afterwards(model):
    def interrupt(progress):
        if progress.activity == "Writing" and progress.done:
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.complete(request(), interrupt)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert json.loads(model.complete(request(schema=CHOICE), ignore).text) in CHOICE["enum"]


def test_threads_take_turns(model):
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda word: model.complete(request(schema={"enum": [word]}), ignore).text, "abcd")
        assert [json.loads(reply) for reply in replies] == list("abcd")


EXAMPLES = "Some fixed examples. " * 10


def carrying_on(examples=EXAMPLES, words="PRIVATE", **settings):
    messages = Message("user", "Hello"), Message("assistant", examples + words, stable_until=len(examples))
    return Request("Be brief.", messages, **({"max_tokens": 1, "with_odds": True} | settings))


def saved_states():
    return list(runtime.states_folder().iterdir())


def test_a_reply_is_one_of_the_choices_whatever_they_hold(model):
    choices = (' "a\\b]\n', " é|🐧")
    for choice in choices:
        assert model.complete(carrying_on(choices=(choice,), max_tokens=50, with_odds=False), ignore).text == choice


def test_the_same_question_is_not_put_to_the_model_twice(model):
    first, seen = model.complete(carrying_on(), ignore), []
    second = model.complete(carrying_on(), seen.append)
    assert (second.odds, second.usage.input_tokens, seen) == (first.odds, 0, [])


def test_a_new_process_starts_from_the_saved_examples_with_the_same_odds(model, tiny_gguf):
    first = model.complete(carrying_on(), ignore)
    seen = []
    second = load(str(tiny_gguf), Options()).complete(carrying_on(), seen.append)
    assert second.usage.cached_tokens == second.usage.input_tokens - len("PRIVATE")
    assert not any("examples" in progress.activity for progress in seen)
    assert second.odds == pytest.approx(first.odds, abs=0.01)
    assert 0 < max(second.odds.values()) <= sum(second.odds.values()) <= 1.001


def test_a_saved_state_is_the_same_whatever_was_read_before_and_after_it(model):
    model.complete(carrying_on(), ignore)
    (file,) = saved_states()
    state = file.read_bytes()
    file.unlink()
    model.complete(request("A private letter.", schema=CHOICE), ignore)
    model.complete(carrying_on(words="Other private words."), ignore)
    assert len(file.read_bytes()) == len(state)


def test_a_damaged_state_is_read_again(model, tiny_gguf):
    odds = model.complete(carrying_on(), ignore).odds
    (file,) = saved_states()
    size = file.stat().st_size
    file.write_bytes(file.read_bytes()[: size // 2])
    assert load(str(tiny_gguf), Options()).complete(carrying_on(), ignore).odds == pytest.approx(odds, abs=0.01)
    assert file.stat().st_size == size


def test_old_states_give_way_and_a_cache_that_cannot_be_written_stops_nothing(model, tiny_gguf, monkeypatch):
    model.complete(carrying_on(), ignore)
    (old,) = saved_states()
    monkeypatch.setattr(runtime, "MOST_BYTES", old.stat().st_size * 1.5)
    model.complete(carrying_on(EXAMPLES.upper()), ignore)
    (new,) = saved_states()
    assert new != old
    new.unlink()
    new.parent.rmdir()
    new.parent.touch()
    assert load(str(tiny_gguf), Options()).complete(carrying_on(), ignore).odds
