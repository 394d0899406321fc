"""Telling that a file with no history is one that was renamed outside docedit."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.history.log import Log
from docedit.storage.files import real_path
from docedit.text.digest import digest

# The share of its words that a renamed file must still have, where it was also edited.
_LEAST_SHARED = 0.8
# An unchanged text is found by its digest. Only so many of the missing files are read to compare words.
_MOST_COMPARED = 20
_LAST_SEEN = """
    SELECT documents.id, digest, time FROM documents
    JOIN parts ON parts.rowid = (SELECT max(rowid) FROM parts WHERE document = documents.id)
    JOIN log ON log.id = entry JOIN texts ON texts.id = CASE WHEN written THEN after ELSE before END
    WHERE old_path IS NOT NULL AND new_path IS NOT NULL ORDER BY entry DESC"""


def find_renames(log: Log, texts: Texts, paths: Iterable[Path]) -> Iterator[tuple[bytes, int]]:
    """(key, document) for each of `paths` that holds the text of exactly one document whose file is gone."""
    inside = (path for path in paths if real_path(path).is_relative_to(log.project))
    unknown = [path for path in inside if not log.document_at(log.key(path))]
    if not unknown:
        return
    root = os.fsencode(log.project) + b"/"
    rows = log.connection.execute("SELECT id, path FROM documents").fetchall()
    gone = {id for id, key in rows if not os.path.lexists(root + key) and not texts.is_open(log.path(key))}
    if not gone:
        return
    last_seen = [row for row in log.connection.execute(_LAST_SEEN) if row[0] in gone]
    digests, times = {id: seen for id, seen, _ in last_seen}, {id: time for id, _, time in last_seen}
    latest = {id: log.latest_text(id) for id in list(digests)[:_MOST_COMPARED]}
    words = {id: Counter(snapshot.text.split()) for id, snapshot in latest.items() if snapshot}
    for path in unknown:
        with suppress(DoceditError, OSError):
            text = texts.read(path)
            own_digest, own_words = digest(text), Counter(text.split())
            matches = [id for id, seen in digests.items() if seen == own_digest]
            if not matches:
                # A file that has not been saved since is an older look-alike, not the edited one.
                earlier = (id for id in words if id in digests and times[id] <= path.stat().st_mtime)
                matches = [id for id in earlier if _are_alike(words[id], own_words)]
            if own_words and len(matches) == 1:
                del digests[matches[0]]
                yield log.key(path), matches[0]


def _are_alike(old: Counter[str], new: Counter[str]) -> bool:
    return 2 * (old & new).total() >= _LEAST_SHARED * (old.total() + new.total())
