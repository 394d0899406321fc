"""`Workspace.links`: checking links, and the moves that they follow. None of it needs a model."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from docedit.checks.diagnostic import Diagnostic
from docedit.engine import moving
from docedit.engine.broken_links import BrokenLink, broken_in, check_links
from docedit.engine.follow import Followed, name_broken_links
from docedit.engine.linking import may_break_links, with_links
from docedit.engine.moving import Place
from docedit.engine.workspace.projects import Projects
from docedit.history.edits import FileEdit
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.project.index import LinkIndex
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Proposal

# While the author types, the project's files are listed again only this often.
_LISTING_SECONDS = 30


class Links:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects

    def index(self, path: Path) -> LinkIndex:
        return self._projects.link_index(path)

    def broken(self, path: Path, text: str | None = None) -> list[BrokenLink]:
        """Those of a file, or of `text` in its place. Cheap enough to call as the author types."""
        document = Document(self._projects.texts.read(path) if text is None else text, path.suffix)
        return list(broken_in(self.index(path).site(self._projects.texts.buffers, _LISTING_SECONDS), path, document))

    def check(self, paths: Sequence[Path]) -> tuple[list[BrokenLink], list[str]]:
        """The broken links of these files as all are now, and why any of them could not be read."""
        return check_links(paths, self.index, self._projects.texts)

    def followed(self, proposal: Proposal) -> Proposal:
        """To show. `commit` has the links follow by itself."""
        shown = proposal.copy_with(strict=False)
        return with_links(shown, partial(self.index, proposal.path), self._projects.texts)

    def broken_by_reversal(self, edits: Sequence[FileEdit]) -> tuple[Diagnostic, ...]:
        """A warning for each link that an undo or a redo breaks. The edits are one project's, written or not."""
        if not may_break_links(edits):
            return ()
        return name_broken_links(edits, self.index(edits[0].path), self._projects.texts)

    def move_page(self, path: Path, destination: Path, job: Job) -> Outcome:
        """Links follow within `job.reach`, or else in the whole project. So they do for the next two."""
        return self._projects.carry_out(
            path, lambda: moving.propose_page_move(path, destination, job, self._projects.texts), job
        )

    def move_section(self, path: Path, heading: str, place: Place, job: Job) -> Outcome:
        """`heading` is the heading's words, or its id."""
        return self._projects.carry_out(
            path, lambda: moving.propose_section_move(path, heading, place, job, self._projects.texts), job
        )

    def rename_heading(self, path: Path, line: int, title: str, job: Job) -> Outcome:
        """With `job.dry_run`, the outcome's `edits` are all that an editor needs to make the change itself."""
        return self._projects.carry_out(
            path, lambda: moving.propose_renaming(path, line, title, job, self._projects.texts), job
        )

    def follow_moves(self, moves: Mapping[Path, Path]) -> Followed:
        """What must change in links before another program moves these files and folders. Nothing is written."""
        return moving.follow_moves(moves, self.index, self._projects.texts)
