"""The sessions that no model has read yet."""

import os

from docedit.memory.index import sync_sessions
from docedit.memory.store import Store

_WORTH_A_REMINDER = 3
_UNREAD = "FROM sessions WHERE name NOT IN (SELECT session FROM extracted)"


def inbox(store: Store) -> list[str]:
    """Their ids, the oldest first."""
    sync_sessions(store)
    return [name for (name,) in store.db.execute(f"SELECT name {_UNREAD} ORDER BY time, name")]


def count_unread(store: Store) -> int:
    """Indexes nothing, so that an edit can afford it: a file that is new to the index is unread."""
    folder = store.folder("sessions")
    files = sum(name.endswith(".jsonl") for name in os.listdir(folder)) if folder.is_dir() else 0  # noqa: PTH208
    unread, indexed = store.db.execute(
        f"SELECT count(DISTINCT conversation), (SELECT count(*) FROM files WHERE folder = 'sessions') {_UNREAD}"
    ).fetchone()
    return int(unread + max(0, files - indexed))


def reminder(unread: int) -> str:
    return f"{unread:,} sessions wait to be read. Run: docedit memory save" if unread >= _WORTH_A_REMINDER else ""
