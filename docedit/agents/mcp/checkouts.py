"""Which checkout a call is for. Claude Code keeps its servers in the main one when a session enters a worktree."""

import os
from pathlib import Path

from docedit.agents.wording import message
from docedit.errors import DoceditError
from docedit.project.folder import real_path
from docedit.project.git import repository, worktrees


class Checkouts:
    def __init__(self, folder: Path, started_in: Path) -> None:
        self._folder, self._started_in = folder, started_in

    def enter(self, name: str) -> str:
        """Work in the agent's folder of the checkout that holds `name`. Returns the name to use there."""
        top = repository(self._folder)
        tops = worktrees(top) if top and "\0" not in name else []
        if not top or len(tops) < 2:
            _enter(self._folder)
            return name
        within = self._folder.relative_to(top)
        linked = [other for other in tops if (other / ".git").is_file()]
        usual = _holder(self._started_in, linked) or top
        inner = [other for other in tops if other != usual and other.is_relative_to(usual)]
        path = Path(os.path.normpath(usual / within / name))
        checkout = _holder(real_path(path), [top, usual, *inner]) or usual
        # Agents in several worktrees may share this server, and a call does not say where its agent is.
        if inner and checkout == usual and not Path(name).is_absolute():
            raise DoceditError(message("which_checkout", name=name, main=path, other=inner[0] / within / name))
        _enter(checkout / within)
        return name if checkout == usual else str(path)


def _holder(path: Path, tops: list[Path]) -> Path | None:
    return max((top for top in tops if path.is_relative_to(top)), default=None)


def _enter(folder: Path) -> None:
    try:
        os.chdir(folder)
    except OSError as error:
        raise DoceditError(message("no_folder", name=folder, reason=error.strerror)) from error
