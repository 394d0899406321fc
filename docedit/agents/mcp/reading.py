"""The tools with which an agent checks a site and finds its way in it."""

from pathlib import Path

from pydantic import NonNegativeInt

from docedit.agents.mcp import reach
from docedit.agents.mcp.paging import Data, abridged, page_of, page_of_lines
from docedit.agents.wording import message
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.lint import UNREAD_KINDS, link_json, sentence
from docedit.errors import DoceditError
from docedit.job import Job

# In characters, on each side of the words that were sought.
_CONTEXT = 80


class SiteReading:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def lint(self, path: str = ".", since: str | None = None, offset: NonNegativeInt = 0) -> Data:
        found = self._workspace.lint.find([reach.place(path)], Job(since=since)).found
        lines = [
            f"{reach.relative(finding.file)}:{finding.line}: {finding.severity}: {sentence(finding)} [{finding.code}]"
            for finding in sorted(found, key=lambda finding: finding.severity != "error")
            if Path(finding.file).is_relative_to(Path.cwd())
        ]
        return page_of_lines("findings", lines, offset)

    def check_links(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        found = self._workspace.lint.broken_links([reach.place(path)]).found
        own = [finding for finding in found if Path(finding.file).is_relative_to(Path.cwd())]
        links = [link_json(link, reach.relative(link.file)) for link in own if link.kind not in UNREAD_KINDS]
        faults = [fault.message for fault in own if fault.kind in UNREAD_KINDS]
        return page_of("links", links, offset) | abridged({"faults": faults})

    def outline(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        place = reach.place(path)
        if place.is_dir():
            pages = self._workspace.links.index(place).overview(reach.documents(path))
            return page_of_lines("pages", [f"{page.path.as_posix()}: {page.title}" for page in pages], offset)
        headings = self._workspace.browsing.outline(place)
        lines = [f"{heading.line}: {'#' * heading.level} {heading.title} (#{id})" for heading, id in headings]
        return page_of_lines("headings", lines, offset)

    def search(self, words: str, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        lines = [
            f"{hit.path.as_posix()}:{hit.line}: {hit.before[-_CONTEXT:]}{hit.words}{hit.after[:_CONTEXT]}"
            for hit in self._workspace.browsing.find_words(words, reach.documents(path))
        ]
        return page_of_lines("lines", lines, offset)

    def backlinks(self, file: str, heading: str = "", offset: NonNegativeInt = 0) -> Data:
        path, browsing, line = reach.readable(file), self._workspace.browsing, None
        if heading:
            named = (own.line for own, id in browsing.outline(path) if heading.lstrip("# ") in (id, own.title))
            if (line := next(named, None)) is None:
                raise DoceditError(message("no_heading", name=file, heading=heading))
        found = (pair for pair in browsing.backlinks(path, line) if pair[0].is_relative_to(Path.cwd()))
        return page_of_lines(
            "links", [f"{reach.relative(page)}:{link.line}: {link.address}" for page, link in found], offset
        )
