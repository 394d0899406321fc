"""The difference between two texts, as people and programs are shown it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from docedit.history.clashes import around_shared_words
from docedit.history.edits import FileEdit as FileEdit
from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER, candidates
from docedit.markdown.tidy import removal
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.diff import Hunk, between, differing_parts, hunks
from docedit.text.source import Source
from docedit.text.words import WORD

# A passage that keeps less than this share of its words is shown as replaced whole.
_LEAST_KEPT = 0.25
# A deleted page counts as merged into a page that gains this share of its pairs of words.
_LEAST_MERGED = 0.5


class ChangedPassage(NamedTuple):
    """Changed lines, starting at `line` of the old text."""

    line: int
    old: str
    new: str


class MovedText(NamedTuple):
    """`text` stood at `line` of the old text, and now stands at `new_line` of the new one."""

    line: int
    new_line: int
    text: str


def diff_json(edits: Sequence[FileEdit], named: bool = False) -> list[dict[str, object]]:
    """Where an operation has several files, each passage names its own."""
    found: list[dict[str, object]] = []
    for edit in edits:
        old, new = _lines(edit.before), _lines(edit.after)
        file = {"file": str(edit.path)} if named or len(edits) > 1 else {}
        found += [_passage(old, new, hunk, hunk.old_start)._asdict() | file for hunk in hunks(old, new)]
    return found


def as_accepted(edit: FileEdit) -> FileEdit:
    """What an edit that writes suggestions proposes. A diff of CriticMarkup itself is hard to read."""
    before, after = (Document(text, edit.path.suffix).settled(accept=True).text for text in (edit.before, edit.after))
    return FileEdit.of(edit.path, before, between(before, after)) if before != after else edit


def merged_into(deleted: FileEdit, edits: Sequence[FileEdit]) -> Path | None:
    """The page that takes most of a deleted one's text, whether that is moved or written anew."""

    def pairs(text: str) -> Counter[tuple[str, str]]:
        return Counter(pairwise(WORD.findall(text)))

    lost = pairs(deleted.before)
    gains = {edit.new_path: (lost & (pairs(edit.after) - pairs(edit.before))).total() for edit in edits}
    best = max(gains, key=gains.__getitem__)
    return best if gains[best] and gains[best] >= _LEAST_MERGED * lost.total() else None


def line_counts(edit: FileEdit) -> tuple[int, int]:
    """Lines added and removed."""
    found = hunks(Source(edit.before).text.splitlines(), Source(edit.after).text.splitlines())
    return sum(hunk.new_end - hunk.new_start for hunk in found), sum(hunk.old_end - hunk.old_start for hunk in found)


def moves_and_passages(before: str, after: str) -> list[MovedText | ChangedPassage]:
    """In the order of the old text. A change inside moved text is a passage of its own."""
    old, new = _lines(before), _lines(after)
    # The old lines' indexes, as they stand once the moves are made.
    order = list(range(len(old)))
    moves = []
    for move, anchor in _find_moves(old, new):
        moved = range(move.old_start, move.old_end)
        moves.append(MovedText(move.old_start + 1, move.new_start + 1, "".join(old[index] for index in moved)))
        order = [index for index in order if index not in moved]
        place = order.index(anchor) if anchor < len(old) else len(order)
        order[place:place] = moved
    old = [old[index] for index in order]
    passages = [
        _passage(old, new, hunk, order[hunk.old_start] if hunk.old_start < len(old) else len(old))
        for hunk in hunks(old, new)
    ]
    if moves:
        # The blank lines around a moved block go with it.
        passages = [passage for passage in passages if passage.old.split() != passage.new.split()]
    return sorted([*moves, *passages], key=lambda found: found.line)


def word_edits(passage: ChangedPassage) -> ChangeSet:
    """From the passage's old text to its new one."""
    # A removed marker is set apart first, or it would make a small edit beside it look like a rewrite.
    markers = [] if OPENER.search(passage.new) else [found.span for found in candidates(passage.old) if found.closed]
    tidy = removal(passage.old, markers)
    old = tidy.apply(passage.old)
    edits = []
    for part in differing_parts(old, passage.new):
        removed = part.span.of(old)
        for gap in around_shared_words(removed, part.text, _LEAST_KEPT):
            edits.append(_without_shared_space(gap.span.of(removed), gap.text).shifted(part.start + gap.start))
    return tidy.compose(ChangeSet.of(old, edits))


def _without_shared_space(old: str, new: str) -> Edit:
    head = len(commonprefix([old[: len(old) - len(old.lstrip())], new]))  # noqa: RUF071
    old, new = old[head:], new[head:]
    tail = len(commonprefix([old[len(old.rstrip()) :][::-1], new[::-1]]))  # noqa: RUF071
    return Edit(head, head + len(old) - tail, new[: len(new) - tail])


def _find_moves(old: list[str], new: list[str]) -> Iterator[tuple[Hunk, int]]:
    """Each run of lines that left one place and turned up in another, with the old line that it now stands before.

    Only lines with words that occur once in each text are trusted to show that.
    """
    old_counts, new_counts = Counter(old), Counter(new)
    unique = {line for line in old if old_counts[line] == new_counts[line] == 1 and any(map(str.isalnum, line))}
    sources = [index for index, line in enumerate(old) if line in unique]
    targets = [index for index, line in enumerate(new) if line in unique]
    found = hunks([old[index] for index in sources], [new[index] for index in targets])
    left = [rank for hunk in found for rank in range(hunk.old_start, hunk.old_end)]
    staying = {old[index]: index for index in set(sources) - {sources[rank] for rank in left}}
    target_rank = {new[index]: rank for rank, index in enumerate(targets)}
    runs = []
    # Lines that were neighbours and still are share both differences.
    for _, run in groupby(
        enumerate(left), lambda item: (item[1] - item[0], target_rank[old[sources[item[1]]]] - item[1])
    ):
        ranks = [rank for _, rank in run]
        first, last = sources[ranks[0]], sources[ranks[-1]]
        move = Hunk(first, last + 1, targets[target_rank[old[first]]], targets[target_rank[old[last]]] + 1)
        runs.append(_grown(move, old, new, unique))
    for move in sorted(runs, key=lambda move: move.new_start):
        following = next((line for line in new[move.new_end :] if line in staying), None)
        yield move, len(old) if following is None else staying[following]


def _grown(move: Hunk, old: list[str], new: list[str], unique: set[str]) -> Hunk:
    """With the repeated lines after it, such as a closing fence or a blank line, that came along."""
    old_end, new_end = move.old_end, move.new_end
    while old_end < len(old) and new_end < len(new) and old[old_end] == new[new_end] and old[old_end] not in unique:
        old_end, new_end = old_end + 1, new_end + 1
    return move._replace(old_end=old_end, new_end=new_end)


def _passage(old: list[str], new: list[str], hunk: Hunk, index: int) -> ChangedPassage:
    return ChangedPassage(
        index + 1, "".join(old[hunk.old_start : hunk.old_end]), "".join(new[hunk.new_start : hunk.new_end])
    )


def _lines(raw: str) -> list[str]:
    *whole, last = Source(raw).text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])
