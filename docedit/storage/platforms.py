"""How the file systems of Windows and macOS differ from Linux's. All of it can be run, and is tested, on Linux."""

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
