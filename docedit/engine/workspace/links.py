"""`Workspace.links`: checking links, and the moves that they follow. None of it needs a model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import ProjectView, with_line
from docedit.checks.registry import LINKS, diagnose
from docedit.checks.site import dead_entries
from docedit.engine import moving
from docedit.engine.follow import Followed, name_broken_links
from docedit.engine.linking import may_break_links, with_links
from docedit.engine.moving import Place, title_span
from docedit.engine.workspace.projects import Projects
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.project.index import LinkIndex
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Proposal
from docedit.sites.faults import fault
from docedit.sites.site import Site
from docedit.storage.files import real_path

__all__ = ["Links", "Place", "link_json", "title_span"]

# While the author types, the project's files are listed again only this often.
_LISTING_SECONDS = 30


def link_json(link: Diagnostic) -> dict[str, object]:
    return {"file": link.file, "line": link.line, "address": link.subject, "kind": link.kind, "message": link.message}


def _dead_entries(site: Site, index: LinkIndex, named: set[Path]) -> Iterator[Diagnostic]:
    """In the navigation and redirects of each site whose pages are all named."""
    generators = {site.generator(path.as_posix()) for path in named}
    generators -= {site.generator(page) for page in index.pages if Path(page) not in named}
    for dead in dead_entries(site, (entry for one in site.generators if one in generators for entry in one.entries)):
        found = with_line(dead, Document(site.files.text(dead.file), ".txt"))
        yield replace(found, file=os.path.relpath(dead.file))


class Links:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects

    def index(self, path: Path) -> LinkIndex:
        return self._projects.link_index(path)

    def recent_site(self, path: Path) -> Site:
        """A page is read as it is now. Only new names wait for the next listing."""
        return self.index(path).site(self._projects.texts.buffers, _LISTING_SECONDS)

    def broken(self, path: Path, text: str | None = None) -> list[Diagnostic]:
        """Those of a file, or of `text` in its place. Cheap enough to call as the author types."""
        return self._broken_in(self.recent_site(path), path, text)

    def check(self, paths: Sequence[Path]) -> tuple[list[Diagnostic], list[str]]:
        """The broken links of these files as all are now, and why any of them could not be read."""
        index_in, site_of = cache(self.index), cache(lambda index: index.site(self._projects.texts.buffers))
        broken, faults = list[Diagnostic](), []
        for path in paths:
            try:
                real = real_path(path)
                site, name = site_of(index_in(real.parent)), real.as_posix()
                # The index tells which pages need to be read.
                page = site.page(name)
                if page is None or any(fault(site, name, link) for link in page.links):
                    broken += self._broken_in(site, path)
            except DoceditError as error:
                faults.append(str(error) if str(path) in str(error) else f"{path}: {error}")
        named = set(map(real_path, paths))
        for index in dict.fromkeys(index_in(folder) for folder in {path.parent for path in named}):
            with suppress(DoceditError):
                broken += _dead_entries(site_of(index), index, named)
        return broken, faults

    def _broken_in(self, site: Site, path: Path, text: str | None = None) -> list[Diagnostic]:
        document = Document(self._projects.texts.read(path) if text is None else text, path.suffix)
        found = diagnose(document, ProjectView(real_path(path).as_posix(), lambda: site), [LINKS])
        return [replace(link, file=path.as_posix()) for link in found]

    def followed(self, proposal: Proposal) -> Proposal:
        """To show. `commit` has the links follow by itself."""
        shown = proposal.copy_with(strict=False)
        return with_links(shown, partial(self.index, proposal.path), self._projects.texts)

    def broken_by_reversal(self, edits: Sequence[FileEdit]) -> tuple[Diagnostic, ...]:
        """A warning for each link that an undo or a redo breaks. The edits are one project's, written or not."""
        if not may_break_links(edits):
            return ()
        return name_broken_links(edits, self.index(edits[0].path), self._projects.texts)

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

    def follow_moves(self, moves: Mapping[Path, Path]) -> Followed:
        """What must change in links before another program moves these files and folders. Nothing is written."""
        return moving.follow_moves(moves, self.index, self._projects.texts)
