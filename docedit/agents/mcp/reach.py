"""The folder that an agent was started in, and the documents there that it may reach."""

import mimetypes
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from docedit.agents.wording import message
from docedit.errors import DoceditError, UsageError
from docedit.job import Job
from docedit.project.files import MissingFileError, RefusedFileError, is_markdown, markdown_files, project_file
from docedit.project.folder import find_project, real_path
from docedit.project.git import repository, worktrees
from docedit.project.reach import Reach

# Agents obey these, so an edit there would be a memory or a setting that nobody approved.
_INSTRUCTIONS = frozenset({"agents.md", "claude.md", "claude.local.md", "gemini.md", "skill.md"})
_MEDIA = ("image/", "audio/", "video/", "application/pdf")


def enter(fallback: str = ".") -> None:
    """Make the agent's folder the working one. Every path below is relative to it."""
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or fallback
    try:
        os.chdir(folder)
    except OSError as error:
        raise UsageError(f"Cannot work in {folder}: {error.strerror}. Check CLAUDE_PROJECT_DIR.") from error


class Checkouts:
    """Which one a call is for. Claude Code keeps its servers in the main one when a session enters a worktree."""

    def __init__(self, folder: Path, started_in: Path) -> None:
        self._folder, self._started_in = folder, started_in

    def enter(self, name: str) -> str:
        """Work in the agent's folder of the checkout that holds `name`. Returns the name to use there."""
        top = repository(self._folder)
        tops = worktrees(top) if top and "\0" not in name else []
        if not top or len(tops) < 2:
            _change_folder(self._folder)
            return name
        within = self._folder.relative_to(top)
        linked = [other for other in tops if (other / ".git").is_file()]
        usual = _holder(self._started_in, linked) or top
        inner = [other for other in tops if other != usual and other.is_relative_to(usual)]
        path = Path(os.path.normpath(usual / within / name))
        checkout = _holder(real_path(path), [top, usual, *inner]) or usual
        # Agents in several worktrees may share this server, and a call does not say where its agent is.
        if inner and checkout == usual and not Path(name).is_absolute():
            raise DoceditError(message("which_checkout", name=name, main=path, other=inner[0] / within / name))
        _change_folder(checkout / within)
        return name if checkout == usual else str(path)


def relative(path: str | Path) -> str:
    """A real path, as the agent would write it."""
    return Path(os.path.relpath(path)).as_posix()


def readable(name: str) -> Path:
    """The document's real path. Anything but Markdown might be a key, a setting or a program."""
    path = _visible(name)
    if not is_markdown(path.name):
        raise DoceditError(message("not_markdown", name=name))
    return path


def _visible(name: str) -> Path:
    root = Path.cwd()
    inside(name)
    try:
        real = project_file(root, name, root)
    except MissingFileError as error:
        raise DoceditError(message("missing", name=name, root=root)) from error
    except RefusedFileError as error:
        raise DoceditError(message("private", name=name)) from error
    return real.relative_to(root)


def writable(name: str, may_be_gone: bool = False) -> Path:
    """A file `may_be_gone` if it is yet to be made, or names the edit that deleted or moved it."""
    path = inside(name)
    folder = next(filter(os.path.isdir, path.parents))
    is_gone = may_be_gone and not os.path.lexists(path) and _reach(folder).holds(path)
    path = path.relative_to(Path.cwd()) if is_gone else readable(name)
    if any(spelling.name.lower() in _INSTRUCTIONS for spelling in (path, Path(name))):
        raise DoceditError(message("instructions", name=name))
    return path


def movable(name: str, destination: str) -> Path:
    """A document, an image or the like that stays of its kind, or a folder without instructions."""
    if os.path.isdir(folder := inside(name)):  # noqa: PTH112
        if held := next((file for file in folder.rglob("*") if file.name.lower() in _INSTRUCTIONS), None):
            raise DoceditError(message("instructions", name=relative(held)))
        return folder.relative_to(Path.cwd())
    if not (mimetypes.guess_type(folder.name)[0] or "").startswith(_MEDIA):
        return writable(name)
    if Path(destination).suffix not in ("", folder.suffix):
        raise DoceditError(message("other_kind", name=name))
    return _visible(name)


def limited(job: Job, path: Path) -> Job:
    """The job of a reply for `path`, which may change any other file that an agent may write, and no more."""
    return replace(job, reach=[_top(path)], protected=_INSTRUCTIONS, root=Path.cwd())


def check_edited(paths: Iterable[Path], named: Path) -> None:
    """The user's own edit may have reached further than an agent can."""
    within = _reach(named)
    if beyond := next((path for path in paths if not within.holds(path)), None):
        raise DoceditError(message("undo_beyond", name=beyond))


def _reach(path: Path) -> Reach:
    return Reach.of(find_project(path), [_top(path)], _INSTRUCTIONS)


def _top(path: Path) -> Path:
    """The agent's folder may hold several projects, and one edit stays in one."""
    project = find_project(path)
    return project if project.is_relative_to(Path.cwd()) else Path.cwd()


def place(name: str) -> Path:
    """A document, or a folder that holds one."""
    if not os.path.isdir(folder := inside(name)):  # noqa: PTH112
        return readable(name)
    if folder != Path.cwd():
        documents(name)
    return folder.relative_to(Path.cwd())


def documents(name: str) -> list[Path]:
    """The named document, or those in the named folder."""
    if not os.path.isdir(folder := inside(name)):  # noqa: PTH112
        return [readable(name)]
    # A walk that began in a hidden or ignored folder would not know it for one.
    within = folder.relative_to(Path.cwd())
    found = [path for path in markdown_files(Path()) if path.is_relative_to(within) and not path.is_symlink()]
    if not found and within.parts:
        raise DoceditError(message("no_documents", name=name))
    return found


def inside(name: str) -> Path:
    if "\0" in name:
        raise DoceditError(message("missing", name=name, root=Path.cwd()))
    real = real_path(Path(os.path.normpath(name)))
    if not real.is_relative_to(Path.cwd()):
        raise DoceditError(message("outside", name=name, root=Path.cwd()))
    return real


def _holder(path: Path, tops: list[Path]) -> Path | None:
    return max((top for top in tops if path.is_relative_to(top)), default=None)


def _change_folder(folder: Path) -> None:
    try:
        os.chdir(folder)
    except OSError as error:
        raise DoceditError(message("no_folder", name=folder, reason=error.strerror)) from error
