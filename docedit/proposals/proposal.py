"""Numbered changes over one or more files, with the rules that they were made under."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import Field, InstanceOf

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.losses.findings import Finding
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply
from docedit.harness.task import Task
from docedit.history.edits import FileEdit, Texts
from docedit.history.records import EditKind
from docedit.merger.operations import FIELDS, Operation
from docedit.merger.problems import Refused
from docedit.merger.rebase import TypingClashError
from docedit.merger.rules import Rules
from docedit.models.base import Usage
from docedit.project.reach import Reach
from docedit.proposals.assembly import Assembly
from docedit.proposals.changes import Hold, Step, preview
from docedit.proposals.file import FileProposal
from docedit.proposals.numbering import Numbering
from docedit.proposals.outcome import ChangeOutcome, LinkOutcome, MarkerOutcome, Outcome, Status
from docedit.text.changeset import joined
from docedit.value import Value

# Ranges of lines, or None for the whole file.
Lines = tuple[tuple[int, int], ...] | None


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
    # What the loss guard found, by all that decides it.
    losses: dict[object, list[Diagnostic]] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)


class Proposal(Value, frozen=True):
    """One operation, not yet written. It lands in all its files or in none, and its changes are numbered across them.

    Its edits are written as they stand. Only a new choice, or a new rule, merges the reply again.
    """

    kind: EditKind
    # The first `task_files` hold the tasks. An instruction that was given for no one file has a folder as its file.
    files: tuple[FileProposal, ...]
    task_files: int = 1

    # What a reply may change. None is the first file alone.
    reach: InstanceOf[Reach] | None = Field(default=None, exclude=True)
    # The files that the author unticked. Links that follow never write them.
    withheld: tuple[Path, ...] = Field(default=(), exclude=True)
    # By name, the lines of each file that the model saw. None where it saw everything, or that is not known.
    shown: dict[str, Lines] | None = None
    # The numbers and addresses in all else that the model saw.
    citable: frozenset[str] = frozenset()
    force: bool = False
    partial: bool = False
    # It is written as suggestions; a loss is an error.
    suggest: bool = False
    strict: bool = False
    # Whether each address that would die gets a redirect, where the site keeps any.
    redirects: bool = Field(default=True, exclude=True)
    # It comes from a small model, and nobody has looked at it yet.
    needs_review: bool = False

    reply: Reply = Reply()
    # The changes that were rejected or clash with typing, and the tasks that stay open because of that.
    left_out: frozenset[int] = frozenset()
    held: dict[int, Hold] = Field(default_factory=dict)
    problems: tuple[Diagnostic, ...] = ()
    # Those of the second reading, or None if there was none.
    findings: tuple[Finding, ...] | None = None
    refused: bool = False
    notes: tuple[str, ...] = ()
    # For an answer or an append: the (question, answer) pairs that it writes.
    answers: tuple[tuple[str, str], ...] = ()
    # Those that were rewritten, once links have followed.
    links: tuple[LinkOutcome, ...] = Field(default=(), exclude=True)
    # Why the run broke off. The files then hold whatever was finished.
    error: str | None = Field(default=None, exclude=True)
    # None where no model had a part.
    transcript: InstanceOf[Transcript] | None = Field(default=None, exclude=True)
    # Where the other files that a reply names are read.
    texts: InstanceOf[Texts] = Field(default_factory=Texts, exclude=True)

    @property
    def path(self) -> Path:
        """The file or folder that the run was asked for."""
        return self.files[0].path

    @property
    def edits(self) -> tuple[FileEdit, ...]:
        return tuple(file.edit for file in self.files)

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(sorted({number for edit in self.edits for number in edit.reverts}))

    @property
    def changes(self) -> list[ChangeOutcome]:
        """A move between two files is one change."""
        changes = {change.number: change for file in reversed(self.files) for change in file.changes}
        return [changes[number] for number in sorted(changes)]

    @property
    def numbering(self) -> Numbering:
        return Numbering(self.files[: self.task_files])

    @property
    def tasks(self) -> list[Task]:
        numbering = self.numbering
        return [
            replace(task, number=numbering.overall(index, task.number))
            for index, file in enumerate(self.files[: self.task_files])
            for task in file.tasks
        ]

    @property
    def markers(self) -> tuple[MarkerOutcome, ...]:
        numbering = self.numbering
        return tuple(
            marker.copy_with(number=numbering.overall(index, marker.number), file=file.name if index else None)
            for index, file in enumerate(self.files[: self.task_files])
            for marker in file.markers
        )

    def may_change(self, path: Path) -> bool:
        """Whether links may be rewritten in a file that the proposal does not edit."""
        return self.reach is not None and self.reach.holds(path)

    @property
    def _marker_tasks(self) -> set[int]:
        """An instruction is not among them: all of a reply is for it, so nothing could ever be kept."""
        return {task.number for task in self.tasks if task.marker}

    def outcome(self, dry_run: bool = False) -> Outcome:
        """The account of this proposal, if it is written as it stands."""
        own, transcript = self.files[0].name, self.transcript or Transcript()
        changes = tuple(change.copy_with(file=None) if change.file == own else change for change in self.changes)
        numbers, markers = {change.number for change in changes}, self.markers
        # The model's summary would claim the changes that were left out.
        unfit = any(problem.changes and numbers.isdisjoint(problem.changes) for problem in self.problems)
        status = _status(markers)
        if changes or (any(self.edits) and not self.reply.markers):
            status = "proposed" if dry_run else "done"
        return Outcome(
            file=str(self.path),
            status=status,
            model=transcript.model,
            summary=self.reply.summary if changes and not self.left_out and not unfit else (),
            changes=changes,
            markers=markers,
            links=self.links,
            problems=self.problems,
            notes=tuple(dict.fromkeys([*transcript.notes, *self.notes])),
            sent=tuple(transcript.sent),
            memories=tuple(f"{id}: {text}" for id, text in transcript.memories.items()),
            seen=self.shown.get(own) if self.shown and not self.reach else None,
            reach=self.reach.places if self.reach else (),
            suggested=bool(self.suggest and changes),
            tokens=transcript.tokens,
            calls=transcript.calls,
            repair_rounds=transcript.repair_rounds,
            seconds=round(time.monotonic() - transcript.started, 2),
            edits=tuple(edit for edit in self.edits if edit),
        )

    # Replies

    def with_text(self, text: str, limited: bool = True, folder: str = ".") -> "Proposal":
        """What a reply, as a model wrote it, makes of the files. Its paths start from `folder` in the project."""
        try:
            reply = decode_reply(text, limited)
        except BadReply as error:
            return self.with_bad_reply(f"the reply cannot be used: {error}")
        if folder != ".":
            reply = reply.copy_with(operations=tuple(operation.under(folder) for operation in reply.operations))
        return self.with_reply(reply)

    def with_reply(self, reply: Reply) -> "Proposal":
        return self.without_reply().copy_with(reply=reply.addressed_to(self.tasks))._merge()

    def with_bad_reply(self, reason: str, kind: str = "bad reply") -> "Proposal":
        return self.without_reply().refuse(Diagnostic(kind, reason))

    def without_reply(self) -> "Proposal":
        return self._unchanged().copy_with(reply=Reply(), left_out=frozenset(), held={}, notes=())

    def with_leniency(self, force: bool, partial: bool) -> "Proposal":
        changed = self.copy_with(force=force, partial=partial)
        # Force also lets a `replace_all` into generated text.
        matters = (self.problems or force) and self.reply.operations and (force, partial) != (self.force, self.partial)
        return changed._merge() if matters else changed

    def with_files(self, files: Iterable[FileProposal]) -> "Proposal":
        changed = self.copy_with(files=tuple(files))
        return changed._merge() if self.reply.operations or self.reply.markers else changed

    def refuse(self, *problems: Diagnostic) -> "Proposal":
        """Nothing of it is written. The problems are added to those that it has."""
        return self._unchanged().copy_with(problems=(*self.problems, *problems), refused=True)

    def without_idle_files(self) -> "Proposal":
        """Files that were only read take no part in the operation, nor in its undo."""
        others = (file for file in self.files[self.task_files :] if file.edit)
        return self.copy_with(files=(*self.files[: self.task_files], *others))

    # Choosing among the changes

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

    def amend(self, number: int, text: str) -> "Proposal":
        """Give one change the author's own new text."""
        operations = (old.with_content(text) if old.number == number else old for old in self.reply.operations)
        return self.copy_with(reply=self.reply.copy_with(operations=tuple(operations)))._merge()

    def select(self, numbers: Collection[int]) -> "Proposal":
        """The author's choice: keep these changes, and reject the others. A group is kept only if all of it is."""
        groups = (group for file in self.files for group in file.groups if not {*group.numbers} <= {*numbers})
        rejected = {change.number: change for group in groups for change in group.changes}
        if not rejected:
            return self.copy_with(needs_review=False)
        note = f"You rejected {'change' if len(rejected) == 1 else 'changes'} {', '.join(map(str, rejected))}."
        return self.copy_with(notes=(*self.notes, note), needs_review=False)._without([*rejected.values()], "rejected")

    def rebase(self, texts: Texts) -> "Proposal":
        """Over the files as they are now. A clash with typing raises, unless what fits is to be kept."""
        try:
            return self._rebase(texts)
        except TypingClashError:
            fitting = self._without_clashes(texts) if self.partial and self.reply.operations else None
            if not fitting or not fitting.changes:
                raise
            return fitting._rebase(texts)

    def _rebase(self, texts: Texts) -> "Proposal":
        files = []
        for file in self.files:
            try:
                files.append(file if file.path.is_dir() else file.rebase(texts, self.force))
            except TypingClashError as clash:
                place = f"That is in {file.name}." if self.reach else ""
                raise TypingClashError(clash.line, clash.ours, clash.theirs, place) from None
        return self.copy_with(files=tuple(files))

    def _without_clashes(self, texts: Texts) -> "Proposal":
        unfit, clashing, held = dict[int, ChangeOutcome](), set[int](), dict(self.held)
        for index, file in enumerate(self.files):
            if file.edit and file.edit.old_path:
                found = file.clashes(texts.read(file.path))
                unfit |= {change.number: change for change in found.unfit}
                clashing |= {change.number for change in found.clashing}
                held |= {self.numbering.overall(index, task): "edited" for task in found.edited_markers}
        dependent = _dependent_operations(self.reply.operations, clashing, self._marker_tasks)
        others = [change for change in self.changes if change.number in dependent and change.number not in unfit]
        notes = [f"Change {number} is left out: you have typed in the same words." for number in unfit]
        notes += (f"Change {change.number} is left out with the rest of its marker's work." for change in others)
        return self.copy_with(held=held, notes=(*self.notes, *notes))._without([*unfit.values(), *others], "left out")

    def _without(self, changes: Sequence[ChangeOutcome], why: Hold) -> "Proposal":
        """Leave out some changes, any repeats of them, and what builds on them. Their markers stay."""
        # A file is not deleted while text that was to move out of it is still there.
        sources = {change.file for change in changes if change.to_file}
        changes = [*changes, *(other for other in self.changes if other.op == "delete_file" and other.file in sources)]
        numbers = {change.number for change in changes}
        # A repeat was dropped, so it is no change of its own. It may name its marker or its file in another way.
        kept = {change.number for change in self.changes} - numbers
        forms = {one.number: one.unnumbered().copy_with(marker=None, file="") for one in self.reply.operations}
        alike = {form for number, form in forms.items() if number in numbers}
        left_out = {number for number, form in forms.items() if form in alike and number not in kept}
        held = self.held | {marker: why for change in changes for marker in change.markers}
        return self.copy_with(left_out=self.left_out | left_out, held=held)._merge(drops_dependents=True)

    def _unchanged(self) -> "Proposal":
        """A file that was to be made has nothing left to say, unless a task is for it."""
        others = (file for file in self.files[self.task_files :] if file.edit.old_path)
        files = tuple(file.unchanged() for file in (*self.files[: self.task_files], *others))
        return self.copy_with(files=files, problems=(), refused=False)

    def _rules_of(self, file: FileProposal) -> Rules:
        """With several files, only text that was shown may change. In one file, so may text that a change names."""
        lines = None if self.shown is None else self.shown.get(file.name, ())
        document, shown = file.document, None
        if lines is not None:
            spans = joined(document.lines.span(first, last) for first, last in lines)
            is_whole = self.reach and spans == [(0, len(document.text))]
            shown = None if is_whole else tuple(map(document.span_to_clean, spans))
        only_shown = shown is not None and self.reach is not None
        return replace(
            file.rules,
            shown=shown,
            only_shown=only_shown,
            force=self.force,
            all_problems=self.partial,
            project=file.project,
        )

    def _merge(self, drops_dependents: bool = False) -> "Proposal":
        """All or nothing, unless it is `partial`. With `drops_dependents`, a change that no longer fits is left out."""
        unchanged, tasks = self._unchanged(), self.numbering.tasks
        operations = [operation for operation in self.reply.operations if operation.number not in self.left_out]
        held, problems = dict(self.held), list[Diagnostic]()
        while True:
            assembly = Assembly(unchanged.files, self.task_files, self.reach, self.texts, self._rules_of)
            try:
                files, warnings = assembly.carry_out(operations, self.reply.verdicts, held)
                break
            except Refused as refusal:
                problems += refusal.problems
                blamed = {number for problem in refusal.problems for number in problem.changes}
            unfit = _dependent_operations(operations, blamed, () if drops_dependents else self._marker_tasks)
            may_go_on = drops_dependents or (self.partial and len(unfit) < len(operations))
            # A reply that strays beyond the reach that it was told of is not trusted with the rest.
            has_strayed = self.reach and any(problem.kind == "out of reach" for problem in problems)
            if has_strayed or not unfit or not may_go_on:
                return unchanged.refuse(*problems)
            for operation in (operation for operation in operations if operation.number in unfit):
                if operation.number not in blamed:
                    message = "another change was left out, and they stand or fall together"
                    problems.append(Diagnostic("marker", message, changes=(operation.number,)))
                # A marker stays if a change that may be its own is left out.
                for task in [operation.marker] if operation.marker in tasks else tasks:
                    held.setdefault(task, "left out")
            operations = [operation for operation in operations if operation.number not in unfit]
        merged = unchanged.copy_with(files=tuple(files), problems=(*problems, *warnings))
        if not drops_dependents:
            return merged
        left_out = {operation.number for operation in self.reply.operations} - {kept.number for kept in operations}
        return merged.copy_with(left_out=frozenset(left_out), held=held)


def _dependent_operations(operations: Sequence[Operation], faulty: set[int], tasks: Collection[int]) -> set[int]:
    """The faulty changes; each deletion of a file, which may rely on any; and the others for the same `tasks`.

    Half of a task's work may be worse than none.
    """
    markers = {operation.marker for operation in operations if operation.number in faulty}.intersection(tasks)
    return {
        operation.number
        for operation in operations
        if operation.number in faulty or operation.marker in markers or (faulty and operation.op == "delete_file")
    }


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
