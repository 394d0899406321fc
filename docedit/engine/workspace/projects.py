"""What all of a Workspace's parts share: each project's settings, history and link index, and the models."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.engine.commit import Committer
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import Texts
from docedit.history.store import History
from docedit.history.writer import HalfWrittenError
from docedit.job import Cancelled, Job
from docedit.models.base import Model, Options
from docedit.models.choose import choose_model
from docedit.project.folder import find_project
from docedit.project.settings import Settings, load_settings
from docedit.proposals.outcome import CANCELLED, Outcome
from docedit.proposals.proposal import Proposal

if TYPE_CHECKING:
    from docedit.project.index import LinkIndex

# Lets the author choose among a proposal's changes before it is committed.
Approver = Callable[[Proposal], Proposal]


def recover(paths: Iterable[Path]) -> bool:
    """Settle any write that was interrupted in the projects of these paths, and say whether there was one.

    Every front end does this before it reads a project's files.
    """
    recovered = False
    for project in dict.fromkeys(map(find_project, paths)):
        try:
            recovered |= History(project).recover()
        except HalfWrittenError:
            raise
        except DoceditError:
            pass  # Reading needs no history. Whatever needs one reports its fault.
    return recovered


class Projects:
    """Each file's project is found from the file's path. Safe for several threads."""

    def __init__(self, texts: Texts, keeps_index: bool) -> None:
        self.texts, self._keeps_index = texts, keeps_index
        self._models: dict[tuple[str, Options], Model] = {}
        self._choosing_model = threading.Lock()
        self._link_indexes: dict[Path, LinkIndex] = {}

    def settings(self, path: Path, job: Job) -> Settings:
        return load_settings(find_project(path), job.flags)

    def model(self, settings: Settings) -> Model:
        """One object per model, so that it loads once and a rate limit holds back every worker."""
        key = settings.model, Options.of(settings)
        with self._choosing_model:
            if key not in self._models:
                # The embedded model is large, so it stays loaded only until another is chosen.
                alike = (old for old in self._models if (old[0], old[1].think) == (settings.model, settings.think))
                self._models = {old: self._models[old] for old in alike} | {key: choose_model(*key)}
            return self._models[key]

    def history(self, path: Path) -> History:
        return History(find_project(path), self.texts)

    def link_index(self, path: Path) -> "LinkIndex":
        """That of the path's project. It is kept, so that a later look reads only the files that have changed."""
        from docedit.project.index import LinkIndex

        project = find_project(path)
        return self._link_indexes.setdefault(project, LinkIndex(project, self._keeps_index))

    def committer(self, path: Path, job: Job) -> Committer:
        return Committer(self.history(path), partial(self.link_index, path), job)

    def commit(self, proposal: Proposal, job: Job) -> Outcome:
        return self.committer(proposal.path, job).commit(proposal)

    def carry_out(
        self, path: Path, propose: Callable[[], Proposal], job: Job, approve: Approver | None = None
    ) -> Outcome:
        try:
            proposal = propose()
            if approve and proposal.numbers and not proposal.error and not job.dry_run:
                with self.logging_interruption(lambda: proposal, job):
                    proposal = approve(proposal)
        except UsageError:
            raise
        except DoceditError as error:
            return Outcome(file=str(path), status="failed", error=str(error))
        return self.commit(proposal, job)

    @contextmanager
    def logging_interruption(self, so_far: Callable[[], Proposal], job: Job) -> Iterator[None]:
        """Log a run that Ctrl-C or a fault of docedit's own ends, and save what it had."""
        try:
            yield
        except DoceditError:
            raise
        except BaseException as error:
            reason = CANCELLED
            if not isinstance(error, KeyboardInterrupt | Cancelled):
                reason = f"docedit met a fault of its own ({type(error).__name__}). Its terminal has the details."
            self.commit(so_far().copy_with(error=reason), job)
            raise
