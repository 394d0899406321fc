"""A file that docedit and a person both write.

Its last line lists a digest of each line that docedit wrote. Every other line is the person's, and stays.
"""

import re
from base64 import b32encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.storage.files import read_text
from docedit.text.regex import lazy_regex
from docedit.text.source import Source
from docedit.text.words import one_line

FORMAT_VERSION = 1
# The section before the first heading.
TOP = ""
_DIGEST_LENGTH = 7
_STAMP = lazy_regex(r"<!-- docedit (\d{1,9}), lines: ([a-z2-7]*) -->")
_MANIFEST = lazy_regex(r"^<!--MANIFEST\b(.*?)-->", re.DOTALL | re.MULTILINE)
_MANIFEST_FIELD = lazy_regex(
    r"\n *(?:tokens|updated|topics|sessions|small|medium|large|recent|all|total|this_week|pending_inbox):.*"
)
# A person's line replaces docedit's line with the same label.
_LABEL = lazy_regex(r"^# |(?<=^[-*+] )\*\*[^*]+:\*\*|\(memory \S+\)(?!.*\(memory )")
_CITED = lazy_regex(r"\(memory (\S+)\)")
# A formatter may change these in any line.
_LAYOUT = lazy_regex(r"^\s*[-*+]\s|[\s*_\\]")
_FENCE = lazy_regex(r" *(?:```|~~~)")
# Bounds text without spaces too.
_MOST_BYTES_PER_WORD = 8


class _Note(NamedTuple):
    section: str
    # The heading that it follows, or the digest of the line.
    anchor: str
    lines: list[str]


class TierPage:
    def __init__(self, path: Path, headings: Iterable[str]) -> None:
        self.raw = read_text(path) if path.exists() else ""
        text = Source(self.raw).text
        ours: Counter[str] = Counter()
        for version, digests in _STAMP.findall(text):
            if int(version) > FORMAT_VERSION:
                raise DoceditError(f"A newer docedit wrote {path}. Upgrade docedit.")
            ours.update(digests[at : at + _DIGEST_LENGTH] for at in range(0, len(digests), _DIGEST_LENGTH))
        text = _MANIFEST.sub(lambda block: _MANIFEST_FIELD.sub("", block[1]).strip(), _STAMP.sub("", text), count=1)
        self._notes = _notes_in(text.split("\n"), {heading.casefold(): heading for heading in headings}, ours)

    @property
    def own_lines(self) -> list[str]:
        return [line for note in self._notes for line in note.lines if line]

    @property
    def cited_by_hand(self) -> set[str]:
        """The ids of the memories that the person's lines name."""
        return {item_id for line in self.own_lines for item_id in _CITED.findall(line)}

    def fitted(self, sections: Mapping[str, Sequence[str]], room: int) -> dict[str, list[str]]:
        """Lines of each section in turn, while they fit beside the person's in `room` words."""
        room -= sum(map(words_in, [*self.own_lines, *sections]))
        kept: dict[str, list[str]] = {heading: [] for heading in sections}
        for place, row in enumerate(zip_longest(*sections.values())):
            for heading, line in zip(sections, row, strict=True):
                if line and len(kept[heading]) == place and words_in(line) <= room:
                    kept[heading].append(line)
                    room -= words_in(line)
        return kept

    def rendered(self, sections: Mapping[str, Sequence[str]]) -> str:
        """With the person's notes where they stood. A section with nothing in it is left out."""
        lines: list[str] = []
        digests = ""
        for heading, generated in sections.items():
            notes = [note for note in self._notes if note.section == heading]
            ours = _not_replaced(generated, [line for note in notes for line in note.lines])
            if not ours and not notes:
                continue
            _append(lines, ["", heading, ""])
            for anchor, line in [(heading, ""), *((_digest(line), line) for line in ours)]:
                _append(lines, [line])
                if line and not _MANIFEST.match(line):
                    digests += anchor
                for note in [note for note in notes if note.anchor == anchor]:
                    _append(lines, note.lines)
                    notes.remove(note)
            for note in notes:
                _append(lines, note.lines)
        _append(lines, ["", f"<!-- docedit {FORMAT_VERSION}, lines: {digests} -->"])
        return "\n".join(lines) + "\n"


def without_stamp(text: str) -> str:
    return _STAMP.sub("", text)


def words_in(text: str) -> int:
    return max(len(text.split()), len(text.encode("utf-8", "replace")) // _MOST_BYTES_PER_WORD)


def plain(text: str) -> str:
    """A session's words on one line, unable to open a comment or to pass for a marker."""
    return one_line(text).replace("<!--", "<\\!--").replace("/@", "/\\@")


def _notes_in(lines: list[str], headings: Mapping[str, str], ours: Counter[str]) -> list[_Note]:
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    code = {number for start, end in zip(fences[::2], fences[1::2], strict=False) for number in range(start, end)}
    notes = [_Note(TOP, TOP, [])]
    for number, line in enumerate(lines):
        if number not in code and (heading := headings.get(line.strip().casefold())):
            notes.append(_Note(heading, heading, []))
        elif line.strip() and ours[digest := _digest(line)] > 0:
            ours[digest] -= 1
            notes.append(_Note(notes[-1].section, digest, []))
        else:
            notes[-1].lines.append(line if line.strip() else "")
    return [_placed(note) for note in notes if any(note.lines)]


def _placed(note: _Note) -> _Note:
    """With one blank line at most at each end. One that opens a section of its own goes below docedit's lines."""
    text = "\n".join(note.lines)
    lines = re.sub(r"\A\n+|\n+\Z", "\n", text).split("\n")
    has_heading = any(line.startswith("## ") for line in lines)
    return _Note(note.section, "\n" if has_heading and note.anchor != TOP else note.anchor, lines)


def _append(lines: list[str], more: Sequence[str]) -> None:
    """Blank lines do not pile up where the two meet."""
    for place, line in enumerate(more):
        if line or (lines and lines[-1]) or any(more[:place]):
            lines.append(line)


def _not_replaced(generated: Sequence[str], own: Iterable[str]) -> list[str]:
    left = list(generated)
    for line in filter(_label, own):
        if rivals := [ours for ours in left if _label(ours) == _label(line)]:
            left.remove(max(rivals, key=lambda ours: SequenceMatcher(None, ours, line).ratio()))
    return left


def _label(line: str) -> str:
    return found[0] if (found := _LABEL.search(line)) else ""


def _digest(line: str) -> str:
    return (
        b32encode(sha256(_LAYOUT.sub("", line).encode("utf-8", "replace")).digest()).decode().lower()[:_DIGEST_LENGTH]
    )
