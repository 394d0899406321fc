"""Keeps the index true to the files, whoever changed them."""

import json
import math
import os
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC
from functools import lru_cache
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path
from time import monotonic

from docedit.memory import sessions
from docedit.memory.likeness import fingerprint
from docedit.memory.store import Store
from docedit.memory.terms import STOP_WORDS, indexed
from docedit.storage.database import insert

_LARGEST_ITEM = 64_000
# Written out, since strftime would follow the locale.
_MONTHS = "january february march april may june july august september october november december"
# In characters of search terms.
_SHORT_TURN = 300
_LONGEST_WORD = 60
_STOP_WORDS = frozenset(word.encode() for word in STOP_WORDS)
_SPACED = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "'" else ord(" ") for code in range(256))
_remembered = lru_cache(50_000)(indexed)
_Add = Callable[[Store, int, Path], None]


def sync_items(store: Store) -> bool:
    """Returns whether anything had changed."""
    return _sync(store, "items", ".md", _add_item, _drop_item)


def sync_sessions(store: Store) -> bool:
    return _sync(store, "sessions", ".jsonl", _add_session, _drop_session)


def sync_sessions_for(store: Store, seconds: float) -> bool:
    """Do part of what may be a long job. Returns whether it is finished."""
    _sync(store, "sessions", ".jsonl", _add_session, _drop_session, monotonic() + seconds)
    return bool(store.db.execute("SELECT 1 FROM folders WHERE name = 'sessions'").fetchone())


def write_indexed(store: Store, session: sessions.Session) -> None:
    """`sessions.write_redacted`, and the index kept true without a look at every other file."""
    path = sessions.write_redacted(store, session)
    query = "SELECT id FROM files WHERE folder = 'sessions' AND name = ?"
    for (row,) in store.db.execute(query, (path.name,)).fetchall():
        _drop_session(store, row)
    store.db.execute("DELETE FROM folders WHERE name = 'sessions'")
    _index_session(store, _list_file(store, "sessions", path.name, _stamp(path.stat())), session)


def skipped_files(store: Store) -> list[tuple[Path, str]]:
    """The files that could not be read, each with the reason."""
    rows = store.db.execute("SELECT folder, name, problem FROM files WHERE problem IS NOT NULL ORDER BY folder, name")
    return [(store.folder(folder) / name, problem) for folder, name, problem in rows]


def skip_warnings(store: Store) -> list[str]:
    return [f"Skipped {path}: {reason}." for path, reason in skipped_files(store)]


def _sync(
    store: Store, name: str, suffix: str, add: _Add, drop: Callable[[Store, int], None], until: float = math.inf
) -> bool:
    folder, db = store.folder(name), store.db
    stamps = _stamps(folder, suffix)
    # One comparison settles the usual case, in which nothing has changed.
    digest = sha256(os.fsencode("/".join(stamps)) + array("q", stamps.values()).tobytes()).digest()
    if db.execute("SELECT 1 FROM folders WHERE name = ? AND digest = ?", (name, digest)).fetchone():
        return False
    db.execute("DELETE FROM folders WHERE name = ?", (name,))
    for row, file, stamp in db.execute("SELECT id, name, stamp FROM files WHERE folder = ?", (name,)).fetchall():
        if stamps.get(file) == stamp:
            del stamps[file]
        else:
            drop(store, row)
            db.execute("DELETE FROM files WHERE id = ?", (row,))
    for file, stamp in sorted(stamps.items()):
        row = _list_file(store, name, file, stamp)
        try:
            if (folder / file).is_symlink() or not (folder / file).is_file():
                raise ValueError("it is a link or a folder, not a plain file")
            add(store, row, folder / file)
        except (OSError, ValueError) as error:
            db.execute("UPDATE files SET problem = ? WHERE id = ?", (_reason(error), row))
        if monotonic() > until:
            return True
    db.execute("INSERT INTO folders VALUES (?, ?)", (name, digest))
    return True


def _list_file(store: Store, folder: str, file: str, stamp: int) -> int:
    shown = file.encode("utf-8", "replace").decode()
    return insert(store.db, "REPLACE INTO files (folder, name, stamp) VALUES (?, ?, ?)", folder, shown, stamp)


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    return (isinstance(error, OSError) and error.strerror) or str(error)


