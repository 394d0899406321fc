"""A file's open suggestions, and the edit that accepts or rejects some of them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.revision import Revision
from docedit.errors import UsageError
from docedit.history.edits import FileEdit
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.markdown.suggestions import Mark, grouped, joined_reasons, settled
from docedit.merger.validate import new_damage
from docedit.proposals.changes import ChangeGroup
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import ChangeOutcome
from docedit.storage.files import real_path
from docedit.text.counting import plural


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
        return joined_reasons(mark.reason for mark in self.marks)

    def changes_locked_text(self, accept: bool) -> bool:
        """A lock that is itself only suggested does not count."""
        document = self.document
        return any(
            lock.overlaps(document.span_to_clean(edit.span)) and not document.span_to_clean(mark.new).holds(lock)
            for lock in document.structure.locks
            for mark in self.marks
            for edit in mark.settling(accept)
        )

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


def settling(decisions: Decisions, changes_by_number: Mapping[int, int], name: str | None = None) -> FileProposal:
    """`changes_by_number` says which change of the operation each suggestion is. The run's own file has no `name`."""
    document, groups = decisions.document, []
    for suggestion, accept in decisions.decided():
        op, number = "accept" if accept else "reject", changes_by_number[suggestion.number]
        change = ChangeOutcome(number=number, op=op, line=suggestion.line, match="exact", file=name)
        groups.append(ChangeGroup(changes=(change,), edits=settled(document.text, suggestion.marks, accept)))
    return FileProposal.of_groups(decisions.path, document, groups)


def damage(file: FileProposal) -> tuple[Diagnostic, ...]:
    """As warnings: what this choice breaks, whether the suggestions that stay open are later accepted or rejected."""
    old = file.document
    new, found = old.revised(file.edit.after), dict[str, Diagnostic]()
    for accept in (True, False):
        before, after = old.settled(accept), new.settled(accept)
        for problem in new_damage(Revision.between(before, after), file.project) if before.text != after.text else ():
            if problem.kind != "new marker":
                found.setdefault(problem.message, replace(problem, severity="warning"))
    return tuple(found.values())


def rejected_edits(history: History, decisions: Sequence[Decisions]) -> Counter[int]:
    """By the id of each logged edit: how many of the suggestions that it wrote are now rejected."""

    @cache
    def written(id: int) -> dict[Path, FileEdit]:
        with history.read() as log:
            return {edit.path: edit for edit in log.edits(id)}

    counts = Counter[int]()
    for decided in decisions:
        path, text = real_path(decided.path), decided.document.text
        marks = (suggestion.marks[0] for suggestion, accept in decided.decided() if not accept)
        rejected = Counter(mark.span.of(text) for mark in marks if mark.kind != "comment")
        with history.read() as log:
            ids = log.edit_ids(path) if rejected else []
        for id in ids:
            if edit := written(id).get(path):
                before, after = (Document(raw, path.suffix).suggested for raw in (edit.before, edit.after))
                made = (after - before) & rejected
                counts[id] += made.total()
                rejected -= made
            if not rejected:
                break
    return +counts
