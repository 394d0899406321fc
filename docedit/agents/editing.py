"""The tools with which an agent uses the merger. None takes an instruction, which memory would record as the user's."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from docedit.agents import workspace
from docedit.agents.paging import Data, abridged, as_json, page_of
from docedit.agents.wording import message
from docedit.engine import reversal
from docedit.engine.apply import apply as apply_reply
from docedit.engine.job import Job
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply
from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER
from docedit.storage.files import MOST_BYTES, read_text

# Describes the difference between two texts, as `--json` does.
Diff = Callable[[str, str], list[dict[str, object]]]


class Editing:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        # Each file's instructions by number, as the agent last saw them.
        self._listed: dict[Path, dict[int, str]] = {}

    def list_markers(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        markers, faults = [], []
        for file in workspace.documents(path):
            try:
                document = _document(file)
            except DoceditError as error:
                faults.append(str(error))
                continue
            faults += [f"{file}: {unclosed}" for unclosed in document.unclosed]
            self._listed[file] = _instructions(document)
            markers += [
                {
                    "file": file.as_posix(),
                    "number": marker.number,
                    "line": marker.line,
                    "instruction": marker.instruction,
                    "waiting": marker.thread.waiting,
                    "locked": document.is_locked(marker),
                    "questions": marker.thread.unanswered,
                    "thread": [{"speaker": turn.speaker, "text": turn.text} for turn in marker.thread.turns],
                }
                for marker in document.markers
            ]
        return page_of("markers", markers, offset) | abridged({"faults": faults})

    def apply(self, file: str, reply: dict[str, Any] | str, dry_run: bool = False, partial: bool = False) -> Data:
        path, text = workspace.writable(file), reply if isinstance(reply, str) else as_json(reply)
        if len(text) > MOST_BYTES:
            raise DoceditError(message("reply_too_long"))
        with suppress(BadReply):
            self._check_numbers(path, decode_reply(text))
        outcome = apply_reply(path, text, Job(dry_run=dry_run, partial=partial, unprompted=True))
        diff = self._diff(outcome.before, outcome.after)
        return abridged(outcome.to_data() | {"diff": diff, "exit_status": outcome.exit_status})

    def undo(self, file: str, id: PositiveInt | None = None, change: PositiveInt | None = None) -> Data:
        path = workspace.writable(file)
        done, notes = reversal.undo(path, id, change)
        facts = {"file": str(path), "status": "undone", "written": done.written, "session": done.id}
        diff = self._diff(done.before, done.after)
        return abridged(facts | {"target": done.target, "changes": done.changes, "diff": diff, "notes": notes})

    def _check_numbers(self, path: Path, reply: Reply) -> None:
        """Markers are renumbered as they come and go, and a stale number would remove one that was not dealt with."""
        named = {*reply.verdicts, *(operation.marker for operation in reply.operations)}
        meant = {(number, words) for number, words in self._listed.get(path, {}).items() if number in named}
        if meant and not meant <= _instructions(_document(path)).items():
            raise DoceditError(message("renumbered", name=path))


def _document(path: Path) -> Document:
    raw = read_text(path)
    return Document(raw if OPENER.search(raw) else "", path.suffix)


def _instructions(document: Document) -> dict[int, str]:
    return {marker.number: marker.instruction for marker in document.markers}
