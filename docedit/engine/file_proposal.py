"""One file's part of a Proposal: a reply, merged into the document that it was written for."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, InstanceOf

from docedit.engine.changes import (
    ChangeGroup,
    Hold,
    beyond_their_lines,
    change_groups,
    file_edit,
    marker_outcome,
)
from docedit.engine.outcome import ChangeOutcome, MarkerOutcome
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply
from docedit.harness.task import Task
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.document import Document
from docedit.markdown.tidy import removal
from docedit.merger.merge import merge
from docedit.merger.problems import Problem
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.merger.rebase.left_behind import LeftBehind
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage
from docedit.text.changeset import ChangeSet, Span
from docedit.text.diff import between
from docedit.text.source import with_line_feeds


class Clashes(NamedTuple):
    """What typing has done to a file's changes."""

    # Those that clash with it, or that the author has made by hand.
    unfit: list[ChangeOutcome]
    clashing: list[ChangeOutcome]
    edited_markers: list[int]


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
    def of(cls, edit: FileEdit, name: str = "", in_code: bool = False) -> "FileProposal":
        """For a file that has no tasks."""
        document = Document(edit.base, edit.path.suffix, in_code)
        return cls(edit=edit, document=document, in_code=in_code, rules=Rules(name=name))

    def copy_with(self, **fields: Any) -> "FileProposal":
        return self.model_copy(update=fields)

    @property
    def path(self) -> Path:
        return self.edit.path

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

    @property
    def documents(self) -> list[Document]:
        return [self.document]

    def citing(self, facts: Iterable[str]) -> "FileProposal":
        return self.copy_with(citable=self.citable.union(facts))

    def with_text(self, text: str, limited: bool = True) -> "FileProposal":
        """What a reply, as a model wrote it, makes of the document."""
        try:
            return self.with_reply(decode_reply(text, limited))
        except BadReply as error:
            return self.with_bad_reply(f"the reply cannot be used: {error}")

    def with_reply(self, reply: Reply) -> "FileProposal":
        return self.copy_with(reply=address(reply, self.tasks), left_out=frozenset(), held={}, notes=()).merge()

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
        return changed.merge() if changed.rules != self.rules and matters and self.reply.operations else changed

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

    def amend(self, number: int, text: str) -> "FileProposal":
        return self.copy_with(reply=amended(self.reply, number, text)).merge()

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
        if edit and edit.before != self.edit.before and (self.reply.operations or self.groups):
            # An edit that is sound, and typing that is sound, may still be damage together.
            old, new = self.document.revised(edit.before), self.document.revised(edit.after)
            left_behind = LeftBehind(self.document, old)
            for group in self.groups:
                left_behind.check(group.edits, group.is_move)
            for problem in new_damage(old, new, between(old.text, new.text)):
                forced = self.rules.force and problem.severity == "error"
                # The markers were judged before, and a thread's new lines would look like a new one.
                if problem.severity != "warning" and problem.kind != "new marker" and not forced:
                    raise DoceditError(f"With what was typed meanwhile, the edit would do damage. {problem}")
        return self.copy_with(edit=edit)

    def clashes(self, current: str) -> Clashes:
        document, typing = self.document, Rebase(self.edit.base, current)
        left_behind = LeftBehind(document, document.revised(current))

        def carried(edits: ChangeSet, is_move: bool = False) -> ChangeSet | None:
            """None if they clash, and empty if the author has made them by hand."""
            with suppress(TypingClashError):
                left_behind.check(edits, is_move)
                return typing.carry(document.source.to_raw(edits))
            return None

        groups = ((group, carried(group.edits, group.is_move)) for group in self.groups if group.edits)
        results = [(change, edits) for group, edits in groups for change in group.changes]
        markers = (task.marker for task in self.tasks if task.marker)
        return Clashes(
            [change for change, edits in results if not edits],
            [change for change, edits in results if edits is None],
            [marker.number for marker in markers if not carried(removal(document.text, [marker.span]))],
        )

    def _without_clashes(self, current: str) -> "FileProposal":
        unfit, clashing, edited = self.clashes(current)
        others = for_the_same_markers(self.reply, self.rules.tasks, self.changes, clashing)
        held: dict[int, Hold] = dict.fromkeys(edited, "edited")
        notes = clash_notes(unfit, others)
        return self.copy_with(held=self.held | held, notes=(*self.notes, *notes))._without(unfit + others, "left out")

    def _without(self, changes: Sequence[ChangeOutcome], why: Hold) -> "FileProposal":
        """Leave out some changes, and any repeats of them. Their markers stay."""
        left_out = self.left_out | with_repeats(self.reply, {change.number for change in changes})
        held = self.held | {marker: why for change in changes for marker in change.markers}
        return self.copy_with(left_out=left_out, held=held).merge()

    def merge(self) -> "FileProposal":
        verdicts = self.reply.verdicts
        unfinished = {number for number, verdict in verdicts.items() if verdict.status not in ("done", "more")}
        operations = [operation for operation in self.reply.operations if operation.number not in self.left_out]
        merged = merge(self.document, operations, replace(self.rules, held=frozenset({*self.held, *unfinished})))
        if not merged.accepted:
            return self.refuse(*merged.problems)
        is_swept = self.rules.shown is not None and not self.rules.only_shown
        if is_swept and (unseen := list(beyond_their_lines(self.document, merged))):
            message = "the section goes on past the lines that were shown; quote the text to change instead"
            problems = [Problem("unseen", message, changes=(change.number,)) for change in unseen]
            changes = self.copy_with(groups=change_groups(merged)).changes
            others = for_the_same_markers(self.reply, self.rules.tasks, changes, unseen)
            rest = self._without(unseen + others, "left out") if self.rules.partial else None
            if rest is None or not rest.groups:
                return self.refuse(*merged.problems, *problems)
            return rest.copy_with(problems=(*problems, *rest.problems))
        markers = tuple(
            marker_outcome(
                marker,
                verdicts.get(marker.number),
                self.held.get(marker.number),
                merged,
                marker.number in self.rules.served,
            )
            if marker.number in self.rules.tasks
            else marker
            for marker in self.markers
        )
        edit = file_edit(self.edit.path, self.document, merged, markers)
        return self.copy_with(
            edit=edit, groups=change_groups(merged), markers=markers, problems=tuple(merged.problems), refused=False
        )


