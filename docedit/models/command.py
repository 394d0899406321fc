"""Any program as a model: the prompt on its standard input, the reply on its standard output."""

import atexit
import os
import re
import subprocess
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic
from typing import IO

from docedit.errors import UsageError
from docedit.harness.request import Request
from docedit.models import programs
from docedit.models.base import (
    Completion,
    ModelError,
    ModelSettingError,
    OnProgress,
    Options,
    Progress,
    ignore_progress,
)
from docedit.models.partial import WAITING, PartialCompletion, check_size
from docedit.models.redact import Redactor, secrets_among
from docedit.text.regex import lazy_regex

_TICK = 0.05
_STDERR_TAIL_BYTES = 64_000
_ASSIGNMENT = lazy_regex(r"([\w-]+)[=:](.+)")


def load(command_line: str, options: Options) -> "CommandModel":
    try:
        program, *arguments = programs.split(command_line)
    except ValueError as error:
        raise UsageError(f"The model's command cannot be read ({error}). Check its quotes.") from None
    if re.match(r"\w+=", program):
        raise UsageError("The model's command runs without a shell. To set a variable, begin it with `env`.")
    program = os.path.expanduser(program)  # noqa: PTH111 - Path would drop a leading "./"
    found = programs.find(program)
    if found is None:
        message = f"The model's command `{program}` is missing or not executable. Check its name and PATH."
        raise ModelSettingError(message, "model name")
    return CommandModel(found, arguments, options.timeout)


class CommandModel:
    small = False

    def __init__(self, program: str, arguments: list[str], timeout: float) -> None:
        # The arguments are left out because they may hold a key.
        self.name = f"command:{Path(program).name}"
        self._argv = [program, *arguments]
        self._timeout = timeout
        options = [(name, value) for name, value in pairwise(arguments) if name.startswith("-")]
        assignments = [(found[1], found[2]) for found in map(_ASSIGNMENT.match, arguments) if found]
        self._redactor = Redactor(secrets_among([*os.environ.items(), *options, *assignments]))

    def window(self, on_progress: OnProgress = ignore_progress) -> int | None:
        return None

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        try:
            output = self._run(request, on_progress)
        except OSError as error:
            raise ModelError(
                f"The prompt for {self.name} could not be put in a temporary file: {error.strerror}. "
                "Check the free space, or set TMPDIR to a writable folder."
            ) from None
        completion = PartialCompletion()
        try:
            completion.write(output.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise ModelError(f"The output of {self.name} is not UTF-8. Set the command to write UTF-8.") from None
        return completion.finish(request, self._redactor)

    def _run(self, request: Request, on_progress: OnProgress) -> bytes:
        # Unlike pipes, nameless files cannot fill up, nor be held open by a server that the command leaves running.
        with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
            stdin.write(request.as_text().encode("utf-8", "replace"))
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    self._argv, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
                )
            except OSError as error:
                raise ModelError(
                    f"{self.name} could not be started ({error.strerror}). If it is a script, check its #! line."
                ) from None
            # Ctrl-C does not reach the command's session, nor a worker thread, which may be abandoned at exit.
            kill = atexit.register(partial(programs.kill_with_children, process))
            try:
                status = self._wait(process, stdout, stderr, on_progress)
            except BaseException:
                kill()
                raise
            finally:
                atexit.unregister(kill)
            if status:
                ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
                raise ModelError(f"{self.name} {ending}{self._last_words(stderr)}. Run it by hand to see why.")
            stdout.seek(0)
            return stdout.read()

    def _wait(
        self, process: subprocess.Popen[bytes], stdout: IO[bytes], stderr: IO[bytes], on_progress: OnProgress
    ) -> int:
        heard, heard_at = 0, monotonic()
        while process.returncode is None:
            written = _size(stdout)
            on_progress(Progress("writing", written, unit="bytes") if written else WAITING)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TICK)
            size = _size(stdout) + _size(stderr)
            check_size(size)
            if size > heard:
                heard, heard_at = size, monotonic()
            elif process.returncode is None and monotonic() - heard_at > self._timeout:
                raise ModelError(
                    f"{self.name} wrote nothing for {self._timeout:g} s and was stopped{self._last_words(stderr)}. "
                    "Check that it reads the prompt from standard input, or raise --timeout."
                )
        return process.returncode

    def _last_words(self, stderr: IO[bytes]) -> str:
        stderr.seek(max(0, _size(stderr) - _STDERR_TAIL_BYTES))
        tail = self._redactor.quote(stderr.read().decode("utf-8", "replace"), keep_end=True)
        return f" ({tail})" if tail else ""


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size
