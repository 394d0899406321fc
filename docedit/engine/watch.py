"""Tells when a saved file has a marker that is ready to be processed."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from docedit.engine.job import Job
from docedit.engine.outcome import Outcome
from docedit.engine.process import process
from docedit.engine.run import why_idle
from docedit.errors import DoceditError
from docedit.history.store import History
from docedit.markdown.document import MARKDOWN_SUFFIXES, Document
from docedit.markdown.markers import OPENER
from docedit.project.files import markdown_files
from docedit.project.folder import find_project, real_path
from docedit.storage.files import read_text

_TICK_MS = 100


class Watched:
    """One file, and the markers in it that must be edited before they run again."""

    def __init__(self, path: Path, job: Job) -> None:
        self.path, self._job = path, job
        self._spent: set[str] = set()
        self._last_entry: int | None = None
        self._last_complaint = ""

    def settle(self) -> Outcome | None:
        """Process what is ready, now that the file is quiet. A fault is reported once, not at every save."""
        try:
            outcome = self._settle()
        except DoceditError as error:
            repeated, self._last_complaint = str(error) == self._last_complaint, str(error)
            return None if repeated else Outcome(str(self.path), "failed", error=str(error))
        self._last_complaint = ""
        return outcome

    def _settle(self) -> Outcome | None:
        raw = read_text(self.path) if self.path.exists() else None
        if raw is None or not OPENER.search(raw):
            self._spent = self._spent if raw is None else set()
            return None
        document = self._read(raw)
        if document.unclosed:
            return None
        self._spent = (self._spent | self._restored_by_undo()) & self._bodies(document)
        job = replace(self._job, skip=frozenset(self._spent))
        ready = {one.body.of(document.text) for one in document.markers if not why_idle(document, one, job)}
        if not ready:
            return None
        # Those that succeed are gone or changed afterwards, and drop out at the next look.
        self._spent |= ready
        outcome = process(self.path, job)
        if outcome.written:
            self._spent &= self._bodies(self._read(outcome.after))
        return outcome

    def _restored_by_undo(self) -> set[str]:
        history = History(find_project(self.path))
        entries = [entry for entry in history.log(self.path) if entry.state != "not written"]
        restored: set[str] = set()
        for entry in entries:
            # At the first look, only the undos since the last other edit still matter.
            if entry.id <= (self._last_entry or 0) or (self._last_entry is None and entry.kind != "undo"):
                break
            if entry.kind == "undo":
                undo = history.get(entry.id)
                restored |= self._bodies(self._read(undo.after)) - self._bodies(self._read(undo.before))
        self._last_entry = entries[0].id if entries else 0
        return restored

    def _read(self, raw: str) -> Document:
        return Document(raw, self.path.suffix, self._job.in_code)

    @staticmethod
    def _bodies(document: Document) -> set[str]:
        return {marker.body.of(document.text) for marker in document.markers}


def _identity(folder: Path) -> int | None:
    return folder.stat().st_ino if folder.exists() else None


def watch(paths: Sequence[Path], job: Job, quiet: float, on_ready: Callable[[], None]) -> Iterator[Outcome]:
    """Runs until interrupted. Files are looked at once at the start, and then `quiet` seconds after each save."""
    import watchfiles

    watched: dict[Path, Watched] = {}
    due: dict[Path, float] = {}

    def look_for_files() -> None:
        for path in (found for given in paths for found in (markdown_files(given) if given.is_dir() else [given])):
            if (real := real_path(path)) not in watched:
                watched[real], due[real] = Watched(path, job), time.monotonic() + quiet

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
        if not count or any(path.suffix.lower() in MARKDOWN_SUFFIXES or path.is_dir() for path in news):
            look_for_files()
        if not count:
            on_ready()
        due.update(dict.fromkeys(saved & watched.keys(), time.monotonic() + quiet))
        for path in [path for path, moment in due.items() if moment <= time.monotonic()]:
            del due[path]
            if outcome := watched[path].settle():
                yield outcome
                # Other files may have been typed in during the call, so hear of that first.
                break
