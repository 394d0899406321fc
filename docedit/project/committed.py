"""What git tracks in a project's `.docedit/`. Anyone may have written that, since a clone brings it along."""

from collections.abc import Callable, Iterable
from pathlib import Path

from docedit.errors import DoceditError
from docedit.project.folder import real_path
from docedit.project.git import repository, tracked_in


def committed_in(folder: Path) -> Callable[[str], bool]:
    """Tells whether git tracks a file or folder of this folder, by its name."""
    folder = real_path(folder)
    if (top := repository(folder)) is None:
        return lambda name: False
    tracked = tracked_in(top)
    return lambda name: tracked.holds(str(folder / name))


def refuse_committed(folder: Path, private_names: Iterable[str]) -> None:
    """No ignore rule keeps a tracked file out of the next commit, and what it holds now may be a stranger's."""
    if names := list(filter(committed_in(folder), private_names)):
        raise DoceditError(
            f"Git tracks docedit's private data in {folder}, so it is not used. In that folder, run "
            f"`git rm -r --cached {' '.join(names)}`. If the data is not yours, delete it too."
        )
