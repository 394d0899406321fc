"""One file's part of a Proposal: the document as it was read, its tasks, and the edit that a reply makes of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, InstanceOf

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import ProjectView
from docedit.checks.revision import Revision
from docedit.errors import DoceditError
from docedit.harness.reply import Verdict
from docedit.harness.task import Task
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.document import Document
from docedit.markdown.tidy import removal
from docedit.merger.merge import merge
from docedit.merger.operations import Operation
from docedit.merger.problems import Refused
from docedit.merger.rebase import LeftBehind, Rebase, TypingClashError
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage
from docedit.project.view import view_from
from docedit.proposals.changes import (
    ChangeGroup,
    Hold,
    beyond_their_lines,
    change_groups,
    file_edit,
    marker_outcome,
    reverts_by_owner,
)
from docedit.proposals.outcome import ChangeOutcome, MarkerOutcome
from docedit.text.changeset import ChangeSet
from docedit.value import Value


class Clashes(NamedTuple):
    """What typing has done to a file's changes."""

    # Those that clash with it, or that the author has made by hand.
    unfit: list[ChangeOutcome]
    clashing: list[ChangeOutcome]
    edited_markers: list[int]


class FileProposal(Value, frozen=True):
    """Its markers have the file's own numbers. See `Numbering`."""

    # The history stores these two, as the entry's texts.
    edit: InstanceOf[FileEdit] = Field(exclude=True)
    document: InstanceOf[Document] = Field(exclude=True)
    in_code: bool = False
    rules: Rules = Rules()
    groups: tuple[ChangeGroup, ...] = ()
    markers: tuple[MarkerOutcome, ...] = ()
    # The changes whose blocks have been laid out anew.
    laid_out: frozenset[int] = Field(default=frozenset(), exclude=True)

    @classmethod
    def of(cls, edit: FileEdit, name: str = "", in_code: bool = False) -> "FileProposal":
        """For a file that has no tasks."""
        document = Document(edit.base, edit.path.suffix, in_code)
        return cls(edit=edit, document=document, in_code=in_code, rules=Rules(name=name))

    @classmethod
    def of_groups(cls, path: Path, document: Document, groups: Sequence[ChangeGroup], name: str = "") -> "FileProposal":
        """For changes that docedit has placed itself, and that do not overlap."""
        owners = {edit: group.numbers for group in groups for edit in group.edits.edits}
        changes = ChangeSet.of(document.text, owners)
        edit = FileEdit.of(path, document.source.raw, document.source.to_raw(changes))
        edit = replace(edit, reverts=reverts_by_owner(edit, [owners[own] for own in changes.edits]))
        return cls(edit=edit, document=document, rules=Rules(name=name), groups=tuple(groups))

    def with_rules(self, **rules: Any) -> "FileProposal":
        return self.copy_with(rules=replace(self.rules, **rules))

    @property
    def path(self) -> Path:
        return self.edit.path

    @property
    def name(self) -> str:
        """Its path from the project's root."""
        return self.rules.name

    @property
    def project(self) -> ProjectView:
        return view_from(self.path)

    @property
    def tasks(self) -> list[Task]:
        return [
            Task(task.number, task.instruction, self.document.markers[task.number - 1], file=self.name)
            if task.line
            else Task(task.number, task.instruction, selection=self.rules.selection, file=self.name)
            for task in self.markers
            if task.number in self.rules.tasks
        ]

    @property
    def changes(self) -> list[ChangeOutcome]:
        return sorted((change for group in self.groups for change in group.changes), key=lambda change: change.number)

    def revision(self) -> Revision:
        """All that its edit does, over the text that it was last rebased on."""
        old = self.document.revised(self.edit.before)
        return Revision(old, old.revised(self.edit.after), old.source.to_plain(self.edit.changes))

    def unchanged(self) -> "FileProposal":
        markers = tuple(
            MarkerOutcome(number=marker.number, line=marker.line, instruction=marker.instruction, status="not done")
            if marker.number in self.rules.tasks
            else marker
            for marker in self.markers
        )
        return self.copy_with(edit=FileEdit.of(self.path, self.edit.base), groups=(), markers=markers)

    def merged(
        self, operations: Sequence[Operation], verdicts: Mapping[int, Verdict], held: Mapping[int, Hold]
    ) -> tuple["FileProposal", Sequence[Diagnostic]]:
        """With its own changes made, and what is wrong with them but does not stop them. Raises Refused."""
        unfinished = {number for number, verdict in verdicts.items() if verdict.status not in ("done", "more")}
        merged = merge(self.document, operations, replace(self.rules, held=frozenset({*held, *unfinished})))
        if not merged.accepted:
            raise Refused(merged.problems)
        if self.rules.shown is not None and (unseen := list(beyond_their_lines(self.document, merged))):
            message = "the section goes on past the lines that were shown; quote the text to change instead"
            raise Refused([Diagnostic("unseen", message, changes=(change.number,)) for change in unseen])
        markers = tuple(
            marker_outcome(
                marker, verdicts.get(marker.number), held.get(marker.number), merged, marker.number in self.rules.served
            )
            if marker.number in self.rules.tasks
            else marker
            for marker in self.markers
        )
        edit = file_edit(self.path, self.document, merged, markers)
        return self.copy_with(edit=edit, groups=change_groups(merged), markers=markers), merged.problems

    def rebase(self, texts: Texts, force: bool) -> "FileProposal":
        """Over the file as it is now. Raises TypingClashError."""
        if self.edit.old_path and not self.edit.base and not self.edit.is_unread and not texts.exists(self.path):
            # A new page is worked on as an empty one.
            created = replace(FileEdit.create(self.path, self.edit.after), reverts=dict.fromkeys(self.edit.reverts))
            return self.copy_with(edit=created) if self.edit else self
        edit = self.edit.rebase(texts)
        is_models = any(change.op not in ("accept", "reject") for change in self.changes)
        if edit and edit.before != self.edit.before and is_models:
            # An edit that is sound, and typing that is sound, may still be damage together.
            old, new = self.document.revised(edit.before), self.document.revised(edit.after)
            left_behind = LeftBehind(self.document, old)
            for group in self.groups:
                left_behind.check(group.edits, group.is_move)
            for problem in new_damage(Revision.between(old, new), self.project):
                # The markers were judged before, and a thread's new lines would look like a new one.
                if problem.blocks(force) and problem.kind != "new marker":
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
