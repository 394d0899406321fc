"""The Markdown files that one run may read and change, and why any other path is refused."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from docedit.errors import DoceditError, UsageError
from docedit.project.files import Privacy, is_markdown, markdown_files
from docedit.project.folder import PROJECT_FOLDER, real_path
from docedit.storage.folder import in_private_folder
from docedit.text.counting import plural
from docedit.text.regex import lazy_regex

# A backslash or a colon would name another place on Windows.
_UNFIT_FOR_A_NAME = lazy_regex(r"[\x00-\x1f\x7f\\:]")
_LONGEST_PART, _LONGEST_NAME = 255, 1000


class OutOfReachError(DoceditError):
    """The message completes a sentence about a change."""


@dataclass(frozen=True)
class Reach:
    """A name is a path from the project's root, with forward slashes."""

    project: Path
    # The names of the files and folders that the user gave.
    places: tuple[str, ...]
    # File names, in lower case, that are out of reach in any folder.
    protected: frozenset[str] = frozenset()
    # Only a move that the user names may take a folder, or a file that is not Markdown.
    any_kind: bool = False

    @classmethod
    def of(cls, project: Path, paths: Sequence[Path], protected: Iterable[str] = ()) -> "Reach":
        for path in paths:
            real = real_path(path)
            # A page may be named so that the reply can make it.
            if not os.path.exists(real) and not is_markdown(real.name):  # noqa: PTH110
                raise UsageError(f"{path} does not exist. Check the name.")
            if not real.is_relative_to(project) or _in_inner_project(real, project):
                raise UsageError(f"{path} is outside the project ({project}). One run changes one project's files.")
            if in_private_folder(real.relative_to(project)):
                raise UsageError(f"{path} is in a folder of git's or docedit's own. Name a folder of documents.")
            if not os.path.isdir(real) and not is_markdown(real.name):  # noqa: PTH112
                raise UsageError(f"{path} is not Markdown. To let the model read it, pass it with --context.")
        places = dict.fromkeys(real_path(path).relative_to(project).as_posix() for path in paths)
        whole = cls(project, tuple(places), frozenset(protected))
        # A file that a folder already holds is no place of its own.
        folders = replace(whole, places=tuple(place for place in places if (project / place).is_dir()))
        return replace(whole, places=tuple(place for place in places if not folders.holds(project / place)))

    @cached_property
    def pages(self) -> list[str]:
        """The names of the files that exist within reach, sorted."""
        return sorted(
            file.relative_to(self.project).as_posix()
            for file in self._files - self._in_other_projects
            if file.name.lower() not in self.protected and not file.is_symlink()
        )

    @property
    def notes(self) -> list[str]:
        """What a run passes over, though a folder that the user named holds it."""
        if not (others := self._in_other_projects):
            return []
        example = min(others).relative_to(self.project).as_posix()
        return [f"Passing over {plural(len(others), 'file')} of another project, such as {example}."]

    @cached_property
    def _files(self) -> set[Path]:
        files: set[Path] = set()
        for place in (self.project / name for name in self.places):
            files.update(markdown_files(place) if place.is_dir() else filter(os.path.exists, [place]))
        return files

    @cached_property
    def _in_other_projects(self) -> set[Path]:
        folders = {file.parent for file in self._files}
        inner = {folder for folder in folders if _in_inner_project(folder, self.project)}
        return {file for file in self._files if file.parent in inner}

    def holds(self, path: Path) -> bool:
        try:
            self.resolve(os.fspath(path))
        except OutOfReachError:
            return False
        return True

    def resolve(self, written: str) -> str:
        """The name of a file that a reply gives, which need not exist. Raises OutOfReachError."""
        path = Path(os.path.normpath(self.project / written))
        if not path.is_relative_to(self.project):
            raise OutOfReachError(f"{written} is outside the project")
        relative = path.relative_to(self.project)
        name = relative.as_posix()
        if reason := self._why_refused(name, relative):
            raise OutOfReachError(f"{written} {reason}")
        return name

    def _why_refused(self, name: str, relative: Path) -> str | None:
        path = self.project / relative
        is_too_long = any(len(os.fsencode(part)) > _LONGEST_PART for part in relative.parts)
        if is_too_long or len(os.fsencode(name)) > _LONGEST_NAME or "\0" in name:
            return "is no usable file name"
        if _UNFIT_FOR_A_NAME.search(name) and not os.path.lexists(path):
            return "is no usable file name; write a path from the project's root, with forward slashes"
        if in_private_folder(relative):
            return "is in a folder of git's or docedit's own"
        if real_path(path) != path or os.path.islink(path):  # noqa: PTH114
            return "leads through a symbolic link"
        if not self.any_kind and (not is_markdown(path.name) or os.path.isdir(path)):  # noqa: PTH112
            return "is not a Markdown file"
        if path.name.lower() in self.protected:
            return "holds instructions for agents, which only the user may change"
        holders = [place for place in self.places if place in (".", name) or name.startswith(f"{place}/")]
        if not self.places:
            return "is another file; without --with, a reply only edits its own"
        if not holders:
            return f"is outside --with ({', '.join(self.places)}); give a path from the project's root"
        if _in_inner_project(path.parent, self.project):
            return "belongs to another project inside this one"
        if blocker := next((parent for parent in path.parents if os.path.isfile(parent)), None):  # noqa: PTH113
            return f"cannot be made, since {blocker.name} is a file"
        # What the user named is not hidden from the run, though what lies under it may be.
        private = self._privacy[max(holders, key=len)].reason(path)
        return f"is {private}" if private else None

    @cached_property
    def _privacy(self) -> dict[str, Privacy]:
        return {place: Privacy(self.project / place, self.project) for place in self.places}

    def folder(self) -> Path:
        """The deepest folder that holds all of it."""
        common = self.project / posixpath.commonpath(self.places)
        return next(filter(os.path.isdir, (common, *common.parents)))


def _in_inner_project(path: Path, project: Path) -> bool:
    """Such as a submodule, whose files have a history of their own."""
    inside = (folder for folder in (path, *path.parents) if folder != project and folder.is_relative_to(project))
    return any(os.path.lexists(folder / name) for folder in inside for name in (".git", PROJECT_FOLDER))
