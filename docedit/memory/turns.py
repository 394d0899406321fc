"""Searches what was said in sessions."""

from collections import defaultdict
from typing import NamedTuple

from docedit.memory.store import Store
from docedit.memory.terms import any_of, terms

_CANDIDATES = 300
# The turn itself, the one before, the one after, the next two out, and the session's date.
_COLUMN_WEIGHTS = "1, 0.5, 0.3, 0.2, 1"
_NAMED_SPEAKER = 1.5
_SESSION_SHARE = 0.2


class Turn(NamedTuple):
    row: int
    session: str
    number: int
    speaker: str
    text: str
    started: str
    withdrawn: bool


_COLUMNS = "turns.id, name, turn, speaker, turns.text, started, withdrawn"
_TURNS = "turns JOIN sessions ON sessions.id = turns.session"


def by_words(store: Store, query: str) -> dict[Turn, float]:
    """Scores above zero, the best first."""
    wanted = terms(query)
    named = speakers_named(store, query)
    # A speaker's name says whose turn is wanted. In the text it mostly marks the turns that address them.
    about = [term for term in wanted if not any(term in terms(speaker) for speaker in named)] or wanted
    scores = {turn: score * (_NAMED_SPEAKER if turn.speaker in named else 1) for turn, score in holding(store, about)}
    best: defaultdict[str, float] = defaultdict(float)
    for turn, score in scores.items():
        best[turn.session] = max(best[turn.session], score)
    lifted = {turn: score + _SESSION_SHARE * best[turn.session] for turn, score in scores.items()}
    return dict(sorted(lifted.items(), key=lambda pair: -pair[1]))


def holding(store: Store, wanted: list[str], limit: int = _CANDIDATES) -> list[tuple[Turn, float]]:
    """Turns in or beside which any of the terms occur, with their BM25 scores. Of equals, the latest is first."""
    rows = store.db.execute(
        f"""SELECT {_COLUMNS}, score FROM {_TURNS} JOIN (
            SELECT rowid AS found, -bm25(turn_terms, {_COLUMN_WEIGHTS}) AS score FROM turn_terms
            WHERE turn_terms MATCH ? ORDER BY score DESC, rowid DESC LIMIT ?
        ) ON found = turns.id ORDER BY score DESC, time DESC, turns.id DESC""",
        (any_of(wanted), limit),
    )
    return [(Turn._make(row[:-1]), row[-1]) for row in rows]


def every_turn(store: Store) -> list[Turn]:
    return [Turn._make(row) for row in store.db.execute(f"SELECT {_COLUMNS} FROM {_TURNS} ORDER BY session, turn")]


def turn_before(store: Store, turn: Turn) -> Turn | None:
    query = f"SELECT {_COLUMNS} FROM {_TURNS} WHERE name = ? AND turn = ?"
    row = store.db.execute(query, (turn.session, turn.number - 1)).fetchone()
    return Turn._make(row) if row else None


def speakers_named(store: Store, query: str) -> set[str]:
    wanted = set(terms(query))
    speakers = (speaker for (speaker,) in store.db.execute("SELECT DISTINCT speaker FROM turns"))
    # These two are roles, and ordinary words in a query.
    return {name for name in speakers if name not in ("user", "assistant") and wanted.intersection(terms(name))}


def is_cited(store: Store, turn: Turn) -> bool:
    """Whether these words became a proposal, in this session or in another that repeats them."""
    query = f"SELECT 1 FROM cited, {_TURNS} WHERE cited.session = name AND cited.turn = turns.turn AND turns.text = ?"
    return bool(store.db.execute(query, (turn.text,)).fetchone())


def forgotten_in(store: Store, session_id: str) -> set[int]:
    """The turns that state a fact which the user has forgotten."""
    query = "SELECT turn FROM cited WHERE session = ? AND end = 0"
    return {turn for (turn,) in store.db.execute(query, (session_id,))}
