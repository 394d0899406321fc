"""Which of a project's files may be sent to a model or walked."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from docedit.errors import DoceditError
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.project.folder import find_project, real_path
from docedit.project.ignores import Ignores, ignores_inside
from docedit.text.regex import lazy_regex

# The copies that Syncthing, Nextcloud, ownCloud and Dropbox make of a file that was changed in two places.
_CONFLICT_COPY = lazy_regex(r"\.sync-conflict-\d{8}|_conflict-\d{8}|\([^()]*conflicted copy[^()]*\)", re.IGNORECASE)
_SEND_ANYWAY = "To send it all the same, pass it with --context."


class RefusedFileError(DoceditError):
    """A name does not lead to a file that may be sent."""


class MissingFileError(RefusedFileError):
    """No file has that name, so it may be no reference at all."""


def project_file(project: Path, name: str, beside: Path) -> Path:
    """The real path of `name` (without `@` or `#heading`), looked for next to `beside`, then from the root.

    `beside` is the document, or a folder to look in.
    """
    root, near = real_path(project), real_path(beside)
    for folder in (near if near.is_dir() else near.parent, root):
        written = Path(os.path.normpath(folder / name))
        # Unlike Path.is_file, this is false for a name that is too long or in a closed folder.
        if not os.path.isfile(written):  # noqa: PTH113
            continue
        real = real_path(written)
        if not real.is_relative_to(root):
            raise RefusedFileError(f"{name} leads outside the project ({root}). {_SEND_ANYWAY}")
        ignores = ignores_inside(root, root)
        for path in dict.fromkeys((real, written)):
            if path.is_relative_to(root) and (reason := why_private(path, root, ignores)):
                raise RefusedFileError(f"{name} is {reason}. {_SEND_ANYWAY}")
        return real
    raise MissingFileError(f"{name} is not a file beside the document or under {root}. Check the name.")


def markdown_files(folder: Path) -> Iterator[Path]:
    """Each Markdown file under `folder` once, in sorted order, as a path that starts with `folder`."""
    root = real_path(folder)
    root_ignores = ignores_inside(root, find_project(root))

    def is_only_name(link: Path) -> bool:
        target = real_path(link)
        if not target.is_relative_to(root) or not target.is_file() or is_markdown(target.name):
            return False
        return not why_private(target, root, root_ignores)

    def walk(here: Path, shown: Path, ignores: Ignores) -> Iterator[Path]:
        try:
            with os.scandir(here) as listing:
                entries = sorted((entry for entry in listing if entry.name[0] != "."), key=lambda entry: entry.name)
        except OSError as error:
            raise DoceditError(f"Cannot list {shown}: {error.strerror}. Check its name and permissions.") from error
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if not ignores.match(path := here / entry.name, is_folder=True):
                    yield from walk(path, shown / entry.name, ignores.entering(path))
            elif (
                is_markdown(entry.name)
                and not ignores.match(path := here / entry.name, is_folder=False)
                and (is_only_name(path) if entry.is_symlink() else entry.is_file())
            ):
                yield shown / entry.name

    return walk(root, folder, root_ignores)


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Each named file, and each Markdown file in a named folder, once."""
    files = [file for path in paths for file in (markdown_files(path) if path.is_dir() else [path])]
    return files if len(paths) == 1 else list({real_path(file): file for file in files}.values())


def is_markdown(name: str) -> bool:
    """Whether a run over a folder takes a file of this name."""
    return name.lower().endswith(MARKDOWN_SUFFIXES) and not _CONFLICT_COPY.search(name)


def why_private(file: Path, root: Path, ignores: Ignores) -> str | None:
    path = root
    for part in file.relative_to(root).parts:
        path /= part
        if part.startswith("."):
            return "hidden"
        if ignores.match(path, is_folder=path != file):
            return "ignored by git"
        if path != file:
            ignores = ignores.entering(path)
    return None
