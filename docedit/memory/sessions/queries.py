"""Reads and writes session files, and looks sessions up in the index."""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Cursor
from typing import Any, NamedTuple

from docedit.memory.db import index
from docedit.memory.db.store import Store, open_store
from docedit.memory.secrets import SecretHider
from docedit.memory.sessions.hidden import without_hidden
from docedit.memory.sessions.model import SessionRecord, file_name, parse, render
from docedit.memory.sessions.outline import Outline, main_topics, outline_of
from docedit.memory.terms import any_of, index_terms, is_question, words
from docedit.storage.folder import refuse_link
from docedit.text.digest import digest

# Written out, since strftime would follow the locale.
_MONTHS = "january february march april may june july august september october november december"
# In characters of search terms.
_SHORT_TURN = 300
# The turn itself, the one before, the one after, the next two out, and the session's date.
_COLUMN_WEIGHTS = "1, 0.5, 0.3, 0.2, 1"
_TURN_COLUMNS = "name, turns.turn, speaker, turns.text, started, turns.withdrawn"
_TURNS = "turns JOIN sessions ON sessions.id = turns.session"
_IS_UNREAD = "name NOT IN (SELECT session FROM extracted)"
_OLDEST_FIRST = "time, length(sessions.name), sessions.name"
_WORTH_A_REMINDER = 3


class IndexedTurn(NamedTuple):
    session: str
    number: int
    speaker: str
    text: str
    started: str
    withdrawn: bool

    @property
    def spoken(self) -> str:
        """What its vector is made from."""
        return f"{self.speaker}: {self.text}"


class Statement(NamedTuple):
    """One time that the user said what a waiting proposal holds."""

    proposal: int
    # Empty outside an edit.
    file: str
    time: float
    # Whether they took that edit back.
    withdrawn: bool


class SavedConversation(NamedTuple):
    id: str
    # The ids of its sessions, the oldest first.
    parts: list[str]
    # When its latest part began.
    time: float
    messages: int
    waiting: bool
    withdrawn: bool
    outline: Outline

    @property
    def started(self) -> str:
        return f"{datetime.fromtimestamp(max(self.time, 0)):%Y-%m-%d %H:%M}"

    @property
    def title(self) -> str:
        if self.outline.subject:
            return self.outline.subject
        return f"Edited {', '.join(self.outline.edited)}" if self.outline.edited else "Untitled session"


# Files


def exists(store: Store, session_id: str) -> bool:
    return _path(store, session_id).exists()


def load(store: Store, session_id: str) -> SessionRecord:
    return parse(_path(store, session_id).read_text(encoding="utf-8"))


def save(store: Store, session: SessionRecord) -> None:
    """Create or replace the file of a session whose secrets are hidden already."""
    store.make_folder(SESSIONS.name)
    path = _path(store, session.id)
    store.write_file(path, render(session))
    _index_session(store, SESSIONS.list_file(store, path), session)


def add_session(project: Path, session: SessionRecord) -> None:
    """Store it without its secrets. Raises ValueError if the id holds other turns. It writes no tier."""
    hide = SecretHider()
    session = session.map_texts(hide)
    turns = tuple((hide.in_identifier(speaker), text) for speaker, text in session.turns)
    session = session._replace(file=hide.in_identifier(session.file), turns=turns)
    with open_store(project, "create") as store:
        SESSIONS.trust_index(store)
        if not exists(store, session.id):
            save(store, session)
        elif load(store, session.id).turns != session.turns:
            raise ValueError(f"Session {session.id!r} is already stored, and a session never changes. Use a new id.")


def delete(store: Store, session_id: str) -> None:
    _path(store, session_id).unlink(missing_ok=True)
    SESSIONS.remove_file(store, file_name(session_id))


def _path(store: Store, session_id: str) -> Path:
    return refuse_link(store.path(SESSIONS.name) / file_name(session_id))


# Indexing


def reindex(store: Store, session_ids: Iterable[str]) -> None:
    """After a change to what is forgotten."""
    names = list(session_ids)
    for name in names:
        turns = map(IndexedTurn._make, store.db.execute(f"SELECT {_TURN_COLUMNS} FROM {_TURNS} WHERE name = ?", [name]))
        store.db.executemany("DELETE FROM vectors WHERE digest = ?", [(digest(turn.spoken),) for turn in turns])
        SESSIONS.add_file(store, file_name(name))
    if names:
        set_behind(store, "patterns", True)
        index.purge_deleted_terms(store, "turn_terms")


