"""Turns a proposal's edits into suggestions: which marks go together, and what reason each gives."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from docedit.checks.links import newly_broken_within
from docedit.checks.revision import Revision
from docedit.history.edits import FileEdit
from docedit.markdown.document import Document
from docedit.markdown.suggestions import ACROSS_FILES, joined_reasons
from docedit.merger.suggest import MOST_SLIDE, CannotSuggestError, Piece, PieceLabel, as_suggestions
from docedit.merger.validate import new_damage
from docedit.proposals.changes import ChangeGroup, ChangePlaces, edits_of, reverts_by_owner
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import Span
from docedit.text.digest import digest
from docedit.text.groups import connected, group_of_each
from docedit.text.regex import lazy_regex

# A change with markup in it, or of a list's number, may be half of something.
_MARKUP = lazy_regex(r"[\n*_`~$<>\[\](){}|]|:::|\A[\d.]+\Z")
# Each costs two parses. Beyond this many, `accept` and `reject` only warn of a half.
_MOST_TRIED = 40
# In hex digits. Among 10,000 open groups, two share a name once in five million times.
_NAME_LENGTH = 12


def suggested(proposal: Proposal) -> Proposal:
    for edit in proposal.edits:
        if edit.old_path != edit.new_path:
            raise CannotSuggestError(f"{edit.path} would be created, moved or deleted; run without --suggest")
    reasons = _reasons(proposal)
    link_lines = defaultdict[str, set[int]](set)
    for link in proposal.links:
        link_lines[link.file].add(link.line)
    writers = [_FileSuggester(file, link_lines[file.name]) for file in proposal.files]
    groups = _Groups(proposal, writers)
    return proposal.copy_with(
        files=tuple(writer.file.copy_with(edit=writer.edit(reasons, groups)) for writer in writers)
    )


def _reasons(proposal: Proposal) -> dict[int, str]:
    """By change: its own reason, or the line of the summary that plainly belongs to it."""
    operations = {change.number: change for change in proposal.reply.operations}
    summary = list(dict.fromkeys(proposal.reply.summary))
    if len(summary) == len(operations):
        lines = dict(zip(sorted(operations), summary, strict=True))
    else:
        lines = dict.fromkeys(proposal.numbers[:1], joined_reasons(summary))
    return {number: change.reason or lines.get(number, "") for number, change in operations.items()}


def _firsts(ties: Sequence[Collection[int]]) -> dict[int, int]:
    """By change: the first of all those that it is tied to."""
    return {number: first for numbers in connected(ties) for first in [min(numbers)] for number in numbers}


def _has_only_new_marks(old: Document, new: Document) -> bool:
    return old.settling(accept=False).apply(old.text) == new.settling(accept=False).apply(new.text)


class _Groups:
    """Names the groups of one operation."""

    def __init__(self, proposal: Proposal, writers: Sequence["_FileSuggester"]) -> None:
        self._seed = digest(
            "".join(f"{file.rules.name}\0{file.edit.before}\0{file.edit.after}\0" for file in proposal.files)
        )
        shared = (owners for writer in writers for owners in writer.shared_owners()) if len(writers) > 1 else ()
        self._first = _firsts([*([number] for number in proposal.numbers), *shared])
        # By the first of the changes that share marks: their files, numbered.
        self._parts: dict[int, dict[Path, int]] = {}
        for edit in proposal.edits:
            for number in edit.reverts:
                parts = self._parts.setdefault(self._first[number], {})
                parts.setdefault(edit.path, len(parts) + 1)

    def name(self, tie: str) -> str:
        return digest(self._seed.hex() + tie).hex()[:_NAME_LENGTH]

    def across_files(self, number: int, path: Path) -> str:
        """What this file's marks of a change say of their group, if the change is in other files too."""
        first = self._first[number]
        parts = self._parts[first]
        return f"{self.name(str(first))}{ACROSS_FILES}, {parts[path]} of {len(parts)}" if len(parts) > 1 else ""


