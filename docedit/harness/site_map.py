"""The map of all the pages, which a request about several of them starts with."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docedit.harness.briefing import label
from docedit.harness.request import estimate_tokens

_MOST_INBOUND = 8
_LONGEST_TITLE = 100


class MapEntry(NamedTuple):
    name: str
    title: str
    # (level, title)
    headings: Sequence[tuple[int, str]] = ()
    # The names of the pages that link to it.
    inbound: Sequence[str] = ()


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
