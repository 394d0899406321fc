"""Reads sources into the ledger, without their secrets."""

from collections.abc import Iterable
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.importers import claude, cocli, goldfish, jsonl, puffin
from docedit.memory.importers.entries import ECHO, FACT, FAILED, LONGEST_MESSAGE, TITLE, ImportedTurn, Report
from docedit.memory.importers.ledger import Ledger
from docedit.memory.importers.sources import SessionSource, nothing_in
from docedit.memory.secrets import SecretHider
from docedit.memory.sessions.model import ASSISTANT, PASTED, USER
from docedit.models.base import OnProgress, Progress

_LONGEST = {**dict.fromkeys((USER, ASSISTANT, PASTED), LONGEST_MESSAGE), FACT: 15_000, FAILED: 300, TITLE: 300}
_LONGEST_TARGET = 2000
_LONGEST_NAME = 200
# So much is read past a cut, for a secret that lies across it to be known.
_MARGIN = 10_000
_ENTRIES_PER_COMMIT = 20_000
_READERS = {puffin.SOURCE: puffin.read, goldfish.SOURCE: goldfish.read, cocli.SOURCE: cocli.read}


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
                if source.path == self._asked_for or not isinstance(error, puffin.OtherFileError):
                    self._report.problems.append(f"Skipped {source.path}: {error}. Correct it and import again.")
        self._ledger.commit()
        if self._asked_for and not self._recognised and not self._report.problems:
            raise nothing_in(self._asked_for)

    def _read(self, source: SessionSource) -> None:
        status = source.path.stat()
        if source.tool != claude.SOURCE:
            self._stage(source, _READERS[source.tool](source.path))
            self._recognised = True
            return
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        earlier, cursor = self._ledger.cursor(source.path)
        if stamp == earlier:
            self._recognised = True
            return
        with source.path.open("rb") as file:
            cursor = jsonl.resumed(file, cursor)
            start, bad = cursor.offset, self._report.bad_lines
            transcript = claude.ClaudeTranscript(source.path.stem, status.st_mtime, cursor, self._report)
            self._stage(source, transcript.entries(jsonl.records(file, cursor, self._report)))
        is_transcript = bool(start) or transcript.recognised or bad == self._report.bad_lines
        self._recognised |= is_transcript
        if is_transcript or not self._asked_for:
            cursor = transcript.resume_at()
            cursor.conversation = self._name(cursor.conversation)
            self._ledger.advance(source.path, stamp, cursor)

    def _stage(self, source: SessionSource, entries: Iterable[ImportedTurn]) -> None:
        for written, run in groupby(entries, attrgetter("conversation")):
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
