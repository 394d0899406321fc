"""Numbered changes over one or more files, with the rules that they were made under."""

import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel, Field, InstanceOf

from docedit.engine.changes import ChangeGroup, Hold, beyond_their_lines, change_groups, file_edit, marker_outcome
from docedit.engine.outcome import ChangeOutcome, MarkerOutcome, Outcome, Status
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply
from docedit.harness.task import Task
from docedit.history.edits import FileEdit, Texts
from docedit.history.records import EditKind
from docedit.markdown.document import Document
from docedit.markdown.tidy import removal
from docedit.merger.merge import merge
from docedit.merger.operations import FIELDS
from docedit.merger.problems import Problem
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage
from docedit.models.base import Usage
from docedit.text.changeset import ChangeSet, Span
from docedit.text.diff import between
from docedit.text.source import with_line_feeds


class FileProposal(BaseModel, frozen=True):
    """One file's part of a Proposal. Its `edit` is written as it stands; only a new choice merges `reply` again."""

    # The history stores these two, as the entry's texts.
    edit: InstanceOf[FileEdit] = Field(exclude=True)
    document: InstanceOf[Document] = Field(exclude=True)
    in_code: bool = False
    rules: Rules = Rules()
    # The ranges of lines that the model saw, where it did not see the whole document at once.
    seen: tuple[tuple[int, int], ...] | None = None
    # The numbers and addresses in the other files and the memories that the model saw.
    citable: frozenset[str] = frozenset()
    reply: Reply = Reply()
    left_out: frozenset[int] = frozenset()
    held: dict[int, Hold] = {}
    groups: tuple[ChangeGroup, ...] = ()
    markers: tuple[MarkerOutcome, ...] = ()
    problems: tuple[Problem, ...] = ()
    refused: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, edit: FileEdit) -> "FileProposal":
        """For an edit that no reply asked for, such as a file that is created or moved."""
        return cls(edit=edit, document=Document(edit.base, edit.path.suffix))

    def copy_with(self, **fields: Any) -> "FileProposal":
        return self.model_copy(update=fields)

    @property
    def tasks(self) -> list[Task]:
        return [
            Task(task.number, task.instruction, self.document.markers[task.number - 1])
            if task.line
            else Task(task.number, task.instruction, selection=self.rules.selection)
            for task in self.markers
            if task.number in self.rules.tasks
        ]

    @property
    def changes(self) -> list[ChangeOutcome]:
        return sorted((change for group in self.groups for change in group.changes), key=lambda change: change.number)

    def with_text(self, text: str, limited: bool = True) -> "FileProposal":
        """What a reply, as a model wrote it, makes of the document."""
        try:
            return self.with_reply(decode_reply(text, limited))
        except BadReply as error:
            return self.with_bad_reply(f"the reply cannot be used: {error}")

    def with_reply(self, reply: Reply) -> "FileProposal":
        return self.copy_with(reply=address(reply, self.tasks), left_out=frozenset(), held={}, notes=())._merge()

    def with_bad_reply(self, reason: str, kind: str = "bad reply") -> "FileProposal":
        return self.without_reply().refuse(Problem(kind, reason))

    def without_reply(self) -> "FileProposal":
        return self.refuse().copy_with(reply=Reply(), left_out=frozenset(), held={}, notes=(), refused=False)

    def with_seen(self, spans: Sequence[Span]) -> "FileProposal":
        """Note that the model is shown only these stretches of the document's plain text."""
        seen = tuple(map(self.document.lines.range, spans))
        return self.copy_with(seen=seen).with_rules(shown=tuple(map(self.document.span_to_clean, spans)))

    def with_rules(self, **rules: Any) -> "FileProposal":
        changed = self.copy_with(rules=replace(self.rules, **rules))
        matters = self.problems or changed.rules.scope != self.rules.scope
        return changed._merge() if changed.rules != self.rules and matters and self.reply.operations else changed

    def refuse(self, *problems: Problem) -> "FileProposal":
        markers = tuple(
            MarkerOutcome(number=marker.number, line=marker.line, instruction=marker.instruction, status="not done")
            if marker.number in self.rules.tasks
            else marker
            for marker in self.markers
        )
        edit = FileEdit.of(self.edit.path, self.edit.base)
        return self.copy_with(edit=edit, groups=(), markers=markers, problems=problems, refused=True)

    def select(self, numbers: Collection[int]) -> "FileProposal":
        """Keep these changes, and reject the others. A group is kept only if all of it is."""
        rejected = {number for number in self.edit.reverts if number not in numbers}
        if not rejected:
            return self
        if not self.reply.operations:
            return self.copy_with(edit=FileEdit.of(self.edit.path, self.edit.base), groups=())
        changes = [change for group in self.groups if rejected & set(group.numbers) for change in group.changes]
        listed = ", ".join(str(change.number) for change in changes)
        note = f"You rejected {'change' if len(changes) == 1 else 'changes'} {listed}."
        return self.copy_with(notes=(*self.notes, note))._without(changes, "rejected")

    def editable_text(self, group: ChangeGroup) -> str | None:
        """The new text that `amend` replaces, if the group has exactly one."""
        operation = next(operation for operation in self.reply.operations if operation.number == group.numbers[0])
        if len(group.changes) > 1:
            return None
        if operation.op == "delete":
            return operation.find
        return operation.content if "content" in FIELDS[operation.op] else None

    def amend(self, number: int, text: str) -> "FileProposal":
        """Give one change the author's own new text."""
        operations = []
        for operation in self.reply.operations:
            if operation.number == number:
                text = with_line_feeds(text)
                # Editors add a final newline of their own.
                if not (operation.content or operation.find).endswith("\n"):
                    text = text.removesuffix("\n")
                operation = operation.copy_with(
                    op="replace" if operation.op == "delete" else operation.op, content=text
                )
            operations.append(operation)
        return self.copy_with(reply=self.reply.copy_with(operations=tuple(operations)))._merge()

    def rebase(self, texts: Texts) -> "FileProposal":
        """Over the file as it is now. A clash with typing raises, unless the rules say to keep what fits."""
        try:
            return self._rebase(texts)
        except TypingClashError:
            if not self.rules.partial or not self.reply.operations:
                raise
            fitting = self._without_clashes(texts.read(self.edit.path))
            if not fitting.groups:
                raise
            return fitting._rebase(texts)

    def _rebase(self, texts: Texts) -> "FileProposal":
        edit = self.edit.rebase(texts)
        if edit and edit.before != self.edit.before and self.reply.operations:
            # An edit that is sound, and typing that is sound, may still be damage together.
            old, new = self.document.revised(edit.before), self.document.revised(edit.after)
            for problem in new_damage(old, new, between(old.text, new.text)):
                forced = self.rules.force and problem.severity == "error"
                # The markers were judged before, and a thread's new lines would look like a new one.
                if problem.severity != "warning" and problem.kind != "new marker" and not forced:
                    raise DoceditError(f"With what was typed meanwhile, the edit would do damage. {problem}")
        return self.copy_with(edit=edit)

    def _without_clashes(self, current: str) -> "FileProposal":
        document, typing = self.document, Rebase(self.edit.base, current)

        def carried(edits: ChangeSet) -> ChangeSet | None:
            """None if they clash, and empty if the author has made them by hand."""
            with suppress(TypingClashError):
                return typing.carry(document.source.to_raw(edits))
            return None

        results = [(change, carried(group.edits)) for group in self.groups for change in group.changes]
        unfit = [change for change, edits in results if not edits]
        others = self._for_the_same_markers([change for change, edits in results if edits is None])
        held: dict[int, Hold] = {
            task.number: "edited"
            for task in self.tasks
            if task.marker and not carried(removal(document.text, [task.marker.span]))
        }
        notes = [f"Change {change.number} is left out: you have typed in the same words." for change in unfit]
        notes += [f"Change {change.number} is left out with the rest of its marker's work." for change in others]
        return self.copy_with(held=self.held | held, notes=(*self.notes, *notes))._without(unfit + others, "left out")

    def _for_the_same_markers(self, changes: Sequence[ChangeOutcome]) -> list[ChangeOutcome]:
        """The other changes that name the markers of these. Half of a marker's work may be worse than none."""
        named = {operation.number: operation.marker for operation in self.reply.operations}
        markers = {named[change.number] for change in changes} & self.rules.tasks
        return [change for change in self.changes if named[change.number] in markers and change not in changes]

    def _without(self, changes: Sequence[ChangeOutcome], why: Hold) -> "FileProposal":
        """Leave out some changes, and any repeats of them. Their markers stay."""
        numbers = {change.number for change in changes}
        unnumbered = {operation.number: operation.copy_with(number=0, reason="") for operation in self.reply.operations}
        dropped = {unnumbered[number] for number in numbers}
        left_out = self.left_out | {number for number, operation in unnumbered.items() if operation in dropped}
        held = self.held | {marker: why for change in changes for marker in change.markers}
        return self.copy_with(left_out=left_out, held=held)._merge()

    def _merge(self) -> "FileProposal":
        verdicts = self.reply.verdicts
        unfinished = {number for number, verdict in verdicts.items() if verdict.status not in ("done", "more")}
        operations = [operation for operation in self.reply.operations if operation.number not in self.left_out]
        merged = merge(self.document, operations, replace(self.rules, held=frozenset({*self.held, *unfinished})))
        if not merged.accepted:
            return self.refuse(*merged.problems)
        if self.rules.shown is not None and (unseen := list(beyond_their_lines(self.document, merged))):
            message = "the section goes on past the lines that were shown; quote the text to change instead"
            problems = [Problem("unseen", message, changes=(change.number,)) for change in unseen]
            others = self.copy_with(groups=change_groups(merged))._for_the_same_markers(unseen)
            rest = self._without(unseen + others, "left out") if self.rules.partial else None
            if rest is None or not rest.groups:
                return self.refuse(*merged.problems, *problems)
            return rest.copy_with(problems=(*problems, *rest.problems))
        markers = tuple(
            marker_outcome(marker, verdicts.get(marker.number), self.held.get(marker.number), merged)
            if marker.number in self.rules.tasks
            else marker
            for marker in self.markers
        )
        edit = file_edit(self.edit.path, self.document, merged, markers)
        return self.copy_with(
            edit=edit, groups=change_groups(merged), markers=markers, problems=tuple(merged.problems), refused=False
        )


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
    # Why the run broke off. The files then hold whatever was finished.
    error: str | None = Field(default=None, exclude=True)
    # None where no model had a part.
    transcript: InstanceOf[Transcript] | None = Field(default=None, exclude=True)

    def copy_with(self, **fields: Any) -> "Proposal":
        return self.model_copy(update=fields)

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
        changes = tuple(change for file in files for change in file.changes)
        markers = tuple(marker for file in files for marker in file.markers)
        problems = tuple(problem for file in files for problem in file.problems)
        # The model's summary would claim the changes that were left out.
        left_out = any(file.left_out for file in files)
        numbers = {change.number for change in changes}
        left_out |= any(problem.changes and numbers.isdisjoint(problem.changes) for problem in problems)
        status = _status(markers)
        if changes or any(file.edit and not file.reply.markers for file in files):
            status = "proposed" if dry_run else "done"
        return Outcome(
            file=str(files[0].edit.path),
            status=status,
            model=transcript.model,
            summary=tuple(line for file in files for line in file.reply.summary if changes and not left_out),
            changes=changes,
            markers=markers,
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

    @classmethod
    def load(cls, stored: Mapping[str, Any], edits: Sequence[FileEdit]) -> "Proposal":
        """From what `model_dump` gave, and the edits that the history kept beside that."""
        files = [
            file | {"edit": edit, "document": Document(edit.base, edit.path.suffix, file["in_code"])}
            for file, edit in zip(stored["files"], edits, strict=True)
        ]
        return cls.model_validate({**stored, "files": files})


def address(reply: Reply, tasks: Sequence[Task]) -> Reply:
    """Give questions or an answer that name no marker to the task that they most likely belong to."""
    general = reply.general
    if general is None or not tasks:
        return reply
    reply = reply.copy_with(questions=(), answer="")
    if reply.operations and general.status == "answered":
        return reply.copy_with(summary=(*reply.summary, general.reply))
    busy = {operation.marker for operation in reply.operations} | set(reply.verdicts)
    free = [task for task in tasks if task.number not in busy] or tasks
    asking = (task for task in free if general.status == "answered" and task.authors_words.rstrip()[-1:] in "?？؟")
    verdict = general.model_copy(update={"marker": next(asking, free[0]).number})
    return reply.copy_with(markers=(*reply.markers, verdict))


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
