"""Keeps the index true to the files, whoever changed them."""

import json
import os
from array import array
from collections.abc import Callable
from datetime import UTC
from hashlib import sha256
from pathlib import Path

from docedit.history.database import insert
from docedit.memory import sessions
from docedit.memory.likeness import fingerprint
from docedit.memory.outline import outline_of
from docedit.memory.store import Store
from docedit.memory.terms import indexed

_LARGEST_ITEM = 64_000
# Written out, since strftime would follow the locale.
_MONTHS = "january february march april may june july august september october november december"


def sync_items(store: Store) -> bool:
    """Returns whether anything had changed."""
    return _sync(store, "items", ".md", _add_item, _drop_item)


def sync_sessions(store: Store) -> bool:
    return _sync(store, "sessions", ".jsonl", _add_session, _drop_session)


def skipped_files(store: Store) -> list[tuple[Path, str]]:
    """The files that could not be read, each with the reason."""
    rows = store.db.execute("SELECT folder, name, problem FROM files WHERE problem IS NOT NULL ORDER BY folder, name")
    return [(store.folder(folder) / name, problem) for folder, name, problem in rows]


def _sync(
    store: Store, name: str, suffix: str, add: Callable[[Store, int, Path], None], drop: Callable[[Store, int], None]
) -> bool:
    folder, db = store.folder(name), store.db
    stamps = _stamps(folder, suffix)
    # One comparison settles the usual case, in which nothing has changed.
    digest = sha256(os.fsencode("/".join(stamps)) + array("q", stamps.values()).tobytes()).digest()
    if db.execute("SELECT 1 FROM folders WHERE name = ? AND digest = ?", (name, digest)).fetchone():
        return False
    for row, file, stamp in db.execute("SELECT id, name, stamp FROM files WHERE folder = ?", (name,)).fetchall():
        if stamps.get(file) == stamp:
            del stamps[file]
        else:
            drop(store, row)
            db.execute("DELETE FROM files WHERE id = ?", (row,))
    for file, stamp in sorted(stamps.items()):
        shown = file.encode("utf-8", "replace").decode()
        row = insert(db, "REPLACE INTO files (folder, name, stamp) VALUES (?, ?, ?)", name, shown, stamp)
        try:
            if (folder / file).is_symlink() or not (folder / file).is_file():
                raise ValueError("it is a link or a folder, not a plain file")
            add(store, row, folder / file)
        except (OSError, ValueError) as error:
            db.execute("UPDATE files SET problem = ? WHERE id = ?", (_reason(error), row))
    db.execute("REPLACE INTO folders VALUES (?, ?)", (name, digest))
    return True


def _reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    return (isinstance(error, OSError) and error.strerror) or str(error)


def _stamps(folder: Path, suffix: str) -> dict[str, int]:
    if not folder.is_dir():
        return {}
    stamps = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            if (name := entry.name)[0] != "." and name.lower().endswith(suffix):
                status = entry.stat(follow_symlinks=False)
                stamps[name] = hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamps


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
    started = session.started
    time = started.replace(tzinfo=started.tzinfo or UTC).timestamp()
    counted = (session.conversation or session.id, len(session.turns), json.dumps(outline_of(session)))
    store.db.execute(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (row, session.id, started.isoformat(), time, session.withdrawn, *counted),
    )
    day = f"{started.day} {_MONTHS.split()[started.month - 1]} {started.year}"
    # A turn often means little without its neighbours: an answer seldom repeats the question.
    texts = ["", "", *(indexed(text) for _, text in session.turns), "", ""]
    for number, (speaker, text) in enumerate(session.turns):
        turn = insert(store.db, "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?)", row, number, speaker, text)
        earlier, before, own, after, later = texts[number : number + 5]
        store.db.execute(
            "INSERT INTO turn_terms (rowid, text, before, after, around, day) VALUES (?, ?, ?, ?, ?, ?)",
            (turn, own, before, after, f"{earlier} {later}", day),
        )


def _drop_session(store: Store, row: int) -> None:
    store.db.execute("DELETE FROM turn_terms WHERE rowid IN (SELECT id FROM turns WHERE session = ?)", (row,))
    store.db.execute("DELETE FROM turns WHERE session = ?", (row,))
    store.db.execute("DELETE FROM sessions WHERE id = ?", (row,))
