"""Reads what was typed where a diff alone would go wrong: sections that were moved, and lines that read alike."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process

from docedit.markdown.patterns import HEADING_MARKS, UNDERLINED_HEADING
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import between, unique_pairs
from docedit.text.regex import lazy_regex
from docedit.text.source import Lines

# Such a line in code only cuts a section in two, which does no harm. So half-typed text need not be parsed.
_HEADING = lazy_regex(rf"^[ \t]*{HEADING_MARKS}|^{UNDERLINED_HEADING}", re.MULTILINE)
# Out of 100.
_TWIN_LIKENESS = 60
# Comparing lines takes time in proportion to the product of their lengths.
_LONGEST_COMPARED = 10_000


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


class _Text:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.counts = Counter(self.lines)
        self._numbers = Lines(text)

    def index_at(self, position: int) -> int:
        """Of the line at `position`, or of the nearest above it that is not blank."""
        index = self._numbers.number(position) - 1
        while index and not self.lines[index].strip():
            index -= 1
        return index

    def landmarks(self, other: "_Text") -> list[str | None]:
        """For each line, the nearest above it that neither text repeats."""
        nearest: list[str | None] = [None]
        for line in self.lines:
            is_landmark = self.counts[line] == 1 >= other.counts[line] and line.strip()
            nearest.append(line if is_landmark else nearest[-1])
        return nearest

    def copies_since(self, landmark: str, index: int) -> int:
        """How often the line at `index` stands from `landmark` down to there; 0 if the landmark is below it."""
        copies = self._indexes[self.lines[index]]
        return max(0, bisect_right(copies, index) - bisect_left(copies, self._indexes[landmark][0]))

    @cached_property
    def _indexes(self) -> dict[str, list[int]]:
        indexes = defaultdict(list)
        for index, line in enumerate(self.lines):
            indexes[line].append(index)
        return indexes


class Twins:
    """Notices when a diff has taken one line for another that reads the same, or nearly so."""

    def __init__(self, base: str, current: str) -> None:
        self._base, self._current = _Text(base), _Text(current)

    @cached_property
    def _landmarks(self) -> tuple[list[str | None], list[str | None]]:
        return self._base.landmarks(self._current), self._current.landmarks(self._base)

    @cached_property
    def _lost_lines(self) -> list[str]:
        return list(self._base.counts - self._current.counts)

    def are_confused(self, base_position: int, current_position: int) -> bool:
        """Whether the line at `current_position` may be a twin of the one at `base_position`, and not that line."""
        old, new = self._base.index_at(base_position), self._current.index_at(current_position)
        line, landed = self._base.lines[old], self._current.lines[new]
        if line != landed and self._has_likelier_origin(line, landed):
            return True
        has_twin = self._base.counts[line] > 1 or self._current.counts[landed] > 1
        return has_twin and self._is_under_another_landmark(old, new)

    def _has_likelier_origin(self, line: str, landed: str) -> bool:
        if max(len(line), len(landed)) > _LONGEST_COMPARED:
            return False
        own_likeness = fuzz.ratio(line, landed)
        candidates = [landed, *self._lost_lines] if landed in self._base.counts else self._lost_lines
        others = process.extract(landed, candidates, scorer=fuzz.ratio, score_cutoff=own_likeness)
        return any(
            likeness > own_likeness and fuzz.ratio(line, other) >= _TWIN_LIKENESS for other, likeness, _ in others
        )

    def _is_under_another_landmark(self, old: int, new: int) -> bool:
        base, current = self._base, self._current
        landmarks = {self._landmarks[0][old], self._landmarks[1][new]}
        if len(landmarks) == 1:
            return False
        line = base.lines[old]
        is_same_count = base.counts[line] == current.counts[line] + (line != current.lines[new])
        for landmark in landmarks:
            if landmark is not None and base.counts[landmark] == current.counts[landmark]:
                if base.copies_since(landmark, old) != current.copies_since(landmark, new):
                    return True
            elif not is_same_count:
                return True
        return False
