"""Numbered changes over one or more files, with the rules that they were made under."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, InstanceOf

from docedit.engine.changes import (
    Step,
    preview,
)
from docedit.engine.file_proposal import (
    FileProposal,
)
from docedit.engine.outcome import ChangeOutcome, LinkOutcome, MarkerOutcome, Outcome, Status
from docedit.harness.reply import Reply
from docedit.history.edits import FileEdit, Texts
from docedit.history.records import EditKind
from docedit.markdown.document import Document
from docedit.merger.operations import FIELDS
from docedit.merger.problems import Problem
from docedit.models.base import Usage


@dataclass
class Transcript:
    """What passed between docedit and the model, and what it cost."""

    model: str | None = None
    # The other files that were sent, and the memories by id.
    sent: list[str] = field(default_factory=list)
    memories: dict[str, str] = field(default_factory=dict)
    replies: list[str] = field(default_factory=list)
    # What the author said on sending changes back, and what that adds to the instruction of each task.
    remarks: list[str] = field(default_factory=list)
    additions: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    tokens: Usage = field(default_factory=Usage)
    calls: int = 0
    repair_rounds: int = 0
    # A run sends its losses back to the model only once.
    asked_about_losses: bool = False
    started: float = field(default_factory=time.monotonic)


class Proposal(BaseModel, frozen=True):
    """One operation, not yet written. Changes are numbered across all its files."""

    kind: EditKind
    files: tuple[FileProposal, ...]
    # It comes from a small model, and nobody has looked at it yet.
    needs_review: bool = False
    # It is written as suggestions; a loss is an error.
    suggest: bool = False
    strict: bool = False
    # For an answer or an append: the (question, answer) pairs that it writes.
    answers: tuple[tuple[str, str], ...] = ()
    # The files that the author unticked. Links that follow never write them. This is not stored.
    withheld: tuple[Path, ...] = Field(default=(), exclude=True)
    # Those that were rewritten, once links have followed.
    links: tuple[LinkOutcome, ...] = Field(default=(), exclude=True)
    # Why the run broke off. The files then hold whatever was finished.
    error: str | None = Field(default=None, exclude=True)
    # None where no model had a part.
    transcript: InstanceOf[Transcript] | None = Field(default=None, exclude=True)

    def copy_with(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    @property
    def path(self) -> Path:
        """The file or folder that the run was asked for."""
        return self.files[0].edit.path

    @property
    def reply(self) -> Reply:
        return self.files[0].reply

    @property
    def changes(self) -> list[ChangeOutcome]:
        """A move between two files is one change."""
        changes = {change.number: change for file in self.files for change in file.changes}
        return [changes[number] for number in sorted(changes)]

    @property
    def markers(self) -> tuple[MarkerOutcome, ...]:
        return tuple(marker for file in self.files for marker in file.markers)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(problem for file in self.files for problem in file.problems)

    def may_change(self, path: Path) -> bool:
        """Whether links may be rewritten in a file that the proposal does not edit."""
        return False

    def steps(self) -> list[Step]:
        steps: dict[tuple[int, ...], Step] = {}
        for file in self.files:
            for group in file.groups:
                earlier = steps.get(group.numbers, Step(group.changes, ())).edits
                steps[group.numbers] = Step(group.changes, (*earlier, preview(file.edit, file.document, group)))
        return list(steps.values())

    def editable_text(self, step: Step) -> str | None:
        """The new text that `amend` replaces, if the step has exactly one."""
        operation = next(operation for operation in self.reply.operations if operation.number == step.numbers[0])
        if len(step.changes) > 1:
            return None
        if operation.op == "delete":
            return operation.find
        return operation.content if "content" in FIELDS[operation.op] else None

    def without_idle_files(self) -> Self:
        return self

    @property
    def edits(self) -> tuple[FileEdit, ...]:
        return tuple(file.edit for file in self.files)

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(sorted({number for edit in self.edits for number in edit.reverts}))

    @property
    def refused(self) -> bool:
        return any(file.refused for file in self.files)

    def select(self, numbers: Collection[int]) -> "Proposal":
        """The author's choice: keep these changes, and reject the others."""
        return self.copy_with(files=tuple(file.select(numbers) for file in self.files), needs_review=False)

    def amend(self, number: int, text: str) -> "Proposal":
        files = (file.amend(number, text) if number in file.edit.reverts else file for file in self.files)
        return self.copy_with(files=tuple(files))

    def with_files(self, files: Sequence[FileProposal]) -> Self:
        return self.copy_with(files=tuple(files))

    def with_rules(self, **rules: Any) -> "Proposal":
        return self.copy_with(files=tuple(file.with_rules(**rules) for file in self.files))

    def rebase(self, texts: Texts) -> "Proposal":
        return self.copy_with(files=tuple(file.rebase(texts) for file in self.files))

    def refuse(self, *problems: Problem) -> "Proposal":
        """Nothing of it is written. The problems are added to those that it has."""
        first, *others = self.files
        files = (first.refuse(*first.problems, *problems), *(file.refuse(*file.problems) for file in others))
        return self.copy_with(files=files)

    def outcome(self, dry_run: bool = False) -> Outcome:
        """The account of this proposal, if it is written as it stands."""
        files, transcript = self.files, self.transcript or Transcript()
        changes, markers, problems = tuple(self.changes), self.markers, self.problems
        # The model's summary would claim the changes that were left out.
        left_out = any(file.left_out for file in files)
        numbers = {change.number for change in changes}
        left_out |= any(problem.changes and numbers.isdisjoint(problem.changes) for problem in problems)
        status = _status(markers)
        if changes or any(file.edit and not file.reply.markers for file in files):
            status = "proposed" if dry_run else "done"
        return Outcome(
            file=str(self.path),
            status=status,
            model=transcript.model,
            summary=tuple(line for file in files for line in file.reply.summary if changes and not left_out),
            changes=changes,
            markers=markers,
            links=self.links,
            problems=problems,
            notes=tuple(dict.fromkeys([*transcript.notes, *(note for file in files for note in file.notes)])),
            sent=tuple(transcript.sent),
            memories=tuple(f"{id}: {text}" for id, text in transcript.memories.items()),
            seen=files[0].seen,
            suggested=bool(self.suggest and changes),
            tokens=transcript.tokens,
            calls=transcript.calls,
            repair_rounds=transcript.repair_rounds,
            seconds=round(time.monotonic() - transcript.started, 2),
            edits=tuple(edit for edit in self.edits if edit),
        )

    def to_stored(self) -> dict[str, Any]:
        return self.model_dump()

    @classmethod
    def load(cls, stored: Mapping[str, Any], edits: Sequence[FileEdit]) -> Self:
        """From what `to_stored` gave, and the edits that the history kept beside that."""
        files = [
            file | {"edit": edit, "document": Document(edit.base, edit.path.suffix, file["in_code"])}
            for file, edit in zip(stored["files"], edits, strict=True)
        ]
        return cls.model_validate({**stored, "files": files})


def _status(markers: Sequence[MarkerOutcome]) -> Status:
    """Of a run that changes none of the document's own text."""
    statuses = {marker.status for marker in markers}
    if any(marker.questions for marker in markers):
        return "asking"
    if "answered" in statuses:
        return "answered"
    if "rejected" in statuses:
        return "rejected"
    # An instruction from the command line may well find nothing to change, but a marker is left standing.
    undone = any(marker.status in ("declined", "not done") and marker.line for marker in markers)
    return "not done" if undone else "nothing to do"
