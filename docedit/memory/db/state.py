"""The queries of state.db that need no index: marks, refusals, citations, the inbox and summaries."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from docedit.memory.db import legacy
from docedit.memory.db.store import Store
from docedit.memory.likeness import identity, wording

# "similar" is a sentence of one session that seems to state a forgotten fact in other words.
RefusalKind = Literal["rejected", "forgotten", "similar"]


class Row(NamedTuple):
    """A deleted row, which `put_back` can restore."""

    table: str
    values: tuple[object, ...]


class QuotePlace(NamedTuple):
    """The words of a turn that became a proposal. `start` and `end` count words."""

    turn: int
    start: int
    end: int


class ForgottenDigests(NamedTuple):
    """Digests of the sentences that state forgotten facts."""

    literal: set[str]
    similar: set[str]


def get_mark(store: Store, name: str) -> float:
    row = store.db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return float(row[0]) if row else 0


def raise_mark(store: Store, name: str, value: float) -> None:
    if value > get_mark(store, name):
        store.db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))


def take_rows(store: Store, table: str, column: str, values: Iterable[object]) -> list[Row]:
    """Delete the rows that have any of the values in that column, and return them."""
    where = f"FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
    listed = (json.dumps(list(values)),)
    rows = [Row(table, row) for row in store.db.execute(f"SELECT * {where}", listed)]
    store.db.execute(f"DELETE {where}", listed)
    return rows


def put_back(store: Store, rows: Iterable[Row]) -> None:
    for table, values in rows:
        store.db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(values))})", values)


def refuse(store: Store, kind: RefusalKind, fact: str, digests: Iterable[str]) -> None:
    owner, digests = identity(fact), list(digests)
    if kind != "rejected" and (known := store.memo.get("forgotten")):
        (known.literal if kind == "forgotten" else known.similar).update(digests)
    store.db.executemany("INSERT OR IGNORE INTO refusals VALUES (?, ?, ?)", ((key, kind, owner) for key in digests))


def is_refused(store: Store, *texts: str) -> bool:
    """Whether the user rejected or forgot any of these wordings."""
    return any(has_refusal(store, [wording(text)]) or legacy.is_refused(store, text) for text in texts if text)


def has_refusal(store: Store, digests: Sequence[str]) -> bool:
    query = "SELECT 1 FROM refusals WHERE digest IN (SELECT value FROM json_each(?))"
    return bool(store.db.execute(query, (json.dumps(digests),)).fetchone())


def lift_refusals(store: Store, facts: Sequence[str]) -> bool:
    """For facts that the user wants after all. Returns whether any had been forgotten."""
    store.memo.pop("forgotten", None)
    legacy.lift_refusals(store, facts)
    lifted = take_rows(store, "refusals", "fact", map(identity, facts))
    lifted += take_rows(store, "refusals", "digest", map(wording, facts))
    return any(row.values[1] != "rejected" for row in lifted)


def forgotten(store: Store) -> ForgottenDigests:
    def digests(kind: RefusalKind) -> set[str]:
        return {digest for (digest,) in store.db.execute("SELECT digest FROM refusals WHERE kind = ?", (kind,))}

    if "forgotten" not in store.memo:
        store.memo["forgotten"] = ForgottenDigests(digests("forgotten"), digests("similar"))
    found: ForgottenDigests = store.memo["forgotten"]
    return found


def citations(store: Store, session: str) -> list[QuotePlace]:
    rows = store.db.execute("SELECT turn, start, end FROM cited WHERE session = ?", (session,))
    return list(map(QuotePlace._make, rows))


def add_citation(store: Store, session: str, citation: QuotePlace) -> None:
    store.db.execute("INSERT OR IGNORE INTO cited VALUES (?, ?, ?, ?)", (session, *citation))


def is_read(store: Store, session: str) -> bool:
    """Whether the session has left the inbox."""
    return bool(store.db.execute("SELECT 1 FROM extracted WHERE session = ?", (session,)).fetchone())


def mark_read(store: Store, session: str) -> None:
    store.db.execute("INSERT OR IGNORE INTO extracted VALUES (?)", (session,))
    store.db.execute("DELETE FROM cut_off WHERE session = ?", (session,))


def was_cut_off(store: Store, session: str, attempt: str) -> bool:
    query = "SELECT 1 FROM cut_off WHERE session = ? AND attempt = ?"
    return bool(store.db.execute(query, (session, attempt)).fetchone())


def mark_cut_off(store: Store, session: str, attempt: str) -> None:
    store.db.execute("INSERT OR IGNORE INTO cut_off VALUES (?, ?)", (session, attempt))


def summaries(store: Store) -> dict[str, str]:
    """What the model wrote of each session, its topics included, as one text."""
    rows = store.db.execute("SELECT session, summary, topics FROM summaries")
    return {session: " ".join([summary, *json.loads(topics)]) for session, summary, topics in rows}


def save_summary(store: Store, session: str, summary: str, topics: Sequence[str]) -> None:
    store.db.execute("REPLACE INTO summaries VALUES (?, ?, ?)", (session, summary, json.dumps(topics)))


def remove_summaries(store: Store, sessions: Iterable[str]) -> list[Row]:
    return take_rows(store, "summaries", "session", sessions)


def clear_session(store: Store, session: str) -> None:
    """Drop all that is known about a session whose file is gone."""
    for table in ("extracted", "cited", "summaries", "cut_off"):
        store.db.execute(f"DELETE FROM {table} WHERE session = ?", (session,))
