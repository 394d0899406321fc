"""Stores a session that is given whole, and lists and opens conversations."""

from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.db.store import Store, open_store
from docedit.memory.secrets import SecretHider
from docedit.memory.sessions import queries
from docedit.memory.sessions.conversations import conversations
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.sessions.queries import SavedConversation
from docedit.memory.terms import has_phrase, without_surrogates, words


def add_session(project: Path, session: SessionRecord) -> None:
    """Store it without its secrets. Raises ValueError if the id holds other turns. It writes no tier."""
    hide = SecretHider()
    session = session.map_texts(hide)
    turns = tuple((hide.in_identifier(speaker), text) for speaker, text in session.turns)
    session = session.replace(file=hide.in_identifier(session.file), turns=turns)
    with open_store(project, "create") as store:
        queries.trust_index(store)
        if not queries.exists(store, session.id):
            queries.save(store, session)
        elif queries.load(store, session.id).turns != session.turns:
            raise ValueError(f"Session {session.id!r} is already stored, and a session never changes. Use a new id.")


def latest_conversations(store: Store, start: int, count: int) -> tuple[list[SavedConversation], int]:
    """Some conversations, counting from the latest, and how many there are."""
    some, total = [], 0
    for total, conversation in enumerate(conversations(store), 1):
        if start < total <= start + count:
            some.append(conversation)
    return some, total


def open_part(store: Store, name: str, quote: str = "") -> tuple[SavedConversation, SessionRecord]:
    """A conversation, by its id or a part's, and one part: that which holds the quote, or else the one named."""
    whole = next(conversations(store, without_surrogates(name)), None)
    if whole is None:
        raise DoceditError(f"The session {name} is not on this machine. Sessions are not committed with facts.")
    named = name if name in whole.parts else whole.parts[0]
    for part_id in dict.fromkeys([named, *reversed(whole.parts)]) if quote else ():
        part = queries.load(store, part_id)
        if any(has_phrase(words(text), words(quote)) for text in part.texts()):
            return whole, part
    return whole, queries.load(store, named)
