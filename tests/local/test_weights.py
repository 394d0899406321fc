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
from docedit.models.local.weights import DEFAULT, SMALL_BELOW_BYTES, parse_source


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
    path = DEFAULT.fetch(seen.append)
    assert path.read_bytes() == tiny_gguf.read_bytes()
    assert cached_files() == [path]
    assert seen[0].notice and "MB" in seen[0].activity and str(cache_folder()) in seen[0].activity
    assert {one.unit for one in seen if one.done == one.total} == {"bytes", "steps"}
    hub.downloads.clear()
    assert DEFAULT.fetch(seen.append) == path
    assert not hub.downloads
    assert capfd.readouterr() == ("", "")


def test_no_token_is_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    DEFAULT.fetch(ignore)
    assert set(hub.authorizations) == {None}


@pytest.mark.parametrize("unit", ["bytes", "steps"])
@pytest.mark.parametrize("interruption", [KeyboardInterrupt, LookupError])
def test_an_interruption_leaves_nothing_and_the_next_run_works(hub, unit, interruption):
    def interrupt(progress):
        if progress.unit == unit:
            raise interruption

    with pytest.raises(interruption):
        DEFAULT.fetch(interrupt)
    assert not cached_files()
    assert DEFAULT.fetch(ignore).exists()


def test_what_a_killed_run_left_is_cleared(hub):
    path = DEFAULT.fetch(ignore)
    path.unlink()
    leftovers = path.with_name(path.name + ".partial")
    leftovers.mkdir()
    (leftovers / "model.safetensors").write_bytes(b"half")
    assert cached_files() != [DEFAULT.fetch(ignore)]
    assert cached_files() == [path]


def test_a_second_run_waits_for_the_first(hub):
    started, waiting = Event(), Event()

    def hold(_):
        started.set()
        assert waiting.wait(60)

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(DEFAULT.fetch, hold)
        assert started.wait(60)
        assert DEFAULT.fetch(lambda _: waiting.set()) == first.result()
    assert hub.downloads.count("model.safetensors") == 1


def test_a_full_disk_is_refused_before_the_download(hub, checkpoint, monkeypatch):
    room_for_the_download_only = int((checkpoint / "model.safetensors").stat().st_size * 1.3)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=room_for_the_download_only))
    with pytest.raises(ModelError, match="Make room"):
        DEFAULT.fetch(ignore)
    assert not hub.downloads


def test_a_cache_that_cannot_be_written_is_explained(hub):
    cache_folder().parent.mkdir(parents=True)
    cache_folder().touch()
    with pytest.raises(ModelError, match="Could not store the model"):
        DEFAULT.fetch(ignore)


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
        DEFAULT.fetch(ignore)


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
