"""Finds, runs and ends a program that the user names: a model, a formatter or Vale. No shell is used."""

import atexit
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic
from typing import IO

from docedit.errors import DoceditError
from docedit.models.redact import Redactor, secrets_among
from docedit.storage import platforms
from docedit.text.regex import lazy_regex

# What Windows can start without a file association.
_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")
_TICK = 0.05
_TAIL_BYTES = 64_000
_ASSIGNMENT = lazy_regex(r"([\w-]+)[=:](.+)")

# Is told, many times a second, how many bytes of output and of errors a program has written. It may raise to end it.
Watcher = Callable[[int, int], None]


class ProgramError(DoceditError):
    """The message is a clause that starts with the program's name. `advice` is the next step."""

    def __init__(self, message: str, advice: str = "Run it by hand to see why.") -> None:
        super().__init__(message)
        self.advice = advice


class Program:
    def __init__(self, words: Sequence[str], timeout: float = 30) -> None:
        # The arguments are left out because they may hold a key.
        self.name = Path(words[0]).name
        # A path may start from the folder that it is run in. Windows would seek a bare name in the working folder too.
        program = find(words[0]) or (words[0] if words[0] != self.name else "")
        if not program:
            raise ProgramError(f"{self.name} could not be started (it is not on PATH)", "Install it, or give its path.")
        self._words, self._timeout = [program, *words[1:]], timeout
        options = [(name, value) for name, value in pairwise(words) if name.startswith("-")]
        assignments = [(found[1], found[2]) for found in map(_ASSIGNMENT.match, words[1:]) if found]
        self.redactor = Redactor(secrets_among([*os.environ.items(), *options, *assignments]))

    def output(self, text: str, folder: Path | None = None, watch: Watcher | None = None) -> str:
        """With `text` on its standard input. If it is watched, only silence counts towards the time-out."""
        try:
            return self._run(text, folder, watch).decode("utf-8-sig")
        except OSError as error:
            advice = "Check the free space, or set TMPDIR to a writable folder."
            raise ProgramError(f"{self.name} could not be given a temporary file ({error.strerror})", advice) from None
        except UnicodeDecodeError:
            raise ProgramError(f"{self.name} wrote text that is not UTF-8", "Set the command to write UTF-8.") from None

    def _run(self, text: str, folder: Path | None, watch: Watcher | None) -> bytes:
        # Unlike pipes, nameless files cannot fill up, nor be held open by a server that the program leaves running.
        with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
            stdin.write(text.encode("utf-8", "replace"))
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    self._words, stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, start_new_session=True
                )
            except OSError as error:
                advice = "If it is a script, check its #! line."
                raise ProgramError(f"{self.name} could not be started ({error.strerror})", advice) from None
            # Ctrl-C does not reach the program's session, nor a worker thread, which may be abandoned at exit.
            kill = atexit.register(partial(kill_with_children, process))
            try:
                status = self._wait(process, stdout, stderr, watch)
            except BaseException:
                kill()
                raise
            finally:
                atexit.unregister(kill)
            if status:
                ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
                said = self._last_words(stderr) or self._last_words(stdout)
                raise ProgramError(f"{self.name} {ending}{said}")
            stdout.seek(0)
            return stdout.read()

    def _wait(
        self, process: subprocess.Popen[bytes], stdout: IO[bytes], stderr: IO[bytes], watch: Watcher | None
    ) -> int:
        heard, heard_at = (0, 0), monotonic()
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TICK)
            sizes = _size(stdout), _size(stderr)
            if watch:
                watch(*sizes)
            if watch and sizes != heard:
                heard, heard_at = sizes, monotonic()
            elif process.returncode is None and monotonic() - heard_at > self._timeout:
                fault = "wrote nothing for" if watch else "took more than"
                raise ProgramError(
                    f"{self.name} {fault} {self._timeout:g} s and was stopped{self._last_words(stderr)}",
                    "Check that it reads the prompt from standard input, or raise --timeout.",
                )
        return process.returncode

    def _last_words(self, file: IO[bytes]) -> str:
        file.seek(max(0, _size(file) - _TAIL_BYTES))
        tail = self.redactor.quote(file.read().decode("utf-8", "replace"), keep_end=True)
        return f" ({tail})" if tail else ""


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def split(command_line: str) -> list[str]:
    words = shlex.shlex(command_line, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if platforms.WINDOWS:
        # A backslash parts folders there.
        words.escape = ""
    return list(words)


def find(program: str) -> str | None:
    """What to start for `program`, or None if there is no such program."""
    if not platforms.WINDOWS:
        return program if shutil.which(program) else None
    # Windows itself would add only ".exe", and so miss npm's ".cmd" shims. Both it and `shutil.which` would look in the
    # working folder first, which may be a stranger's clone.
    folders = [""] if "/" in program or "\\" in program else filter(None, os.get_exec_path())
    suffixes = ("",) if program.lower().endswith(_WINDOWS_SUFFIXES) else _WINDOWS_SUFFIXES
    candidates = (Path(folder.strip('"'), program + suffix) for folder in folders for suffix in suffixes)
    return next((str(candidate.absolute()) for candidate in candidates if candidate.is_file()), None)


def kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if platforms.WINDOWS:
        taskkill = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
        with suppress(OSError):
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.kill()
    elif sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
