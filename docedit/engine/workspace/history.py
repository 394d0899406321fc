"""`Workspace.history`: the log, undo and redo."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from docedit.checks.diagnostic import Diagnostic
from docedit.engine import memory, saved
from docedit.engine.check import losses_over
from docedit.engine.log import LogEntry, PlacedChanges, Reversal
from docedit.engine.workspace.links import Links
from docedit.engine.workspace.projects import Projects
from docedit.errors import DoceditError, UsageError
from docedit.history.records import Entry
from docedit.history.renames import Rename, UnconfirmedRenameError
from docedit.history.store import Committed, History, Pruned
from docedit.history.undo import PartlyUndoableError, redoable
from docedit.history.versions import Version, Versions
from docedit.job import Job, new_run
from docedit.markdown.document import Document
from docedit.project.files import markdown_files
from docedit.project.folder import find_project
from docedit.storage.files import real_path

__all__ = [
    "Histories",
    "LogEntry",
    "PartlyUndoableError",
    "PlacedChanges",
    "Reversal",
    "UnconfirmedRenameError",
    "Version",
]


class Histories:
    """A path is a file or a folder, which may hold several projects, each with a history of its own."""

    def __init__(self, projects: Projects) -> None:
        self._projects = projects

    def undo(
        self, path: Path, id: int | None = None, changes: Sequence[int] = (), partial: bool = False
    ) -> tuple[list[Reversal], list[str]]:
        """Take back edit `id`, or only its `changes`. By default a file's last edit, or a folder's last run.

        With `partial`, what cannot be taken back stays. Returns what was done, and notes for the author.
        """
        histories = self._with_latest_run(path, id, lambda entries: [e for e in entries if e.in_force and not e.target])
        run, refusals = new_run(), dict[int, str]()
        done, notes = self._reverse(
            path,
            histories,
            lambda history: history.undo(path, run, id, changes, refusals if partial else None),
            "undone",
        )
        notes += [f"Edit {edit} {refusal}" for edit, refusal in refusals.items()]
        if not done:
            raise DoceditError("\n".join(notes))
        return done, notes

    def reject(self, path: Path, id: int, changes: Sequence[int]) -> tuple[list[Reversal], list[str]]:
        """Undo changes of a written edit. With its last ones it goes whole, unless the model spoke in a marker."""
        logged = self.entry(path, id)
        spoke = logged.outcome and any(marker.status in ("asked", "answered") for marker in logged.outcome.markers)
        whole = not spoke and {*changes, *logged.entry.undone_changes} >= set(logged.entry.changes)
        return self.undo(path, id, () if whole else changes)

    def redo(self, path: Path, id: int | None = None) -> tuple[list[Reversal], list[str]]:
        """Put back all that is undone of edit `id`. By default reverse the last undo."""
        histories, run = self._with_latest_run(path, id, redoable), new_run()
        return self._reverse(path, histories, lambda history: history.redo(path, run, id), "redone")

    def confirm_rename(self, old: Path, new: Path) -> None:
        """On the author's word, the file `new` takes over the history of `old`, which is gone."""
        self._projects.history(new).confirm_rename(Rename(old, new))

    def log(self, path: Path) -> list[LogEntry]:
        """The entries of a file, or of the files in a folder, newest first."""
        found = []
        for history in self._histories(path):
            entries = history.entries(path)
            found += [LogEntry(entry, history, entries) for entry in reversed(entries)]
        return sorted(found, key=lambda logged: logged.entry.time, reverse=True) if path.is_dir() else found

    def entry(self, path: Path, id: int | None) -> LogEntry:
        """An entry of the project that `path` is in, by default the latest."""
        history = self._projects.history(path)
        with history.read() as log:
            id = log.latest_id() if id is None else id
            if id is None:
                raise DoceditError(
                    "This project has no history yet. From another folder, name one of its files with --file."
                )
            entry = log.find_entry(id)
            if entry is None:
                raise UsageError(f"The history has no entry {id}. `docedit log FILE` lists a file's entries.")
            return LogEntry(entry, history, log.entries(entry.paths[0]))

    def follow_up(self, path: Path, id: int, answers: Sequence[str], job: Job) -> tuple[list[Path], Job]:
        """What to process once the questions that entry `id` asked about its instruction have these answers."""
        return saved.follow_up(self._projects.history(path), id, path, answers, job)

    def moved_to(self, path: Path) -> Path | None:
        """Where a file that docedit has moved away is now."""
        if self._projects.texts.exists(path):
            return None
        with self._projects.history(path).read() as log:
            return next(filter(Path.is_file, log.later_names(path)), None)

    def has_edit_in_force(self, path: Path) -> bool:
        return any(entry.in_force and not entry.target for entry in self._projects.history(path).entries(path))

    def last_edit_present(self, path: Path) -> int | None:
        """The id of the file's last edit, passing over those that the editor's own undo has taken back."""
        real, text = real_path(path), self._projects.texts.read(path)
        for logged in self.log(path):
            edit = logged.edit_of(real) if logged.entry.in_force and not logged.entry.target else None
            if edit and (edit.old_path != edit.new_path or not edit.is_absent_from(text)):
                return logged.entry.id
        return None

    def losses(self, path: Path, first: int | None, last: int | None) -> list[tuple[int, Diagnostic]]:
        """What the logged edits of a file or a folder dropped, from id `first` through `last`, and is still gone."""
        entries = [
            logged
            for logged in reversed(self.log(path))
            if (first or 0) <= logged.entry.id <= (last or logged.entry.id)
        ]
        edits = (edit for logged in entries for edit in logged.edits if not edit.is_unread)
        texts = {edit.new_path: edit.after for edit in edits if edit.new_path}
        if last is None:
            texts = {file: self._projects.texts.read(file) for file in texts if file.is_file()}
        return list(losses_over(entries, [Document(text, file.suffix) for file, text in texts.items()]))

    def prune(self, path: Path, older_than_days: float | None, keep: int | None) -> Pruned:
        return self._projects.history(path).prune(older_than_days, keep)

    def versions(self, path: Path, database: Path) -> Versions:
        """Those of the author's own typing, in the project of `path`. They are private, so the caller says where."""
        return Versions(database, self._projects.history(path))

    def file(self, path: Path) -> Path:
        """It changes whenever the log of `path` may have."""
        return self._projects.history(path).file

    def _histories(self, path: Path) -> list[History]:
        """That of the path's project first. A folder may hold further projects."""
        folders = dict.fromkeys(file.parent for file in markdown_files(path)) if path.is_dir() else {}
        return [
            History(project, self._projects.texts) for project in dict.fromkeys(map(find_project, (path, *folders)))
        ]

    def _with_latest_run(self, path: Path, id: int | None, pick: Callable[[list[Entry]], list[Entry]]) -> list[History]:
        """The histories whose last picked entry belongs to the latest run among them all."""
        histories = self._histories(path)
        if id is not None or len(histories) == 1:
            return histories[:1]
        last = {history: picked[-1] for history in histories if (picked := pick(history.entries(path)))}
        latest = max(last.values(), key=lambda entry: entry.time, default=None)
        return [history for history, entry in last.items() if latest and entry.run == latest.run] or histories[:1]

    def _reverse(
        self,
        path: Path,
        histories: Sequence[History],
        reverse: Callable[[History], list[Committed]],
        status: Literal["undone", "redone"],
    ) -> tuple[list[Reversal], list[str]]:
        reversals, notes = [], []
        for history in histories:
            done = []
            for id, entry in reverse(history):
                assert entry.target
                file = self.entry(history.project, entry.target).entry.paths[0] if path.is_dir() else path
                done.append(Reversal(str(file), status, id, entry.target, entry.changes, entry.edits, entry.is_unsaved))
            if ids := [reversal.target for reversal in done if reversal.session]:
                changes = done[0].changes
                detail = f"change {', '.join(map(str, changes))}" if changes else "the whole edit"
                notes += memory.record_reversal(history.project, ids, status, detail)
            edits = [edit for reversal in done for edit in reversal.edits]
            notes += (f"Warning: {problem}" for problem in Links(self._projects).broken_by_reversal(edits))
            reversals += done
        return reversals, notes