def _stamps(folder: Path, suffix: str) -> dict[str, int]:
    if not folder.is_dir():
        return {}
    stamps = {}
    with ExitStack() as stack:
        place: int | Path = folder
        # Through a descriptor, each file's status costs one lookup and not one for each part of its path.
        if os.scandir in os.supports_fd:
            stack.callback(os.close, place := os.open(folder, os.O_RDONLY))
        for entry in stack.enter_context(os.scandir(place)):
            if (name := entry.name)[0] != "." and name.lower().endswith(suffix):
                stamps[name] = _stamp(entry.stat(follow_symlinks=False))
    return stamps


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _add_item(store: Store, row: int, path: Path) -> None:
    # YAML is slow to load, and only a changed file needs it.
    from docedit.memory.itemfile import parse

    status = path.stat()
    if status.st_size > _LARGEST_ITEM:
        raise ValueError(f"it is over {_LARGEST_ITEM // 1000} KB, and an item is one short fact")
    item = parse(path.read_bytes().decode("utf-8"), path.name, status.st_mtime)
    scope = (item.category, item.status, item.standing, item.valid_from, item.valid_until)
    strength = (item.confidence, item.created, status.st_mtime)
    store.db.execute(
        "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (row, item.file, item.number, *scope, *strength, fingerprint(item.text), json.dumps(item)),
    )
    labels = " ".join(tag for tag in item.tags if tag != item.signal)
    store.db.execute(
        "INSERT INTO item_terms (rowid, text, labels) VALUES (?, ?, ?)", (row, indexed(item.text), indexed(labels))
    )
    store.raise_mark("highest id", item.number)


def _drop_item(store: Store, row: int) -> None:
    store.db.execute("DELETE FROM items WHERE id = ?", (row,))
    store.db.execute("DELETE FROM item_terms WHERE rowid = ?", (row,))


def _add_session(store: Store, row: int, path: Path) -> None:
    session = sessions.parse(path.read_text(encoding="utf-8"))
    if path.name != sessions.file_name(session.id):
        raise ValueError(f"its name should be {sessions.file_name(session.id)}")
    _index_session(store, row, session)


def _index_session(store: Store, row: int, session: sessions.Session) -> None:
    # Most edits index no session, and need not load these.
    from docedit.memory.forgotten import mark_restatements
    from docedit.memory.outline import outline_of

    mark_restatements(store, session)
    started = session.started
    time = started.replace(tzinfo=started.tzinfo or UTC).timestamp()
    counted = (session.conversation or session.id, len(session.turns), json.dumps(outline_of(session)))
    store.db.execute(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (row, session.id, started.isoformat(), time, session.withdrawn, *counted),
    )
    day = f"{started.day} {_MONTHS.split()[started.month - 1]} {started.year}"
    origins = ((digest, row, place) for digest, place in session.origins)
    store.db.executemany("REPLACE INTO origins VALUES (?, ?, ?)", origins)
    first = store.db.execute("SELECT coalesce(max(id), 0) + 1 FROM turns").fetchone()[0]
    turns = ((first + number, row, number, *turn) for number, turn in enumerate(session.turns))
    store.db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?)", turns)
    texts = [_indexed_quickly(text) for _, text in session.turns]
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


def _indexed_quickly(text: str) -> str:
    """Only the pieces that are more than ASCII letters and digits need the full rules of `indexed`."""
    pieces = filterfalse(_STOP_WORDS.__contains__, text.encode().lower().translate(_SPACED).split())
    return b" ".join([piece if piece.isalnum() else _indexed_piece(piece) for piece in pieces]).decode()


def _indexed_piece(piece: bytes) -> bytes:
    return (_remembered if len(piece) < _LONGEST_WORD else indexed)(piece.decode()).encode()


def _drop_session(store: Store, row: int) -> None:
    store.db.execute("DELETE FROM turn_terms WHERE rowid IN (SELECT id FROM turns WHERE session = ?)", (row,))
    store.db.execute("DELETE FROM turns WHERE session = ?", (row,))
    store.db.execute("DELETE FROM origins WHERE session = ?", (row,))
    store.db.execute("DELETE FROM sessions WHERE id = ?", (row,))
