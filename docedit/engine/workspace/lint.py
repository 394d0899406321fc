"""`Workspace.lint`: all that the checks find in files and folders, and the fixes. None of it needs a model."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from docedit.assistant.loop import Caller
from docedit.assistant.reading import read_again
from docedit.checks.diagnostic import Diagnostic, Fix
from docedit.checks.evidence import LINK_KINDS
from docedit.checks.ignoring import is_ignored
from docedit.checks.page import with_line
from docedit.checks.registry import is_undamaged
from docedit.conventions.wording import wording_of
from docedit.engine.check import FileVersions, check_versions
from docedit.engine.findings import diagnostics_of, sentence
from docedit.engine.lint import UNREADABLE, findings_in
from docedit.engine.markers import Inspection
from docedit.engine.workspace.projects import Projects
from docedit.errors import UsageError
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.models.base import Progress
from docedit.project.files import files_in, is_markdown
from docedit.project.folder import find_project, project_name
from docedit.project.reach import Reach
from docedit.proposals.changes import ChangeGroup
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import ChangeOutcome, Outcome
from docedit.proposals.proposal import Proposal, Transcript
from docedit.sites.faults import is_sample
from docedit.sites.site import Site
from docedit.storage.files import real_path
from docedit.text.changeset import ChangeSet, Edit

__all__ = ["UNREAD_KINDS", "FileVersions", "Findings", "Lint", "finding_json", "link_json", "sentence"]

UNREAD_KINDS = (UNREADABLE, "syntax")
_OF_ENTRIES = ("dead navigation", "dead redirect")
# Says which of a finding's fixes to make, if any.
Choice = Callable[[Diagnostic], Fix | None]


class Findings(NamedTuple):
    # By file, and then in the order of the text. Each `file` is a real path.
    found: list[Diagnostic]
    # How many pages were checked.
    pages: int


def finding_json(finding: Diagnostic) -> dict[str, object]:
    return finding.to_json() | {
        "column": finding.column,
        "code": finding.code,
        "message": sentence(finding),
        "subject": finding.subject,
        "fixes": [fix._asdict() for fix in finding.fixes],
    }


def link_json(link: Diagnostic, file: str) -> dict[str, object]:
    return {"file": file, "line": link.line, "address": link.subject, "kind": link.kind, "message": link.message}


class Lint:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects

    def find(self, paths: Sequence[Path], job: Job, only_links: bool = False) -> Findings:
        """Without those that are ignored. With `job.since`, only those that are new.

        A folder's findings include those in the site's own files above it, such as its navigation.
        """
        places, pages = [real_path(path) for path in paths], self._pages(paths)

        def is_asked_for(file: Path) -> bool:
            if holders := [place for place in places if file.is_relative_to(place)]:
                site = self._projects.link_index(holders[0]).site(max_age=float("inf"))
                return any(not is_sample(site, file.as_posix(), place.as_posix()) for place in holders)
            return not is_markdown(file.name) and any(
                file.parent in place.parents for place in places if place.is_dir()
            )

        found: list[Diagnostic] = []
        for project, own in pages.items():
            in_project = self._in_project(project, own, job, only_links)
            found += (finding for finding in in_project if finding.file in own or is_asked_for(Path(finding.file)))
        found.sort(key=lambda finding: (finding.file, finding.span))
        return Findings(found, sum(map(len, pages.values())))

    def broken_links(self, paths: Sequence[Path]) -> Findings:
        """What `find` says of links, in pages, navigation and redirects, and of the files that it cannot read."""
        found, pages = self.find(paths, Job({"vale": False}), only_links=True)
        return Findings([finding for finding in found if finding.kind in (*LINK_KINDS, *UNREAD_KINDS)], pages)

    def in_site(self, project: Path, job: Job) -> list[Diagnostic]:
        """Those that only the whole site shows, in any of its files."""
        self._projects.link_index(project).site()
        return self._in_project(project, (), job, only_links=False)

    def _pages(self, paths: Sequence[Path]) -> dict[Path, set[str]]:
        """By project, each of which is listed anew. A folder that cannot be listed counts as a page."""
        pages, project_of = dict[Path, set[str]](), cache(lambda folder: find_project(Path(folder)))

        def pages_in(project: Path) -> set[str]:
            if project not in pages:
                # A first listing parses every page, which spares the checks a second reading.
                self._projects.link_index(project).test = is_undamaged
                self._projects.link_index(project).site()
            return pages.setdefault(project, set())

        for place in map(real_path, paths):
            pages_in(find_project(place))
            index, inside = self._projects.link_index(place), f"{place.as_posix().rstrip('/')}/"
            listed = [page for page in (*index.pages, *index.unread) if page.startswith(inside)]
            site = index.site(max_age=float("inf"))
            # The index lacks what is hidden or ignored, which is checked only if it is named.
            for page in listed or (real_path(file).as_posix() for file in files_in([place])):
                if not is_sample(site, page, place.as_posix()):
                    pages_in(project_of(page.rpartition("/")[0])).add(page)
        return pages

    def _in_project(self, project: Path, pages: Collection[str], job: Job, only_links: bool) -> list[Diagnostic]:
        found = findings_in(self._projects.link_index(project), pages, self._projects.texts, job, only_links)
        return self._not_ignored(found, project, job)

    def in_page(self, page: Inspection, site: Site | None, job: Job) -> list[Diagnostic]:
        """Cheap enough to call as the author types. Without the project's `site`, no link to another page is judged."""
        project = find_project(page.path)
        wording = wording_of(project, self._projects.settings(project, job))
        return self._not_ignored(diagnostics_of(page, lambda: site, wording), project, job)

    def in_edit(
        self, files: Sequence[FileVersions], job: Job, sources: Sequence[str] = (), second_reading: bool = False
    ) -> list[Diagnostic]:
        """What an edit by any tool made wrong, and the facts that it lost, changed or took from none of the `sources`.

        If a second reading fails, a notice says so.
        """
        if not files:
            return []
        settings, transcript, read = self._projects.settings(files[-1].path, job), Transcript(), None
        if second_reading:
            if (model := self._projects.model(settings)).small:
                raise UsageError("A small model cannot judge a rewrite. Name a stronger --model, or leave it out.")
            read = partial(read_again, caller=Caller(transcript, model, job), budget=settings.budget)
        found = check_versions(files, job.instruction or "", sources, settings.strict, read)
        for note in transcript.notes:
            job.report(Progress(note, notice=True))
        # Only git knows what the site was like before a page moved or went.
        gone = (file.path for file in files if job.since and (file.old_path or not file.path.exists()))
        for project in dict.fromkeys(map(find_project, gone)):
            dead = (finding for finding in self.in_site(project, job) if finding.kind in _OF_ENTRIES)
            found += (replace(finding, severity="error" if settings.strict else "warning") for finding in dead)
        return found

    def _not_ignored(self, found: list[Diagnostic], project: Path, job: Job) -> list[Diagnostic]:
        ignore, root = self._projects.settings(project, job).ignore, f"{project.as_posix()}/"
        return [finding for finding in found if not is_ignored(finding, finding.file.removeprefix(root), ignore)]

    def fix(
        self, paths: Sequence[Path], job: Job, choose: Choice = lambda finding: finding.certain_fix
    ) -> list[Outcome]:
        """Make fixes, as one operation in each project. By default, those that need no choice."""
        chosen = defaultdict(list)
        for finding in self.find(paths, job).found:
            if fix := choose(finding):
                chosen[find_project(Path(finding.file))].append((finding, fix))
        return [
            self._projects.carry_out(project, partial(self._proposal, project, fixes, job), job)
            for project, fixes in chosen.items()
        ]

    def _proposal(self, project: Path, fixes: Sequence[tuple[Diagnostic, Fix]], job: Job) -> Proposal:
        files, count = [], 0
        for path, own in groupby(fixes, key=lambda pair: Path(pair[0].file)):
            document, name = Document(self._projects.texts.read(path), path.suffix), project_name(path, project)
            groups = []
            for edit in _edits(list(own), document):
                count += 1
                line = document.lines.number(edit.start)
                change = ChangeOutcome(number=count, op="replace", line=line, match="exact", file=name)
                groups.append(ChangeGroup(changes=(change,), edits=ChangeSet.of(document.text, [edit])))
            files.append(FileProposal.of_groups(path, document, groups, name))
        return Proposal(kind="fix", files=tuple(files), reach=Reach.of(project, job.reach or [project], job.protected))


def _edits(fixes: Sequence[tuple[Diagnostic, Fix]], document: Document) -> Iterator[Edit]:
    """Of two that overlap, the first. None for a line that has changed since it was checked."""
    end = 0
    for finding, fix in fixes:
        is_current = with_line(finding, document).nearby == finding.nearby
        if is_current and finding.span.start >= end and finding.span.of(document.text) != fix.text:
            end = finding.span.end
            yield Edit(*finding.span, fix.text)
