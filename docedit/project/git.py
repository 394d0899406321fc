"""What git says: which files it tracks and ignores, and what has changed since a revision."""

import os
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from docedit.errors import UsageError
from docedit.project.folder import real_path

# A repository that came in an archive has a stranger's settings, and these would run programs.
_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")


class GitError(UsageError):
    """Git is missing or refuses, so no file may be taken to count."""


def is_repository(folder: Path) -> bool:
    """In a worktree or a submodule `.git` is a file. An empty folder of that name only marks a project."""
    git = os.path.join(folder, ".git")  # noqa: PTH118
    if not os.path.isdir(git):  # noqa: PTH112
        return os.path.lexists(git)
    return os.path.lexists(f"{git}/objects") or not os.access(git, os.X_OK)


def repository(path: Path) -> Path | None:
    """The top of the git work tree that holds a file or folder."""
    real = real_path(path)
    return next(filter(is_repository, (real, *real.parents)), None)


class Tracked:
    """The files that one repository tracks, and their folders. Git is run once, at the first question."""

    def __init__(self, top: Path) -> None:
        self._top = top

    def holds(self, path: str) -> bool:
        return path in self._paths

    @cached_property
    def _paths(self) -> set[str]:
        prefix, paths = os.path.join(self._top, ""), set()  # noqa: PTH118
        for name in _git(self._top, "ls-files", "-z").replace("/", os.sep).split("\0"):
            while name and prefix + name not in paths:
                paths.add(prefix + name)
                name = name.rpartition(os.sep)[0]
        return paths


class IgnoreRules:
    """The ignore files that apply under `top`. One git process answers every question, and ends with this object."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._prefix = os.path.join(top, "")  # noqa: PTH118
        self._lock = threading.Lock()

    def match(self, path: str) -> bool:
        """Whether a rule ignores this path, which need not exist. It may not lead through a symbolic link."""
        answer = b""
        with self._lock:
            process = self._process
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(os.fsencode(f"./{path.removeprefix(self._prefix)}\0"))
            while answer.count(b"\0") < 4 and (more := process.stdout.read(4096)):
                answer += more
        # Git only warns of an ignore file that it cannot read, and then answers as if the file were empty.
        complaint = answer.partition(b"\0")[0].rpartition(b"\n")[0]
        if complaint or answer.count(b"\0") < 4:
            raise _refusal(self._top, complaint)
        pattern = answer.split(b"\0")[2]
        return bool(pattern) and not pattern.startswith(b"!")

    @cached_property
    def _process(self) -> "subprocess.Popen[bytes]":
        resources = ExitStack()
        weakref.finalize(self, resources.close)
        arguments = ["check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"]
        if not is_repository(self._top):
            # Git reads a folder's `.gitignore` files only on behalf of a repository, so it gets an empty one.
            empty = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="docedit-git-")))
            (empty / "objects").mkdir()
            (empty / "refs").mkdir()
            (empty / "HEAD").write_text("ref: refs/heads/main\n", encoding="ascii")
            arguments = [f"--git-dir={empty}", "-c", f"core.excludesFile={os.devnull}", *arguments]
        process = resources.enter_context(_start(self._top, arguments, subprocess.STDOUT))
        resources.callback(process.kill)
        return process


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
    with _start(top, arguments, subprocess.PIPE) as process:
        output, complaint = process.communicate()
    # With --quiet, 1 and no complaint means "not found".
    if process.returncode and (complaint or process.returncode != 1 or "--quiet" not in arguments):
        raise _refusal(top, complaint)
    return os.fsdecode(output)


def _start(top: Path, arguments: Iterable[str], stderr: int) -> "subprocess.Popen[bytes]":
    # In a hook, git's variables name one repository's files, and would mislead git in any other.
    env = {key: value for key, value in os.environ.items() if key.startswith("GIT_CONFIG") or key[:4] != "GIT_"}
    env |= {"GIT_CEILING_DIRECTORIES": str(top.parent), "GIT_FLUSH": "1"}
    command = ["git", "-C", str(top), "--work-tree=.", *_OPTIONS, *arguments]
    try:
        return subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, env=env
        )
    except OSError as error:
        raise GitError(
            f"Only git can tell which files in {top} are private or changed, and it cannot be run: {error.strerror}. "
            "Install git."
        ) from error


def _refusal(top: Path, complaint: bytes) -> GitError:
    said = os.fsdecode(complaint).strip() or "nothing, and stopped"
    return GitError(f"Git was asked about the files in {top}, and said: {said}\nPut that right, and run again.")
