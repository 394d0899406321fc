"""Checks what a model proposes to remember, and queues it for the user's approval."""

import json
from collections.abc import Iterable
from datetime import date
from typing import Any, Literal

from docedit.harness.schema import object_schema
from docedit.memory import catalog
from docedit.memory.item import GENERAL, SIGNALS, Item, category_name, likely_category, tag_names
from docedit.memory.likeness import fingerprint
from docedit.memory.redaction import HIDDEN, redact_own_keys
from docedit.memory.sessions import USER, Session
from docedit.memory.store import Store
from docedit.memory.terms import words

MOST_PER_SESSION = 12
LONGEST_FACT = 300
AGENT = "agent"
_MOST_FROM_AGENTS = 50
_LONGEST_QUOTE = 600
_MOST_TAGS = 6
_TEXT = {"type": "string"}
_FIELDS: dict[str, Any] = {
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
# What a queued proposal stores. The format of state.db covers it.
_QUEUED = (
    "text",
    "category",
    "signal",
    "tags",
    "source",
    "confidence",
    "valid_from",
    "valid_until",
    "session",
    "quote",
)
PROPOSAL_SCHEMA = object_schema(_FIELDS)

Fate = Literal["queued", "already queued", "known", "refused", "secret", "unsure", "unsound", "queue full"]


def propose(store: Store, session: Session, entries: Iterable[object], confidence: float) -> None:
    """Queue the entries that are sound, sure enough and new. One that repeats a kept fact reinforces it."""
    cited = store.db.execute("SELECT turn, start, end FROM cited WHERE session = ?", (session.id,)).fetchall()
    sound = [item for entry in entries if (item := _checked(entry, session.id)) and item.confidence >= confidence]
    for item in {fingerprint(item.text): item for item in sound[:MOST_PER_SESSION]}.values():
        if not (place := _place_of(item.quote, session)):
            continue
        turn, start, end = place
        if any(turn == other and start < stop and begin < end for other, begin, stop in cited):
            continue
        store.db.execute("INSERT OR IGNORE INTO cited VALUES (?, ?, ?, ?)", (session.id, *place))
        if old := catalog.duplicate_of(store, item):
            # A recalled memory that comes back from the model is an echo, not new evidence.
            if old.id not in session.recalled:
                catalog.reinforce(store, old)
        elif not is_refused(store, item):
            _queue(store, item)


def propose_for_agent(
    store: Store, entry: dict[str, object], confidence: float, shared: Iterable[Item]
) -> tuple[Fate, str]:
    """What became of it, and the id of the fact, here or among the `shared`, that it repeats.

    An agent's word is no evidence of the user's. So it carries no quote, and reinforces nothing.
    """
    item = _checked(entry, "")
    if item is None:
        return "secret" if HIDDEN in redact_own_keys(str(entry.get("fact"))) else "unsound", ""
    # The tag shows wherever the proposal does.
    item = item._replace(source=AGENT, quote="", tags=tag_names([item.signal, AGENT, *item.tags])[:_MOST_TAGS])
    mark, queued = fingerprint(item.text), waiting(store).values()
    same = (old for old in shared if fingerprint(old.text) == mark and catalog.lasts_through(old, item))
    if old := catalog.duplicate_of(store, item) or next(same, None):
        return "known", old.id
    if is_refused(store, item):
        return "refused", ""
    if any(fingerprint(other.text) == mark for other in queued):
        return "already queued", ""
    if item.confidence < confidence:
        return "unsure", ""
    if sum(other.source == AGENT for other in queued) >= _MOST_FROM_AGENTS:
        return "queue full", ""
    _queue(store, item)
    return "queued", ""


def waiting(store: Store) -> dict[int, Item]:
    """By their place in the queue."""
    rows = store.db.execute("SELECT id, item FROM proposals ORDER BY id")
    return {place: catalog.decode(Item(**json.loads(fields))) for place, fields in rows}


def count_waiting(store: Store) -> int:
    return int(store.db.execute("SELECT count(*) FROM proposals").fetchone()[0])


def take(store: Store, place: int) -> Item | None:
    """Remove a proposal from the queue. None if another process already has."""
    item = waiting(store).get(place)
    store.db.execute("DELETE FROM proposals WHERE id = ?", (place,))
    return item


def refuse(store: Store, item: Item) -> None:
    """Neither the fact nor the words that it came from are proposed again."""
    store.db.executemany("INSERT OR IGNORE INTO refused VALUES (?)", [(mark,) for mark in _fingerprints(item)])
    store.db.execute("DELETE FROM proposals WHERE fingerprint = ?", (fingerprint(item.text),))


def _queue(store: Store, item: Item) -> None:
    fields = {key: getattr(item, key) for key in (*_QUEUED, "conflicts_with")}
    store.db.execute(
        "INSERT OR IGNORE INTO proposals VALUES (NULL, ?, ?)", (fingerprint(item.text), json.dumps(fields))
    )


def is_refused(store: Store, item: Item) -> bool:
    query = "SELECT 1 FROM refused WHERE fingerprint = ?"
    return any(store.db.execute(query, (mark,)).fetchone() for mark in _fingerprints(item))


def _fingerprints(item: Item) -> list[str]:
    return [fingerprint(text) for text in (item.text, item.quote) if text]


def _checked(entry: object, session_id: str) -> Item | None:
    if not isinstance(entry, dict):
        return None

    def text(key: str) -> str:
        value = entry.get(key)
        return " ".join(redact_own_keys(str(value)).split()) if isinstance(value, str | int) else ""

    fact, signal, sureness, tags = text("fact"), text("signal").lower(), entry.get("confidence"), entry.get("tags")
    if not 0 < len(fact) <= LONGEST_FACT or HIDDEN in fact or signal not in SIGNALS:
        return None
    if isinstance(sureness, bool) or not isinstance(sureness, int | float) or not 0 <= sureness <= 1:
        return None
    try:
        start, end = (text(key) and date.fromisoformat(text(key)).isoformat() for key in ("valid_from", "valid_until"))
    except ValueError:
        return None
    named = [redact_own_keys(tag) for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
    category = category_name(text("category"))
    item = Item(
        text=fact,
        category=likely_category(fact) if category in ("", GENERAL) else category,
        signal=signal,
        tags=tag_names([signal, *named])[:_MOST_TAGS],
        source="detected",
        confidence=float(sureness),
        valid_from=start,
        valid_until=end,
        session=session_id,
        quote=text("quote")[:_LONGEST_QUOTE],
        conflicts_with=(text("contradicts"),) if text("contradicts") else (),
    )
    return None if item.state == "expired" else item


def _place_of(quote: str, session: Session) -> tuple[int, int, int] | None:
    """The user's turn that holds the quote, and its span there in words. Case and punctuation may differ."""
    wanted = words(quote)
    for number, (speaker, text) in enumerate(session.turns):
        said = words(text) if speaker == USER else []
        # One word proves nothing, unless it is all that was said.
        if len(wanted) > 1 or (wanted and said == wanted):
            for start in range(len(said) - len(wanted) + 1):
                if said[start : start + len(wanted)] == wanted:
                    return number, start, start + len(wanted)
    return None
