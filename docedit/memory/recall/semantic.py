"""Ranks by meaning, with the `semantic` extra's encoder. Vectors are kept in the index, by a digest of their text."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from docedit.memory.db.store import Store
from docedit.memory.items import queries as item_queries
from docedit.memory.items.model import Item
from docedit.memory.sessions.queries import IndexedTurn, all_turns
from docedit.memory.terms import without_surrogates
from docedit.models.base import OnProgress
from docedit.models.local.cache import build_once, cache_folder
from docedit.text.digest import digest

# The index keeps these vectors, so another encoder needs another INDEX_VERSION.
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MOST_TOKENS = 256
_RELATED = 0.35
_MOST_ITEMS = 10
_MEANING_SHARE = 0.7
_NEIGHBOUR_SHARE = 0.3
Vectors = NDArray[np.float32]


class Encoder:
    def __init__(self, weights: Path, vocabulary: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row of length one for each text."""
        # Singly, since quantised weights would make a text's vector depend on the rest of its batch.
        return np.array([self._vector(text) for text in texts], dtype=np.float32)

    def encode_items(self, store: Store) -> None:
        """Work out the facts' vectors now, so that an edit need not."""
        self._vectors_of(store, [item.text for item in item_queries.current(store)], None)

    def similar_items(self, store: Store, query: str, most_new: int | None = None) -> list[tuple[float, Item]]:
        items = list(item_queries.current(store))
        scores = self._similarities(store, query, [item.text for item in items], most_new)
        return [(float(scores[at]), items[at]) for at in np.argsort(-scores)[:_MOST_ITEMS] if scores[at] >= _RELATED]

    def blended_turns(self, store: Store, query: str, by_words: dict[IndexedTurn, float]) -> list[IndexedTurn]:
        every = all_turns(store)
        if not every:
            return []
        own = self._similarities(store, query, [turn.spoken for turn in every], None)
        before = np.where([turn.number > 0 for turn in every], np.roll(own, 1), own)
        words = np.array([by_words.get(turn, 0) for turn in every], dtype=np.float32)
        scores = _standardised(words) + _MEANING_SHARE * _standardised(own + _NEIGHBOUR_SHARE * before)
        return [every[at] for at in np.argsort(-scores, kind="stable") if words[at] or own[at] >= _RELATED]

    def _similarities(self, store: Store, query: str, texts: list[str], most_new: int | None) -> Vectors:
        wanted = self.encode([without_surrogates(query)])[0]
        vectors = (vector or bytes(wanted.nbytes) for vector in self._vectors_of(store, texts, most_new))
        table = np.frombuffer(b"".join(vectors), dtype=np.float32).reshape(len(texts), len(wanted))
        return np.asarray(table @ wanted, dtype=np.float32)

    def _vectors_of(self, store: Store, texts: list[str], most_new: int | None) -> list[bytes | None]:
        digests = {text: digest(text) for text in texts}
        known = dict(store.db.execute("SELECT digest, vector FROM vectors"))
        new = [text for text, key in digests.items() if key not in known][:most_new]
        fresh = {digests[text]: vector.tobytes() for text, vector in zip(new, self.encode(new), strict=True)}
        store.put("vectors", *fresh.items())
        known |= fresh
        return [known.get(digests[text]) for text in texts]

    def _vector(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids[:_MOST_TOKENS]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


_loaded = cache(Encoder)


def stored_encoder(on_progress: OnProgress | None) -> Encoder | None:
    """With `on_progress` it is downloaded if need be."""
    paths = [cache_folder() / _REPOSITORY / _REVISION[:8] / Path(name).name for name in _FILES]
    if on_progress:
        for name, path in zip(_FILES, paths, strict=True):
            build_once(path, partial(_download, name, on_progress), on_progress)
    return _loaded(*paths) if all(path.exists() for path in paths) else None


def _download(name: str, on_progress: OnProgress, scratch: Path) -> Path:
    from docedit.models.local.hub import HubFile

    return HubFile(_REPOSITORY, name, _REVISION).download(scratch, on_progress)


def _standardised(scores: NDArray[np.floating]) -> Vectors:
    return np.asarray((scores - scores.mean()) / (scores.std() or 1), dtype=np.float32)
