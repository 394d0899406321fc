"""The Memory view's routes for what is only read: sessions and tiers."""

import math
import re
from typing import BinaryIO, Literal

from docedit.errors import DoceditError
from docedit.memory import sessions
from docedit.memory.conversations import Conversation, conversations
from docedit.memory.index import sync_sessions
from docedit.memory.outline import abridged
from docedit.memory.search import search_turns
from docedit.memory.sessions import Session
from docedit.memory.store import opened
from docedit.memory.terms import stems, words
from docedit.memory.tiers.files import tier_path
from docedit.memory.tiers.large import without_openings
from docedit.memory.tiers.loading import read_tier
from docedit.memory.turns import Turn
from docedit.storage.files import explained
from docedit.web.memory_common import Data, Page, Query, encoder, paged
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()
_EXCERPT = 300
_PAGE_BYTES = 40_000
# A page ends with a line, unless that runs on for longer than this.
_OVERRUN_BYTES = 4000
_LINE_OR_CHARACTER = re.compile(rb"[^\n]*\n|[\x80-\xbf]*")


@routes.add("memory/sessions")
def list_sessions(site: Site, page: Page) -> Data:
    with opened(site.project) as store:
        sync_sessions(store)
        return paged(conversations(store), page, _conversation)


@routes.add("memory/turns")
def find_turns(site: Site, query: Query, page: Page) -> Data:
    by_meaning = encoder()
    with opened(site.project) as store:
        found = search_turns(store, query, by_meaning)
    return paged(_without_bystanders(found, query), page, lambda turn: _hit(turn, query))


@routes.add("memory/session")
def read_session(site: Site, name: str, quote: str = "", turn: int | None = None) -> Data:
    """One part of a conversation, with the turn or the quote marked. `name` is the part's id, or the whole's."""
    with opened(site.project) as store:
        sync_sessions(store)
        whole = next((one for one in conversations(store) if name == one.id or name in one.parts), None)
        if whole is None:
            raise DoceditError(f"The session {name} is not on this machine. Sessions are not committed with facts.")
        named = name if name in whole.parts else whole.parts[0]
        for part in dict.fromkeys([named, *reversed(whole.parts)] if quote else []):
            if any(line["marked"] for line in _lines(sessions.load(store, part), quote, None)):
                named = part
                break
        session = sessions.load(store, named)
    about = {"part": whole.parts.index(session.id), "parts": whole.parts, "source": session.source}
    return _conversation(whole) | about | {"lines": _lines(session, quote, turn)}


@routes.add("memory/tier")
def read_page(site: Site, name: Literal["small", "medium", "large"], page: Page) -> Data:
    """The large one is read by position, so that its last page is as quick as its first."""
    if name != "large":
        return {"text": "".join(read_tier(site.project, name)), "page": 0, "pages": 1}
    with opened(site.project) as store:
        path = tier_path(store, name)
    with explained(f"read {path}"), path.open("rb") as file:
        pages = max(1, math.ceil(file.seek(0, 2) / _PAGE_BYTES))
        page = min(page, pages - 1)
        start, end = (_page_start(file, number) for number in (page, page + 1))
        file.seek(start)
        text = file.read(end - start).decode("utf-8-sig", "replace")
    return {"text": "".join(without_openings(iter(text.splitlines(keepends=True)))), "page": page, "pages": pages}


def _page_start(file: BinaryIO, page: int) -> int:
    position = file.seek(page * _PAGE_BYTES)
    rest = _LINE_OR_CHARACTER.match(file.read(_OVERRUN_BYTES))
    return position + rest.end() if page and rest else position


def _conversation(one: Conversation) -> Data:
    fields = {key: getattr(one, key) for key in ("id", "started", "messages", "waiting", "withdrawn")}
    return fields | one.outline._asdict()


def _without_bystanders(found: list[Turn], query: str) -> list[Turn]:
    """Search also finds the turns around one that holds the words. Here, opening that one shows them."""
    asked = stems(query)
    holding = {(turn.session, turn.number) for turn in found if asked & stems(turn.text)}
    around = {(session, number + step) for session, number in holding for step in (-2, -1, 1, 2)} - holding
    return [turn for turn in found if (turn.session, turn.number) not in around]


def _hit(turn: Turn, query: str) -> Data:
    """A long turn is shown from just before the first word that was sought."""
    found = re.search("|".join(map(re.escape, sorted(stems(query)))), turn.text, re.IGNORECASE)
    start = max(0, found.start() - _EXCERPT // 4) if found and len(turn.text) > _EXCERPT else 0
    return {
        "session": turn.session,
        "turn": turn.number,
        "speaker": turn.speaker,
        "text": "…" * bool(start) + abridged(turn.text[start:], _EXCERPT),
        "day": turn.started[:10],
        "withdrawn": bool(turn.withdrawn),
    }


def _lines(session: Session, quote: str, turn: int | None) -> list[Data]:
    """Its turns, with each use of a tool where it happened."""
    said = [(at, False, speaker, text) for at, (speaker, text) in enumerate(session.turns)]
    done = [(one.turn - 1, True, one.tool, f"{one.target}\n{one.error}".strip()) for one in session.actions]
    sought = " ".join(words(quote))
    return [
        {
            "speaker": speaker,
            "text": text,
            "is_action": is_action,
            "marked": sought in " ".join(words(text)) if sought else at == turn and not is_action,
        }
        for at, is_action, speaker, text in sorted([*said, *done], key=lambda line: line[:2])
    ]
