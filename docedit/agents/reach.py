"""The folder that an agent was started in, and the documents there that it may reach."""

import os
from pathlib import Path

from docedit.agents.wording import message
from docedit.errors import DoceditError, UsageError
from docedit.project.files import MissingFileError, RefusedFileError, is_markdown, markdown_files, project_file
from docedit.project.folder import real_path

# Agents obey these, so an edit there would be a memory or a setting that nobody approved.
_INSTRUCTIONS = ("agents.md", "claude.md", "claude.local.md", "gemini.md", "skill.md")


def enter(fallback: str = ".") -> None:
    """Make the agent's folder the working one. Every path below is relative to it."""
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or fallback
    try:
        os.chdir(folder)
    except OSError as error:
        raise UsageError(f"Cannot work in {folder}: {error.strerror}. Check CLAUDE_PROJECT_DIR.") from error


def readable(name: str) -> Path:
    """The document's real path. Anything but Markdown might be a key, a setting or a program."""
    root = Path.cwd()
    _inside(name)
    try:
        real = project_file(root, name, root)
    except MissingFileError as error:
        raise DoceditError(message("missing", name=name, root=root)) from error
    except RefusedFileError as error:
        raise DoceditError(message("private", name=name)) from error
    if not is_markdown(real.name):
        raise DoceditError(message("not_markdown", name=name))
    return real.relative_to(root)


def writable(name: str) -> Path:
    path = readable(name)
    if any(spelling.name.lower() in _INSTRUCTIONS for spelling in (path, Path(name))):
        raise DoceditError(message("instructions", name=name))
    return path


def documents(name: str) -> list[Path]:
    """The named document, or those in the named folder."""
    if not os.path.isdir(folder := _inside(name)):  # noqa: PTH112
        return [readable(name)]
    # A walk that began in a hidden or ignored folder would not know it for one.
    within = folder.relative_to(Path.cwd())
    found = [path for path in markdown_files(Path()) if path.is_relative_to(within) and not path.is_symlink()]
    if not found and within.parts:
        raise DoceditError(message("no_documents", name=name))
    return found


def _inside(name: str) -> Path:
    if "\0" in name:
        raise DoceditError(message("missing", name=name, root=Path.cwd()))
    real = real_path(Path(os.path.normpath(name)))
    if not real.is_relative_to(Path.cwd()):
        raise DoceditError(message("outside", name=name, root=Path.cwd()))
    return real
