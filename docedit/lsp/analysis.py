"""Keeps each buffer's diagnostics up to date, off the event loop, and only ever for its latest text."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.workspace import Inspection, Workspace
from docedit.engine.workspace.diagnostics import PlacedFindings
from docedit.engine.workspace.lint import sentence
from docedit.errors import DoceditError
from docedit.job import Job
from docedit.lsp.buffer import Buffer
from docedit.lsp.editor import Editor, as_text
from docedit.project.index import LinkIndex
from docedit.storage.files import check_text
from docedit.text.changeset import Span
from docedit.text.source import line_end

# Keystrokes that come faster than this are looked at together.
_DELAY_SECONDS = 0.1
# A project's files are listed again this often while the author types. Its first listing is awaited only briefly.
_LISTING_SECONDS, _SECONDS_FOR_LISTING = 30, 1
# They fail `docedit lint`, but in an editor they are work in progress.
_INFORMATION = ("ready marker", "empty marker", "suggestion")
_WARNINGS = ("waiting marker", "locked marker")


class Analysis:
    def __init__(self, editor: Editor, workspace: Workspace, job: Job) -> None:
        self._editor, self._workspace, self._job = editor, workspace, job
        self.losses: dict[Path, PlacedFindings] = {}
        # By project and file, as of the project's last listing.
        self._of_sites: dict[Path, dict[Path, PlacedFindings]] = {}
        self._worker, self._lister = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._stale: dict[str, None] = {}
        self._is_scheduled = False
        self._lock = threading.Lock()
        self._listings: dict[Path, Future[None]] = {}
        self._listed_at: dict[Path, float] = {}
        self._last: tuple[Buffer, Inspection] | None = None
        self._last_findings: tuple[Buffer, list[Diagnostic]] | None = None
        self._titles: dict[str, int] = {}

    def refresh(self, *uris: str) -> None:
        """From any thread. By default, all the open buffers."""
        with self._lock:
            self._stale |= dict.fromkeys(uris or (buffer.uri for buffer in self._editor.open_buffers))
            if self._stale and not self._is_scheduled:
                self._is_scheduled = True
                threading.Timer(_DELAY_SECONDS, self._worker.submit, [self._publish_next]).start()

    def files_changed(self) -> None:
        self._listed_at.clear()
        self.refresh()

    def closed(self, buffer: Buffer) -> None:
        self.losses.pop(buffer.path, None)
        self._titles.pop(buffer.uri, None)
        # On the worker, so that it comes after any diagnostics that are on their way.
        self._worker.submit(self._editor.publish, buffer.uri, [])
        self.files_changed()

    async def about(self, question: Callable[[Buffer, Any], object], params: Any, even_if_stale: bool = False) -> Any:
        """None if the request's buffer is closed, cannot be read, or has changed before the question's turn comes."""
        uri = params.text_document.uri
        buffer = self._editor.buffer(uri)

        def answer() -> object:
            # A fault is told by the buffer's diagnostic.
            with suppress(DoceditError):
                if buffer and (even_if_stale or buffer is self._editor.buffer(uri)):
                    return question(buffer, params)
            return None

        return await asyncio.wrap_future(self._worker.submit(answer))

    def inspect(self, buffer: Buffer) -> Inspection:
        last = self._last
        if last is None or last[0] is not buffer:
            check_text(buffer.path, buffer.text)
            last = self._last = buffer, self._workspace.inspect(buffer.path, self._job, buffer.text)
        return last[1]

    def link_index(self, buffer: Buffer) -> LinkIndex | None:
        """None until its project has been listed. That is done on a thread of its own, so typing never waits for it."""
        if buffer.is_untitled:
            return None
        index = self._workspace.links.index(buffer.path)
        listing, now = self._listings.get(index.project), time.monotonic()
        is_queued = listing and not listing.running() and not listing.done()
        if not is_queued and now - self._listed_at.get(index.project, float("-inf")) > _LISTING_SECONDS:
            # Before the listing starts, so that a change of files during it is not forgotten.
            self._listed_at[index.project] = now
            listing = self._listings[index.project] = self._lister.submit(self._list, index, is_first=not listing)
            if not index.is_listed:
                wait([listing], _SECONDS_FOR_LISTING)
        return index if index.is_listed else None

    def findings(self, buffer: Buffer) -> list[Diagnostic]:
        last = self._last_findings
        return last[1] if last and last[0] is buffer else self._find(buffer)

    def _find(self, buffer: Buffer) -> list[Diagnostic]:
        page, index = self.inspect(buffer), self.link_index(buffer)
        others = {path: text for path, text in self._editor.buffers.items() if path != buffer.path}
        found = self._workspace.lint.in_page(page, index.site(others, float("inf")) if index else None, self._job)
        if index and (of_site := self._of_sites.get(index.project, {}).get(buffer.path)):
            found += of_site.over(buffer.source.text).diagnostics
        self._notice_new_headings(buffer, page)
        self._last_findings = buffer, found
        return found

    def _diagnostics(self, buffer: Buffer) -> list[types.Diagnostic]:
        try:
            return [converted(buffer, finding) for finding in (*self._find(buffer), *self.losses_in(buffer))]
        except DoceditError as error:
            start = types.Position(0, 0)
            return [types.Diagnostic(types.Range(start, start), str(error), types.DiagnosticSeverity.Error)]

    def losses_in(self, buffer: Buffer) -> tuple[Diagnostic, ...]:
        losses = self.losses.get(buffer.path)
        return losses.over(buffer.source.text).diagnostics if losses and losses.diagnostics else ()

    def _list(self, index: LinkIndex, is_first: bool) -> None:
        try:
            self._check_site(index.project)
        except DoceditError as error:
            if is_first and not index.is_listed:
                self._editor.say(f"Links to other pages are not checked. {error}", types.MessageType.Warning)
        self.refresh()

    def _check_site(self, project: Path) -> None:
        """A file that is not open, such as the navigation, is told of its errors only."""
        by_file = defaultdict[Path, list[Diagnostic]](list, {path: [] for path in self._of_sites.get(project, ())})
        for finding in self._workspace.lint.in_site(project, self._job):
            by_file[Path(finding.file)].append(finding)
        placed = {}
        for path, found in by_file.items():
            buffer = self._editor.buffer_of(path, self._editor.read(path) if self._editor.exists(path) else "")
            if found:
                placed[path] = PlacedFindings(buffer.source.text, tuple(found))
            if buffer.version is None:
                errors = [converted(buffer, finding) for finding in found if finding.severity == "error"]
                self._editor.publish(buffer.uri, errors)
        self._of_sites[project] = placed

    def _notice_new_headings(self, buffer: Buffer, found: Inspection) -> None:
        """Other open pages may link to them."""
        titles = hash(tuple(section.title for section in found.document.structure.sections))
        if self._titles.setdefault(buffer.uri, titles) != titles:
            self._titles[buffer.uri] = titles
            if others := [other.uri for other in self._editor.open_buffers if other.uri != buffer.uri]:
                self.refresh(*others)

    def _publish_next(self) -> None:
        """One buffer, so that a request, or the buffer that is being typed in, need not wait for all the others."""
        with self._lock:
            uri, _ = self._stale.popitem()
        try:
            if buffer := self._editor.buffer(uri):
                self._editor.publish(buffer.uri, self._diagnostics(buffer), buffer.version)
        except Exception as error:
            self._editor.log(f"docedit met a fault of its own while checking {uri}: {error!r}")
        with self._lock:
            self._is_scheduled = bool(self._stale)
            if self._stale:
                delay = _DELAY_SECONDS if uri in self._stale else 0
                threading.Timer(delay, self._worker.submit, [self._publish_next]).start()


def converted(buffer: Buffer, diagnostic: Diagnostic) -> types.Diagnostic:
    severity = types.DiagnosticSeverity.Error
    if diagnostic.kind in _INFORMATION:
        severity = types.DiagnosticSeverity.Information
    elif diagnostic.kind in _WARNINGS or diagnostic.severity == "warning":
        severity = types.DiagnosticSeverity.Warning
    start, end = diagnostic.span
    if diagnostic.kind in ("open fence", "open comment", "front matter"):
        # It may reach to the end of the text.
        end = min(end, line_end(buffer.source.text, start) + 1)
    range, message = buffer.range(Span(start, end)), as_text(sentence(diagnostic))
    return types.Diagnostic(range, message, severity, diagnostic.code, source="docedit")