def is_behind(store: Store, view: str) -> bool:
    """Whether something that is made from the sessions, and kept, has to be made again."""
    return store.column("SELECT stamp FROM views WHERE name = ?", view) != [SESSIONS.stamp(store)]


def set_behind(store: Store, view: str, behind: bool) -> None:
    store.put("views", (view, None if behind else SESSIONS.stamp(store)))


def _add(store: Store, row: int, path: Path) -> None:
    session = parse(path.read_text(encoding="utf-8"))
    if path.name != file_name(session.id):
        raise ValueError(f"its name should be {file_name(session.id)}")
    # An earlier release knew fewer secrets.
    if (clean := session.map_texts(SecretHider())) != session:
        save(store, clean)
    else:
        _index_session(store, row, session)


def _index_session(store: Store, row: int, stored: SessionRecord) -> None:
    session = without_hidden(store, stored)
    started, withdrawn, taken_back = session.started, session.withdrawn_turns(), session.withdrawn_edits()
    time = started.replace(tzinfo=started.tzinfo or UTC).timestamp()
    names = (session.id, session.conversation or session.id, session.run)
    counts = (len(session.turns), 0 < len(withdrawn) == len(session.turns), session is not stored)
    gist = (session.title, json.dumps(outline_of(session)))
    store.put("sessions", (row, *names, started.isoformat(), time, *counts, *gist))
    for edit in session.edits:
        store.put("edits", *((row, turn, edit.id, edit.file, edit.id in taken_back) for turn in edit.turns))
    store.put("origins", *((digest, row, at) for digest, at in session.origins))
    actions = ((row, at, action.tool, action.text) for at, action in enumerate(session.actions) if action.text)
    store.put("actions", *actions)
    [first] = store.column("SELECT ifnull(max(id), 0) + 1 FROM turns")
    turns = ((first + at, row, at, speaker, at in withdrawn, text) for at, (speaker, text) in enumerate(session.turns))
    store.put("turns", *turns)
    day = f"{started.day} {_MONTHS.split()[started.month - 1]} {started.year}"
    texts = [index_terms(text) for _, text in session.turns]
    store.db.executemany(
        "INSERT INTO turn_terms (rowid, text, before, after, around, day) VALUES (?, ?, ?, ?, ?, ?)",
        ((turn, *columns, day) for turn, columns in enumerate(_with_neighbours(texts), first)),
    )


