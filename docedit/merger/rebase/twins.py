"""Notices when a diff has taken one line for another that reads the same, or nearly so."""

from collections import Counter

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

    def landmark(self, index: int, other: "_Text") -> str | None:
        """The nearest line above that neither text repeats."""
        above = (self.lines[earlier] for earlier in range(index - 1, -1, -1))
        return next((line for line in above if self.counts[line] == 1 >= other.counts[line] and line.strip()), None)

    def copies_since(self, landmark: str, index: int) -> int:
        """How often the line at `index` stands from `landmark` down to there; 0 if the landmark is below it."""
        return self.lines[self.lines.index(landmark) : index + 1].count(self.lines[index])


class Twins:
    def __init__(self, base: str, current: str) -> None:
        self._base, self._current = _Text(base), _Text(current)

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
        others = process.extract(landed, self._base.counts.keys(), scorer=fuzz.ratio, score_cutoff=own_likeness)
        return any(
            likeness > own_likeness
            and fuzz.ratio(line, other) >= _TWIN_LIKENESS
            and (other == landed or self._current.counts[other] < self._base.counts[other])
            for other, likeness, _ in others
        )

    def _is_under_another_landmark(self, old: int, new: int) -> bool:
        base, current = self._base, self._current
        landmarks = {base.landmark(old, current), current.landmark(new, base)}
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
