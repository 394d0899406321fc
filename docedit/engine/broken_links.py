"""The links of a page that lead nowhere, and those that another tool's edit has broken."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.links import broken_links, fault, has_new_links, newly_broken
from docedit.checks.revision import Revision
from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.markdown.document import Document
from docedit.merger.validate import BROKEN_LINK, as_problem
from docedit.project.folder import find_project
from docedit.project.index import LinkIndex
from docedit.sites.follow import Follower, Shift
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.site import Site
from docedit.storage.files import real_path
from docedit.text.changeset import Span


@dataclass(frozen=True)
class BrokenLink:
    file: Path
    line: int
    # Of the address, in the file's plain text: without a BOM, and with line feeds.
    span: Span
    address: str
    kind: str
    message: str

    def to_json(self) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in ("line", "address", "kind", "message")}
        return {"file": self.file.as_posix()} | fields


def check_links(
    paths: Sequence[Path], index_of: Callable[[Path], LinkIndex], texts: Texts
) -> tuple[list[BrokenLink], list[str]]:
    """The broken links of these files, and why any of them could not be read."""
    index_in, site_of = cache(index_of), cache(lambda index: index.site(texts.buffers))
    broken, faults = list[BrokenLink](), []
    for path in paths:
        try:
            real = real_path(path)
            site, name = site_of(index_in(real.parent)), real.as_posix()
            # The index tells which pages need to be read.
            page = site.page(name)
            if page is None or any(fault(site, name, link) for link in page.links):
                broken += broken_in(site, path, Document(texts.read(path), path.suffix))
        except DoceditError as error:
            faults.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    return broken, faults


def broken_in(site: Site, path: Path, document: Document) -> Iterator[BrokenLink]:
    """`document` stands in for the page at `path`."""
    for found in broken_links(site, real_path(path).as_posix(), document):
        yield BrokenLink(
            path, document.lines.number(found.span.start), found.span, found.subject, found.kind, found.message
        )


def broken_by(revisions: Iterable[tuple[Path, Revision]]) -> dict[Path, list[Diagnostic]]:
    """The links that an edit which is already made has broken, by the real path of the changed page at fault."""
    by_project: dict[Path, list[PageRevision]] = defaultdict(list)
    for path, revision in revisions:
        if revision.new.markdown:
            name, old, new = real_path(path).as_posix(), revision.old, revision.new
            before = PageVersion(name, old) if old.text else None
            after = PageVersion(name, new) if new.text or path.exists() else None
            by_project[find_project(path)].append(PageRevision(before, after, old.source.to_raw(revision.changes)))
    found = defaultdict(list)
    for project, pages in by_project.items():
        for name, problem in _broken_in_project(LinkIndex(project, is_kept=False), Shift(pages)):
            found[Path(name)].append(problem)
    return found


def _broken_in_project(index: LinkIndex, shift: Shift) -> Iterator[tuple[str, Diagnostic]]:
    if not shift.disturbed and not any(map(has_new_links, shift.revisions)):
        return
    try:
        site = index.site()
    except DoceditError as error:
        first = min(shift.old_pages | shift.new_pages)
        yield first, Diagnostic("links not checked", f"links were not checked: {error}", "warning")
        return
    follower = Follower(site, shift)
    for version, diagnostic in newly_broken(follower.before, follower.after, shift.revisions):
        yield version.path, as_problem(version.document, diagnostic)
    for source in index.linking(site, follower.names()):
        page = None if source in shift.new_pages else follower.after.page(source)
        for link in page.links if page else ():
            if (
                fault(follower.after, source, link)
                and (old := follower.before.resolve(source, link))
                and not old.missing
            ):
                place = f"{source.removeprefix(index.root + '/')}:{link.line}"
                yield (
                    old.path,
                    Diagnostic(BROKEN_LINK, f"the link at {place} to {link.address} leads nowhere", "warning"),
                )
