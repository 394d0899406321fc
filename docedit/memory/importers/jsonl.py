"""Streams the records of a JSON Lines file that may still be growing, from where the last import stopped."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Any

from docedit.memory.importers.entries import LONGEST_LINE, Report
from docedit.text.regex import lazy_regex

# Parsed, each value takes many times the room of its text.
_MOST_VALUES = 500_000
_BLOCK = 1 << 20
_MOST_FALSE_STARTS = 50
_OBJECT_START = lazy_regex(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)


@dataclass
class Cursor:
    offset: int = 0
    # Of all that lies before the offset, so that a rewritten file is read again.
    checksum: int = 0
    # The one that the last record belonged to.
    conversation: str = ""
    # The link that a prompt would have if it followed that record.
    link: int = 0


def resumed(file: BufferedIOBase, cursor: Cursor) -> Cursor:
    """The cursor if it still holds, or else a new one. The file is left at it."""
    checksum = 0
    while block := file.read(min(_BLOCK, cursor.offset - file.tell())):
        checksum = zlib.crc32(block, checksum)
    if (file.tell(), checksum) == (cursor.offset, cursor.checksum):
        return cursor
    file.seek(0)
    return Cursor()


def records(file: BufferedIOBase, cursor: Cursor, report: Report) -> Iterator[dict[str, Any]]:
    """Moves the cursor along, but not past a last line that is still being written."""
    while line := file.readline(LONGEST_LINE + 1):
        checksum, size = zlib.crc32(line, cursor.checksum), len(line)
        if size > LONGEST_LINE or (size > _MOST_VALUES and sum(map(line.count, b",[{")) > _MOST_VALUES):
            report.long_lines += 1
            while not line.endswith(b"\n") and (line := file.readline(_BLOCK)):
                checksum, size = zlib.crc32(line, checksum), size + len(line)
        elif not line.isspace():
            found, whole = _parsed(line.decode("utf-8", "replace").removeprefix("\ufeff"))
            if not whole and not line.endswith(b"\n"):
                report.unfinished_lines += 1
                yield from found
                return
            report.bad_lines += not whole or not found
            yield from found
        cursor.offset, cursor.checksum = cursor.offset + size, checksum


def _parsed(line: str) -> tuple[list[dict[str, Any]], bool]:
    """The records of a line, and whether it was sound JSON."""
    try:
        value = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return _salvaged(line.rstrip()), False
    return [value] if isinstance(value, dict) else [], True


def _salvaged(line: str) -> list[dict[str, Any]]:
    """After a crash, the next record is written straight after the one that was cut off."""
    found, position, false_starts = [], 0, 0
    while false_starts < _MOST_FALSE_STARTS and (start := _OBJECT_START.search(line, position)):
        position = start.end()
        false_starts += 1
        with suppress(ValueError, RecursionError):
            value, position = _DECODER.raw_decode(line, start.start())
            false_starts -= 1
            if (start.start() == 0 or position == len(line)) and ("uuid" in value or "sessionId" in value):
                found.append(value)
    return found
