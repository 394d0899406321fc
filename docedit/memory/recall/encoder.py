"""The sentence encoder of the `semantic` extra."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from docedit.memory.recall.semantic import Vectors
from docedit.models.base import OnProgress
from docedit.models.local.cache import build_once, cache_folder

# The index keeps these vectors, so another encoder needs another INDEX_VERSION.
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MOST_TOKENS = 256


class MiniLM:
    def __init__(self, weights: Path, vocabulary: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str]) -> Vectors:
        # Singly, since quantised weights would make a text's vector depend on the rest of its batch.
        return np.array([self._vector(text) for text in texts], dtype=np.float32)

    def _vector(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids[:_MOST_TOKENS]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


def cached() -> MiniLM | None:
    return _loaded(*_paths()) if all(path.exists() for path in _paths()) else None


def fetch(on_progress: OnProgress) -> MiniLM:
    for name, path in zip(_FILES, _paths(), strict=True):
        build_once(path, partial(_download, name, on_progress), on_progress)
    return _loaded(*_paths())


def _download(name: str, on_progress: OnProgress, scratch: Path) -> Path:
    from docedit.models.local.hub import HubFile

    return HubFile(_REPOSITORY, name, _REVISION).download(scratch, on_progress)


def _paths() -> list[Path]:
    return [cache_folder() / _REPOSITORY / _REVISION[:8] / Path(name).name for name in _FILES]


_loaded = cache(MiniLM)
