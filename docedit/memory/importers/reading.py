"""Finds the files to import, and reads them into the ledger without their secrets."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BufferedIOBase
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from docedit.errors import DoceditError
from docedit.memory.importers import claude, entries
from docedit.memory.importers.entries import ECHO, FACT, FAILED, TITLE, Cursor, ImportedTurn, Report
from docedit.memory.importers.ledger import Ledger
from docedit.memory.importers.other_tools import READERS, OtherFileError, tool_of, tool_of_named
from docedit.memory.secrets import SecretHider
from docedit.memory.sessions.model import ASSISTANT, CLAUDE_CODE, PASTED, USER
from docedit.models.base import OnProgress, Progress
from docedit.project.folder import PROJECT_FOLDER, real_path
from docedit.text.regex import lazy_regex

_PASSED_OVER = {PROJECT_FOLDER, ".git", ".venv", "node_modules", "tool-results"}
_KNOWN = "Claude Code transcripts (.jsonl), Puffin's history or editor sessions (.json), or a Goldfish or co-cli folder"
_LONGEST = {**dict.fromkeys((USER, ASSISTANT, PASTED), entries.LONGEST_MESSAGE), FACT: 15_000, FAILED: 300, TITLE: 300}
_LONGEST_TARGET = 2000
_LONGEST_NAME = 200
# So much is read past a cut, for a secret that lies across it to be known.
_MARGIN = 10_000
_ENTRIES_PER_COMMIT = 20_000
# Parsed, each value takes many times the room of its text.
_MOST_VALUES = 500_000
_BLOCK = 1 << 20
_MOST_FALSE_STARTS = 50
_OBJECT_START = lazy_regex(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)


class SessionSource(NamedTuple):
    tool: str
    # A Path takes several times the room, and there may be very many.
    file: str

    @property
    def path(self) -> Path:
        return Path(self.file)


def transcripts_in(folder: Path, problems: list[str]) -> list[SessionSource]:
    files = _walk(real_path(folder), problems) if folder.is_dir() else ()
    return _in_order([SessionSource(CLAUDE_CODE, str(path)) for path in files if path.suffix.lower() == ".jsonl"])


def transcript_at(path: Path, problems: list[str]) -> list[SessionSource]:
    """With those of its subagents. One that is gone is nothing to do."""
    found = [SessionSource(CLAUDE_CODE, str(real_path(path)))] if path.is_file() else []
    return found + transcripts_in(path.parent / path.stem / "subagents", problems)


def named(path: Path, problems: list[str]) -> list[SessionSource]:
    real = real_path(path)
    if not real.exists():
        raise DoceditError(f"{path} does not exist. Check the name.")
    if real.is_dir():
        found = _in_order([SessionSource(tool, str(file)) for file in _walk(real, problems) if (tool := tool_of(file))])
    elif tool := tool_of_named(real):
        found = [SessionSource(tool, str(real))]
    else:
        found = transcript_at(real, problems)
    if not found and not problems:
        raise _nothing_in(path)
    return found


class Staging:
    """`asked_for` is the path that the user named, if any."""

    def __init__(self, ledger: Ledger, report: Report, asked_for: Path | None) -> None:
        self._ledger, self._report, self._asked_for = ledger, report, asked_for
        self._hide = SecretHider()
        self._recognised = False
        self._echoes: set[str] = set()

    def read(self, sources: list[SessionSource], on_progress: OnProgress) -> None:
        """A cursor is never committed before the entries that it has passed."""
        for done, source in enumerate(sources):
            on_progress(Progress("Reading", done, len(sources), "steps"))
            try:
                self._read(source)
            except FileNotFoundError:
                continue
            except OSError as error:
                self._report.problems.append(f"Cannot read {source.path}: {error.strerror}. Check its permissions.")
            except DoceditError as error:
                self._report.problems.append(str(error))
            except ValueError as error:
                if source.path == self._asked_for or not isinstance(error, OtherFileError):
                    self._report.problems.append(f"Skipped {source.path}: {error}. Correct it and import again.")
        self._ledger.commit()
        if self._asked_for and not self._recognised and not self._report.problems:
            raise _nothing_in(self._asked_for)

    def _read(self, source: SessionSource) -> None:
        status = source.path.stat()
        if source.tool != CLAUDE_CODE:
            self._stage(source, READERS[source.tool](source.path))
            self._recognised = True
            return
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        earlier, cursor = self._ledger.cursor(source.path)
        if stamp == earlier:
            self._recognised = True
            return
        with source.path.open("rb") as file:
            cursor = _resumed(file, cursor)
            start, bad = cursor.offset, self._report.bad_lines
            transcript = claude.ClaudeTranscript(source.path.stem, status.st_mtime, cursor, self._report)
            self._stage(source, transcript.turns(_records(file, cursor, self._report)))
        is_transcript = bool(start) or transcript.recognised or bad == self._report.bad_lines
        self._recognised |= is_transcript
        if is_transcript or not self._asked_for:
            cursor = transcript.resume_at()
            cursor.conversation = self._name(cursor.conversation)
            self._ledger.advance(source.path, stamp, cursor)

    def _stage(self, source: SessionSource, found: Iterable[ImportedTurn]) -> None:
        for written, run in groupby(found, attrgetter("conversation")):
            self._hide.start_anew()
            name = self._name(written)
            self._ledger.introduce(name, source.tool, source.path)
            fitted = (self._fit_to_store(name, entry) for entry in run)
            # SQLite slows down as a transaction grows. An entry that is read twice is added once.
            for first in fitted:
                self._ledger.add(chain([first], islice(fitted, _ENTRIES_PER_COMMIT)))
                self._ledger.commit_if_over(_ENTRIES_PER_COMMIT)
        while self._echoes:
            self._ledger.settle(self._echoes.pop(), "discarded")

    def _fit_to_store(self, name: str, entry: ImportedTurn) -> ImportedTurn:
        if entry.kind == ECHO:
            self._echoes.add(name)
        most = _LONGEST.get(entry.kind, _LONGEST_TARGET)
        if len(entry.text) > most and entry.kind in (USER, ASSISTANT, PASTED, FACT):
            self._report.shortened_messages += 1
        text = self._cleaned(entry.text, most)
        # Only a fact's label holds the user's words.
        label = self._cleaned(entry.label, _LONGEST_TARGET) if entry.kind == FACT else self._name(entry.label)
        return ImportedTurn(name, entry.key, entry.time, entry.kind, text, label, entry.link)

    def _name(self, name: str) -> str:
        hidden = self._hide.in_identifier(name[: _LONGEST_NAME + _MARGIN].replace("\0", "")) if name else ""
        return f"{hidden[:_LONGEST_NAME]}…" if len(hidden) > _LONGEST_NAME else hidden

    def _cleaned(self, text: str, most: int) -> str:
        if not text:
            return text
        hidden = self._hide(text[: most + _MARGIN].replace("\0", ""))
        if len(text) > most + _MARGIN:
            return f"{hidden[:-_MARGIN]}…"
        return f"{hidden[:most]}…" if len(hidden) > most else hidden


def _nothing_in(path: Path) -> DoceditError:
    return DoceditError(f"There is nothing to import in {path}. Name {_KNOWN}.")


def _walk(folder: Path, problems: list[str]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        problems.append(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = [name for name in folders if name not in _PASSED_OVER]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if os.path.isfile(path))  # noqa: PTH113


def _in_order(sources: list[SessionSource]) -> list[SessionSource]:
    """A transcript goes before its subagents', and before a fork that repeats it."""

    def order(source: SessionSource) -> tuple[bool, float, str]:
        try:
            time = source.path.stat().st_mtime if source.tool == CLAUDE_CODE else 0
        except OSError:
            time = 0
        return source.path.name.startswith("agent-"), time, source.file

    return sorted(sources, key=order)


def _resumed(file: BufferedIOBase, cursor: Cursor) -> Cursor:
    """The cursor if it still holds, or else a new one. The file is left at it."""
    checksum = 0
    while block := file.read(min(_BLOCK, cursor.offset - file.tell())):
        checksum = zlib.crc32(block, checksum)
    if (file.tell(), checksum) == (cursor.offset, cursor.checksum):
        return cursor
    file.seek(0)
    return Cursor()


def _records(file: BufferedIOBase, cursor: Cursor, report: Report) -> Iterator[dict[str, Any]]:
    """Streams a JSON Lines file. Moves the cursor along, but not past a last line that is still being written."""
    while line := file.readline(entries.LONGEST_LINE + 1):
        checksum, size = zlib.crc32(line, cursor.checksum), len(line)
        if size > entries.LONGEST_LINE or (size > _MOST_VALUES and sum(map(line.count, b",[{")) > _MOST_VALUES):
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
