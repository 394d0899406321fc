"""Checks what a model or an agent proposes to remember, and queues it for the user's approval."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from docedit.memory.db import state
from docedit.memory.db.store import Store
from docedit.memory.items import queries, vault
from docedit.memory.items.model import (
    GENERAL,
    SIGNALS,
    Item,
    category_name,
    item_from_fields,
    likely_category,
    tag_names,
)
from docedit.memory.learn import quotes
from docedit.memory.likeness import identity
from docedit.memory.secrets import HIDDEN, SecretHider
from docedit.memory.sessions.model import SessionRecord
from docedit.text.words import one_line

MOST_PER_SESSION = 12
LONGEST_FACT = 300
_LONGEST_QUOTE = 600
MOST_TAGS = 6
_TEXT = {"type": "string"}
# The JSON Schema of each field of a model's proposal.
PROPOSAL_FIELDS: dict[str, Any] = {
    "quote": _TEXT,
    "fact": _TEXT,
    "signal": {"type": "string", "enum": list(SIGNALS)},
    "category": _TEXT,
    "tags": {"type": "array", "items": _TEXT},
    "valid_from": _TEXT,
    "valid_until": _TEXT,
    "contradicts": _TEXT,
    "confidence": {"type": "number"},
}


def waiting(store: Store) -> dict[int, Item]:
    """By their ids, the oldest first."""
    rows = store.db.execute("SELECT id, item FROM proposals ORDER BY id")
    return {proposal_id: item_from_fields(json.loads(fields)) for proposal_id, fields in rows}


def count(store: Store) -> int:
    return int(store.db.execute("SELECT count(*) FROM proposals").fetchone()[0])


def is_queued(store: Store, text: str) -> bool:
    return bool(store.db.execute("SELECT 1 FROM proposals WHERE identity = ?", (identity(text),)).fetchone())


def propose(
    store: Store,
    session: SessionRecord,
    entries: Iterable[object],
    confidence: float,
    hide: SecretHider,
    turns: Sequence[int] | None = None,
) -> int:
    """Queue the entries that are sound, sure enough, new, and quoted from the user's `turns`. Returns how many.

    One whose text is that of a kept fact reinforces it. `hide` has seen the session's secrets.
    """
    before = count(store)
    cited = state.citations(store, session.id)
    sound = [item for entry in entries if (item := checked(entry, session.id, hide)) and item.confidence >= confidence]
    for item in {identity(item.text): item for item in sound[:MOST_PER_SESSION]}.values():
        citation = quotes.find(item.quote, session, turns)
        # These words were put to the user before, however the model words them now.
        if citation is None or any(_overlap(citation, earlier) for earlier in cited):
            continue
        state.add_citation(store, session.id, citation)
        if known := known_fact(store, item):
            # A recalled memory that comes back from the model is an echo, not new evidence.
            if known.id not in session.recalled and not known.vault:
                queries.reinforce(store, known)
        elif not state.is_refused(store, item.text, item.quote) and not quotes.is_refused(store, session, citation):
            if not is_queued(store, item.text):
                save(store, item)
            # Note that this turn states the proposal.
            query = "INSERT OR IGNORE INTO statements SELECT id, ?, ? FROM proposals WHERE identity = ?"
            store.db.execute(query, (session.id, citation.turn, identity(item.text)))
    return count(store) - before


def save(store: Store, item: Item, proposal_id: int | None = None) -> None:
    values = (proposal_id, identity(item.text), json.dumps(item.changed_fields()))
    store.db.execute("REPLACE INTO proposals VALUES (?, ?, ?)", values)


def remove(store: Store, ids: Sequence[int]) -> list[state.Row]:
    return state.take_rows(store, "proposals", "id", ids) + state.take_rows(store, "statements", "proposal", ids)


def known_fact(store: Store, item: Item) -> Item | None:
    same = vault.not_overridden(store, vault.in_force_with_text(store, item.text))
    return next((old for old in same if old.lasts_through(item)), None)


def checked(entry: object, session_id: str, hide: SecretHider) -> Item | None:
    if not isinstance(entry, dict):
        return None

    def text(key: str) -> str:
        value = entry.get(key)
        return one_line(hide(str(value))) if isinstance(value, str | int) else ""

    # The quote comes first, since it may name a secret that the fact only repeats.
    quote = text("quote")
    fact, signal, sureness, tags = text("fact"), text("signal").lower(), entry.get("confidence"), entry.get("tags")
    if not 0 < len(fact) <= LONGEST_FACT or HIDDEN in fact or signal not in SIGNALS:
        return None
    if isinstance(sureness, bool) or not isinstance(sureness, int | float) or not 0 <= sureness <= 1:
        return None
    try:
        start, end = (text(key) and date.fromisoformat(text(key)).isoformat() for key in ("valid_from", "valid_until"))
    except ValueError:
        return None
    named = [hide(tag) for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
    category = category_name(text("category"))
    item = Item(
        text=fact,
        category=likely_category(fact) if category in ("", GENERAL) else category,
        signal=signal,
        tags=tag_names([signal, *named])[:MOST_TAGS],
        source="detected",
        confidence=float(sureness),
        valid_from=start,
        valid_until=end,
        session=session_id,
        quote=quote[:_LONGEST_QUOTE],
        conflicts_with=(text("contradicts"),) if text("contradicts") else (),
        repeats=text("repeats"),
    )
    return None if item.state == "expired" else item


def _overlap(first: state.QuotePlace, second: state.QuotePlace) -> bool:
    return first.turn == second.turn and first.start < second.end and second.start < first.end