def amended(reply: Reply, number: int, text: str) -> Reply:
    """Give one change the author's own new text."""
    operations = []
    for operation in reply.operations:
        if operation.number == number:
            text = with_line_feeds(text)
            # Editors add a final newline of their own.
            if not (operation.content or operation.find).endswith("\n"):
                text = text.removesuffix("\n")
            operation = operation.copy_with(op="replace" if operation.op == "delete" else operation.op, content=text)
        operations.append(operation)
    return reply.copy_with(operations=tuple(operations))


def for_the_same_markers(
    reply: Reply, tasks: Collection[int], changes: Sequence[ChangeOutcome], unfit: Sequence[ChangeOutcome]
) -> list[ChangeOutcome]:
    """The other changes that name the markers of the `unfit` ones. Half of a marker's work may be worse than none."""
    named = {operation.number: operation.marker for operation in reply.operations}
    markers = {named[change.number] for change in unfit} & {*tasks}
    return [change for change in changes if named[change.number] in markers and change not in unfit]


def clash_notes(unfit: Sequence[ChangeOutcome], others: Sequence[ChangeOutcome]) -> list[str]:
    notes = [f"Change {change.number} is left out: you have typed in the same words." for change in unfit]
    return notes + [f"Change {change.number} is left out with the rest of its marker's work." for change in others]


def with_repeats(reply: Reply, numbers: Collection[int]) -> set[int]:
    unnumbered = {operation.number: operation.copy_with(number=0, reason="") for operation in reply.operations}
    named = {unnumbered[number] for number in numbers}
    return {number for number, operation in unnumbered.items() if operation in named}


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
