"""What git says has changed since a revision."""

import os
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from docedit.errors import UsageError
from docedit.project.folder import real_path


def repository(path: Path) -> Path | None:
    """The top of the git work tree that holds a file or folder."""
    real = real_path(path)
    return next((folder for folder in (real, *real.parents) if os.path.lexists(folder / ".git")), None)


def changed_since(revision: str, files: Iterable[Path]) -> list[Path]:
    """Those of `files` that differ from `revision`, committed or not, and those that git does not track."""
    changed: dict[Path, set[Path]] = {}
    tops: dict[Path, Path | None] = {}
    found = []
    for file in files:
        real = real_path(file)
        if real.parent not in tops:
            tops[real.parent] = repository(real.parent)
        top = tops[real.parent]
        if top is None:
            raise UsageError(f"--since needs git, and {file} is in no repository. Leave out --since.")
        if top not in changed:
            changed[top] = _changed_in(top, revision)
        if real in changed[top]:
            found.append(file)
    return found


class Earlier(NamedTuple):
    """A file that differs from a revision."""

    # Where it is now, or where it was if it is deleted.
    path: Path
    # Its text at the revision, under whatever name. Empty for a new file.
    text: str


def texts_at(revision: str, top: Path, is_wanted: Callable[[Path], bool]) -> list[Earlier]:
    commit = _commit(top, revision)
    fields = iter(_git(top, "diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", commit, "--").split("\0"))
    found = [Earlier(top / name, "") for name in _untracked(top) if is_wanted(top / name)]
    for status in filter(None, fields):
        old_name = next(fields)
        path = top / (next(fields) if status[0] in "RC" else old_name)
        if is_wanted(path):
            blob = "" if status[0] == "A" else _git(top, "cat-file", "blob", f"{commit}:{old_name}")
            found.append(Earlier(path, os.fsencode(blob).decode("utf-8", "replace")))
    return sorted(found)


def _changed_in(top: Path, revision: str) -> set[Path]:
    differing = _git(top, "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", _commit(top, revision), "--")
    return {top / name for name in (*differing.split("\0"), *_untracked(top)) if name}


def _commit(top: Path, revision: str) -> str:
    commit = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}").strip()
    if not commit:
        raise UsageError(f"git knows no revision {revision} in {top}. Check the name; in a shallow clone, fetch it.")
    return commit


def _untracked(top: Path) -> list[str]:
    return _git(top, "ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]


def _git(top: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, cwd=top, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise UsageError(f"--since needs git, which cannot be run: {error.strerror}. Install it.") from error
    if done.returncode and done.stderr:
        raise UsageError(f"--since asked git what changed in {top}, and it said: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)
