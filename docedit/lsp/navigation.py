"""Going to where a link leads, to the links that lead here, and to a heading."""

from pathlib import Path

from lsprotocol import types

from docedit.engine.workspace import Workspace
from docedit.engine.workspace.browsing import link_at
from docedit.lsp.analysis import Analysis
from docedit.lsp.buffer import Buffer


class Navigation:
    def __init__(self, workspace: Workspace, analysis: Analysis) -> None:
        self._browsing, self._analysis = workspace.browsing, analysis

    def definition(self, buffer: Buffer, position: types.Position) -> types.Location | None:
        link = link_at(self._analysis.inspect(buffer).document, buffer.span(types.Range(position, position)).start)
        return _location(*self._browsing.destination(buffer.path, link)) if link else None

    def references(self, buffer: Buffer, position: types.Position) -> list[types.Location]:
        return [_location(path, link.line) for path, link in self._browsing.backlinks(buffer.path, position.line + 1)]

    def symbols(self, buffer: Buffer) -> list[types.DocumentSymbol]:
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


def _location(path: Path, line: int | None) -> types.Location:
    start = types.Position((line or 1) - 1, 0)
    return types.Location(path.as_uri(), types.Range(start, start))
