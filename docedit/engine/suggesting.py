"""Turns a proposal's edits into suggestions: which marks go together, and what reason each gives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from docedit.engine.changes import ChangeGroup, edits_of
from docedit.engine.file_proposal import FileProposal
from docedit.engine.proposal import Proposal
from docedit.engine.suggestions import reverts_by_owner
from docedit.history.edits import FileEdit
from docedit.markdown.document import Document
from docedit.markdown.suggestions import ACROSS_FILES
from docedit.merger.suggest import MOST_SLIDE, CannotSuggestError, Label, Piece, as_suggestions
from docedit.merger.validate import new_damage
from docedit.text.changeset import ChangeSet, Span
from docedit.text.digest import digest
from docedit.text.regex import lazy_regex

# A change with markup in it, or of a list's number, may be half of something.
_MARKUP = lazy_regex(r"[\n*_`~$<>\[\](){}|]|:::|\A[\d.]+\Z")
# Each costs two parses. Beyond this many, `accept` and `reject` only warn of a half.
_MOST_TRIED = 40


def suggested(proposal: Proposal) -> Proposal:
    for edit in proposal.edits:
        if edit.old_path != edit.new_path:
            raise CannotSuggestError(f"{edit.path} would be created, moved or deleted; run without --suggest")
    in_files = Counter(number for edit in proposal.edits for number in edit.reverts)
    spanning = {number for number, count in in_files.items() if count > 1}
    reasons = _reasons(proposal)
    seed = "".join(digest(edit.after).hex() for edit in proposal.edits)
    files = (file.copy_with(edit=_suggested_edit(file, reasons, spanning, seed)) for file in proposal.files)
    return proposal.copy_with(files=tuple(files))


def _reasons(proposal: Proposal) -> dict[int, str]:
    """By change: its own reason, or the line of the summary that plainly belongs to it."""
    operations = {change.number: change for change in proposal.reply.operations}
    summary = list(dict.fromkeys(proposal.reply.summary))
    if len(summary) == len(operations):
        lines = dict(zip(sorted(operations), summary, strict=True))
    else:
        lines = dict.fromkeys(proposal.numbers[:1], " ".join(summary))
    return {number: change.reason or lines.get(number, "") for number, change in operations.items()}


def _suggested_edit(file: FileProposal, reasons: dict[int, str], spanning: set[int], seed: str) -> FileEdit:
    edit = file.edit
    old, new = file.document.revised(edit.before), file.document.revised(edit.after)
    if new.marks and _has_only_new_marks(old, new):
        return edit
    reverts = {number: new.source.to_plain(revert) for number, revert in edit.reverts.items() if revert}
    labeller = _Labeller(file, old, new, reverts, spanning, seed)
    changes, pieces = as_suggestions(old, old.source.to_plain(edit.changes), partial(labeller.labels, reasons))
    edit = replace(edit, changes=old.source.to_raw(changes), shared_markers=())
    owners = [labeller.owners(piece) for piece in pieces]
    return replace(edit, reverts=dict.fromkeys(edit.reverts) | reverts_by_owner(edit, owners))


def _has_only_new_marks(old: Document, new: Document) -> bool:
    return old.settling(accept=False).apply(old.text) == new.settling(accept=False).apply(new.text)


class _Labeller:
    def __init__(
        self,
        file: FileProposal,
        old: Document,
        new: Document,
        reverts: dict[int, ChangeSet],
        spanning: set[int],
        seed: str,
    ) -> None:
        self._file, self._old, self._new = file, old, new
        self._reverts, self._spanning, self._seed = reverts, spanning, seed

    def owners(self, piece: Piece) -> list[int]:
        """The numbers of the changes that it comes from."""
        for reach in (0,) if self._removes_marker(piece) else (0, MOST_SLIDE):
            near = Span(piece.new.start - reach, piece.new.end + reach)
            if numbers := [number for number, revert in self._reverts.items() if revert.indexes_near(near)]:
                return numbers
        return []

    def labels(self, reasons: dict[int, str], pieces: Sequence[Piece]) -> list[Label]:
        ties = self._ties(pieces)
        sizes, explained, labels = Counter(ties), set[int](), []
        for piece, tie in zip(pieces, ties, strict=True):
            numbers = [] if self._removes_marker(piece) else [n for n in self.owners(piece) if n not in explained]
            explained.update(numbers)
            name = digest(self._seed + tie).hex()[:4]
            group = name + ACROSS_FILES if tie.startswith("across") else name if sizes[tie] > 1 else ""
            labels.append(Label(" ".join(dict.fromkeys(reasons.get(number, "") for number in numbers)), group))
        return labels

    def _ties(self, pieces: Sequence[Piece]) -> list[str]:
        """A name for each piece, which is the same for those that depend on each other."""
        halves, ties = self._halves(), []
        moves = {change.number for change in self._file.changes if change.op in ("move", "move_section")}
        owners = [self.owners(piece) for piece in pieces]
        for index, (piece, numbers) in enumerate(zip(pieces, owners, strict=True)):
            has_markup = _MARKUP.search(piece.old.of(self._old.text) + piece.new.of(self._new.text))
            if spanning := self._spanning.intersection(numbers):
                ties.append(f"across {min(spanning)}")
            elif self._removes_marker(piece) or not numbers:
                ties.append(f"{self._file.edit.path} piece {index}")
            elif halves.intersection(numbers):
                ties.append("halves")
            else:
                ties.append(f"change {numbers[0]}" if has_markup or moves.intersection(numbers) else f"piece {index}")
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
        document, groups = self._file.document, self._file.groups

        def count_damage(chosen: Sequence[ChangeGroup]) -> int:
            changes = edits_of(chosen, document.text)
            return len(new_damage(document, document.revised(changes.apply(document.text)), changes))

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
