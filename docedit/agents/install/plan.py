"""Changes to the user's own configuration, worked out in full before any is made."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from docedit.project.folder import real_path
from docedit.storage.files import Replacement, explained, read_text, write_private


class ConfigChange(NamedTuple):
    place: str
    # Only docedit's part of it. The rest does not change, and may hold keys that should not be printed.
    old: str
    new: str
    make: Callable[[], None]


class ConfigPlan(NamedTuple):
    changes: Sequence[ConfigChange]
    notes: Sequence[str] = ()


def read_if_present(path: Path) -> str | None:
    with explained(f"read {path}"):
        return read_text(path) if path.exists() else None


def rewrite(path: Path, old: str | None, new: str | None) -> None:
    """None stands for no file. A link stays, and the file that it leads to changes."""
    real = real_path(path)
    with explained(f"write {path}"):
        if new is None:
            real.unlink(missing_ok=True)
        elif old is None:
            real.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(real, new)
        else:
            Replacement(path, old, new).write()
