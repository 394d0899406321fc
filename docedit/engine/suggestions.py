"""A file's open suggestions, and the proposal that accepts or rejects some of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from docedit.engine.changes import ChangeGroup
from docedit.engine.file_proposal import FileProposal
from docedit.engine.outcome import ChangeOutcome
from docedit.engine.proposal import Proposal
from docedit.errors import UsageError
from docedit.history.edits import FileEdit, Texts
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.markdown.suggestions import ACROSS_FILES, Mark, grouped, settled
from docedit.merger.problems import Problem
from docedit.merger.validate import new_damage
from docedit.project.files import markdown_files
from docedit.project.folder import find_project
from docedit.storage.files import real_path
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.counting import plural
from docedit.text.diff import between
from docedit.text.source import Source

# How far back the edit that made a rejected suggestion is sought.
_MOST_ENTRIES = 50


@dataclass(frozen=True)
class Suggestion:
    """The marks that are accepted or rejected together."""

    # From 1, in the order of the text.
    number: int
    line: int
    marks: Sequence[Mark]
    document: Document

    @property
    def kind(self) -> str:
        kinds = {mark.kind for mark in self.marks if not self.removes_marker(mark)} or {"deletion"}
        if len(kinds) == 1:
            return kinds.pop()
        return "move" if self._is_move else "substitution"

    @property
    def reason(self) -> str:
        return " ".join(dict.fromkeys(mark.reason for mark in self.marks if mark.reason))

    def removes_marker(self, mark: Mark) -> bool:
        return mark.kind == "deletion" and bool(re.fullmatch(r"\W*/@.*@/\W*", mark.old.of(self.document.text), re.S))

    def to_json(self) -> dict[str, Any]:
        text, lines = self.document.text, self.document.lines
        parts = [
            {"line": lines.number(mark.span.start), "old": mark.old.of(text), "new": mark.new.of(text)}
            for mark in self.marks
        ]
        return {"number": self.number, "line": self.line, "kind": self.kind, "reason": self.reason, "parts": parts}

    @property
    def _is_move(self) -> bool:
        text = self.document.text
        # A list item that moves gets another number.
        sides = [(mark.kind, re.findall(r"[^\W\d]+", mark.old.of(text) + mark.new.of(text))) for mark in self.marks]
        return any(kind == "deletion" and words and ("insertion", words) in sides for kind, words in sides)


def suggestions_in(document: Document) -> list[Suggestion]:
    groups = enumerate(grouped(document.text, document.marks), 1)
    return [Suggestion(number, document.lines.number(marks[0].span.start), marks, document) for number, marks in groups]


@dataclass(frozen=True)
class Decisions:
    """For some of one text's suggestions, by number: True to accept, and False to reject."""

    path: Path
    document: Document
    accepted: Mapping[int, bool]

    def decided(self) -> Iterator[tuple[Suggestion, bool]]:
        self.document.check_suggestions(f"{self.path}: ")
        found = suggestions_in(self.document)
        for number, accept in sorted(self.accepted.items()):
            if not 0 < number <= len(found):
                count = plural(len(found), "suggestion")
                raise UsageError(f"{self.path} has {count}, and none is number {number}. See `docedit suggestions`.")
            yield found[number - 1], accept


def propose_settling(decisions: Sequence[Decisions], texts: Texts) -> Proposal:
    files = [_settling(decided) for decided in (*decisions, *_other_ends(decisions, texts))]
    accepts = any(accept for decided in decisions for accept in decided.accepted.values())
    return Proposal(kind="accept" if accepts else "reject", files=tuple(files))


def _settling(decisions: Decisions) -> FileProposal:
    document, groups = decisions.document, []
    for suggestion, accept in decisions.decided():
        op = "accept" if accept else "reject"
        change = ChangeOutcome(number=suggestion.number, op=op, line=suggestion.line, match="exact")
        groups.append(ChangeGroup(changes=(change,), edits=settled(document.text, suggestion.marks, accept)))
    owners = {edit: group.numbers[0] for group in groups for edit in group.edits.edits}
    changes = ChangeSet.of(document.text, owners)
    edit = FileEdit.of(decisions.path, document.source.raw, document.source.to_raw(changes))
    edit = replace(edit, reverts=reverts_by_owner(edit, [(owners[own],) for own in changes.edits]))
    return FileProposal(edit=edit, document=document, groups=tuple(groups), problems=_damage(document, edit))


def _damage(old: Document, edit: FileEdit) -> tuple[Problem, ...]:
    """As warnings: what this choice breaks, whether the suggestions that stay open are later accepted or rejected."""
    new, found = old.revised(edit.after), dict[str, Problem]()
    for accept in (True, False):
        before, after = old.settled(accept), new.settled(accept)
        for problem in new_damage(before, after, between(before.text, after.text)) if before.text != after.text else ():
            if problem.kind != "new marker":
                found.setdefault(problem.message, replace(problem, severity="warning"))
    return tuple(found.values())


def reverts_by_owner(edit: FileEdit, owners: Sequence[Sequence[int]]) -> dict[int, ChangeSet | None]:
    """`owners` has the numbers of the changes behind each of the edit's own edits."""
    inverse = edit.changes.invert(edit.before)
    reverts: dict[int, list[Edit]] = {}
    for revert, numbers in zip(inverse.edits, owners, strict=True):
        for number in numbers:
            reverts.setdefault(number, []).append(revert)
    return {number: ChangeSet(inverse.length, tuple(edits)) for number, edits in reverts.items()}


def _other_ends(decisions: Sequence[Decisions], texts: Texts) -> Iterator[Decisions]:
    """A suggestion that spans files, such as a move, is settled in all of them."""
    verdicts = {
        mark.group: accept
        for decided in decisions
        for suggestion, accept in decided.decided()
        for mark in suggestion.marks
        if mark.group.endswith(ACROSS_FILES)
    }
    known = {real_path(decided.path) for decided in decisions}
    for path in markdown_files(find_project(decisions[0].path)) if verdicts else ():
        if real_path(path) not in known and any(group in texts.read(path) for group in verdicts):
            document = Document(texts.read(path), path.suffix)
            marks = ((found.number, mark) for found in suggestions_in(document) for mark in found.marks)
            if accepted := {number: verdicts[mark.group] for number, mark in marks if mark.group in verdicts}:
                yield Decisions(path, document, accepted)


def rejected_edits(history: History, decisions: Decisions) -> dict[int, list[int]]:
    """By the id of each logged edit that wrote a suggestion which is now rejected: those suggestions' numbers."""
    text = decisions.document.text
    rejected = {
        suggestion.number: suggestion.marks[0].span.of(text)
        for suggestion, accept in decisions.decided()
        if not accept and suggestion.kind != "comment"
    }
    found: dict[int, list[int]] = {}
    entries = [entry for entry in history.entries(decisions.path) if entry.kind in ("process", "apply")]
    for entry in reversed(entries[-_MOST_ENTRIES:] if rejected else []):
        with history.read() as log:
            edits = log.edits(entry.id) if entry.in_force else []
        for edit in edits:
            before, after = Source(edit.before).text, Source(edit.after).text
            for number in [number for number, mark in rejected.items() if after.count(mark) > before.count(mark)]:
                found.setdefault(entry.id, []).append(number)
                del rejected[number]
    return found
