"""Finds the sections that the author has moved, which a diff alone would take for deleted and typed anew."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from docedit.markdown.patterns import HEADING_MARKS, UNDERLINED_HEADING
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import between, unique_pairs
from docedit.text.regex import lazy_regex

# Such a line in code only cuts a section in two, which does no harm. So half-typed text need not be parsed.
_HEADING = lazy_regex(rf"^[ \t]*{HEADING_MARKS}|^{UNDERLINED_HEADING}", re.MULTILINE)


class _Heading(NamedTuple):
    line: int
    position: int


class Run(NamedTuple):
    """Sections that follow each other in both texts."""

    base: Span
    current: Span
    # Where it starts in the reordered base.
    start: int


class Reordering:
    """`text` is the base with its sections in their current order, and `typed` leads from there to the current text."""

    def __init__(self, base: str, current: str) -> None:
        starts = _starts_of_runs(base, current)
        base_ends = dict(pairwise([*sorted(start for start, _ in starts[1:]), len(base)]))
        first_end = min(base_ends, default=len(base))
        current_ends = [*(start for _, start in starts[1:]), len(current)]
        runs: list[Run] = []
        position = 0
        for (base_start, current_start), current_end in zip(starts, current_ends, strict=True):
            span = Span(base_start, base_ends[base_start] if runs else first_end)
            runs.append(Run(span, Span(current_start, current_end), position))
            position += span.end - span.start
        self.text = "".join(run.base.of(base) for run in runs)
        typed = (
            edit.shifted(run.start)
            for run in runs
            for edit in between(run.base.of(base), run.current.of(current)).edits
        )
        self.typed = ChangeSet(len(base), tuple(typed))
        self._base, self._runs = base, sorted(runs)

    def follow(self, edit: Edit) -> Edit | None:
        """An edit of the base as an edit of `text`. None if the text that it spans is no longer in one piece."""
        if len(self._runs) == 1:
            return edit
        index = bisect_right(self._runs, edit.start, key=lambda run: run.base.start) - 1
        adds_last_lines = edit.start == edit.end and edit.text.endswith("\n") and not _HEADING.match(edit.text)
        if index and adds_last_lines and edit.start == self._runs[index].base.start:
            index -= 1
        run = self._runs[index]
        # The blank lines at the end of a section change when it moves, so keep out of them.
        text_end = run.base.start + len(run.base.of(self._base).rstrip("\n"))
        if edit.end > text_end and (earlier := edit.slid(self._base, text_end - edit.end)):
            edit = earlier if run.base.holds(earlier.span) else edit
        return edit.shifted(run.start - run.base.start) if run.base.holds(edit.span) else None


def _starts_of_runs(base: str, current: str) -> list[tuple[int, int]]:
    """Where each run starts in the two texts, in current order. The first is the top of the file, and may be empty."""
    matches = _matching_sections(base, current)
    rank = {base_start: index for index, base_start in enumerate(sorted(start for start, _ in matches))}
    starts, previous = [(0, 0)], -1
    for base_start, current_start in matches:
        if rank[base_start] != previous + 1:
            starts.append((base_start, current_start))
        previous = rank[base_start]
    return starts


def _matching_sections(base: str, current: str) -> list[tuple[int, int]]:
    """The starts of each section that is in both texts, in current order.

    A section is known by its heading or, if that is changed or stands twice, by most of the lines that only it has.
    """
    old_sections, new_sections = _section_of_each_line(base), _section_of_each_line(current)
    votes: Counter[tuple[int, int]] = Counter()
    for old_line, new_line in unique_pairs(base.split("\n"), current.split("\n")):
        old, new = old_sections[old_line], new_sections[new_line]
        if old and new:
            is_heading = old.line == old_line and new.line == new_line
            votes[old.position, new.position] += len(base) if is_heading else 1
    matches: dict[int, int] = {}
    taken = set()
    for (base_start, current_start), _ in votes.most_common():
        if base_start not in matches and current_start not in taken:
            matches[base_start] = current_start
            taken.add(current_start)
    return sorted(matches.items(), key=lambda match: match[1])


def _section_of_each_line(text: str) -> list[_Heading | None]:
    """None for the lines above the first heading."""
    sections: list[_Heading | None] = []
    heading, position = None, 0
    for index, line in enumerate(text.split("\n")):
        if _HEADING.match(text, position):
            heading = _Heading(index, position)
        sections.append(heading)
        position += len(line) + 1
    return sections
