"""Checks what a model or an agent proposes to remember, and queues it for the user's approval.

A proposal must quote the user, in words that they have not turned down before, however those are cut.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from docedit.memory.db import refusals
from docedit.memory.db.store import Row, Store
from docedit.memory.items import model, queries, vault
from docedit.memory.items.model import Item, category_name, item_from_fields, likely_category, tag_names
from docedit.memory.secrets import HIDDEN, SecretHider
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.terms import fixed_sentences, identity, words
from docedit.storage.database import insert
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
    "signal": {"type": "string", "enum": list(model.SIGNALS)},
    "category": _TEXT,
    "tags": {"type": "array", "items": _TEXT},
    "valid_from": _TEXT,
    "valid_until": _TEXT,
    "contradicts": _TEXT,
    "confidence": {"type": "number"},
}
# In words. A shorter quote, such as "the second one", says something else in each session.
_SHORTEST_TELLING = 4
# How many words to either side of a quote a longer, refused one is looked for.
_REACH = 30


class QuotePlace(NamedTuple):
    """The words of a turn that became a proposal. `start` and `end` count words."""

    turn: int
    start: int
    end: int


def waiting(store: Store) -> dict[int, Item]:
    """By their ids, the oldest first."""
    rows = store.db.execute("SELECT id, item FROM proposals ORDER BY id")
    return {proposal_id: item_from_fields(json.loads(fields)) for proposal_id, fields in rows}


def count(store: Store) -> int:
    return int(store.column("SELECT count(*) FROM proposals")[0])


def is_queued(store: Store, text: str) -> bool:
    return bool(store.column("SELECT 1 FROM proposals WHERE identity = ?", identity(text)))


def propose(
    store: Store,
    session: SessionRecord,
    entries: Iterable[object],
    confidence: float,
    hide: SecretHider,
    turns: Sequence[int] | None = None,
) -> tuple[int, ...]:
    """Queue the entries that are sound, sure enough, new, and quoted from the user's `turns`. Returns their ids.

    One whose text is that of a kept fact reinforces it. `hide` has seen the session's secrets.
    """
    added = []
    rows = store.db.execute("SELECT turn, start, end FROM cited WHERE session = ?", (session.id,))
    cited = list(map(QuotePlace._make, rows))
    sound = [item for entry in entries if (item := checked(entry, session.id, hide)) and item.confidence >= confidence]
    for item in {identity(item.text): item for item in sound[:MOST_PER_SESSION]}.values():
        citation = find_quote(item.quote, session, turns)
        # These words were put to the user before, however the model words them now.
        if citation is None or any(_overlap(citation, earlier) for earlier in cited):
            continue
        store.put("cited", (session.id, *citation))
        if known := known_fact(store, item):
            # A recalled memory that comes back from the model is an echo, not new evidence.
            if known.id not in session.recalled and not known.vault:
                queries.reinforce(store, known)
        elif not refusals.is_refused(store, item.text, item.quote) and not _is_quote_refused(store, session, citation):
            if not is_queued(store, item.text):
                added.append(save(store, item))
            # Note that this turn states the proposal.
            query = "INSERT OR IGNORE INTO statements SELECT id, ?, ? FROM proposals WHERE identity = ?"
            store.db.execute(query, (session.id, citation.turn, identity(item.text)))
    return tuple(added)


def save(store: Store, item: Item, proposal_id: int | None = None) -> int:
    fields = json.dumps(item.changed_fields())
    return insert(store.db, "REPLACE INTO proposals VALUES (?, ?, ?)", proposal_id, identity(item.text), fields)


def remove(store: Store, ids: Sequence[int]) -> list[Row]:
    return store.take_rows("proposals", "id", ids) + store.take_rows("statements", "proposal", ids)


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
    if not 0 < len(fact) <= LONGEST_FACT or HIDDEN in fact or signal not in model.SIGNALS:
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
        category=likely_category(fact) if category in ("", model.GENERAL) else category,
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


def find_quote(quote: str, session: SessionRecord, turns: Sequence[int] | None = None) -> QuotePlace | None:
    """Case and punctuation may differ, but where the user wrote the quote exactly, that is the place."""
    wanted = words(quote)
    turns = range(len(session.turns)) if turns is None else turns
    said = {number: one_line(session.turns[number][1]) for number in turns if session.turns[number][0] == USER}
    for number in sorted(said, key=lambda number: quote not in said[number]):
        spoken = words(said[number])
        # One word proves nothing, unless it is all that was said.
        if len(wanted) > 1 or (wanted and spoken == wanted):
            exactly_at = len(words(said[number].partition(quote)[0]))
            for start in (exactly_at, *range(len(spoken))):
                if spoken[start : start + len(wanted)] == wanted:
                    return QuotePlace(number, start, start + len(wanted))
    return None


def is_telling(quote: str) -> bool:
    return len(words(quote)) >= _SHORTEST_TELLING


def refuse_quote(store: Store, item: Item) -> None:
    """Only digests are kept: of the quote, and of each of its words in its place in the sentence."""
    digests = [_phrase_digest(words(item.quote))] if is_telling(item.quote) else []
    if item.quote and session_queries.exists(store, item.session):
        session = session_queries.load(store, item.session)
        if citation := find_quote(item.quote, session):
            digests += _place_digests(session, citation)
    refusals.refuse(store, "rejected", item.text, digests)


def _overlap(first: QuotePlace, second: QuotePlace) -> bool:
    return first.turn == second.turn and first.start < second.end and second.start < first.end


def _is_quote_refused(store: Store, session: SessionRecord, citation: QuotePlace) -> bool:
    """Whether it shares a word with a refused quote of the same sentence, or lies within one in any sentence."""
    spoken = words(session.turns[citation.turn][1])
    starts = range(max(0, citation.start - _REACH), citation.start + 1)
    ends = range(citation.end, min(len(spoken), citation.end + _REACH) + 1)
    around = [_phrase_digest(spoken[start:end]) for start in starts for end in ends]
    return refusals.has_refusal(store, [*_place_digests(session, citation), *around])


def _phrase_digest(phrase: Sequence[str]) -> str:
    return identity(f"quote: {' '.join(phrase)}")


def _place_digests(session: SessionRecord, citation: QuotePlace) -> Iterator[str]:
    before = session.turns[citation.turn - 1][1].rstrip() if citation.turn else ""
    question = words(before) if before.endswith(("?", "？")) else []
    start = 0
    for sentence in map(words, fixed_sentences(session.turns[citation.turn][1])):
        # A short answer means something only with its question.
        whole = _phrase_digest(question + sentence if len(sentence) < _SHORTEST_TELLING else sentence)
        for place in range(max(start, citation.start), min(start + len(sentence), citation.end)):
            yield identity(f"{whole} {place - start}")
        start += len(sentence)
