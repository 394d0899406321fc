"""Which of a project's files count: those that may be sent to a model, walked or searched for links."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from docedit.errors import DoceditError
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.project.folder import find_project, real_path
from docedit.project.git import repository, tracked_in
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
        privacy = Privacy(root, root)
        for path in dict.fromkeys((real, written)):
            if path.is_relative_to(root) and (reason := privacy.reason(path)):
                raise RefusedFileError(f"{name} is {reason}. {_SEND_ANYWAY}")
        return real
    raise MissingFileError(f"{name} is not a file beside the document or under {root}. Check the name.")


def list_files(
    folder: Path,
    is_wanted: Callable[[os.DirEntry[str]], bool],
    on_unlistable: Callable[[DoceditError], None] | None = None,
) -> Iterator[os.DirEntry[str]]:
    """The files under `folder` that count, sorted, each with a `.path` that starts with the folder's real path.

    Those count that git tracks or does not ignore, in submodules too. `is_wanted` is asked first, of files and folders
    alike, and must turn down `.git`. A symbolic link is given as a file, and is not followed. A folder that cannot
    be listed is an error, unless `on_unlistable` takes it.
    """

    def walk(here: Path, ignores: Ignores) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(here) as listing:
                entries = sorted(filter(is_wanted, listing), key=lambda entry: entry.name)
        except OSError as error:
            shown = folder / here.relative_to(root)
            failure = DoceditError(f"Cannot list {shown}: {error.strerror}. Check its name and permissions.")
            if not on_unlistable:
                raise failure from error
            on_unlistable(failure)
            return
        for entry in entries:
            if ignores.match(entry.path):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from walk(inner := here / entry.name, ignores.entering(inner))
            elif entry.is_symlink() or entry.is_file():
                yield entry

    root = real_path(folder)
    return walk(root, ignores_inside(root, find_project(root)))


def markdown_files(folder: Path) -> Iterator[Path]:
    """Each Markdown file under `folder` once, in sorted order, as a path that starts with `folder`."""
    root = real_path(folder)
    privacy = Privacy(root, find_project(root))

    def is_wanted(entry: os.DirEntry[str]) -> bool:
        return entry.name[0] != "." and (entry.is_dir(follow_symlinks=False) or is_markdown(entry.name))

    def is_only_name(link: Path) -> bool:
        target = real_path(link)
        if not target.is_relative_to(root) or not target.is_file() or is_markdown(target.name):
            return False
        return not privacy.reason(target)

    for entry in list_files(folder, is_wanted):
        if not entry.is_symlink() or is_only_name(Path(entry.path)):
            yield folder / entry.path[len(str(root)) :].lstrip(os.sep)


def committed_in(folder: Path) -> Callable[[str], bool]:
    """Tells, whether git tracks a file or folder of this folder, by its name. If so, a stranger may have written it."""
    folder = real_path(folder)
    if (top := repository(folder)) is None:
        return lambda name: False
    tracked = tracked_in(top)
    return lambda name: tracked.holds(str(folder / name))


def refuse_committed(folder: Path, private_names: Iterable[str]) -> None:
    """No ignore rule keeps a tracked file out of the next commit, and what it holds now may be a stranger's."""
    if names := list(filter(committed_in(folder), private_names)):
        raise DoceditError(
            f"Git tracks docedit's private data in {folder}, so it is not used. In that folder, run "
            f"`git rm -r --cached {' '.join(names)}`. If the data is not yours, delete it too."
        )


def tracked_files(files: Iterable[Path]) -> set[Path]:
    """Those of `files` that git tracks, under that very name. One git process for each repository, if there is any."""
    committed = cache(committed_in)
    return {file for file in files if committed(file.parent)(file.name)}


def tracked_by_name(project: Path, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Path]]:
    """Each tracked file, hidden or not, in whose path from the project's root `pattern` is found, with its real path.

    A link counts only if it leads to another such file.
    """
    root = real_path(project)
    if not (top := repository(root)):
        return
    prefix = "".join(f"{part}/" for part in root.relative_to(top).parts)
    for name in tracked_in(top).names:
        if name.startswith(prefix) and (match := pattern.search(name.removeprefix(prefix))):
            real = real_path(top / name)
            if real.is_relative_to(root) and real.is_file() and is_shared_with(real, root):
                yield match, real


def is_shared_with(file: Path, project: Path) -> bool:
    """Whether a clone of the project's repository has this file: it is tracked there, or in a submodule of it."""
    own = repository(project)
    while (top := repository(file.parent)) and tracked_in(top).holds(str(file)):
        if top == own:
            return True
        file = top
    return False


def without_pages(paths: Iterable[Path]) -> list[str]:
    """A sentence for each of these that is a folder in which no Markdown file counts."""
    empty = (path for path in paths if path.is_dir() and not any(markdown_files(path)))
    return [f"{folder} holds no Markdown file that is neither hidden nor ignored by git." for folder in empty]


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Each named file, and each Markdown file in a named folder, once."""
    files = [file for path in paths for file in (markdown_files(path) if path.is_dir() else [path])]
    return files if len(paths) == 1 else list({real_path(file): file for file in files}.values())


def is_markdown(name: str) -> bool:
    """Whether a run over a folder takes a file of this name."""
    return name.lower().endswith(MARKDOWN_SUFFIXES) and not _CONFLICT_COPY.search(name)


class Privacy:
    """Tells why a path under `root`, a real folder that the user chose, does not count. Ask one about many paths."""

    def __init__(self, root: Path, project: Path) -> None:
        self._root, self._project = root, project
        self._ignores: dict[Path, Ignores] = {}

    def reason(self, file: Path) -> str | None:
        parts = file.relative_to(self._root).parts
        if any(part.startswith(".") for part in parts):
            return "hidden"
        path = self._root
        for part in parts:
            if self._inside(path).match(str(path := path / part)):
                return "ignored by git"
            # Git sees a link as a file. What it leads to is judged under its real name.
            if os.path.islink(path):  # noqa: PTH114
                break
        return None

    def _inside(self, folder: Path) -> Ignores:
        if folder not in self._ignores:
            is_root = folder == self._root
            found = ignores_inside(folder, self._project) if is_root else self._inside(folder.parent).entering(folder)
            self._ignores[folder] = found
        return self._ignores[folder]
