"""Telling that a file with no history is one that was renamed outside docedit."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.history.log import Log
from docedit.storage.files import real_path
from docedit.storage.platforms import file_identity

# The share of its words that a file must have in common with a missing one, for a rename to be suspected.
_LEAST_SHARED = 0.5
_MOST_COMPARED = 20


class Rename(NamedTuple):
    old: Path
    new: Path


class UnconfirmedRenameError(DoceditError):
    """Only the author can tell whether a file is the one that is missing."""

    def __init__(self, rename: Rename) -> None:
        super().__init__(
            f"{rename.old} is gone. {rename.new} looks like it, but nothing shows that it is the same file, so nothing "
            f"was changed. If it is, name {rename.new} and add --renamed-from {rename.old}."
        )
        self.rename = rename


def same_files(log: Log, texts: Texts, paths: Iterable[Path]) -> Iterator[Rename]:
    """Those of `paths` that the file system shows to be a missing file of the history."""
    for path in _without_history(log, paths):
        query = "SELECT path FROM documents WHERE identity = ? ORDER BY last_written DESC"
        row = log.connection.execute(query, (file_identity(path),)).fetchone()
        if row and _is_gone(log.path(row[0]), texts):
            yield Rename(log.path(row[0]), path)


def look_alikes(log: Log, texts: Texts, paths: Iterable[Path]) -> Iterator[Rename]:
    """Those of `paths` that resemble one of the last files to go missing. That alone proves nothing."""
    unknown = _without_history(log, paths)
    rows = log.connection.execute("SELECT id, path FROM documents ORDER BY last_written DESC") if unknown else ()
    gone = [(id, log.path(key)) for id, key in rows if _is_gone(log.path(key), texts)][:_MOST_COMPARED]
    latest = {path: log.latest_text(id) for id, path in gone}
    words = {path: Counter(snapshot.text.split()) for path, snapshot in latest.items() if snapshot}
    for path in unknown if words else ():
        with suppress(DoceditError):
            own = Counter(texts.read(path).split())
            share, old = max((_share_in_common(own, theirs), old) for old, theirs in words.items())
            if share >= _LEAST_SHARED:
                yield Rename(old, path)


def _without_history(log: Log, paths: Iterable[Path]) -> list[Path]:
    inside = (path for path in paths if real_path(path).is_relative_to(log.project))
    return [path for path in inside if not log.document_at(log.key(path))]


def _is_gone(path: Path, texts: Texts) -> bool:
    return not os.path.lexists(path) and not texts.is_open(path)


def _share_in_common(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total() or 1)
