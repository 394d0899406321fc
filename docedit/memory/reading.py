"""Extraction for a capable model, which reads a session beside what is known and words the facts itself."""

import json
from typing import Any

from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import object_schema
from docedit.memory import catalog, turns
from docedit.memory.item import CATEGORIES
from docedit.memory.likeness import share_within
from docedit.memory.proposals import MOST_PER_SESSION, PROPOSAL_SCHEMA
from docedit.memory.sessions import USER, Session
from docedit.memory.store import Store
from docedit.memory.terms import terms

_MOST_TOKENS = 6000
_REPLY_TOKENS = 4000
_LONGEST_TURN = 4000
_LONGEST_ASIDE = 400
_MOST_ASIDES = 8
_MOST_CATEGORIES = 30
_SCHEMA = object_schema(
    {
        "remember": {"type": "array", "items": PROPOSAL_SCHEMA},
        "summary": {"type": "string"},
        "topics": {"type": "array", "items": {"type": "string"}},
    }
)


class Reading:
    def __init__(self, store: Store, session: Session, window: int | None) -> None:
        self._session = session
        self._turns = _fitting(session, min(_MOST_TOKENS, window // 3) if window else _MOST_TOKENS)
        self.shortened = [turn for turn in self._turns if turn[0] == USER] != [
            turn for turn in session.turns if turn[0] == USER
        ]
        said = " ".join(text for speaker, text in self._turns if speaker == USER)
        self._known = [item for _, item in catalog.matching(store, terms(said))][:_MOST_ASIDES]
        earlier = (
            turn.text[:_LONGEST_ASIDE]
            for turn, _ in turns.holding(store, terms(said), limit=50)
            if turn.speaker == USER and turn.session != session.id and not turn.withdrawn
            if share_within(turn.text, said) >= 0.3 and not turns.is_cited(store, turn)
        )
        self._earlier = list(earlier)[:_MOST_ASIDES]
        self._categories = list(dict.fromkeys([*CATEGORIES, *catalog.category_names(store)]))[:_MOST_CATEGORIES]

    def request(self) -> Request | None:
        if not any(speaker == USER and text.strip() for speaker, text in self._turns):
            return None
        material = {
            "date": self._session.started.date().isoformat(),
            "known": {item.id: item.text[:_LONGEST_ASIDE] for item in self._known},
            "earlier": self._earlier,
            "turns": [{speaker: text} for speaker, text in self._turns],
            "events": [{event: detail[:_LONGEST_ASIDE]} for event, detail in self._session.events[-_MOST_ASIDES:]],
        }
        return Request(
            prompt("memory/extract.md").format(most=MOST_PER_SESSION, categories=", ".join(self._categories)),
            (Message("user", json.dumps(material, ensure_ascii=False)),),
            _SCHEMA,
            _REPLY_TOKENS,
        )

    def entries(self, reply: dict[str, Any]) -> list[object] | None:
        return found if isinstance(found := reply.get("remember"), list) else None


def _fitting(session: Session, room: int) -> list[tuple[str, str]]:
    """The user's turns have first claim on the room."""
    kept = {}
    for at, (speaker, text) in sorted(enumerate(session.turns), key=lambda pair: pair[1][0] != USER):
        turn = speaker, text[: _LONGEST_TURN if speaker == USER else _LONGEST_ASIDE]
        if (cost := estimate_tokens(json.dumps(turn, ensure_ascii=False))) <= room:
            kept[at] = turn
            room -= cost
    return [kept[at] for at in sorted(kept)]
