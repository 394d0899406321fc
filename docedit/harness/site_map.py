"""The maps that a request starts with: of all the pages, and of the source code."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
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
    return _cut_to([label("map_folder", folder=folder, count=count) for folder, count in folders.items()], budget)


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


def draw_tree(names: Collection[str], budget: int) -> str:
    """Files by folder. Where that is too long, folders with their counts, as deep as fits."""
    by_folder: dict[str, list[str]] = {}
    for name in names:
        by_folder.setdefault(posixpath.dirname(name) or ".", []).append(posixpath.basename(name))
    lines = [f"{folder}/: {' '.join(files)}" for folder, files in by_folder.items()]
    depth = max((folder.count("/") + 1 for folder in by_folder), default=0)
    while depth and estimate_tokens("\n".join(lines)) > budget:
        counts = Counter[str]()
        for folder, files in by_folder.items():
            counts["/".join(folder.split("/")[:depth])] += len(files)
        lines = [label("tree_folder", folder=folder, count=count) for folder, count in counts.items()]
        depth -= 1
    return _cut_to(lines, budget)


def _cut_to(lines: list[str], budget: int) -> str:
    kept = lines
    while kept and estimate_tokens("\n".join(kept)) > budget:
        kept = kept[: len(kept) * 3 // 4]
    return "\n".join(kept if kept == lines else [*kept, label("map_cut", count=len(lines) - len(kept))])
