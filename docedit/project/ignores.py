"""What git would ignore, worked out without running it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docedit.errors import DoceditError
from docedit.text.regex import lazy_regex

# Git judges each level of a path in turn, where pathspec lets `!docs` speak for all that lies under docs.
# Ending every pattern and path with a character that no name can hold makes it do as git does.
_END = "\0"
_TRAILING_SPACES = lazy_regex(r"(?<!\\) +$")


class _RuleFile:
    """The patterns of one ignore file, which apply to what lies under `folder`."""

    def __init__(self, folder: Path, lines: list[str]) -> None:
        from pathspec import GitIgnoreSpec

        patterns = []
        for line in lines:
            # Git passes over a pattern that it cannot parse.
            with suppress(ValueError):
                GitIgnoreSpec.from_lines([line])
                patterns.append(_TRAILING_SPACES.sub("", line))
        self._skipped = len(folder.as_posix().rstrip("/")) + 1
        self._files = GitIgnoreSpec.from_lines(_closed(line) for line in patterns if not line.endswith("/"))
        self._folders = GitIgnoreSpec.from_lines(_closed(line.removesuffix("/")) for line in patterns)

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        name = path.as_posix()[self._skipped :] + _END
        return (self._folders if is_folder else self._files).check_file(name).include


def _closed(pattern: str) -> str:
    return pattern + ("/*" if pattern.endswith("/**") else "") + _END


@dataclass(frozen=True)
class Ignores:
    """The rules in force inside one folder, strongest first. All paths are absolute."""

    rule_files: tuple[_RuleFile, ...] = ()

    def entering(self, folder: Path) -> "Ignores":
        inherited = self.rule_files
        if os.path.lexists(folder / ".git"):
            inherited = _rule_files(folder, _shared_git_folder(folder / ".git") / "info" / "exclude")
        return Ignores(_rule_files(folder, folder / ".gitignore") + inherited)

    def match(self, path: Path, is_folder: bool) -> bool:
        for rules in self.rule_files:
            if (verdict := rules.verdict(path, is_folder)) is not None:
                return verdict
        return False


def ignores_inside(folder: Path, project: Path) -> Ignores:
    """The rules for a folder that the user chose. If it is itself ignored, those from above it do not count."""
    above = (folder, *folder.parents)
    top = next((parent for parent in above if (parent / ".git").exists()), project)
    ignores = Ignores()
    for step in reversed(above[: above.index(top) + 1]):
        ignores = (Ignores() if ignores.match(step, is_folder=True) else ignores).entering(step)
    return ignores


def _rule_files(folder: Path, file: Path) -> tuple[_RuleFile, ...]:
    lines = [line for line in _text(file).split("\n") if line.strip() and not line.startswith("#")]
    return (_RuleFile(folder, lines),) if lines else ()


def _shared_git_folder(git: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that points to the real folder."""
    if git.is_dir():
        return git
    own = git.parent / _text(git).removeprefix("gitdir:").strip()
    return own / _text(own / "commondir").strip()


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="surrogateescape") if file.is_file() else ""
    except OSError as error:
        raise DoceditError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
