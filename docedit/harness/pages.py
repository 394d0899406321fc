"""The request for an edit of several pages: a map of them all, and the text of some."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docedit.harness import excerpt
from docedit.harness.briefing import BaseBriefing, delimited, label, quoted, wrapping_width
from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.task import Task
from docedit.markdown.document import Document
from docedit.text.changeset import Span

_MOST_INBOUND = 8
_OUTLINE_TOKENS = 300
_LONGEST_TITLE = 100


class MapEntry(NamedTuple):
    name: str
    title: str
    # (level, title)
    headings: Sequence[tuple[int, str]] = ()
    # The names of the pages that link to it.
    inbound: Sequence[str] = ()


class ShownPage(NamedTuple):
    name: str
    document: Document
    # Stretches of `document.text`, or None for all of it.
    parts: Sequence[Span] | None

    @property
    def spans(self) -> Sequence[Span]:
        return self.parts or [Span(0, len(self.document.text))]


@dataclass(frozen=True)
class PagesBriefing(BaseBriefing):
    several_files = True

    # The files and folders within reach.
    places: Sequence[str]
    map: str
    pages: Sequence[ShownPage]
    # The documents that the tasks stand in, by name.
    homes: Mapping[str, Document]

    def _shared(self) -> list[str]:
        return [delimited(label("map", places=", ".join(map(quoted, self.places))), self.map)]

    def _material(self) -> Iterator[str]:
        for name, document, parts in self.pages:
            if parts is None:
                yield delimited(label("document", name=quoted(name)), document.text)
                continue
            if outline := excerpt.outline(document, _OUTLINE_TOKENS):
                yield delimited(label("outline", name=quoted(name)), outline)
            for part in parts:
                first, last = document.lines.range(part)
                yield delimited(label("part", name=quoted(name), first=first, last=last), part.of(document.text))

    def _remarks(self) -> Iterator[str]:
        widths = ((page.name, wrapping_width(page.document.text)) for page in self.pages)
        if wrapped := [label("page_wrapping", name=quoted(name), width=width) for name, width in widths if width]:
            yield "\n".join((*wrapped, label("pages_wrapping")))

    def _task_heading(self, task: Task) -> str:
        if task.file not in self.homes:
            return label("loose_task", number=task.number)
        if not task.marker:
            return label("about_file", number=task.number, name=quoted(task.file))
        place = label("in_file", name=quoted(task.file)) + self._place(self.homes[task.file], task.marker)
        return label("marker_task", number=task.number, line=task.marker.line, place=place)

    def _system_parts(self) -> dict[str, str]:
        return {"reach": prompt("reach-several.md"), "files": prompt("several-files.md") + "\n\n"}


def draw_map(entries: Sequence[MapEntry], budget: int) -> str:
    """In the most detail that fits. It does not depend on the task, so that a provider can cache it."""
    for depth in (6, 3, 2, 1, 0):
        text = "\n".join(line for entry in entries for line in _entry_lines(entry, depth))
        if estimate_tokens(text) <= budget:
            return text or label("map_empty")
    folders = Counter(posixpath.dirname(entry.name) or "." for entry in entries)
    lines = [label("map_folder", folder=folder, count=count) for folder, count in folders.items()]
    while estimate_tokens("\n".join(lines)) > budget and lines:
        del lines[len(lines) * 3 // 4 :]
    return "\n".join(
        [*lines, label("map_cut", count=len(folders) - len(lines))] if len(lines) < len(folders) else lines
    )


def _entry_lines(entry: MapEntry, depth: int) -> Iterator[str]:
    """Depth 0 is the path alone, 1 adds the title, and more add the headings down to that level."""
    line = f"{entry.name}: {_one_line(entry.title)}" if depth and entry.title else entry.name
    has_count = entry.inbound and depth in (1, 2)
    yield line + label("map_inbound_count", count=len(entry.inbound)) if has_count else line
    headings = [f"{'#' * level} {_one_line(title)}" for level, title in entry.headings if level <= depth]
    if depth > 1 and headings:
        yield label("map_headings", headings=" | ".join(headings))
    if depth > 2 and entry.inbound:
        more = len(entry.inbound) - _MOST_INBOUND
        listed = [*entry.inbound[:_MOST_INBOUND], *([label("map_more", count=more)] if more > 0 else [])]
        yield label("map_inbound", pages=", ".join(listed))


def _one_line(title: str) -> str:
    return " ".join(title.split())[:_LONGEST_TITLE]
