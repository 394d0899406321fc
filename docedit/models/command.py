"""Any program as a model: the prompt on its standard input, the reply on its standard output."""

import os
import re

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
    return CommandModel(programs.Program([found, *arguments], options.timeout))


class CommandModel:
    small = False

    def __init__(self, program: programs.Program) -> None:
        self.name, self._program = f"command:{program.name}", program

    def window(self, on_progress: OnProgress = ignore_progress) -> int | None:
        return None

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        def watch(written: int, complained: int) -> None:
            check_size(written + complained)
            on_progress(Progress("writing", written, unit="bytes") if written else WAITING)

        on_progress(WAITING)
        completion = PartialCompletion()
        try:
            completion.write(self._program.output(request.as_text(), watch=watch))
        except programs.ProgramError as error:
            raise ModelError(f"command:{error}. {error.advice}") from None
        return completion.finish(request, self._program.redactor)