def _with_neighbours(texts: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """A short turn often means little by itself: an answer seldom repeats the question."""
    padded = ["", "", *texts, "", ""]
    for number, own in enumerate(texts):
        if len(own) > _SHORT_TURN:
            yield own, "", "", ""
        else:
            earlier, before, _, after, later = padded[number : number + 5]
            around = f"{earlier[-_SHORT_TURN:]} {later[:_SHORT_TURN]}"
            yield own, before[-_SHORT_TURN:], after[:_SHORT_TURN], around


def _drop(store: Store, row: int) -> None:
    store.db.execute("DELETE FROM turn_terms WHERE rowid IN (SELECT id FROM turns WHERE session = ?)", (row,))
    for table in ("turns", "edits", "origins", "actions"):
        store.db.execute(f"DELETE FROM {table} WHERE session = ?", (row,))
    store.db.execute("DELETE FROM sessions WHERE id = ?", (row,))


SESSIONS = index.Folder("sessions", ".jsonl", _add, _drop)


# Sessions


def parts(store: Store, within: str | None = None) -> Iterator[SavedConversation]:
    """Each session as a conversation of one part, grouped by id, the latest first. `within` names one, or a part."""
    where = "WHERE conversation IN (SELECT conversation FROM sessions WHERE ?1 IN (name, conversation))"
    rows = _query(
        store,
        f"""SELECT conversation, name, time, messages, withdrawn, {_IS_UNREAD}, outline, summary, topics
        FROM sessions LEFT JOIN summaries ON session = name {"" if within is None else where}
        ORDER BY max(time) OVER (PARTITION BY conversation) DESC, conversation DESC, {_OLDEST_FIRST}""",
        *([] if within is None else [within]),
    )
    for conversation, name, time, messages, withdrawn, unread, fields, summary, topics in rows:
        subject, result, said, edited = json.loads(fields)
        outline = Outline(subject, result, main_topics(said), edited)
        if summary:
            outline = outline._replace(result=summary, topics=json.loads(topics) or outline.topics)
        yield SavedConversation(conversation, [name], time, messages, bool(unread), bool(withdrawn), outline)


def file_stamps(store: Store) -> dict[str, tuple[int, str]]:
    """The stamp and the session id of each file, the oldest first."""
    query = f"SELECT files.name, stamp, sessions.name FROM sessions JOIN files USING (id) ORDER BY {_OLDEST_FIRST}"
    return {file: (file_stamp, name) for file, file_stamp, name in _query(store, query)}


def unread(store: Store) -> list[str]:
    """The ids of the sessions that no model has read, the oldest first."""
    return _column(store, f"SELECT name FROM sessions WHERE {_IS_UNREAD} ORDER BY {_OLDEST_FIRST}")


def count_unread(store: Store) -> int:
    """The conversations that no model has read to the end."""
    return int(_column(store, f"SELECT count(DISTINCT conversation) FROM sessions WHERE {_IS_UNREAD}")[0])


def save_reminder(waiting: int) -> str:
    return f"{waiting:,} sessions wait to be read. Run: docedit memory save" if waiting >= _WORTH_A_REMINDER else ""


def is_read(store: Store, session: str) -> bool:
    """Whether the session has left the inbox."""
    return bool(store.column("SELECT 1 FROM extracted WHERE session = ?", session))


def mark_read(store: Store, session: str) -> None:
    store.put("extracted", (session,))
    store.db.execute("DELETE FROM cut_off WHERE session = ?", (session,))


def summaries(store: Store) -> dict[str, str]:
    """What the model wrote of each session, its topics included, as one text."""
    rows = store.db.execute("SELECT session, summary, topics FROM summaries")
    return {session: " ".join([summary, *json.loads(topics)]) for session, summary, topics in rows}


def clear_session(store: Store, session: str) -> None:
    """Drop all that is known about a session whose file is gone."""
    for table in ("extracted", "cited", "summaries", "cut_off"):
        store.db.execute(f"DELETE FROM {table} WHERE session = ?", (session,))


def ids_in(store: Store, conversation: str) -> list[str]:
    return _column(store, "SELECT name FROM sessions WHERE conversation = ? ORDER BY length(name), name", conversation)


def imported_ids_in(store: Store, conversation: str) -> list[str]:
    query = """SELECT name FROM sessions WHERE conversation = ? AND EXISTS (SELECT 1 FROM origins WHERE session = id)
        ORDER BY length(name), name"""
    return _column(store, query, conversation)


def first_conversation_from(store: Store, start: str) -> str:
    """The first, in the order of their ids, that is not before `start`."""
    return _column(store, "SELECT min(conversation) FROM sessions WHERE conversation >= ?", start)[0] or ""


def find_origin(store: Store, digest: int) -> tuple[str, int] | None:
    """The session and the place at which an imported record is stored."""
    query = "SELECT name, place FROM origins JOIN sessions ON id = session WHERE digest = ?"
    found: tuple[str, int] | None = _query(store, query, digest).fetchone()
    return found


def latest_of_run(store: Store, run: str) -> str | None:
    query = "SELECT name FROM sessions WHERE run != '' AND run = ? ORDER BY time DESC LIMIT 1"
    return next(iter(_column(store, query, run)), None)


def latest_with_edit(store: Store, edit_id: int) -> str | None:
    """The history's ids start again when it is deleted, so several sessions may have this one."""
    query = "SELECT name FROM edits JOIN sessions ON id = session WHERE edit = ? ORDER BY time DESC LIMIT 1"
    return next(iter(_column(store, query, edit_id)), None)


def statements(store: Store) -> list[Statement]:
    """The oldest first."""
    query = """SELECT proposal, ifnull(file, ''), time, ifnull(edits.withdrawn, 0)
        FROM statements JOIN sessions ON name = statements.session
        LEFT JOIN edits ON edits.session = id AND edits.turn = statements.turn ORDER BY time, proposal"""
    return list(map(Statement._make, _query(store, query)))


def with_hidden_passages(store: Store) -> list[str]:
    return _column(store, f"SELECT name FROM sessions WHERE has_hidden ORDER BY {_OLDEST_FIRST}")


def titles(store: Store) -> dict[str, str]:
    """By session id."""
    return dict(_query(store, "SELECT name, title FROM sessions WHERE title != ''"))


# Turns


def matching_turns(store: Store, wanted: list[str], limit: int) -> list[tuple[IndexedTurn, float]]:
    """Turns in or beside which any of the terms occur, with their BM25 scores. Of equals, the latest is first."""
    query = f"""SELECT {_TURN_COLUMNS}, score FROM {_TURNS} JOIN (
            SELECT rowid AS found, -bm25(turn_terms, {_COLUMN_WEIGHTS}) AS score FROM turn_terms
            WHERE turn_terms MATCH ? ORDER BY score DESC, rowid DESC LIMIT ?
        ) ON found = turns.id WHERE turns.text != '' ORDER BY score DESC, time DESC, turns.id DESC"""
    return [(IndexedTurn._make(row[:-1]), row[-1]) for row in _query(store, query, any_of(wanted), limit)]


def matching_actions(store: Store, pieces: list[str], limit: int) -> list[IndexedTurn]:
    """Those that hold every piece, the latest first and each text once. A `number` counts the session's actions."""
    store.db.create_function("folded", 1, str.casefold, deterministic=True)
    query = f"""SELECT name, number, tool, text, started, 0, max(time) AS latest
        FROM actions JOIN sessions ON id = session WHERE {" AND ".join(["instr(folded(text), ?)"] * len(pieces))}
        GROUP BY text ORDER BY latest DESC LIMIT ?"""
    return [IndexedTurn._make(row[:-1]) for row in _query(store, query, *map(str.casefold, pieces), limit)]


def folded_actions(store: Store) -> dict[str, str]:
    """By session id, the text of all its actions, without letter case."""
    query = "SELECT name, group_concat(text, ' ') FROM actions JOIN sessions ON id = session GROUP BY session"
    return {name: text.casefold() for name, text in _query(store, query)}


def turn_rows_with(store: Store, term: str) -> set[int]:
    """The turns that hold the term, or follow one that does, as rows for `session_at`."""
    query = "SELECT rowid FROM turn_terms WHERE turn_terms MATCH ?"
    return set(_column(store, query, f"{{text before}}: {any_of([term])}"))


def session_at(store: Store, row: int) -> str:
    return str(_column(store, f"SELECT name FROM {_TURNS} WHERE turns.id = ?", row)[0])


def all_turns(store: Store) -> list[IndexedTurn]:
    return list(map(IndexedTurn._make, _query(store, f"SELECT {_TURN_COLUMNS} FROM {_TURNS} ORDER BY session, turn")))


def question_before(store: Store, turn: IndexedTurn) -> str:
    """The turn before it, if that is a question which it answers."""
    query = f"SELECT text FROM {_TURNS} WHERE name = ? AND turn = ? AND speaker != ?"
    before: str = next(iter(_column(store, query, turn.session, turn.number - 1, turn.speaker)), "")
    return before if is_question(before) else ""


def speakers(store: Store) -> list[str]:
    return _column(store, "SELECT DISTINCT speaker FROM turns")


def is_cited(store: Store, turn: IndexedTurn) -> bool:
    """Whether these words became a proposal, in this session or in another that repeats them."""
    query = f"SELECT 1 FROM cited, {_TURNS} WHERE cited.session = name AND cited.turn = turns.turn AND turns.text = ?"
    return bool(_query(store, query, turn.text).fetchone())


def cited_phrases(store: Store) -> list[list[str]]:
    """The words of every quote that became a proposal."""
    query = f"""SELECT text, start, end FROM cited, {_TURNS}
        WHERE cited.session = name AND cited.turn = turns.turn AND NOT has_hidden"""
    return [words(text)[start:end] for text, start, end in _query(store, query)]


def _query(store: Store, query: str, *values: object) -> Cursor:
    SESSIONS.sync(store)
    return store.db.execute(query, values)


def _column(store: Store, query: str, *values: object) -> list[Any]:
    return [value for (value,) in _query(store, query, *values)]
