"""The text inside a container, without its prefixes, and the way back to positions in the document."""

from bisect import bisect_left
from functools import cached_property
from itertools import accumulate

from docedit.markdown.blocks import MOST_NESTING, TooDeepError


class Region:
    """Each line of `text` is the end of a line of `outer`, so a position is found from the end of its line."""

    def __init__(self, text: str, outer: "Region | None" = None, outer_start: int = 0, depth: int = 0) -> None:
        self.text = text
        self.depth = depth
        self._outer = outer
        self._outer_start = outer_start

    @staticmethod
    def of_document(text: str) -> "Region":
        return _WithoutTabs(text) if "\t" in text else Region(text)

    def inner(self, text: str, start: int, wrappers: int = 0) -> "Region":
        """The region of a container whose content starts at `start`, inside so many `wrappers` of this region."""
        self.check_depth(wrappers + 1, start)
        return Region(text, self, start, self.depth + wrappers + 1)

    def check_depth(self, more: int, position: int) -> None:
        if self.depth + more > MOST_NESTING:
            line, region = self.text.count("\n", 0, position), self
            while region._outer:
                line += region._outer.text.count("\n", 0, region._outer_start)
                region = region._outer
            raise TooDeepError(line + 1)

    def real(self, position: int) -> int:
        if self._outer is None:
            return position
        line = bisect_left(self._line_ends, position)
        return self._outer.real(self._outer_line_ends[line] - (self._line_ends[line] - position))

    @cached_property
    def _line_ends(self) -> list[int]:
        return _line_ends(self.text)

    @cached_property
    def _outer_line_ends(self) -> list[int]:
        assert self._outer
        text, ends, end = self._outer.text, [], self._outer_start - 1
        for _ in self._line_ends:
            end = text.find("\n", end + 1)
            ends.append(len(text) if end < 0 else end)
        return ends


class _WithoutTabs(Region):
    """A document with its tabs expanded, so that indentation can be counted in spaces."""

    def __init__(self, text: str) -> None:
        super().__init__(text.expandtabs(4))
        self._real_text = text
        self._real_line_ends = _line_ends(text)

    def real(self, position: int) -> int:
        line = bisect_left(self._line_ends, position)
        if position == self._line_ends[line]:
            return self._real_line_ends[line]
        start = self._real_line_ends[line - 1] + 1 if line else 0
        column = position - (self._line_ends[line - 1] + 1 if line else 0)
        if self._real_text.find("\t", start, start + column) < 0:
            return start + column

        def width(end: int) -> int:
            return len(self._real_text[start:end].expandtabs(4))

        return start + bisect_left(range(start, start + column), column, key=width)


def _line_ends(text: str) -> list[int]:
    return list(accumulate((len(line) + 1 for line in text.split("\n")), initial=-1))[1:]
