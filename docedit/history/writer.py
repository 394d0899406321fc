"""Changing a file and its log together, so that the log can always tell what is on disk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from docedit.errors import DoceditError
from docedit.history import entries, snapshots
from docedit.history.database import Database
from docedit.history.entries import Draft, Row
from docedit.storage.files import FileChangedError, Replacement, explained, read_text, remove_leftovers
from docedit.text.changeset import ChangeSet

Result = TypeVar("Result")

_RETRIES = 2


class Writer:
    """For one document, whose lock the caller holds.

    The order is: stage the new text, log the entry with its way back, rename, log the landing.
    """

    def __init__(self, database: Database, key: bytes, path: Path) -> None:
        self._database, self._key, self._path = database, key, path

    def write(self, draft_for: Callable[[str], Draft]) -> tuple[int, str, str]:
        """Carry out what `draft_for` makes of the file's present text. Returns the id and both texts."""
        return _retried(lambda: self._attempt(draft_for))

    def write_unlogged(self, changes_for: Callable[[str], ChangeSet]) -> str:
        return _retried(lambda: self._attempt_unlogged(changes_for))

    def settle(self) -> None:
        """Log what became of a write that was interrupted, and clear up after it."""
        with self._database.reading() as connection:
            row = entries.unsettled_row(connection, self._key)
        with explained(f"write {self._path}"):
            if row:
                if replacement := self._replacement(row):
                    replacement.mend_links()
                self._note_landing(row.id, self.landed(row))
            remove_leftovers(self._path)

    def landed(self, row: Row) -> bool:
        replacement = self._replacement(row)
        with explained(f"read {self._path}"):
            return replacement is not None and replacement.landed()

    def _attempt(self, draft_for: Callable[[str], Draft]) -> tuple[int, str, str]:
        self.settle()
        before = read_text(self._path)
        draft = draft_for(before)
        after = draft.edits.apply(before)
        if after == before:
            return self._append(draft, after), before, after
        replacement = Replacement(self._path, before, after)
        with self._settling_on_failure():
            replacement.stage()
            id = self._append(draft, after)
            replacement.land()
        # The edit is in and can be undone. If there is no room to say so, a later run will.
        with suppress(DoceditError):
            self._note_landing(id, True)
        return id, before, after

    def _attempt_unlogged(self, changes_for: Callable[[str], ChangeSet]) -> str:
        self.settle()
        before = read_text(self._path)
        after = changes_for(before).apply(before)
        if after != before:
            replacement = Replacement(self._path, before, after)
            with self._settling_on_failure():
                replacement.stage()
                replacement.land()
        return after

    @contextmanager
    def _settling_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(DoceditError):
                self.settle()
            raise

    def _append(self, draft: Draft, after: str) -> int:
        with self._database.writing() as connection:
            return entries.append(connection, self._key, draft, after)

    def _note_landing(self, id: int, landed: bool) -> None:
        with self._database.writing() as connection:
            entries.note_landing(connection, id, landed)

    def _replacement(self, row: Row) -> Replacement | None:
        with self._database.reading() as connection:
            before, after = (snapshots.load_if_sound(connection, id) for id in (row.before, row.after))
        return Replacement(self._path, before.text, after.text) if before and after else None


def _retried(attempt: Callable[[], Result]) -> Result:
    for _ in range(_RETRIES):
        with suppress(FileChangedError):
            return attempt()
    return attempt()
