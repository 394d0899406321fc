"""How the file systems of Linux, Windows and macOS differ. All of it can be run, and is tested, on Linux."""

import os
import sys
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from time import sleep

WINDOWS = sys.platform == "win32"
MACOS = sys.platform == "darwin"

# Access denied, sharing violation and lock violation.
_HELD_OPEN = (5, 32, 33)
_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.4)


def patiently(step: Callable[[], object]) -> None:
    """Rename or delete a file. Windows refuses while a virus scanner or an indexer has it open, so try for 3 s."""
    for wait in _WAITS:
        try:
            step()
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
        sleep(wait)
    step()


def file_identity(path: Path) -> str | None:
    """What tells a file from all others under any name. An inode's number alone does not, since it is used again."""
    try:
        status = path.stat()
    except OSError:
        return None
    born = _linux_birth_time(path) if sys.platform == "linux" else getattr(status, "st_birthtime", None)
    # Where the time of birth is not known, a file counts as the same only until it is saved.
    return f"{status.st_ino} {born or status.st_mtime_ns}"


def _linux_birth_time(path: Path) -> str | None:
    """`os.stat` lacks it. See statx(2) for the numbers."""
    import ctypes
    import struct

    from_working_folder, wanted = -100, 0x800
    result = ctypes.create_string_buffer(256)
    statx = getattr(ctypes.CDLL(None), "statx", None)
    if statx is None or statx(from_working_folder, os.fsencode(path), 0, wanted, result):
        return None
    given, seconds, nanoseconds = struct.unpack_from("=I76xqI", result)
    return f"{seconds}.{nanoseconds}" if given & wanted else None


def as_stored(path: Path, exists: Callable[[Path], bool] = os.path.lexists) -> Path:
    """An absolute path as its folders list it, where the file system ignores letter case and Unicode form."""
    stored = Path(path.anchor)
    for name in path.parts[1:]:
        stored /= _stored_name(stored, name) if exists(stored / name) else name
    return stored


def _stored_name(folder: Path, name: str) -> str:
    try:
        spellings = _listing(folder, folder.stat().st_mtime_ns).get(_folded(name), [])
    except OSError:
        return name
    return spellings[0] if len(spellings) == 1 else name


@lru_cache(maxsize=64)
def _listing(folder: Path, modified: int) -> dict[str, list[str]]:
    """`modified` is only there to outdate the cache."""
    spellings: dict[str, list[str]] = {}
    for entry in folder.iterdir():
        spellings.setdefault(_folded(entry.name), []).append(entry.name)
    return spellings


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
