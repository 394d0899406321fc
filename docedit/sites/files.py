"""A project's files, as the generators read them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.sites.data.file import DataFile
from docedit.sites.data.parsing import ParseError
from docedit.text.digest import digest


class Files:
    """`read` gives a file's plain text, or None if it cannot be read. Only the listed `paths` are ever read."""

    def __init__(
        self,
        root: str,
        paths: Iterable[str] = (),
        read: Callable[[str], str | None] = lambda _: "",
        is_ignored: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self.root, self.paths, self._read = root, sorted(paths), cache(read)
        self._is_ignored = is_ignored
        # All that has been asked so far, by path, so that a cache can tell whether the answers still hold.
        self.digests: dict[str, bytes] = {}
        self.ignored: dict[str, bool] = {}
        self._parsed: dict[str, DataFile] = {}

    def __contains__(self, path: str) -> bool:
        index = bisect_left(self.paths, path)
        return self.paths[index : index + 1] == [path]

    def under(self, folder: str) -> Iterator[str]:
        # "0" is the character after "/".
        first, end = (bisect_left(self.paths, folder + sign) for sign in "/0")
        return map(self.paths.__getitem__, range(first, end))

    def named(self, pattern: str, folder: str = "") -> list[str]:
        """The files under `folder` that are no pages and whose name matches, the shortest path first."""
        names = filter(re.compile(pattern).fullmatch, self._by_name)
        paths = (path for name in names for path in self._by_name[name])
        return sorted((path for path in paths if not folder or path.startswith(folder + "/")), key=len)

    def text(self, path: str) -> str:
        text = (path in self and self._read(path)) or ""
        if path not in self.digests:
            self.digests[path] = digest(text)
        return text

    def is_ignored(self, path: str) -> bool:
        """By git. The path need not exist."""
        if path not in self.ignored:
            self.ignored[path] = self._is_ignored(path)
        return self.ignored[path]

    def data(self, path: str) -> DataFile:
        if path not in self._parsed:
            self._parsed[path] = file = DataFile(path, self.text(path))
            if path in self and self._read(path) is None:
                file.error = ParseError(1, "it cannot be read as UTF-8")
        return self._parsed[path]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.paths:
            if not path.endswith(MARKDOWN_SUFFIXES):
                paths[path.rpartition("/")[2]].append(path)
        return paths
