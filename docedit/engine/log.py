"""What the history's entries say, in the same words at the terminal, to an agent and on the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from docedit.engine.stored import load_proposal
from docedit.history.edits import FileEdit
from docedit.history.records import Entry, Session
from docedit.history.store import History
from docedit.history.undo import redoable
from docedit.markdown.markers import candidates
from docedit.markdown.tidy import removal
from docedit.merger.rebase import Rebase
from docedit.proposals.diff import diff_json
from docedit.proposals.outcome import Outcome, Remedy
from docedit.text.changeset import ChangeSet, Edit

_LONGEST_GIST = 70


class PlacedChanges(NamedTuple):
    """An edit's groups of changes over `text`, by their numbers.

    Each leads to the other side: back for a written edit, and forward for a proposed one.
    """

    text: str
    groups: dict[tuple[int, ...], ChangeSet]

    def located_in(self, text: str) -> dict[tuple[int, ...], list[Edit]]:
        """Over a later, plain text. A group that the author has typed over is left out, as are marker removals."""
        typing = Rebase(self.text, text)
        located = {numbers: _without_markers(typing.locate(edits)) for numbers, edits in self.groups.items()}
        return {numbers: edits for numbers, edits in located.items() if edits}


@dataclass(frozen=True)
class LogEntry:
    """An entry of the log. What is stored with it is read on first use."""

    entry: Entry
    _history: History
    # The entries that it was listed with, oldest first.
    _listed: Sequence[Entry]

    @cached_property
    def session(self) -> Session:
        """Empty for an undo or a redo."""
        with self._history.read() as log:
            return log.session(self.entry.id) or Session()

    @cached_property
    def edits(self) -> list[FileEdit]:
        """What it wrote."""
        with self._history.read() as log:
            return log.edits(self.entry.id) if self.entry.written else []

    @cached_property
    def outcome(self) -> Outcome | None:
        if not self.session.outcome:
            return None
        entry, outcome = self.entry, Outcome.model_validate(self.session.outcome)
        # The outcome was logged just before the write; only the history knows whether that happened.
        if outcome.written and not entry.written:
            outcome = Outcome(file=outcome.file, status="failed", error="The write did not happen.")
        return outcome.after_undoing(entry.undone_changes).copy_with(session=entry.id)

    @property
    def state(self) -> str:
        if self.entry.written or not self.outcome:
            return self.entry.state
        if self.outcome.cancelled:
            return "cancelled"
        return self.outcome.status if self.outcome.status in ("failed", "proposed", "rejected") else self.entry.state

    @property
    def gist(self) -> str:
        if self.entry.target:
            return describe_target(self.entry.target, self.entry.changes)
        texts = self.session.instructions or [answer for _, answer in self.session.questions]
        if self.entry.kind in ("move", "rename") and self.outcome:
            texts = [
                f"to {change.to_file}" if change.to_file else f"line {change.line}" for change in self.outcome.changes
            ]
        words = " ".join("; ".join(texts).split())
        return words if len(words) <= _LONGEST_GIST else words[:_LONGEST_GIST] + "…"

    @property
    def is_redoable(self) -> bool:
        return self.entry in redoable(self._listed)

    @property
    def remedy(self) -> Remedy | None:
        """How its saved proposal may still be applied, if that could do any good."""
        same_reply = self._ids_with_saved_reply
        if same_reply is None or not self.outcome:
            return None
        return None if any(later.entry.id in same_reply for later in self._later_in_force()) else self.outcome.remedy

    @property
    def applied_as(self) -> "LogEntry | None":
        """The last entry that wrote its saved proposal, or tried to."""
        same_reply = self._ids_with_saved_reply or ()
        later = (entry for entry in reversed(self._listed) if entry.id > self.entry.id and entry.id in same_reply)
        tries = (LogEntry(entry, self._history, self._listed) for entry in later if entry.kind == "apply")
        return next((logged for logged in tries if logged.state != "proposed"), None)

    @property
    def awaits_answers(self) -> bool:
        """Whether the model asked about an instruction, and no later run has given that again with answers."""
        asked = [task for task in self.outcome.markers if task.questions and not task.line] if self.outcome else []
        if not asked or self.state in ("failed", "cancelled"):
            return False
        later = (LogEntry(entry, self._history, self._listed) for entry in self._listed if entry.id > self.entry.id)
        given = (text for run in later if run.state not in ("failed", "cancelled") for text in run.session.instructions)
        return not any(text.startswith(asked[0].instruction) for text in given)

    @property
    def appended(self) -> list[int]:
        """The markers whose answers have been appended to the document."""
        answered = [marker for marker in self.outcome.markers if marker.status == "answered"] if self.outcome else []
        appends = [later.session for later in self._later_in_force() if answered and later.entry.kind == "append"]
        return [
            marker.number
            for marker in answered
            for session in appends
            if (marker.instruction, marker.message) in session.questions
        ]

    @property
    def edited_paths(self) -> list[Path]:
        """Every path that undoing it would write or remove."""
        return [path for edit in self.edits if edit for path in (edit.old_path, edit.new_path) if path]

    def edit_of(self, path: Path) -> FileEdit | None:
        """What it wrote to the file at this real path."""
        return dict(zip(self.entry.paths, self.edits, strict=False)).get(path)

    def placed_changes(self, path: Path) -> PlacedChanges:
        """Its changes to one file, for a review in that file's text."""
        if not self.entry.written:
            file = next(
                file for file in load_proposal(self._history, self.entry.id, path).files if file.edit.path == path
            )
            return PlacedChanges(
                file.document.text, {tuple(sorted(group.numbers)): group.edits for group in file.groups}
            )
        edit = self.edit_of(path) or FileEdit.of(path, "")
        groups: dict[ChangeSet, tuple[int, ...]] = {}
        for number, revert in sorted(edit.reverts.items()):
            if revert:
                groups[revert] = (*groups.get(revert, ()), number)
        return PlacedChanges(edit.after, {numbers: revert for revert, numbers in groups.items()})

    def to_json(self) -> dict[str, Any]:
        entry = self.entry
        return {
            "id": entry.id,
            "file": str(entry.paths[0]),
            "files": list(map(str, entry.paths)),
            "run": entry.run,
            "time": entry.time.isoformat(),
            "kind": entry.kind,
            "state": entry.state,
            "target": entry.target,
            "model": self.session.model,
            "instructions": self.session.instructions,
        }

    @cached_property
    def _ids_with_saved_reply(self) -> set[int] | None:
        """None if it saved no reply."""
        reply = None if self.entry.written else self._history.saved_reply(self.entry.id)
        if reply is None:
            return None
        with self._history.read() as log:
            return log.ids_with_reply(reply)

    def _later_in_force(self) -> list["LogEntry"]:
        later = (entry for entry in self._listed if entry.id > self.entry.id and entry.in_force)
        return [LogEntry(entry, self._history, self._listed) for entry in later]


