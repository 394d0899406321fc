"""Notices when a diff has taken one line for another that reads the same, or nearly so."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cached_property

from rapidfuzz import fuzz, process

from docedit.text.source import Lines

# Out of 100.
_TWIN_LIKENESS = 60
# Comparing lines takes time in proportion to the product of their lengths.
_LONGEST_COMPARED = 10_000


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
