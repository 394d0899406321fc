"""Reading a command line, finding its program and ending it, on each platform."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from docedit.storage import platforms

# What Windows can start without a file association.
_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")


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
