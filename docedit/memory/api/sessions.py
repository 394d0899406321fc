"""The records of edits and of imported conversations."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from docedit.errors import DoceditError
from docedit.memory import forget
from docedit.memory.api.access import Access
from docedit.memory.db.store import open_store
from docedit.memory.recall.search import search_turns
from docedit.memory.sessions import queries, recording
from docedit.memory.sessions.conversations import Conversation, conversations
from docedit.memory.sessions.hidden import HiddenPassage
from docedit.memory.sessions.model import Session
from docedit.memory.words import has_phrase, without_surrogates, words

if TYPE_CHECKING:
    from docedit.memory.recall.semantic import Encoder


class Sessions:
    def __init__(self, access: Access) -> None:
        self._access = access

    def add(self, session_id: str, started: datetime, turns: Sequence[tuple[str, str]]) -> None:
        """Raises ValueError if the id holds other turns. Like an edit, it writes no tier."""
        session = Session(id=without_surrogates(session_id), started=started, turns=tuple(turns))
        with open_store(self._access.project, "create") as store:
            queries.trust_index(store)
            recording.add_session(store, session)

    def search(self, query: str, encoder: "Encoder | None" = None) -> list[queries.Turn]:
        """The best first."""
        with self._access.read() as store:
            return search_turns(store, query, encoder)

    def count_waiting(self) -> int:
        """The conversations that no model has read to the end."""
        with self._access.read() as store:
            return queries.count_unread(store)

    def latest(self, start: int, count: int) -> tuple[list[Conversation], int]:
        """Some conversations, counting from the latest, and how many there are."""
        some, total = [], 0
        with self._access.read() as store:
            for total, conversation in enumerate(conversations(store), 1):
                if start < total <= start + count:
                    some.append(conversation)
        return some, total

    def open(self, name: str, quote: str = "") -> tuple[Conversation, Session]:
        """A conversation, by its id or a part's, and one part: that which holds the quote, or else the one named."""
        with self._access.read() as store:
            whole = next(conversations(store, without_surrogates(name)), None)
            if whole is None:
                raise DoceditError(f"The session {name} is not on this machine. Sessions are not committed with facts.")
            named = name if name in whole.parts else whole.parts[0]
            for part_id in dict.fromkeys([named, *reversed(whole.parts)]) if quote else ():
                part = queries.load(store, part_id)
                if any(has_phrase(words(text), words(quote)) for text in part.texts()):
                    return whole, part
            return whole, queries.load(store, named)

    def forgotten_passages(self) -> list[HiddenPassage]:
        """The sentences of the transcripts that state a forgotten fact."""
        with self._access.read() as store:
            return forget.passages_to_erase(store)

    def erase(self, passages: Sequence[HiddenPassage]) -> None:
        """Take those sentences out of the transcripts, for good."""
        with self._access.write() as store:
            forget.erase(store, passages)
