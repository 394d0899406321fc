"""Forgetting old sessions."""

import time
from collections import Counter

from docedit.errors import UsageError
from docedit.history import snapshots
from docedit.history.database import Database
from docedit.history.records import Pruned
from docedit.storage.files import explained

# A session goes with its undos and redos, and is as old as the newest of them.
_SESSIONS = """
    SELECT coalesce(target, id) AS run, file, max(time), count(*), count(landed)
    FROM entries LEFT JOIN landings ON entry = id GROUP BY run ORDER BY run DESC"""


def prune(database: Database, older_than_days: float | None, keep: int | None) -> Pruned:
    if older_than_days is None and keep is None:
        raise UsageError("Say what to prune, with --older-than DAYS, --keep N or both.")
    if not ((older_than_days or 0) >= 0 and (keep or 0) >= 0):
        raise UsageError("--older-than and --keep take a number that is 0 or more.")
    if not database.file.exists():
        return Pruned(0, 0)
    size = database.file.stat().st_size
    latest = time.time() - (older_than_days or 0) * 86_400
    seen: Counter[bytes] = Counter()
    doomed: dict[int, int] = {}
    with database.writing() as connection:
        for session, file, newest, rows, settled in connection.execute(_SESSIONS).fetchall():
            seen[file] += 1
            if seen[file] > (keep or 0) and (older_than_days is None or newest <= latest) and settled == rows:
                doomed[session] = rows
        connection.executemany("DELETE FROM entries WHERE id = ?", [(session,) for session in doomed])
        snapshots.drop_unused(connection)
    freed = 0
    database.make_folder(database.replies)
    with explained(f"remove saved replies from {database.replies}"):
        prefixes = set(map(str, doomed))
        for reply in database.replies.glob("*-*.txt"):
            if reply.name.partition("-")[0] in prefixes:
                freed += reply.lstat().st_size
                reply.unlink()
    database.shrink()
    return Pruned(sum(doomed.values()), freed + max(size - database.file.stat().st_size, 0))
