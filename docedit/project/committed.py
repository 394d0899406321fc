"""What git tracks in a project's `.docedit/`. Anyone may have written that, since a clone brings it along."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from docedit.errors import DoceditError
from docedit.project.folder import real_path
from docedit.project.git import Tracked, repository


def committed_in(folder: Path) -> Callable[[str], bool]:
    """Tells whether git tracks a file or folder of this folder, by its name."""
    folder = real_path(folder)
    if (top := repository(folder)) is None:
        return lambda name: False
    index = top / ".git" / "index"
    tracked = _tracked(top, index.stat().st_ino, index.stat().st_mtime_ns) if index.is_file() else Tracked(top)
    return lambda name: tracked.holds(str(folder / name))


def refuse_committed(folder: Path, private_names: Iterable[str]) -> None:
    """No ignore rule keeps a tracked file out of the next commit, and what it holds now may be a stranger's."""
    if names := list(filter(committed_in(folder), private_names)):
        raise DoceditError(
            f"Git tracks docedit's private data in {folder}, so it is not used. In that folder, run "
            f"`git rm -r --cached {' '.join(names)}`. If the data is not yours, delete it too."
        )


@lru_cache(4)
def _tracked(top: Path, inode: int, modified: int) -> Tracked:
    """A folder run asks once for each file, so the answer is kept until git replaces its index."""
    return Tracked(top)
