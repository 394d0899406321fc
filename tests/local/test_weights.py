import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import gguf
import numpy as np
import pytest

from docedit.errors import UsageError
from docedit.models.base import ModelError, Options
from docedit.models.local import load
from docedit.models.local.cache import cache_folder
from docedit.models.local.weights import SMALL_BELOW_BYTES, SMOLLM2, SMOLLM3, parse_source, total_memory
from tests.local.conftest import convert_folder, write_safetensors


def ignore(_):
    pass


def cached_files():
    return [path for path in cache_folder().rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_conversion_keeps_the_values_and_interleaves_rotary_rows(tiny_gguf, tensors):
    stored = {one.name: gguf.dequantize(one.data, one.tensor_type) for one in gguf.GGUFReader(tiny_gguf).tensors}
    assert len(stored) == len(tensors)
    assert np.array_equal(stored["output_norm.weight"], tensors["model.norm.weight"])
    assert np.allclose(stored["blk.0.attn_v.weight"], tensors["model.layers.0.self_attn.v_proj.weight"], atol=0.01)
    for part in "qk":
        original = tensors[f"model.layers.0.self_attn.{part}_proj.weight"]
        assert np.allclose(stored[f"blk.0.attn_{part}.weight"][[0, 1, 2, 33]], original[[0, 16, 1, 48]], atol=0.01)


def test_the_default_is_announced_fetched_once_and_leaves_one_file(hub, tiny_gguf, capfd):
    seen = []
    path = SMOLLM2.fetch(seen.append)
    assert path.read_bytes() == tiny_gguf.read_bytes()
    assert cached_files() == [path]
    assert seen[0].notice and "MB" in seen[0].activity and str(cache_folder()) in seen[0].activity
    assert {one.unit for one in seen if one.done == one.total} == {"bytes"}
    hub.downloads.clear()
    assert SMOLLM2.fetch(seen.append) == path
    assert not hub.downloads
    assert capfd.readouterr() == ("", "")


def test_no_token_is_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    SMOLLM2.fetch(ignore)
    assert set(hub.authorizations) == {None}


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, LookupError])
def test_an_interruption_leaves_no_model_and_the_next_run_works(hub, tiny_gguf, interruption):
    def interrupt(progress):
        if progress.unit == "bytes":
            raise interruption

    with pytest.raises(interruption):
        SMOLLM2.fetch(interrupt)
    assert not SMOLLM2.path.exists()
    assert SMOLLM2.fetch(ignore).read_bytes() == tiny_gguf.read_bytes()


@pytest.mark.parametrize(("source", "name"), [("smollm2", "model.safetensors"), ("a/b/tiny.gguf", "tiny.gguf")])
def test_a_download_that_broke_off_is_carried_on(hub, checkpoint, tiny_gguf, source, name):
    size = (checkpoint / name).stat().st_size
    hub.most_in_all = size // 2
    with pytest.raises(ModelError, match="run again to carry on"):
        parse_source(source).fetch(ignore)
    assert sum(file.stat().st_size for file in cached_files()) < tiny_gguf.stat().st_size
    hub.most_in_all = 10**9
    assert parse_source(source).fetch(ignore).read_bytes() == tiny_gguf.read_bytes()
    assert hub.downloads[name] < size * 1.25
    assert len(cached_files()) == 1


@pytest.mark.parametrize("fault", [{"most_at_once": 5000}, {"knows_ranges": False}])
def test_a_poor_server_gives_the_same_file(hub, tiny_gguf, fault):
    vars(hub).update(fault)
    assert SMOLLM2.fetch(ignore).read_bytes() == tiny_gguf.read_bytes()


def test_what_another_release_left_is_cleared(hub, tiny_gguf):
    path = SMOLLM2.fetch(ignore)
    path.unlink()
    leftovers = path.with_name(path.name + ".partial")
    leftovers.mkdir()
    for name in ("model.safetensors", "converted.gguf"):
        (leftovers / name).write_bytes(b"half" * 9000)
    assert cached_files() != [SMOLLM2.fetch(ignore)]
    assert cached_files() == [path]
    assert path.read_bytes() == tiny_gguf.read_bytes()


def test_a_second_run_waits_for_the_first(hub, checkpoint):
    started, waiting = Event(), Event()

    def hold(_):
        started.set()
        assert waiting.wait(60)

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(SMOLLM2.fetch, hold)
        assert started.wait(60)
        assert SMOLLM2.fetch(lambda _: waiting.set()) == first.result()
    assert hub.downloads["model.safetensors"] == (checkpoint / "model.safetensors").stat().st_size