@dataclass(frozen=True)
class Reversal:
    """An undo or a redo of edit `target`: of the numbered `changes`, or of all of it if there are none."""

    file: str
    status: Literal["undone", "redone"]
    # None if the files already read that way. Nothing is then written or logged.
    session: int | None
    target: int
    changes: tuple[int, ...]
    edits: Sequence[FileEdit]
    # The edit was made in an editor's buffer, and has not reached the disk.
    is_unsaved: bool = False

    @property
    def headline(self) -> str:
        subject = describe_target(self.target, self.changes)
        if self.session:
            return f"{subject} {self.status}"
        if self.is_unsaved:
            return f"{subject} is not saved, so the file is untouched; undo it in the editor, or save it first"
        return f"{subject} is not {self.status}: the file already read that way, and is untouched"

    def to_report(self) -> dict[str, Any]:
        """As `--json` and the MCP tools give it."""
        facts = {name: getattr(self, name) for name in ("file", "status", "session", "target", "changes")}
        return facts | {"written": bool(self.session), "diff": diff_json(self.edits)}


def describe_target(target: int, changes: Sequence[int]) -> str:
    if not changes:
        return f"edit {target}"
    return f"{'change' if len(changes) == 1 else 'changes'} {', '.join(map(str, changes))} of edit {target}"


def _without_markers(edits: list[Edit]) -> list[Edit]:
    shown = []
    for edit in edits:
        text = removal(edit.text, [found.span for found in candidates(edit.text) if found.closed]).apply(edit.text)
        if text == edit.text or edit.start < edit.end or text.strip():
            shown.append(edit._replace(text=text))
    return shown
