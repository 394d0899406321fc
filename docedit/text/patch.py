"""Reads and writes a unified diff, as `git diff` prints one."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from docedit.text.regex import lazy_regex

_FILE = lazy_regex(r"(?m)^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+).*\n(?=@@ [-+])")
_START = lazy_regex(rf"{_FILE.pattern}|^diff --git ")
_HUNK = lazy_regex(r"(?m)^@@ (?:-\d+(?:,\d+)? )?\+(\d+)(?:,\d+)? @@(.*)\n((?:[-+ \\].*\n|\n)*)")
_NO_FILE = "/dev/null"
# In characters: what may stand around even the shortest diff.
_LONGEST_MESSAGE = 4000


class DiffHunk(NamedTuple):
    # The file's path, and the one that it had. A file that comes or goes has the same for both.
    name: str
    old_name: str
    # The line on which it starts in the new text.
    first: int
    # What git prints after the line numbers, which is usually the enclosing function.
    heading: str
    # Each starts with `-`, `+` or a space.
    lines: tuple[str, ...]

    @property
    def last(self) -> int:
        return self.first + sum(line[0] != "-" for line in self.lines) - 1

    def text(self, signs: str) -> str:
        """The lines that have one of these signs, without it."""
        return "\n".join(line[1:] for line in self.lines if line[0] in signs)

    def removals(self) -> Iterator[tuple[int, str]]:
        """Each run of removed lines, with the line of the new text at which it stood."""
        number = max(1, self.first)
        for sign, run in groupby(self.lines, lambda line: line[0]):
            lines = [line[1:] for line in run]
            if sign == "-":
                yield number, "\n".join(lines)
            else:
                number += len(lines)

    def as_new(self) -> "DiffHunk":
        """With nothing of the old file."""
        return DiffHunk(self.name, self.name, self.first, "", tuple(line for line in self.lines if line[0] != "-"))

    def pieces(self, most_lines: int) -> Iterator["DiffHunk"]:
        first = self.first
        for start in range(0, len(self.lines), most_lines):
            yield (piece := self._replace(first=first, lines=self.lines[start : start + most_lines]))
            first = piece.last + 1


def read_diff(diff: str) -> list[DiffHunk]:
    """Empty for a text that is no diff. The text must have plain line feeds."""
    _, *parts = _FILE.split(diff + "\n")
    hunks = []
    for old, new, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        names = _name(old if new == _NO_FILE else new), _name(new if old == _NO_FILE else old)
        for first, heading, text in _HUNK.findall(body):
            lines = tuple(line or " " for line in text.rstrip("\n").split("\n") if not line.startswith("\\"))
            hunks.append(DiffHunk(*names, int(first), heading.strip(), lines))
    return hunks


def as_diff(text: str) -> list[DiffHunk]:
    """Empty too for a document that only quotes a diff, since the rest of it would be lost."""
    hunks = read_diff(text)
    inside = sum(len(line) + 1 for hunk in hunks for line in hunk.lines)
    return hunks if len(text) - inside <= max(inside, _LONGEST_MESSAGE) else []


def preamble(diff: str) -> str:
    return diff[: start.start()] if (start := _START.search(diff)) else diff


def write_diff(hunks: Iterable[DiffHunk]) -> str:
    """For a model to read. It has no counts of lines, so git cannot apply it."""
    lines = []
    for (name, old_name), own in groupby(hunks, lambda hunk: hunk[:2]):
        lines += [f"--- {old_name}", f"+++ {name}"]
        for hunk in own:
            lines += [f"@@ +{hunk.first} @@ {hunk.heading}".rstrip(), *hunk.lines]
    return "\n".join(lines)


def _name(written: str) -> str:
    """Git quotes an unusual name as C would."""
    if written.startswith('"'):
        escaped = written.strip('"').encode("utf-8", "replace")
        written = (
            codecs.decode(escaped, "unicode_escape", "replace").encode("latin-1", "replace").decode(errors="replace")
        )
    return written[2:] if written.startswith(("a/", "b/")) else written