def test_a_full_disk_is_refused_before_the_download(hub, checkpoint, monkeypatch):
    room = (checkpoint / "model.safetensors").stat().st_size // 2
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=room))
    with pytest.raises(ModelError, match="Make room"):
        SMOLLM2.fetch(ignore)
    assert not hub.downloads


def test_a_cache_that_cannot_be_written_is_explained(hub):
    cache_folder().parent.mkdir(parents=True)
    cache_folder().touch()
    with pytest.raises(ModelError, match="Could not store the model"):
        SMOLLM2.fetch(ignore)


def test_a_published_gguf_is_sized_without_a_download_and_then_cached(hub, tiny_gguf):
    weights = parse_source("someone/models/tiny.gguf")
    assert weights.small
    assert not hub.downloads
    assert weights.fetch(ignore).read_bytes() == tiny_gguf.read_bytes()
    assert len(cached_files()) == 1


def test_a_missing_published_file_is_named(hub):
    with pytest.raises(ModelError, match=r"no public file someone/models/absent\.gguf"):
        parse_source("someone/models/absent.gguf").fetch(ignore)


def test_being_offline_is_explained(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="Check the connection"):
        SMOLLM2.fetch(ignore)


@pytest.mark.parametrize(("size", "small"), [(SMALL_BELOW_BYTES - 1, True), (SMALL_BELOW_BYTES, False)])
def test_the_size_of_the_file_decides_what_is_small(tmp_path, size, small):
    with (tmp_path / "sparse.gguf").open("wb") as file:
        file.truncate(size)
    assert load(str(tmp_path / "sparse.gguf"), Options()).small is small


@pytest.mark.parametrize(
    "source", ["", "llama3", "absent.gguf", "a/b/../../../c.gguf", "./a/b.gguf", "my/own/typo.gguf"]
)
def test_a_source_that_names_nothing_is_a_usage_error(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my" / "own").mkdir(parents=True)
    with pytest.raises(UsageError, match="OWNER/REPO/FILE"):
        load(source, Options())


@pytest.mark.parametrize(
    ("gigabytes", "downloaded", "chosen"),
    [
        (16, [], SMOLLM3),
        (4, [], SMOLLM2),
        (16, [SMOLLM2], SMOLLM2),
        (16, [SMOLLM2, SMOLLM3], SMOLLM3),
        (4, [SMOLLM3], SMOLLM2),
    ],
)
def test_the_default_fits_the_memory_and_prefers_what_is_downloaded(monkeypatch, gigabytes, downloaded, chosen):
    monkeypatch.setattr("docedit.models.local.weights.total_memory", lambda: gigabytes * 10**9)
    for weights in downloaded:
        weights.path.parent.mkdir(parents=True)
        weights.path.touch()
    assert parse_source(None) == chosen
    assert (parse_source("smollm2"), parse_source("SmolLM3")) == (SMOLLM2, SMOLLM3)


def test_a_containers_limit_counts_as_the_memory(monkeypatch, tmp_path):
    monkeypatch.setattr("docedit.models.local.weights._LIMIT_FILES", [tmp_path / "memory.max"])
    (tmp_path / "memory.max").write_text("max\n")
    assert total_memory() > 1000
    (tmp_path / "memory.max").write_text("1000\n")
    assert total_memory() == 1000


def test_a_checkpoint_in_shards_with_its_own_template_converts(checkpoint, tensors, tmp_path):
    names = list(tensors)
    for number, shard in enumerate((names[:4], names[4:])):
        write_safetensors(tmp_path / f"model-{number}.safetensors", {name: tensors[name] for name in shard})
    config, tokenizer = (json.loads((checkpoint / name).read_text()) for name in ("config.json", "tokenizer.json"))
    tokenizer["model"]["merges"] = [["a", "b"]]
    tokenizer["added_tokens"].append({"content": "<think>", "id": config["vocab_size"], "special": False})
    (tmp_path / "config.json").write_text(json.dumps(config | {"model_type": "smollm3"}))
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "chat_template.jinja").write_text('{{ strftime_now("%d %B %Y") }}')
    convert_folder(tmp_path, tmp_path / "out.gguf")
    stored = gguf.GGUFReader(tmp_path / "out.gguf")
    assert len(stored.tensors) == len(tensors)
    assert stored.fields["general.architecture"].contents() == "smollm3"
    assert stored.fields["tokenizer.ggml.tokens"].contents()[-1] == "<think>"
    assert stored.fields["tokenizer.ggml.merges"].contents() == ["a b"]
    assert "strftime_now" not in stored.fields["tokenizer.chat_template"].contents()
