"""Which files git ignores. Git itself is asked, since it knows what is tracked and every ignore file."""

import os
import subprocess
import tempfile
import threading
import weakref
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from docedit.project.git import Tracked, is_repository, refusal, start_git, tracked_in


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
            raise refusal(self._top, complaint)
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
        process = resources.enter_context(start_git(self._top, arguments, subprocess.STDOUT))
        resources.callback(process.kill)
        return process


class Ignores(NamedTuple):
    """What is in force inside one folder. All paths are absolute. Keep one only as long as one job lasts."""

    rules: IgnoreRules | None = None
    tracked: Tracked | None = None

    def entering(self, folder: Path) -> "Ignores":
        if is_repository(folder):
            return Ignores(IgnoreRules(folder), tracked_in(folder))
        if not self.rules and os.path.lexists(folder / ".gitignore"):
            return Ignores(IgnoreRules(folder), self.tracked)
        return self

    def match(self, path: str) -> bool:
        """A tracked file is never ignored, nor is a folder that holds one."""
        if not self.rules or (self.tracked and self.tracked.holds(path)):
            return False
        return self.rules.match(path)


def ignores_inside(folder: Path, project: Path) -> Ignores:
    """For a folder that the user chose. If it is itself ignored, the rules from above it do not count."""
    above = (folder, *folder.parents)
    top = next(filter(is_repository, above), project)
    ignores = Ignores()
    for step in reversed(above[: above.index(top) + 1]):
        if ignores.rules and ignores.rules.match(os.fspath(step)):
            ignores = Ignores(None, ignores.tracked)
        ignores = ignores.entering(step)
    return ignores
