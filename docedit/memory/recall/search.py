"""Search by words, and by meaning too where the `semantic` extra is installed."""

from collections import defaultdict
from importlib.util import find_spec
from typing import TYPE_CHECKING

from docedit.memory.db.store import Store
from docedit.memory.items import queries as item_queries
from docedit.memory.items import vault
from docedit.memory.items.model import Item
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.model import ASSISTANT, PASTED, USER
from docedit.memory.sessions.queries import IndexedTurn
from docedit.memory.terms import terms, without_surrogates

if TYPE_CHECKING:
    from docedit.memory.recall.semantic import Encoder
    from docedit.models.base import OnProgress

_CANDIDATES = 300
_NAMED_SPEAKER = 1.5
_SESSION_SHARE = 0.2


def find_items(
    store: Store, query: str, limit: int, encoder: "Encoder | None" = None, *, retired: bool = False
) -> list[Item]:
    """The best of the project's, then the best of the vault's."""
    best: list[Item] = []
    for memory in store.with_vault():
        found = item_queries.matching(memory, terms(query), retired=retired)
        if encoder:
            found += encoder.similar_items(memory, query)
        best += _ranked(found)[:limit]
    return [item for item in vault.as_seen_here(store, best) if retired or item.in_force]


def find_turns(store: Store, query: str, encoder: "Encoder | None" = None) -> list[IndexedTurn]:
    """The best first."""
    scores = turn_scores(store, query)
    if encoder and query.strip():
        return encoder.blended_turns(store, query, scores)
    return list(scores)


def find_actions(store: Store, query: str) -> list[IndexedTurn]:
    """The commands, files and errors that hold all of the query."""
    pieces = without_surrogates(query).replace('"', " ").split()
    return session_queries.matching_actions(store, pieces, _CANDIDATES) if pieces else []


def has_semantic_extra() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers")))


def load_encoder(on_progress: "OnProgress | None") -> "Encoder | None":
    """With `on_progress` it is downloaded if need be, so call this before a store is opened. Raises ModelError."""
    if not has_semantic_extra():
        return None
    from docedit.memory.recall.semantic import stored_encoder

    return stored_encoder(on_progress)


def close_in_meaning(store: Store, instruction: str) -> list[tuple[float, Item]]:
    """For an edit, which waits neither for a download nor for many items to be encoded."""
    if not store.column("SELECT 1 FROM vectors LIMIT 1") or not (encoder := load_encoder(None)):
        return []
    return encoder.similar_items(store, instruction, most_new=32)


def turn_scores(store: Store, query: str) -> dict[IndexedTurn, float]:
    """By words alone, the best first."""
    wanted = terms(query)
    # Roles are ordinary words in a query. A person's name says whose turn is wanted.
    people = [speaker for speaker in session_queries.speakers(store) if speaker not in (USER, ASSISTANT, PASTED)]
    named = {speaker for speaker in people if set(wanted).intersection(terms(speaker))}
    # In the text, that name mostly marks the turns that address them.
    about = [term for term in wanted if not any(term in terms(speaker) for speaker in named)] or wanted
    scores = {}
    best_in_session: defaultdict[str, float] = defaultdict(float)
    for turn, score in session_queries.matching_turns(store, about, _CANDIDATES):
        scores[turn] = score * _NAMED_SPEAKER if turn.speaker in named else score
        best_in_session[turn.session] = max(best_in_session[turn.session], scores[turn])
    scores = {turn: score + _SESSION_SHARE * best_in_session[turn.session] for turn, score in scores.items()}
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def _ranked(found: list[tuple[float, Item]]) -> list[Item]:
    scores: defaultdict[Item, float] = defaultdict(float)
    for relevance, item in found:
        scores[item] += relevance * item.weight
    return sorted(scores, key=lambda item: (item.state != "active", -scores[item]))
