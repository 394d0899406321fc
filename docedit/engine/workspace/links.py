"""`Workspace.links`: the link index, and the moves that links follow. None of it needs a model."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from docedit.checks.diagnostic import Diagnostic
from docedit.engine import moving
from docedit.engine.linking import with_links
from docedit.engine.moving import Place, title_span
from docedit.engine.workspace.projects import Projects
from docedit.history.edits import FileEdit
from docedit.job import Job
from docedit.project.index import LinkIndex
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Proposal
from docedit.sites.site import Site

__all__ = ["Links", "Place", "title_span"]

# While the author types, the project's files are listed again only this often.
_LISTING_SECONDS = 30


class Links:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects

    def index(self, path: Path) -> LinkIndex:
        return self._projects.link_index(path)

    def recent_site(self, path: Path) -> Site:
        """A page is read as it is now. Only new names wait for the next listing."""
        return self.index(path).site(self._projects.texts.buffers, _LISTING_SECONDS)

    def followed(self, proposal: Proposal) -> Proposal:
        """To show. `commit` has the links follow by itself."""
        shown = proposal.copy_with(strict=False)
        return with_links(shown, partial(self.index, proposal.path), self._projects.texts)

    def broken_by_reversal(self, edits: Sequence[FileEdit]) -> tuple[Diagnostic, ...]:
        """A warning for each link that an undo or a redo breaks. The edits are one project's, written or not."""
        # Like a rejection, it restores earlier text.
        reversal = Proposal(kind="reject", files=tuple(map(FileProposal.of, edits)))
        return self.followed(reversal).problems if edits else ()

    def move(
        self, sources: Sequence[Path], destination: Path, job: Job, into: bool = False, redirects: bool = True
    ) -> Outcome:
        """Pages, folders and other files, perhaps `into` a new folder.

        Links follow within `job.reach`, or else in the whole project. So they do for the next two.
        """

        def propose() -> Proposal:
            proposal = moving.propose_moves(sources, destination, job, self._projects.texts, into)
            return proposal.copy_with(redirects=redirects)

        return self._projects.carry_out(sources[0], propose, job).copy_with(file=str(sources[0]))

    def move_section(self, path: Path, heading: str, place: Place, job: Job, redirects: bool = True) -> Outcome:
        """`heading` is the heading's words, or its id."""

        def propose() -> Proposal:
            proposal = moving.propose_section_move(path, heading, place, job, self._projects.texts)
            return proposal.copy_with(redirects=redirects)

        return self._projects.carry_out(path, propose, job)

    def rename_heading(self, path: Path, line: int, title: str, job: Job) -> Outcome:
        """With `job.dry_run`, the outcome's `edits` are all that an editor needs to make the change itself."""
        return self._projects.carry_out(
            path, lambda: moving.propose_renaming(path, line, title, job, self._projects.texts), job
        )

    def follow_moves(self, moves: Mapping[Path, Path]) -> tuple[list[FileEdit], list[Diagnostic]]:
        """What must change in links before another program moves these files and folders. Nothing is written."""
        return moving.follow_moves(moves, self.index, self._projects.texts)
