"""Search by words, and by meaning too where the `semantic` extra is installed."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from docedit.memory import catalog, turns
from docedit.memory.index import sync_items, sync_sessions
from docedit.memory.item import Item
from docedit.memory.store import Store
from docedit.memory.terms import terms

if TYPE_CHECKING:
    from docedit.memory.semantic import Encoder
    from docedit.models.base import OnProgress


def has_semantic_extra() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers")))


def fetched_encoder(on_progress: "OnProgress") -> "Encoder | None":
    """Downloads the encoder on first use, so call it before the store is opened. Raises ModelError."""
    if not has_semantic_extra():
        return None
    from docedit.memory.encoder import fetch

    return fetch(on_progress)


def search_items(store: Store, query: str, encoder: "Encoder | None", *, retired: bool = False) -> list[Item]:
    sync_items(store)
    found = catalog.matching(store, terms(query), retired=retired)
    if encoder:
        from docedit.memory.semantic import similar_items

        found += similar_items(store, encoder, query)
    scores: dict[Item, float] = {}
    for relevance, item in found:
        scores[item] = scores.get(item, 0) + relevance * item.weight
    return sorted(scores, key=lambda item: (item.state != "active", -scores[item]))


def search_turns(store: Store, query: str, encoder: "Encoder | None") -> list[turns.Turn]:
    sync_sessions(store)
    scores = turns.by_words(store, query)
    if encoder and query.strip():
        from docedit.memory.semantic import blended_turns

        return blended_turns(store, encoder, query, scores)
    return list(scores)


def close_in_meaning(store: Store, instruction: str) -> list[tuple[float, Item]]:
    """For an edit, which waits neither for a download nor for many items to be encoded."""
    if not store.db.execute("SELECT 1 FROM vectors").fetchone() or not has_semantic_extra():
        return []
    from docedit.memory.encoder import cached
    from docedit.memory.semantic import similar_items

    return similar_items(store, encoder, instruction, most_new=32) if (encoder := cached()) else []
