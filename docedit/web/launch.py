"""What one launch of the editor serves, and the limits of its reach."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.history import LogEntry
from docedit.errors import DoceditError
from docedit.job import Job
from docedit.markdown.document import MARKDOWN_SUFFIXES
from docedit.models.base import Options
from docedit.models.choose import choose_model
from docedit.project.folder import PROJECT_FOLDER, find_project, real_path, user_folder
from docedit.project.settings import load_settings
from docedit.proposals.outcome import Outcome
from docedit.storage.files import explained, read_text
from docedit.web.calls import PageCalls
from docedit.web.state import State
from docedit.web.tabs import Tabs, Watch

if TYPE_CHECKING:
    from docedit.engine.workspace import Answer

# No scripts or settings, which something else might run.
DOCUMENT_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".rst", ".adoc")
_PRIVATE_FOLDERS = {".git", PROJECT_FOLDER}


class Launch:
    def __init__(self, path: Path, flags: Mapping[str, object], in_code: bool) -> None:
        """`path` is the file to open first, which need not exist yet, or a folder."""
        self.project = find_project(path)
        # Settings given on the command line, for `load_settings`.
        self.flags = flags
        self.in_code = in_code
        _check_settings(self.project, flags)
        self.workspace = Workspace()
        self.named_file = None if path.is_dir() else self._first_file(path)
        self.state = State(self.project)
        self.versions = self.workspace.history.versions(self.project, self.state.folder / "versions.db")
        self.tabs = Tabs()
        # The files that tabs show, and apart from those, the images in their previews.
        self.watch, self.images = Watch(), Watch()
        self.is_stopping: Callable[[], bool] = lambda: False
        self.calls = PageCalls()
        # To the last question about the pages.
        self.answer: Answer | None = None
        # What the last audit proposed, and found.
        self.audit: tuple[Outcome, Sequence[Diagnostic]] | None = None
        # A flag outranks a choice from an earlier launch, until the author chooses again.
        self.overridden = {name for name in ("model", "think") if flags.get(name)}

    def job(self) -> Job:
        return Job(self.flags, in_code=self.in_code, hold_small=True)

    def entry(self, id: int) -> LogEntry:
        return self.workspace.history.entry(self.project, id)

    def inside(self, name: str) -> Path:
        """The real path of a name that the page gave, which must lead to the project's own files."""
        try:
            written = Path(os.path.normpath(self.project / name))
            real = real_path(written)
        except ValueError as error:
            raise DoceditError(f"{name!r} is not a possible name for a file. Choose another.") from error
        if Path(name).anchor or not (written.is_relative_to(self.project) and real.is_relative_to(self.project)):
            raise DoceditError(f"{name} leads outside the project. Name a file by its path from {self.project}.")
        parts = {part.casefold() for path in (written, real) for part in path.relative_to(self.project).parts}
        own = real_path(user_folder())
        if parts & _PRIVATE_FOLDERS or (real.is_relative_to(own) and not self.project.is_relative_to(own)):
            raise DoceditError(f"{name} is in a folder of git's or docedit's own. Choose another file.")
        # A name that is too long, or in a closed folder, would make every later look at it raise.
        with explained(f"reach {name}"), suppress(FileNotFoundError):
            real.stat()
        return real

    def document(self, name: str) -> Path:
        path = self.inside(name)
        if path.suffix.lower() not in DOCUMENT_SUFFIXES and self.name_of(path) != self.named_file:
            raise DoceditError(
                f"{name} is not Markdown or plain text. End its name in .md, or open it with `docedit edit {name}`."
            )
        return path

    def source(self, name: str) -> Path:
        """The page that a link stands in. One with no name stands at the root."""
        return self.document(name or "unnamed.md")

    def folder(self, name: str) -> Path:
        path = self.inside(name)
        if not path.is_dir():
            raise DoceditError(f"{name} is no folder of the project. Choose another.")
        return path

    def documents(self, suffixes: tuple[str, ...] = DOCUMENT_SUFFIXES) -> list[Path]:
        """Those that git does not ignore, in the order of their paths."""
        files = self.workspace.links.index(self.project).list_files()
        own = real_path(user_folder())
        private = () if self.project.is_relative_to(own) else f"{own.as_posix()}/"
        return [Path(file) for file in files if file.lower().endswith(suffixes) and not file.startswith(private)]

    def moved_to(self, name: str) -> str | None:
        """The present name of a file that docedit has moved away."""
        with suppress(DoceditError):
            path = self.workspace.history.moved_to(self.inside(name))
            return self.name_of(path) if path else None
        return None

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.project).as_posix()

    def _first_file(self, path: Path) -> str:
        if moved := self.moved_to(os.path.relpath(real_path(path), self.project)):
            return moved
        if os.path.lexists(path) or not path.parent.is_dir() or not path.suffix:
            read_text(path)
        return self.name_of(self.inside(self.name_of(real_path(path))))


def _check_settings(project: Path, flags: Mapping[str, object]) -> None:
    """A slip in the command is best told in the terminal where it was typed."""
    settings = load_settings(project, flags)
    for file in settings.context:
        read_text(file)
    if flags.get("model"):
        choose_model(settings.model, Options())
