"""A request numbers its tasks on from file to file, while the merger knows each file's markers by their own numbers."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from docedit.proposals.file import FileProposal

# More markers than a file can hold.
_ELSEWHERE = 100_000_000


class Numbering:
    """Files are known by their index. To a file, the tasks of other files have numbers beyond all its own."""

    def __init__(self, files: Sequence[FileProposal]) -> None:
        self._offsets = list(accumulate((len(file.markers) for file in files), initial=0))
        markers = ((index, marker) for index, file in enumerate(files) for marker in file.markers)
        self.tasks = [
            self.overall(index, marker.number) for index, marker in markers if marker.number in files[index].rules.tasks
        ]

    def overall(self, index: int, number: int) -> int:
        return number - _ELSEWHERE if number > _ELSEWHERE else self._offsets[index] + number

    def local(self, index: int, task: int) -> int:
        if self.file_of(task) == index:
            return task - self._offsets[index]
        # With one file, a message then names a task that does not exist as the reply did.
        return task + _ELSEWHERE if len(self._offsets) > 2 or index else task

    def file_of(self, task: int) -> int | None:
        return bisect_left(self._offsets, task) - 1 if 0 < task <= self._offsets[-1] else None
