"""The patterns that were found, and the user's verdict on each."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from docedit.memory import catalog
from docedit.memory.conversations import Conversation
from docedit.memory.patterns.detection import are_the_same, detect
from docedit.memory.patterns.pattern import KINDS, Pattern, Sighting
from docedit.memory.store import Store

# "deferred" is dismissed until another session shows it.
Status = Literal["pending", "active", "deferred", "dismissed"]
_MOST_PENDING_OF_A_KIND = 5


class Entry(NamedTuple):
    id: int
    status: Status
    pattern: Pattern
    # The id of the memory that it became.
    item: str = ""


def entries(store: Store) -> list[Entry]:
    """The oldest first. One whose memory was forgotten or retired is not shown, though it still never returns."""
    return [entry for entry in _stored(store) if entry.status != "active" or _is_in_force(store, entry.item)]


def pending(store: Store) -> list[Entry]:
    return [entry for entry in _stored(store) if entry.status == "pending"]


def update_patterns(store: Store, history: Sequence[Conversation]) -> None:
    """Pending ones keep their order, and go once the latest sessions no longer show them."""
    stored = _stored(store)
    settled = [entry.pattern for entry in stored if entry.status in ("active", "dismissed")]
    still_open = [entry for entry in stored if entry.status in ("pending", "deferred")]
    offered: Counter[str] = Counter()
    for pattern in detect(store, history):
        if offered[pattern.kind] == _MOST_PENDING_OF_A_KIND or any(are_the_same(pattern, one) for one in settled):
            continue
        settled.append(pattern)
        old = next((entry for entry in still_open if are_the_same(pattern, entry.pattern)), None)
        if old and old.status == "deferred" and set(pattern.sessions) <= set(old.pattern.sessions):
            continue
        if catalog.duplicate_of(store, pattern.item):
            continue
        offered[pattern.kind] += 1
        store.db.execute("REPLACE INTO patterns VALUES (?, 'pending', ?, '')", (old and old.id, json.dumps(pattern)))
        if old:
            still_open.remove(old)
    for entry in still_open:
        store.db.execute("DELETE FROM patterns WHERE id = ? AND status = 'pending'", (entry.id,))


def record_verdict(store: Store, entry: Entry, status: Status, item: str = "") -> None:
    """It holds for the pattern as the user saw it, even if an import has changed the list since."""
    for other in _stored(store):
        if other.status in ("pending", "deferred") and are_the_same(other.pattern, entry.pattern):
            store.db.execute("DELETE FROM patterns WHERE id = ?", (other.id,))
    store.db.execute("INSERT INTO patterns VALUES (NULL, ?, ?, ?)", (status, json.dumps(entry.pattern), item))


def pattern_data(entry: Entry) -> dict[str, Any]:
    pattern = entry.pattern
    return {
        "type": "pattern",
        "kind": pattern.kind,
        "subject": pattern.subject,
        "status": entry.status,
        "count": len(pattern.sightings),
        "sessions": [sighting._asdict() for sighting in pattern.sightings],
        "suggestion": KINDS[pattern.kind].offer,
        "fact": pattern.item.text,
        "memory": entry.item or None,
    }


def _stored(store: Store) -> list[Entry]:
    found = []
    for place, status, fields, item in store.db.execute("SELECT id, status, pattern, item FROM patterns ORDER BY id"):
        kind, subject, sightings = json.loads(fields)
        found.append(Entry(place, status, Pattern(kind, subject, tuple(map(Sighting._make, sightings))), item))
    return found


def _is_in_force(store: Store, item_id: str) -> bool:
    return any(item.in_force for item in catalog.with_id(store, item_id))
