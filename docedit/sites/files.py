"""A project's files, as the generators read them."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import Literal

from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.sites.data.file import DataFile
from docedit.sites.data.parsing import ParseError

Question = Literal["text", "is ignored", "is listed", "with suffix", "named", "first file", "all files"]


class Files:
    """`read` gives a file's plain text, or None if it cannot be read. Only the listed `paths` are ever read.

    Use `paths` itself only to find sites. Other questions must be noted in `asked`.
    """

    def __init__(
        self,
        root: str,
        paths: Iterable[str] = (),
        read: Callable[[str], str | None] = lambda _: "",
        is_ignored: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self.root, self.paths, self._read = root, sorted(paths), cache(read)
        self._is_ignored = cache(is_ignored)
        # So that a cache can tell whether the answers still hold.
        self.asked: set[tuple[Question, str]] = set()
        self._parsed: dict[str, DataFile] = {}

    def __contains__(self, path: str) -> bool:
        # Each link to an image tries several names, which are too many to keep.
        suffix = posixpath.splitext(path)[1]
        self.asked.add(("is listed", path) if suffix in ("", *MARKDOWN_SUFFIXES) else ("with suffix", suffix))
        index = bisect_left(self.paths, path)
        return self.paths[index : index + 1] == [path]

    def under(self, folder: str) -> Iterator[str]:
        # "0" is the character after "/".
        first, end = (bisect_left(self.paths, folder + sign) for sign in "/0")
        self.asked.add(("first file", folder))
        for index in range(first, end):
            yield self.paths[index]
            # Most callers only want to know whether there is any, and never come here.
            self.asked.add(("all files", folder))

    def named(self, pattern: str, folder: str = "") -> list[str]:
        """The files under `folder` that are no pages and whose name matches, the shortest path first."""
        self.asked.add(("named", pattern))
        names = filter(re.compile(pattern).fullmatch, self._by_name)
        paths = (path for name in names for path in self._by_name[name])
        return sorted((path for path in paths if not folder or path.startswith(folder + "/")), key=len)

    def text(self, path: str) -> str:
        self.asked.add(("text", path))
        return (path in self and self._read(path)) or ""

    def is_ignored(self, path: str) -> bool:
        """By git. The path need not exist."""
        self.asked.add(("is ignored", path))
        return self._is_ignored(path)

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
