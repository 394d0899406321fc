"""Following links, and keeping them whole when a heading is renamed or files move.

The editor makes those edits itself, and its own undo takes them back.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.workspace import FileEdit, Workspace
from docedit.engine.workspace.browsing import link_at
from docedit.engine.workspace.links import title_span
from docedit.errors import DoceditError
from docedit.job import Job
from docedit.lsp.analysis import Analysis
from docedit.lsp.buffer import Buffer
from docedit.lsp.editor import Editor, as_text
from docedit.project.folder import real_path

_MOST_WARNINGS_SHOWN = 3


class Navigation:
    def __init__(self, editor: Editor, workspace: Workspace, analysis: Analysis, job: Job) -> None:
        self._editor, self._workspace, self._analysis = editor, workspace, analysis
        self._job = replace(job, dry_run=True)

    def definition(self, buffer: Buffer, params: types.DefinitionParams) -> types.Location | None:
        link = link_at(self._analysis.inspect(buffer).document, buffer.place(params.position))
        return _location(*self._workspace.browsing.destination(buffer.path, link)) if link else None

    def references(self, buffer: Buffer, params: types.ReferenceParams) -> list[types.Location]:
        links = self._workspace.browsing.backlinks(buffer.path, params.position.line + 1)
        return [_location(path, link.line) for path, link in links]

    def symbols(self, buffer: Buffer, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
        top: list[types.DocumentSymbol] = []
        # The level and the subsections of each section that is still open.
        open_sections, document = [(0, top)], self._analysis.inspect(buffer).document
        for section in (section for section in document.structure.sections if section.title):
            while open_sections[-1][0] >= section.level:
                open_sections.pop()
            range, children = buffer.range(document.span_from_clean(section.span)), list[types.DocumentSymbol]()
            start = types.Range(range.start, range.start)
            symbol = types.DocumentSymbol(section.title, types.SymbolKind.String, range, start, children=children)
            open_sections[-1][1].append(symbol)
            open_sections.append((section.level, children))
        return top

    def title(self, buffer: Buffer, params: types.PrepareRenameParams) -> types.Range | None:
        span = title_span(self._analysis.inspect(buffer).document, params.position.line + 1)
        return buffer.range(span) if span else None

    async def rename_heading(self, params: types.RenameParams) -> types.WorkspaceEdit:
        def edits() -> Sequence[FileEdit]:
            buffer = self._editor.buffer(params.text_document.uri)
            if buffer is None or buffer.is_untitled or not buffer.path.exists():
                raise DoceditError("Save the file first, so that the links to it can be found.")
            outcome = self._workspace.links.rename_heading(
                buffer.path, params.position.line + 1, params.new_name, self._job
            )
            if outcome.error:
                raise DoceditError(" ".join([outcome.error, *outcome.describe_problems()]))
            self._warn(outcome.problems)
            return outcome.edits

        return await self._workspace_edit(edits)

    async def follow_moves(self, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        def edits() -> Sequence[FileEdit]:
            pairs = ((_place(file.old_uri), _place(file.new_uri)) for file in params.files)
            found, problems = self._workspace.links.follow_moves({old: new for old, new in pairs if old and new})
            self._warn(problems)
            return found

        edit = await self._workspace_edit(edits)
        return edit if edit.document_changes or edit.changes else None

    async def _workspace_edit(self, edits: Callable[[], Sequence[FileEdit]]) -> types.WorkspaceEdit:
        try:
            return self._editor.workspace_edit(await asyncio.to_thread(edits))
        except DoceditError as error:
            raise JsonRpcException(as_text(str(error)), types.LSPErrorCodes.RequestFailed.value) from None

    def _warn(self, problems: Sequence[Diagnostic]) -> None:
        if warnings := list(map(str, problems)):
            rest = ["The server's log has the rest."] if warnings[_MOST_WARNINGS_SHOWN:] else []
            self._editor.say(" ".join([*warnings[:_MOST_WARNINGS_SHOWN], *rest]), types.MessageType.Warning)
            self._editor.log("\n".join(warnings))


def _location(path: Path, line: int | None) -> types.Location:
    start = types.Position((line or 1) - 1, 0)
    return types.Location(path.as_uri(), types.Range(start, start))


def _place(uri: str) -> Path | None:
    """Its last part is not resolved: moving a symbolic link does not move the file that it leads to."""
    name = to_fs_path(uri)
    return real_path(Path(name).parent) / Path(name).name if name else None
