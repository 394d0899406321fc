"""How another program starts this very docedit, whatever its PATH and working folder."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from docedit.errors import DoceditError
from docedit.storage import platforms

# They say where the user's settings and transcripts are, and cron would not have them.
CARRIED = ("DOCEDIT_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR")


def arguments(*words: str) -> list[str]:
    # With -E and -P, neither PYTHONPATH nor the working folder can supply another `docedit`.
    return [sys.executable, "-E", "-P", "-m", "docedit", *words]


def environment() -> dict[str, str]:
    return {name: str(Path(value).expanduser().absolute()) for name in CARRIED if (value := os.environ.get(name))}


def shell_command(*words: str) -> str:
    settings = (f"{name}={shlex.quote(value)}" for name, value in environment().items())
    return " ".join([*settings, shlex.join(arguments(*words))])


def hook(job: str) -> dict[str, object]:
    """The fields of a Claude Code hook that start `docedit hook JOB`."""
    if platforms.WINDOWS:
        # The shell there may be Git Bash or PowerShell, and no line suits both. With `args`, none is used.
        program, *rest = arguments("hook", job)
        return {"command": program, "args": rest}
    # Even with docedit gone from its place, the session must see no error.
    return {"command": f"{shell_command('hook', job)} || true"}


def check() -> None:
    """Raise now, rather than install a command that would fail unseen."""
    if any(character in "\r\n" or "\ud800" <= character <= "\udfff" for character in shell_command()):
        raise DoceditError(f"A path in `{shell_command()}` holds a line break or is not UTF-8. Rename that folder.")
    if subprocess.run(arguments("--version"), stdin=subprocess.DEVNULL, capture_output=True).returncode:
        raise DoceditError(
            f"{sys.executable} finds docedit only through PYTHONPATH or the working folder. "
            "Install it with `pip install .` in its clone, and run again."
        )
