"""What every front end does before it reads a project's files."""

from collections.abc import Iterable
from pathlib import Path

from docedit.errors import DoceditError
from docedit.history.store import History
from docedit.history.writer import HalfWrittenError
from docedit.project.folder import find_project


def recover(paths: Iterable[Path]) -> bool:
    """Settle any write that was interrupted in the projects of these paths, and say whether there was one."""
    recovered = False
    for project in dict.fromkeys(map(find_project, paths)):
        try:
            recovered |= History(project).recover()
        except HalfWrittenError:
            raise
        except DoceditError:
            pass  # Reading needs no history. Whatever needs one reports its fault.
    return recovered