class _FileSuggester:
    def __init__(self, file: FileProposal, link_lines: set[int]) -> None:
        """`link_lines` are those of the new text on which a link has followed."""
        self.file, edit, self._link_lines = file, file.edit, link_lines
        revision = file.revision()
        self._old, self._new, self._changes = revision.old, revision.new, revision.changes
        self._places = ChangePlaces(
            {number: revert and self._new.source.to_plain(revert) for number, revert in edit.reverts.items()}
        )
        self._moves = {number for group in file.groups if group.is_move for number in group.numbers}

    def edit(self, reasons: dict[int, str], groups: _Groups) -> FileEdit:
        if self._new.marks and _has_only_new_marks(self._old, self._new):
            return self.file.edit
        changes, pieces = as_suggestions(self._old, self._changes, partial(self._labels, reasons, groups))
        edit = replace(self.file.edit, changes=self._old.source.to_raw(changes), shared_markers=())
        # Changes that share a mark are also undone together.
        tied = group_of_each(self._owners_of_text(pieces))
        owners = [{other for number in self.owners(piece) for other in tied.get(number, [number])} for piece in pieces]
        return replace(edit, reverts=dict.fromkeys(edit.reverts) | reverts_by_owner(edit, owners))

    def shared_owners(self) -> list[list[int]]:
        """For each mark, the changes in it. Neighbouring changes become one mark."""
        if len(self.file.edit.reverts) < 2:
            return []
        _, pieces = as_suggestions(self._old, self._changes, lambda pieces: [PieceLabel()] * len(pieces))
        return self._owners_of_text(pieces)

    def _owners_of_text(self, pieces: Sequence[Piece]) -> list[list[int]]:
        return [self.owners(piece) for piece in pieces if not self._removes_marker(piece)]

    def owners(self, piece: Piece) -> list[int]:
        """The numbers of the changes that it comes from."""
        at = sorted(self._places.touching(piece.new))
        if self._removes_marker(piece):
            return at
        # A mark may lie a little way from its change, and so take in the end of a move beside it.
        beside = sorted(self._places.touching(Span(piece.new.start - MOST_SLIDE, piece.new.end + MOST_SLIDE)))
        return [number for number in beside if not at or number in at or number in self._moves] + self._places.unplaced

    def _labels(self, reasons: dict[int, str], groups: _Groups, pieces: Sequence[Piece]) -> list[PieceLabel]:
        ties = self._ties(pieces, groups)
        sizes, explained, labels = Counter(ties), set[int](), []
        for piece, tie in zip(pieces, ties, strict=True):
            numbers = [] if self._removes_marker(piece) else [n for n in self.owners(piece) if n not in explained]
            explained.update(numbers)
            group = tie if ACROSS_FILES in tie else groups.name(self.file.rules.name + tie) if sizes[tie] > 1 else ""
            labels.append(PieceLabel(joined_reasons(reasons.get(number, "") for number in numbers), group))
        return labels

    def _ties(self, pieces: Sequence[Piece], groups: _Groups) -> list[str]:
        """A name for each piece, which is the same for those that depend on each other."""
        owners, ties = [self.owners(piece) for piece in pieces], []
        halves = self._halves()
        first = _firsts([halves, *self._owners_of_text(pieces)])
        # Each of these changes is one suggestion. A renamed heading goes with the links that follow it.
        undivided = halves | self._moves | self.file.laid_out
        for piece, numbers in zip(pieces, owners, strict=True):
            if self._new.lines.number(piece.new.start) in self._link_lines:
                undivided.update(numbers)
        for index, (piece, numbers) in enumerate(zip(pieces, owners, strict=True)):
            has_markup = _MARKUP.search(piece.old.of(self._old.text) + piece.new.of(self._new.text))
            if across := max((groups.across_files(number, self.file.path) for number in numbers), default=""):
                ties.append(across)
            elif self._removes_marker(piece) or not numbers:
                ties.append(f"piece {index}")
            elif has_markup or undivided.intersection(numbers):
                ties.append(f"change {first[numbers[0]]}")
            else:
                ties.append(f"piece {index}")
        # A marker goes with its change, if that is one suggestion.
        own_ties: dict[int, set[str]] = {}
        for piece, numbers, tie in zip(pieces, owners, ties, strict=True):
            for number in () if self._removes_marker(piece) else numbers:
                own_ties.setdefault(number, set()).add(tie)
        for index, piece in enumerate(pieces):
            served = {tie for number in owners[index] for tie in own_ties.get(number, ())}
            if len(served) == 1 and self._removes_marker(piece):
                ties[index] = served.pop()
        return ties

    def _halves(self) -> set[int]:
        """The changes that do damage alone, or whose absence does: the two ends of a wrapper, a column, a footnote."""
        # A move to another file is one suggestion anyway.
        document, groups = self.file.document, [group for group in self.file.groups if not group.changes[0].to_file]

        def count_damage(chosen: Sequence[ChangeGroup]) -> int:
            changes = edits_of(chosen, document.text)
            revision = Revision(document, document.revised(changes.apply(document.text)), changes)
            return len(new_damage(revision)) + len(newly_broken_within(revision))

        with_markup = [
            group
            for group in groups
            if any(_MARKUP.search(edit.text + edit.span.of(document.text)) for edit in group.edits.edits)
        ]
        if len(groups) == 1 or not 0 < len(with_markup) <= _MOST_TRIED:
            return set()
        in_all, halves = count_damage(groups), set[int]()
        for group in with_markup:
            if max(count_damage([group]), count_damage([other for other in groups if other is not group])) > in_all:
                halves.update(group.numbers)
        return halves

    def _removes_marker(self, piece: Piece) -> bool:
        rest = self._old.span_to_clean(piece.old).of(self._old.clean) + piece.new.of(self._new.text)
        return bool(self._old.markers_in(piece.old)) and not rest.strip()
