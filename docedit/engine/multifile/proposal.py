"""The proposal of a run with `--with`: one reply, which lands in all its files or in none."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, InstanceOf

from docedit.engine.changes import Hold
from docedit.engine.file_proposal import FileProposal, address, amended, clash_notes, for_the_same_markers, with_repeats
from docedit.engine.multifile.assembly import Assembly
from docedit.engine.multifile.numbering import Numbering
from docedit.engine.multifile.pages import Lines
from docedit.engine.outcome import ChangeOutcome, MarkerOutcome, Outcome
from docedit.engine.proposal import Proposal
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply
from docedit.harness.task import Task
from docedit.history.edits import Texts
from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.merger.problems import Problem, Refused
from docedit.merger.rebase import TypingClashError
from docedit.project.folder import project_name, real_path
from docedit.project.reach import Reach


class MultiFileProposal(Proposal, frozen=True):
    """The first `homes` files hold the tasks. An instruction with no file of its own has a folder for its home."""

    # The project is not stored: it is where the history lies.
    reach: InstanceOf[Reach] = Field(exclude=True)
    texts: InstanceOf[Texts] = Field(exclude=True)
    homes: int
    # By name, the lines of each file that the model saw, or None for all of them. None where that is not known.
    shown: dict[str, Lines] | None = None
    whole_reply: Reply = Reply()
    left_out: frozenset[int] = frozenset()
    held: dict[int, Hold] = Field(default_factory=dict)
    force: bool = False
    partial: bool = False
    notes: tuple[str, ...] = ()

    def within(self, reach: Reach, own: Path) -> Self:
        """A stored proposal under the reach as it is now. The log is not trusted to say where its files are."""
        files = []
        for index, file in enumerate(self.without_reply().files):
            path = file.edit.path
            if path.is_dir() or real_path(path) == real_path(own) or reach.holds(real_path(path)):
                files.append(file.copy_with(rules=replace(file.rules, name=project_name(path, reach.project))))
            elif index < self.homes:
                raise DoceditError(f"This reply is also for {path}. Add that, or its folder, with --with.")
        return self.copy_with(reach=reach).with_files(files)

    def to_stored(self) -> dict[str, Any]:
        return super().to_stored() | {"places": self.reach.places, "protected": sorted(self.reach.protected)}

    @property
    def reply(self) -> Reply:
        return self.whole_reply

    @property
    def numbering(self) -> Numbering:
        return Numbering(self.files[: self.homes])

    @property
    def tasks(self) -> list[Task]:
        numbering = self.numbering
        return [
            replace(task, number=numbering.overall(index, task.number), file=file.rules.name)
            for index, file in enumerate(self.files[: self.homes])
            for task in file.tasks
        ]

    @property
    def markers(self) -> tuple[MarkerOutcome, ...]:
        numbering = self.numbering
        return tuple(
            marker.model_copy(
                update={
                    "number": numbering.overall(index, marker.number),
                    "file": file.rules.name if index else None,
                }
            )
            for index, file in enumerate(self.files[: self.homes])
            for marker in file.markers
        )

    @property
    def documents(self) -> list[Document]:
        return [file.document for file in self.files]

    def may_change(self, path: Path) -> bool:
        return self.reach.holds(path)

    def outcome(self, dry_run: bool = False) -> Outcome:
        outcome = super().outcome(dry_run).with_notes(*self.notes)
        summary = self.reply.summary if outcome.changes and not self.files[0].left_out else ()
        own = self.files[0].rules.name
        changes = tuple(one.model_copy(update={"file": None}) if one.file == own else one for one in outcome.changes)
        return outcome.copy_with(changes=changes, summary=summary, seen=None, reach=self.reach.places)

    # Replies

    def showing(self, shown: Mapping[str, Lines], files: Iterable[FileProposal]) -> Self:
        """Note what the model is shown, and hold on to the texts that it is shown from."""
        known = {file.rules.name for file in self.files}
        more = (file for file in files if file.rules.name not in known)
        return self.copy_with(shown=dict(shown), files=(*self.files, *more))

    def citing(self, facts: Iterable[str]) -> Self:
        return self.copy_with(files=(self.files[0].citing(facts), *self.files[1:]))

    def with_text(self, text: str, limited: bool = True, root: Path | None = None) -> Self:
        """`root` is the folder that the reply's paths start from, if that is not the project's."""
        try:
            reply = decode_reply(text, limited)
        except BadReply as error:
            return self.with_bad_reply(f"the reply cannot be used: {error}")
        if root and (folder := project_name(root, self.reach.project)) != ".":
            reply = reply.copy_with(operations=tuple(operation.under(folder) for operation in reply.operations))
        return self.with_reply(reply)

    def with_reply(self, reply: Reply) -> Self:
        return self.copy_with(whole_reply=address(reply, self.tasks), left_out=frozenset(), held={}, notes=())._merge()

    def with_bad_reply(self, reason: str, kind: str = "bad reply") -> Self:
        return self.without_reply().refuse(Problem(kind, reason))

    def without_reply(self) -> Self:
        existing = (file.without_reply() for file in self.files if file.edit.old_path)
        return self.copy_with(files=tuple(existing), whole_reply=Reply(), left_out=frozenset(), held={}, notes=())

    def with_rules(self, **rules: Any) -> Self:
        """`force` and `partial` hold for the reply as a whole."""
        changed = self.copy_with(**{name: rules.pop(name) for name in ("force", "partial") if name in rules})
        files = tuple(file.copy_with(rules=replace(file.rules, **rules)) for file in self.files)
        is_same = not rules and (changed.force, changed.partial) == (self.force, self.partial)
        return self if is_same else changed.with_files(files)

    def with_files(self, files: Sequence[FileProposal]) -> Self:
        changed = self.copy_with(files=tuple(files))
        return changed._merge() if self.reply.operations or self.reply.markers else changed

    def refuse(self, *problems: Problem) -> Self:
        """A file that was to be made has nothing left to say."""
        first, *others = (file.refuse() for file in self.files if file.edit.old_path)
        return self.copy_with(files=(first.refuse(*self.problems, *problems), *others))

    def without_idle_files(self) -> Self:
        """Files that were only read take no part in the operation, nor in its undo."""
        others = (file for file in self.files[self.homes :] if file.edit)
        return self.copy_with(files=(*self.files[: self.homes], *others))

    # Choosing

    def select(self, numbers: Collection[int]) -> Self:
        rejected = [change for step in self.steps() if not {*step.numbers} <= {*numbers} for change in step.changes]
        if not rejected:
            return self.copy_with(needs_review=False)
        listed = ", ".join(str(change.number) for change in rejected)
        note = f"You rejected {'change' if len(rejected) == 1 else 'changes'} {listed}."
        # What builds on a rejected change, such as an edit of a file that is not made, is left out with it.
        return self.copy_with(notes=(*self.notes, note), needs_review=False)._without(rejected, "rejected")

    def amend(self, number: int, text: str) -> Self:
        return self.copy_with(whole_reply=amended(self.reply, number, text))._merge()

    def rebase(self, texts: Texts) -> Self:
        try:
            return self._rebase(texts)
        except TypingClashError:
            if not self.partial:
                raise
            fitting = self._without_clashes(texts)
            if not fitting.changes:
                raise
            return fitting._rebase(texts)

    def _rebase(self, texts: Texts) -> Self:
        files = []
        for file in self.files:
            try:
                files.append(file if file.edit.path.is_dir() else file.rebase(texts))
            except TypingClashError as clash:
                raise TypingClashError(clash.line, clash.ours, clash.theirs, f"That is in {file.rules.name}.") from None
        return self.copy_with(files=tuple(files))

    def _without_clashes(self, texts: Texts) -> Self:
        unfit, clashing = list[ChangeOutcome](), list[ChangeOutcome]()
        held = dict(self.held)
        for index, file in enumerate(self.files):
            if file.edit and file.edit.old_path:
                found = file.clashes(texts.read(file.edit.path))
                unfit, clashing = unfit + found.unfit, clashing + found.clashing
                held |= {self.numbering.overall(index, task): "edited" for task in found.edited_markers}
        others = for_the_same_markers(self.reply, self.numbering.tasks, self.changes, clashing)
        others += (
            change for change in self.changes if clashing and change.op == "delete_file" and change not in others
        )
        notes = (*self.notes, *clash_notes(unfit, others))
        return self.copy_with(held=held, notes=notes)._without(unfit + others, "left out")

    def _without(self, changes: Sequence[ChangeOutcome], why: Hold) -> Self:
        # A file is not deleted while text that was to move out of it is still there.
        sources = {change.file for change in changes if change.to_file}
        changes = [*changes, *(one for one in self.changes if one.op == "delete_file" and one.file in sources)]
        left_out = self.left_out | with_repeats(self.reply, {change.number for change in changes})
        held = self.held | {marker: why for change in changes for marker in change.markers}
        return self.copy_with(left_out=left_out, held=held)._merge(lenient=True)

    def _merge(self, lenient: bool = False) -> Self:
        blank = self.without_reply()
        operations = [operation for operation in self.reply.operations if operation.number not in self.left_out]
        held, problems = dict(self.held), list[Problem]()
        while True:
            try:
                assembly = Assembly(blank.files, self.homes, self.reach, self.texts, self.shown, self.force)
                first, *others = assembly.carry_out(self.reply, operations, held)
                break
            except Refused as refusal:
                problems += refusal.problems
                unfit = _falling_together(operations, refusal.problems, by_task=not lenient)
            is_guarded = any(problem.kind == "out of reach" for problem in problems)
            if is_guarded or not unfit or not (lenient or (self.partial and len(unfit) < len(operations))):
                return self.copy_with(files=blank.files).refuse(*problems)
            problems += _left_out_with(unfit, problems)
            tasks = [task.number for task in self.tasks]
            stay = (task for change in unfit for task in ([change.marker] if change.marker else tasks))
            held = dict[int, Hold]((task, "left out") for task in stay) | held
            operations = [operation for operation in operations if operation not in unfit]
        left_out = {operation.number for operation in self.reply.operations} - {one.number for one in operations}
        files = (first.copy_with(problems=(*problems, *first.problems), left_out=frozenset(left_out)), *others)
        return (
            self.copy_with(files=files, left_out=frozenset(left_out), held=held)
            if lenient
            else self.copy_with(files=files)
        )


def _falling_together(operations: Sequence[Operation], problems: Sequence[Problem], by_task: bool) -> list[Operation]:
    """The faulty changes, the others of their tasks, and each deletion of a file, which may rely on any of them."""
    faulty = {number for problem in problems for number in problem.changes}
    tasks = {operation.marker for operation in operations if by_task and operation.number in faulty} - {None}
    return [
        operation
        for operation in operations
        if operation.number in faulty or operation.marker in tasks or (faulty and operation.op == "delete_file")
    ]


def _left_out_with(unfit: Sequence[Operation], problems: Sequence[Problem]) -> list[Problem]:
    blamed = {number for problem in problems for number in problem.changes}
    message = "it stands or falls with another change that was left out"
    return [Problem("marker", message, changes=(one.number,)) for one in unfit if one.number not in blamed]
