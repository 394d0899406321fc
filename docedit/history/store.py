"""A project's history: the one way in for edits, undo and the log."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from docedit.errors import DoceditError, UsageError
from docedit.history.edits import FileEdit, Texts
from docedit.history.log import Log, database_file, reading, reply_digest, shrink, writing
from docedit.history.records import Entry, NewEntry
from docedit.history.renames import Rename, look_alikes, same_files
from docedit.history.writer import HalfWrittenError, Writer
from docedit.project.files import markdown_files
from docedit.project.git import earlier_names
from docedit.storage.database import locked
from docedit.storage.files import FileChangedError, Replacement, explained, read_text, real_path, write_private
from docedit.storage.folder import PROJECT_FOLDER, private_folder

Result = TypeVar("Result")

_RETRIES = 2


class Committed(NamedTuple):
    # None for an undo or a redo that found its work done, which is not logged.
    id: int | None
    entry: NewEntry


class Pruned(NamedTuple):
    entries: int
    freed_bytes: int


class History:
    """Safe to use from several threads and processes. Nothing is created until something is recorded."""

    def __init__(self, project: Path, texts: Texts | None = None) -> None:
        self.project = real_path(project)
        self.file = database_file(self.project)
        self.texts = texts or Texts()
        self._writer = Writer(self.project, self.texts)
        self._replies = self.project / PROJECT_FOLDER / "replies"

    def commit(self, prepare: Callable[[], NewEntry]) -> Committed:
        """Write and log an operation. One that changes nothing is logged as not written.

        `prepare` rebases it on the files as they are. It is called under the lock, and again if a file changes
        before it is replaced. If it raises, nothing is written or logged.
        """

        def attempt() -> Committed:
            entry = prepare()
            if not any(entry.edits):
                return Committed(self.record(entry), entry)
            self._follow_renames(edit.old_path for edit in entry.edits if edit.old_path)
            return Committed(self._writer.write([entry])[0], entry)

        return self._exclusively(attempt)

    def record(self, entry: NewEntry) -> int:
        """Log an operation without writing it."""
        self._follow_renames(edit.old_path for edit in entry.edits if edit.old_path)
        with writing(self.project) as log:
            return log.append(entry, written=False)

    def save_typing(self, edit: FileEdit) -> str:
        """Write the author's own edit beside whatever has been saved since, unlogged. Returns the file's new text."""

        def attempt() -> str:
            rebased = edit.rebase(self.texts)
            if rebased:
                Replacement(edit.path, rebased.before, rebased.after).write()
            return rebased.after

        return self._exclusively(attempt)

    def undo(
        self,
        path: Path,
        run: str,
        id: int | None = None,
        changes: Sequence[int] = (),
        refusals: dict[int, str] | None = None,
    ) -> list[Committed]:
        """Take back edit `id`, or only its `changes`. By default a file's last edit, or a folder's last run.

        A run goes whole or not at all, unless there is a dict for `refusals`, by id, of what must stay.
        """
        from docedit.history.undo import plan_undos

        return self._reverse(path, lambda log: plan_undos(log, self.texts, path, id, changes, run, refusals))

    def redo(self, path: Path, run: str, id: int | None = None) -> list[Committed]:
        """Put back all that is undone of edit `id`. By default reverse the last undo since the last edit."""
        from docedit.history.undo import plan_redos

        return self._reverse(path, lambda log: plan_redos(log, self.texts, path, id, run))

    @contextmanager
    def read(self) -> Iterator[Log]:
        """The log, after any write that is under way or was interrupted has been settled."""
        with reading(self.project) as log:
            if not log.is_unfinished():
                yield log
                return
        with self._lock():
            try:
                self._writer.recover()
            except HalfWrittenError:
                raise
            except DoceditError:
                pass  # On a full disk the log can still be read, and tell the truth.
            with reading(self.project) as log:
                log.unfinished_is_written = self._writer.is_complete(log)
                yield log

    def recover(self) -> bool:
        """Settle an interrupted write, and say whether there was one. Raises if the log is damaged or too new."""
        if not self.file.exists():
            return False
        with reading(self.project) as log:
            if not log.is_unfinished():
                return False
        with self.read():
            return True

    def entries(self, path: Path) -> list[Entry]:
        """Those of a file, or of the files under a folder, oldest first."""
        if not self.file.exists():
            return []
        self.recover()
        files = list(markdown_files(path)) if path.is_dir() else [path]
        self._follow_renames(files)
        with reading(self.project) as log:
            suspected = list(look_alikes(log, self.texts, files))
        self._rename([rename for rename in suspected if rename.old in earlier_names(rename.new)])
        with self.read() as log:
            return log.entries(path)

    def confirm_rename(self, rename: Rename) -> None:
        """On the author's word, a file takes over the history of one that is gone."""
        if self.texts.exists(rename.old):
            raise UsageError(f"{rename.old} is still there, so it keeps its history. Check the name.")
        if not rename.new.is_file():
            raise UsageError(f"{rename.new} is not a file. Name the one that was called {rename.old}.")
        if not self.entries(rename.old):
            raise UsageError(f"{rename.old} has no history. `docedit log .` lists the project's files that have.")
        self._rename([rename])

    def save_reply(self, id: int, reply: str) -> Path:
        """Keep the reply of entry `id` in a private file, for a person to correct and apply."""
        file = private_folder(self.project, self._replies.name) / f"{id}-{reply_digest(reply).hex()[:6]}.txt"
        with explained(f"save the reply as {file}"):
            write_private(file, reply)
        with writing(self.project) as log:
            log.note_reply(id, reply)
        return file

    def note_request(self, id: int, request_id: str) -> None:
        """So that `Log.ids_with_reply` finds entry `id` by what its reply will be marked with."""
        with writing(self.project) as log:
            log.note_reply(id, request_id)

    def saved_reply(self, id: int) -> str | None:
        file = next(self._replies.glob(f"{id}-*.txt"), None)
        return read_text(file) if file and not file.is_symlink() else None

    def id_of_reply_file(self, file: Path) -> int | None:
        """The entry for which `save_reply` wrote this file."""
        id = file.name.partition("-")[0]
        return int(id) if id.isdecimal() and real_path(file).parent == real_path(self._replies) else None

    def prune(self, older_than_days: float | None = None, keep: int | None = None) -> Pruned:
        """Forget the edits that are older than so many days and not among a file's last `keep`."""
        if older_than_days is None and keep is None:
            raise UsageError("Say what to forget, with --older-than DAYS, --keep N or both.")
        if not ((older_than_days or 0) >= 0 and (keep or 0) >= 0):
            raise UsageError("--older-than and --keep take a number that is 0 or more.")
        if not self.file.exists():
            return Pruned(0, 0)
        cutoff = float("inf") if older_than_days is None else time.time() - older_than_days * 86_400
        return self._exclusively(lambda: self._prune(cutoff, keep or 0))

    def _prune(self, cutoff: float, keep: int) -> Pruned:
        size, freed = self.file.stat().st_size, 0
        with writing(self.project) as log:
            deleted = log.prune(cutoff, keep)
        with explained(f"remove saved replies from {self._replies}"):
            for file in private_folder(self.project, self._replies.name).glob("*-*.txt"):
                if self.id_of_reply_file(file) in deleted:
                    freed += file.lstat().st_size
                    file.unlink()
        shrink(self.project)
        return Pruned(sum(deleted.values()), freed + max(size - self.file.stat().st_size, 0))

    def _reverse(self, path: Path, plan: Callable[[Log], list[NewEntry]]) -> list[Committed]:
        def attempt() -> list[Committed]:
            with reading(self.project) as log:
                planned = plan(log)
            to_write = [entry for entry in planned if entry.edits]
            ids = iter(self._writer.write(to_write) if to_write else ())
            return [Committed(next(ids) if entry.edits else None, entry) for entry in planned]

        # With no entries this refuses, and it does so before the lock would create the folder.
        return self._exclusively(attempt) if self.entries(path) else attempt()

    def _follow_renames(self, paths: Iterable[Path]) -> None:
        if not self.file.exists():
            return
        with reading(self.project) as log:
            renames = list(same_files(log, self.texts, paths))
        self._rename(renames)

    def _rename(self, renames: Sequence[Rename]) -> None:
        if renames:
            with writing(self.project) as log:
                for old, new in renames:
                    log.rename(old, new)

    def _exclusively(self, attempt: Callable[[], Result]) -> Result:
        with self._lock():
            self._writer.recover()
            for _ in range(_RETRIES):
                with suppress(FileChangedError):
                    return attempt()
            return attempt()

    def _lock(self) -> AbstractContextManager[None]:
        return locked(private_folder(self.project, "locks") / "history")
