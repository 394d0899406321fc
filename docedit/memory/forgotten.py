"""Keeps what the user forgot out of recall, summaries and patterns, though the sessions that state it stay."""

from functools import cache

from docedit.memory import turns
from docedit.memory.item import Item
from docedit.memory.likeness import RESTATES, fingerprint, subject
from docedit.memory.outline import sentences
from docedit.memory.sessions import USER, Session
from docedit.memory.store import Store
from docedit.memory.terms import terms

# In the table of refusals, this tells a forgotten fact from a rejected one.
_FORGOTTEN = "forgotten "


def note_forgotten(store: Store, items: list[Item]) -> None:
    """Mark the turns that state them. Only digests are kept, which later sessions must match sentence for sentence."""

    @cache
    def about(turn: turns.Turn) -> set[str]:
        before = turns.turn_before(store, turn)
        return subject(f"{before.text if before else ''} {turn.text}")

    for item in items:
        store.db.executemany("INSERT OR IGNORE INTO refused VALUES (?)", [(mark,) for mark in _marks(item)])
        fact = subject(item.text)
        for turn, _ in turns.holding(store, terms(item.text)):
            if fact and len(fact & about(turn)) / len(fact) >= RESTATES:
                _mark(store, turn.session, turn.number)


def note_kept_again(store: Store, item: Item) -> None:
    store.db.executemany("DELETE FROM refused WHERE fingerprint = ?", [(mark,) for mark in _marks(item)])


def mark_restatements(store: Store, session: Session) -> None:
    """For a session that arrives after the fact was forgotten. The reply to such a turn usually repeats it."""
    query = "SELECT fingerprint FROM refused WHERE fingerprint GLOB ?"
    if marks := {mark for (mark,) in store.db.execute(query, (f"{_FORGOTTEN}*",))}:
        for number, (speaker, text) in enumerate(session.turns):
            if speaker == USER and any(_FORGOTTEN + fingerprint(one) in marks for one in (text, *sentences(text))):
                _mark(store, session.id, number)
                _mark(store, session.id, number + 1)


def _marks(item: Item) -> list[str]:
    return [_FORGOTTEN + fingerprint(text) for text in (item.text, item.quote) if text]


def _mark(store: Store, session_id: str, turn: int) -> None:
    store.db.execute("INSERT OR IGNORE INTO cited VALUES (?, ?, 0, 0)", (session_id, turn))
