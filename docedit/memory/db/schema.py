"""The tables of state.db, which only this machine knows, and of index.db, which is rebuilt from the files."""

import json
import sqlite3

from docedit.memory.terms import identity
from docedit.storage.database import Migration

_STATE_1 = (
    """CREATE TABLE usage (
        file TEXT PRIMARY KEY, uses INTEGER NOT NULL DEFAULT 0, used REAL NOT NULL DEFAULT 0,
        reinforced INTEGER NOT NULL DEFAULT 0, confirmed REAL NOT NULL DEFAULT 0,
        promoted INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT UNIQUE NOT NULL, item TEXT NOT NULL)""",
    "CREATE TABLE refused (fingerprint TEXT PRIMARY KEY)",
    # The words of a session that became a proposal, counted in words. An `end` of 0 hides the whole turn.
    """CREATE TABLE cited (
        session TEXT, turn INTEGER, start INTEGER, end INTEGER, PRIMARY KEY (session, turn, start, end))""",
    # A session waits in the inbox until it is listed here.
    "CREATE TABLE extracted (session TEXT PRIMARY KEY)",
    # Named numbers, such as the highest id given out, and when each kind of upkeep last ran.
    "CREATE TABLE marks (name TEXT PRIMARY KEY, value REAL NOT NULL)",
)
_STATE_2 = (
    "CREATE TABLE digests (session TEXT PRIMARY KEY, summary TEXT NOT NULL, topics TEXT NOT NULL)",
    "CREATE TABLE patterns (id INTEGER PRIMARY KEY, status TEXT NOT NULL, pattern TEXT NOT NULL, item TEXT NOT NULL)",
)
_STATE_3 = (
    # Digests of what the user rejected or forgot, each with the identity of the fact that it belongs to.
    "CREATE TABLE refusals (digest TEXT, kind TEXT, fact TEXT, PRIMARY KEY (digest, kind, fact)) WITHOUT ROWID",
    "ALTER TABLE refused RENAME TO legacy_refusals",
    # The model's summary of each session that it has read.
    "ALTER TABLE digests RENAME TO summaries",
    "DELETE FROM summaries WHERE session IN (SELECT session FROM cited WHERE end = 0)",
    "ALTER TABLE proposals RENAME COLUMN fingerprint TO identity",
    # Which turns stated each waiting proposal.
    "CREATE TABLE statements (proposal INTEGER, session TEXT, turn INTEGER, PRIMARY KEY (proposal, session, turn))",
    """INSERT OR IGNORE INTO statements SELECT id, session, turn FROM proposals
        JOIN cited ON session = json_extract(item, '$.session') WHERE end > 0""",
    # Sessions whose reading ran into the output limit, with the model and limits that were tried.
    "CREATE TABLE cut_off (session TEXT, attempt TEXT, PRIMARY KEY (session, attempt))",
)
_STATE_4 = (
    # The identity of the text that an item's file was last seen to hold, when that text was given, and whether the
    # user gave or approved it through docedit.
    "ALTER TABLE usage ADD COLUMN text_seen TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE usage ADD COLUMN stated REAL NOT NULL DEFAULT 0",
    "ALTER TABLE usage ADD COLUMN approved INTEGER NOT NULL DEFAULT 0",
)


def _migrate_to_3(db: sqlite3.Connection) -> None:
    for statement in _STATE_3:
        db.execute(statement)
    for row, fields in db.execute("SELECT id, item FROM proposals").fetchall():
        db.execute(
            "UPDATE OR IGNORE proposals SET identity = ? WHERE id = ?", (identity(json.loads(fields)["text"]), row)
        )


STATE_MIGRATIONS: tuple[Migration, ...] = (_STATE_1, _STATE_2, _migrate_to_3, _STATE_4)

# An index of any other version is deleted and rebuilt.
INDEX_VERSION = 12
_TOKENIZE = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
INDEX = (
    # An item or a session has the id of its row here.
    """CREATE TABLE cache.files (
        id INTEGER PRIMARY KEY, folder TEXT, name TEXT, stamp INTEGER, problem TEXT, UNIQUE (folder, name))""",
    "CREATE INDEX cache.files_by_stamp ON files (folder, stamp)",
    # What is made from the sessions, with their stamp at the time.
    "CREATE TABLE cache.views (name TEXT PRIMARY KEY, stamp INTEGER)",
    """CREATE TABLE cache.items (
        id INTEGER PRIMARY KEY, file TEXT, number INTEGER, category TEXT, signal TEXT, status TEXT, standing INTEGER,
        valid_from TEXT, valid_until TEXT, confidence REAL, created REAL, modified REAL,
        identity TEXT, topic TEXT, has_verdicts INTEGER, item TEXT)""",
    "CREATE INDEX cache.items_by_number ON items (number)",
    "CREATE INDEX cache.items_by_identity ON items (identity)",
    "CREATE INDEX cache.items_by_topic ON items (topic)",
    "CREATE INDEX cache.items_with_verdicts ON items (id) WHERE has_verdicts",
    # It holds all that ranking needs, so that ranking reads no item's text.
    """CREATE INDEX cache.items_by_category ON items (
        category, standing, status, valid_from, valid_until, confidence, created, modified, number, file)""",
    f"CREATE VIRTUAL TABLE cache.item_terms USING fts5 (text, labels, {_TOKENIZE})",
    """CREATE TABLE cache.sessions (
        id INTEGER PRIMARY KEY, name TEXT, conversation TEXT, run TEXT, started TEXT, time REAL, messages INTEGER,
        withdrawn INTEGER, has_hidden INTEGER, title TEXT, outline TEXT)""",
    "CREATE INDEX cache.sessions_by_name ON sessions (name, conversation)",
    "CREATE INDEX cache.sessions_by_conversation ON sessions (conversation, time)",
    "CREATE INDEX cache.sessions_by_run ON sessions (run) WHERE run != ''",
    # One row for each turn of an edit. `edit` is its id in the history.
    "CREATE TABLE cache.edits (session INTEGER, turn INTEGER, edit INTEGER, file TEXT, withdrawn INTEGER)",
    "CREATE INDEX cache.edits_by_session ON edits (session, turn)",
    "CREATE INDEX cache.edits_by_id ON edits (edit)",
    "CREATE TABLE cache.origins (digest INTEGER PRIMARY KEY, session INTEGER, place INTEGER)",
    "CREATE INDEX cache.origins_by_session ON origins (session)",
    """CREATE TABLE cache.turns (
        id INTEGER PRIMARY KEY, session INTEGER, turn INTEGER, speaker TEXT, withdrawn INTEGER, text TEXT,
        UNIQUE (session, turn))""",
    f"CREATE VIRTUAL TABLE cache.turn_terms USING fts5 (text, before, after, around, day, {_TOKENIZE})",
    # The commands and errors of coding agents. They are searched as they are written, and never recalled.
    """CREATE TABLE cache.actions (
        session INTEGER, number INTEGER, tool TEXT, text TEXT, PRIMARY KEY (session, number)) WITHOUT ROWID""",
    "CREATE TABLE cache.vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)",
    f"PRAGMA cache.user_version = {INDEX_VERSION}",
)
