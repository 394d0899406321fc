"""Runs a program that the user's own settings name, over a page's text."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

from docedit.errors import DoceditError
from docedit.models import programs
from docedit.text.source import Source
from docedit.text.words import one_line

_MOST_SECONDS = 30
_LONGEST_COMPLAINT = 300


class ProgramError(DoceditError):
    pass


def output_of(arguments: Sequence[str], text: str, folder: Path) -> str:
    """With `text` on its standard input, and no shell."""
    name = Path(arguments[0]).name
    # Unlike pipes, files cannot be held open by a server that the program leaves running.
    try:
        with TemporaryFile() as output, TemporaryFile() as complaint:
            status = subprocess.run(
                [programs.find(arguments[0]) or arguments[0], *arguments[1:]],
                input=text.encode(),
                stdout=output,
                stderr=complaint,
                cwd=folder,
                timeout=_MOST_SECONDS,
            ).returncode
            output.seek(0)
            complaint.seek(0)
            if status:
                said = one_line((complaint.read() or output.read()).decode(errors="replace"))[:_LONGEST_COMPLAINT]
                raise ProgramError(f"{name} exited with status {status}" + (f" ({said})" if said else ""))
            return Source(output.read().decode()).text
    except subprocess.TimeoutExpired:
        raise ProgramError(f"{name} took more than {_MOST_SECONDS} seconds") from None
    except OSError as error:
        raise ProgramError(f"{name} could not be started ({error.strerror})") from None
    except UnicodeError:
        raise ProgramError(f"{name} did not write UTF-8") from None
