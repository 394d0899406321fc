"""Tells when a saved file has a marker that is ready to be processed."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from docedit.engine.workspace import Approver, Workspace
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit
from docedit.job import Job
from docedit.markdown.document import MARKDOWN_SUFFIXES
from docedit.project.files import files_in
from docedit.project.folder import real_path
from docedit.proposals.outcome import Outcome

_TICK_MS = 100
_MOST_RECENT_EDITS = 10


class WatchedFile:
    """One file, and the markers in it that must be edited before they run again."""

    def __init__(self, workspace: Workspace, path: Path, job: Job, approve: Approver | None) -> None:
        self._workspace, self._path, self._job, self._approve = workspace, path, job, approve
        self._tried: set[str] = set()
        self._last_entry: int | None = None
        self._last_error = ""
        self._recent_edits: deque[FileEdit] = deque(maxlen=_MOST_RECENT_EDITS)

    def note(self, outcome: Outcome) -> None:
        """Of a run on this file. If the editor's own undo takes it back, its markers do not run again."""
        if outcome.written:
            self._recent_edits.append(outcome.edits[0])

    def check(self, job: Job | None = None) -> Outcome | None:
        """Process what is ready, now that the file is quiet. An error is reported once, not at every save."""
        try:
            outcome = self._process_ready(job or self._job)
        except DoceditError as error:
            repeated, self._last_error = str(error) == self._last_error, str(error)
            return None if repeated else Outcome(file=str(self._path), status="failed", error=str(error))
        self._last_error = ""
        return outcome

    def _process_ready(self, job: Job) -> Outcome | None:
        if not self._path.exists():
            return None
        found = self._workspace.inspect(self._path, self._job)
        if found.diagnostics:
            return None
        if found.markers:
            self._tried |= self._restored_by_undo() | self._restored_in_editor(found.document.source.raw)
        self._tried &= {marker.body for marker in found.markers}
        ready = {marker.body for marker in found.markers if marker.state == "ready"} - self._tried
        if not ready:
            return None
        job = replace(job, skip=frozenset(self._tried))
        # Those that succeed are gone or changed afterwards, and drop out at the next look.
        self._tried |= ready
        outcome = self._workspace.process([self._path], job, self._approve)
        self.note(outcome)
        if outcome.written:
            self._tried &= self._bodies(outcome.edits[0].after)
        return outcome

    def _restored_by_undo(self) -> set[str]:
        written = [logged for logged in self._workspace.history.log(self._path) if logged.entry.written]
        restored: set[str] = set()
        for logged in written:
            is_undo = logged.entry.kind == "undo"
            # At the first look, only the undos since the last other edit still matter.
            if logged.entry.id <= (self._last_entry or 0) or (self._last_entry is None and not is_undo):
                break
            for edit in logged.edits if is_undo else ():
                restored |= self._bodies(edit.after) - self._bodies(edit.before)
        self._last_entry = written[0].entry.id if written else 0
        return restored

    def _restored_in_editor(self, text: str) -> set[str]:
        if not self._workspace.texts.is_open(self._path):
            return set()
        undone = (edit for edit in self._recent_edits if edit.is_absent_from(text))
        return {body for edit in undone for body in self._bodies(edit.before) - self._bodies(edit.after)}

    def _bodies(self, text: str) -> set[str]:
        return {marker.body for marker in self._workspace.inspect(self._path, self._job, text).markers}


def _identity(folder: Path) -> int | None:
    return folder.stat().st_ino if folder.exists() else None


def watch(
    workspace: Workspace,
    paths: Sequence[Path],
    job: Job,
    approve: Approver | None,
    quiet: float,
    on_ready: Callable[[], None],
) -> Iterator[Outcome]:
    """Runs until interrupted. Files are looked at once at the start, and then `quiet` seconds after each save."""
    import watchfiles

    watched: dict[Path, WatchedFile] = {}
    due: dict[Path, float] = {}
    # Those that count as of the last look. Git may have come to ignore one that is watched.
    counting: dict[Path, Path] = {}

    def look_for_files() -> None:
        nonlocal counting
        counting = {real_path(path): path for path in files_in(paths)}
        for real, path in counting.items():
            if real not in watched:
                watched[real], due[real] = WatchedFile(workspace, path, job, approve), time.monotonic() + quiet

    # Folders, not files: an editor that saves by rename replaces the file that a watch would be tied to.
    folders = {real_path(path) if path.is_dir() else real_path(path).parent for path in paths}
    batches = watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=any(path.is_dir() for path in paths),
        debounce=_TICK_MS,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    identities = {folder: _identity(folder) for folder in folders}
    for count, batch in enumerate(batches):
        if gone := next((folder for folder in folders if _identity(folder) != identities[folder]), None):
            raise DoceditError(f"{gone} was moved or removed, so it can no longer be watched. Start watch again.")
        saved = {Path(name) for _, name in batch}
        news = (path for path in saved - watched.keys() if ".docedit" not in path.parts and ".git" not in path.parts)
        is_news = any(path.suffix.lower() in MARKDOWN_SUFFIXES or path.is_dir() for path in news)
        if not count or is_news or saved & watched.keys():
            look_for_files()
        if not count:
            on_ready()
        due.update(dict.fromkeys(saved & watched.keys(), time.monotonic() + quiet))
        for path in [path for path, moment in due.items() if moment <= time.monotonic()]:
            del due[path]
            if path in counting and (outcome := watched[path].check()):
                yield outcome
                # Other files may have been typed in during the call, so hear of that first.
                break
