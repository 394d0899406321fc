"""Extraction for a capable model, which reads a session beside what is known and words the facts itself."""

import json
from itertools import chain, islice
from typing import Any

from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import object_schema
from docedit.memory.db.store import Store
from docedit.memory.items import queries as item_queries
from docedit.memory.items import vault
from docedit.memory.items.model import CATEGORIES
from docedit.memory.learn.proposals import MOST_PER_SESSION, PROPOSAL_FIELDS
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.terms import share_within, terms

_MOST_TOKENS = 6000
_LONGEST_TURN = 4000
_LONGEST_ASIDE = 400
_MOST_ASIDES = 8
_MOST_KNOWN = 100
_MOST_CATEGORIES = 30
_SCHEMA = object_schema(
    {
        "remember": {"type": "array", "items": object_schema({"repeats": {"type": "string"}, **PROPOSAL_FIELDS})},
        "summary": {"type": "string"},
        "topics": {"type": "array", "items": {"type": "string"}},
    }
)


def has_user_words(session: SessionRecord) -> bool:
    return any(text.strip() for text in session.user_texts())


class CapableModelJob:
    def __init__(self, store: Store, session: SessionRecord, window: int | None) -> None:
        room = min(_MOST_TOKENS, window // 3) if window else _MOST_TOKENS
        self._session = session
        self._turns = _fitting(session, room)
        sent = [text for speaker, text in self._turns if speaker == USER]
        self.shortened = sent != session.user_texts()
        self._known = _known_facts(store, " ".join(sent), room // 4)
        self._earlier = _said_earlier(store, session, " ".join(sent))
        self._categories = list(dict.fromkeys([*CATEGORIES, *item_queries.category_counts(store)]))[:_MOST_CATEGORIES]

    def request(self) -> Request | None:
        """It sets no limit on the reply, so the user's own holds."""
        if not has_user_words(self._session):
            return None
        material = {
            "date": self._session.started.date().isoformat(),
            "known": self._known,
            "earlier": self._earlier,
            "turns": [{speaker: text} for speaker, text in self._turns],
            "events": [{event.event: event.detail[:_LONGEST_ASIDE]} for event in self._session.events[-_MOST_ASIDES:]],
        }
        return Request(
            prompt("memory/extract.md").format(most=MOST_PER_SESSION, categories=", ".join(self._categories)),
            (Message("user", json.dumps(material, ensure_ascii=False)),),
            _SCHEMA,
        )

    def entries(self, reply: dict[str, Any]) -> list[object] | None:
        found = reply.get("remember")
        return found if isinstance(found, list) else None


def _fitting(session: SessionRecord, room: int) -> list[tuple[str, str]]:
    """The user's turns have first claim on the room."""
    kept = {}
    for number, (speaker, text) in sorted(enumerate(session.turns), key=lambda pair: pair[1][0] != USER):
        turn = speaker, text[: _LONGEST_TURN if speaker == USER else _LONGEST_ASIDE]
        if (cost := estimate_tokens(json.dumps(turn, ensure_ascii=False))) <= room:
            kept[number] = turn
            room -= cost
    return [kept[number] for number in sorted(kept)]


def _known_facts(store: Store, said: str, room: int) -> dict[str, str]:
    """By id. Those that share words come first, but a contradiction need share none, so the rest fill the room."""
    memories = store.with_vault()
    matching = [item for memory in memories for _, item in item_queries.matching(memory, terms(said))]
    others = [item for memory in memories for item in islice(item_queries.current(memory), _MOST_KNOWN)]
    known: dict[str, str] = {}
    for item in vault.not_overridden(store, chain(matching, others)):
        text = item.text[:_LONGEST_ASIDE]
        if item.id not in known and (cost := estimate_tokens(item.id + text)) <= room:
            known[item.id] = text
            room -= cost
    return known


def _said_earlier(store: Store, session: SessionRecord, said: str) -> list[str]:
    """Similar words of the user's in other sessions, from which a repeated correction shows."""
    earlier = (
        turn.text[:_LONGEST_ASIDE]
        for turn, _ in queries.matching_turns(store, terms(said), limit=50)
        if turn.speaker == USER and turn.session != session.id and not turn.withdrawn
        if share_within(turn.text, said) >= 0.3 and not queries.is_cited(store, turn)
    )
    return list(islice(earlier, _MOST_ASIDES))
