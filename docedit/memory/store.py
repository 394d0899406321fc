"""The memory folder and its two databases: what only this machine knows, and an index of the files."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.terms import TOKENIZER
from docedit.project.folder import PROJECT_FOLDER
from docedit.storage.files import explained
from docedit.storage.folder import private_folder

# An index of any other version is thrown away and rebuilt.
INDEX_VERSION = 5
_PATIENCE_SECONDS = 20
_STATE_1 = (
    """CREATE TABLE usage (
        file TEXT PRIMARY KEY, uses INTEGER NOT NULL DEFAULT 0, used REAL NOT NULL DEFAULT 0,
        reinforced INTEGER NOT NULL DEFAULT 0, confirmed REAL NOT NULL DEFAULT 0,
        promoted INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT UNIQUE NOT NULL, item TEXT NOT NULL)""",
    # Only digests are kept of what the user turned down or forgot.
    "CREATE TABLE refused (fingerprint TEXT PRIMARY KEY)",
    # Words of a session that became a proposal. From then on the user's verdict on it speaks for them.
    """CREATE TABLE cited (
        session TEXT, turn INTEGER, start INTEGER, end INTEGER, PRIMARY KEY (session, turn, start, end))""",
    # A session waits in the inbox until it is listed here.
    "CREATE TABLE extracted (session TEXT PRIMARY KEY)",
    # The highest id given out, and when each kind of upkeep last ran.
    "CREATE TABLE marks (name TEXT PRIMARY KEY, value REAL NOT NULL)",
)
_STATE_2 = (
    # What the model made of a session.
    "CREATE TABLE digests (session TEXT PRIMARY KEY, summary TEXT NOT NULL, topics TEXT NOT NULL)",
    # The user's verdicts on patterns.
    "CREATE TABLE patterns (id INTEGER PRIMARY KEY, status TEXT NOT NULL, pattern TEXT NOT NULL, item TEXT NOT NULL)",
)
# Each takes the state from the version before it.
_MIGRATIONS = (_STATE_1, _STATE_2)
STATE_VERSION = len(_MIGRATIONS)
_INDEX = (
    "CREATE TABLE derived.folders (name TEXT PRIMARY KEY, digest BLOB NOT NULL)",
    """CREATE TABLE derived.files (
        id INTEGER PRIMARY KEY, folder TEXT, name TEXT, stamp INTEGER, problem TEXT, UNIQUE (folder, name))""",
    """CREATE TABLE derived.items (
        id INTEGER PRIMARY KEY, file TEXT, number INTEGER, category TEXT, status TEXT, standing INTEGER,
        valid_from TEXT, valid_until TEXT, confidence REAL, created REAL, modified REAL,
        fingerprint TEXT, item TEXT)""",
    "CREATE INDEX derived.items_by_number ON items (number)",
    # It holds all that ranking needs, so the standing rules are found without reading every item's text.
    """CREATE INDEX derived.items_by_category ON items (
        category, standing, status, valid_from, valid_until, confidence, created, modified, number, file)""",
    "CREATE INDEX derived.items_by_fingerprint ON items (fingerprint)",
    f'CREATE VIRTUAL TABLE derived.item_terms USING fts5 (text, labels, tokenize = "{TOKENIZER}")',
    """CREATE TABLE derived.sessions (
        id INTEGER PRIMARY KEY, name TEXT, started TEXT, time REAL, withdrawn INTEGER, conversation TEXT,
        messages INTEGER, outline TEXT)""",
    "CREATE INDEX derived.sessions_by_name ON sessions (name, conversation)",
    "CREATE INDEX derived.sessions_by_conversation ON sessions (conversation)",
    "CREATE TABLE derived.origins (digest INTEGER PRIMARY KEY, session INTEGER, place INTEGER)",
    "CREATE INDEX derived.origins_by_session ON origins (session)",
    """CREATE TABLE derived.turns (
        id INTEGER PRIMARY KEY, session INTEGER, turn INTEGER, speaker TEXT, text TEXT, UNIQUE (session, turn))""",
    f'CREATE VIRTUAL TABLE derived.turn_terms USING fts5 (text, before, after, around, day, tokenize = "{TOKENIZER}")',
    "CREATE TABLE derived.vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)",
    f"PRAGMA derived.user_version = {INDEX_VERSION}",
)


def memory_folder(project: Path) -> Path:
    return project / PROJECT_FOLDER / "memory"


def has_memory(project: Path) -> bool:
    return memory_folder(project).is_dir()


class Store:
    """Memory, held against other processes. Nothing slow, such as a model or a person, is waited for meanwhile."""

    def __init__(self, project: Path, db: sqlite3.Connection) -> None:
        self.project = project
        self.db = db
        self.now = time.time()
        # What went wrong without failing the job, for the user.
        self.warnings: list[str] = []

    def folder(self, name: str) -> Path:
        folder = memory_folder(self.project) / name
        return _inside(folder) if has_memory(self.project) else folder

    def made_folder(self, name: str) -> Path:
        folder = self.folder(name)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def mark(self, name: str) -> float:
        row = self.db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
        return float(row[0]) if row else 0

    def raise_mark(self, name: str, value: float) -> None:
        if value > self.mark(name):
            self.db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))

    def clear_index(self) -> None:
        of_sessions = ("sessions", "origins", "turns", "turn_terms")
        for table in ("folders", "files", "items", "item_terms", *of_sessions, "vectors"):
            self.db.execute(f"DELETE FROM {table}")


@contextmanager
def opened(project: Path, *, create: bool = False) -> Iterator[Store]:
    """One transaction. Unless `create` is set, a project without memory is left without, and reads as empty."""
    folder = memory_folder(project)
    with explained(f"keep the memory in {folder}"), _explained_database(folder):
        state = index = ":memory:"
        if create or has_memory(project):
            _inside(folder.parent)
            private_folder(project, _inside(folder).name)
            state, index = (str(_private_file(folder / name)) for name in ("state.db", "index.db"))
        with closing(sqlite3.connect(state, timeout=_PATIENCE_SECONDS, isolation_level=None)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            if (version := _version(db, "main")) > STATE_VERSION:
                raise DoceditError(
                    f"{state} has format {version}, and this docedit reads up to {STATE_VERSION}. Upgrade docedit."
                )
            _attach_index(db, index)
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE")
            _bring_up_to_date(db)
            yield Store(project, db)
            db.execute("COMMIT")


def _bring_up_to_date(db: sqlite3.Connection) -> None:
    statements = [statement for step in _MIGRATIONS[_version(db, "main") :] for statement in step]
    if statements:
        statements.append(f"PRAGMA user_version = {STATE_VERSION}")
    if not _version(db, "derived"):
        statements += _INDEX
    for statement in statements:
        db.execute(statement)


def _attach_index(db: sqlite3.Connection, index: str) -> None:
    try:
        db.execute("ATTACH ? AS derived", (index,))
        if _version(db, "derived") in (0, INDEX_VERSION):
            return
        db.execute("DETACH derived")
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise
    Path(index).unlink()
    db.execute("ATTACH ? AS derived", (str(_private_file(Path(index))),))


def _version(db: sqlite3.Connection, schema: str) -> int:
    return int(db.execute(f"PRAGMA {schema}.user_version").fetchone()[0])


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _inside(path: Path) -> Path:
    if path.is_symlink():
        raise DoceditError(f"{path} is a symbolic link, and memory is only kept inside the project. Remove it.")
    return path


def _private_file(path: Path) -> Path:
    if not _inside(path).exists():
        path.touch(0o600)
    return path


@contextmanager
def _explained_database(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            next_step = "Run again when the other docedit has finished."
        else:
            next_step = (
                "Check its permissions and the free space. If it is damaged, delete index.db, which is rebuilt; "
                "failing that, move state.db away. Items and sessions are in neither."
            )
        raise DoceditError(f"Cannot use the memory in {folder}: {error}. {next_step}") from error
