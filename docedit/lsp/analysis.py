"""Keeps each buffer's diagnostics up to date, off the event loop, and only ever for its latest text."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.workspace import Inspection, Workspace
from docedit.engine.workspace.diagnostics import LossWarnings
from docedit.engine.workspace.lint import diagnostics_of, sentence
from docedit.errors import DoceditError
from docedit.job import Job
from docedit.lsp.buffer import Buffer
from docedit.lsp.editor import Editor, as_text
from docedit.project.index import LinkIndex
from docedit.storage.files import check_text
from docedit.text.changeset import Span
from docedit.text.source import line_end

Result = TypeVar("Result")

# Keystrokes that come faster than this are looked at together.
_DELAY_SECONDS = 0.1
# A project's files are listed again this often while the author types. Its first listing is awaited only briefly.
_LISTING_SECONDS, _SECONDS_FOR_LISTING = 30, 1
_SEVERITIES = {
    "unclosed marker": types.DiagnosticSeverity.Error,
    "ready marker": types.DiagnosticSeverity.Information,
    "empty marker": types.DiagnosticSeverity.Information,
    "suggestion": types.DiagnosticSeverity.Information,
}


class Analysis:
    def __init__(self, server: LanguageServer, editor: Editor, workspace: Workspace, job: Job) -> None:
        self._server, self._editor, self._workspace, self._job = server, editor, workspace, job
        self.losses: dict[Path, LossWarnings] = {}
        self._worker, self._lister = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._stale: dict[str, None] = {}
        self._is_scheduled = False
        self._lock = threading.Lock()
        self._listings: dict[Path, tuple[float, Future[None]]] = {}
        self._last: tuple[Buffer, Inspection] | None = None
        self._titles: dict[str, int] = {}

    def refresh(self, *uris: str) -> None:
        """From any thread. By default, all the open buffers."""
        with self._lock:
            self._stale |= dict.fromkeys(uris or (buffer.uri for buffer in self._editor.open_buffers))
            if self._stale and not self._is_scheduled:
                self._is_scheduled = True
                threading.Timer(_DELAY_SECONDS, self._worker.submit, [self._publish_next]).start()

    def files_changed(self) -> None:
        self._listings = {project: (float("-inf"), listing) for project, (_, listing) in self._listings.items()}
        self.refresh()

    def closed(self, buffer: Buffer) -> None:
        self.losses.pop(buffer.path, None)
        self._titles.pop(buffer.uri, None)
        # On the worker, so that it comes after any diagnostics that are on their way.
        params = types.PublishDiagnosticsParams(buffer.uri, [])
        self._worker.submit(self._server.text_document_publish_diagnostics, params)
        self.refresh()

    async def about(self, uri: str, question: Callable[[Buffer], Result], even_if_stale: bool = False) -> Result | None:
        """None if the buffer is closed, cannot be read, or has changed before the question's turn comes."""
        buffer = self._editor.buffer(uri)

        def answer() -> Result | None:
            try:
                return question(buffer) if buffer and (even_if_stale or buffer is self._editor.buffer(uri)) else None
            except DoceditError:
                return None  # Its diagnostic says why.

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
        started, listing = self._listings.get(index.project, (float("-inf"), None))
        if listing is None or (listing.done() and time.monotonic() - started > _LISTING_SECONDS):
            listing = self._lister.submit(self._list, index, is_first=listing is None)
            self._listings[index.project] = time.monotonic(), listing
            if not index.is_listed:
                wait([listing], _SECONDS_FOR_LISTING)
        return index if index.is_listed else None

    def diagnostics(self, buffer: Buffer) -> list[types.Diagnostic]:
        try:
            found, index = self.inspect(buffer), self.link_index(buffer)
            others = {path: text for path, text in self._editor.buffers.items() if path != buffer.path}
            diagnostics = diagnostics_of(found, index.site(others, max_age=float("inf")) if index else None)
            self._notice_new_headings(buffer, found)
        except DoceditError as error:
            start = types.Position(0, 0)
            return [types.Diagnostic(types.Range(start, start), str(error), types.DiagnosticSeverity.Error)]
        return [_converted(buffer, diagnostic) for diagnostic in (*diagnostics, *self.losses_in(buffer))]

    def losses_in(self, buffer: Buffer) -> tuple[Diagnostic, ...]:
        losses = self.losses.get(buffer.path)
        return losses.over(buffer.source.text).diagnostics if losses and losses.diagnostics else ()

    def _list(self, index: LinkIndex, is_first: bool) -> None:
        known = index.pages, index.other_files
        try:
            index.site()
        except DoceditError as error:
            if is_first:
                self._editor.say(f"Links to other pages are not checked. {error}", types.MessageType.Warning)
        if known != (index.pages, index.other_files):
            self.refresh()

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
                params = types.PublishDiagnosticsParams(buffer.uri, self.diagnostics(buffer), buffer.version)
                self._server.text_document_publish_diagnostics(params)
        except Exception as error:
            self._editor.log(f"docedit met a fault of its own while checking {uri}: {error!r}")
        with self._lock:
            self._is_scheduled = bool(self._stale)
            if self._stale:
                delay = _DELAY_SECONDS if uri in self._stale else 0
                threading.Timer(delay, self._worker.submit, [self._publish_next]).start()


def _converted(buffer: Buffer, diagnostic: Diagnostic) -> types.Diagnostic:
    severity = _SEVERITIES.get(diagnostic.kind, types.DiagnosticSeverity.Warning)
    start, end = diagnostic.span
    if diagnostic.kind in ("open fence", "open comment", "front matter"):
        # It may reach to the end of the text.
        end = min(end, line_end(buffer.source.text, start) + 1)
    range, message = buffer.range(Span(start, end)), as_text(sentence(diagnostic))
    return types.Diagnostic(range, message, severity, diagnostic.kind, source="docedit")
