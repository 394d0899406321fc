"""A comparison for merging two writers' texts, in which words count for more than white space."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from docedit.text.changeset import ChangeSet, Edit
from docedit.text.diff import between, differing_parts, hunks
from docedit.text.words import tokens


def phrases_between(old: str, new: str) -> ChangeSet:
    """The changes that turn `old` into `new`, with those that only spaces part made one.

    `between` may pair two blank lines or spaces at the price of the words around them. Those words would seem to be
    deleted and written anew, and a merge would have them twice.
    """
    edits: list[Edit] = []
    for stretch in _joined(old, between(old, new).edits, " \t\n"):
        for part in differing_parts(stretch.span.of(old), stretch.text):
            for gap in _around_shared_words(old, part.shifted(stretch.start)):
                edits += (edit.shifted(gap.start) for edit in between(gap.span.of(old), gap.text).edits)
    return ChangeSet(len(old), tuple(_joined(old, edits, " \t")))


def _around_shared_words(text: str, edit: Edit) -> Iterator[Edit]:
    """The edit, cut at each word that it removes and writes again."""
    (old, old_starts), (new, new_starts) = _words(edit.span.of(text)), _words(edit.text)
    differences = hunks(old, new)
    old_shared = sorted({*range(len(old))}.difference(*(range(one.old_start, one.old_end) for one in differences)))
    new_shared = sorted({*range(len(new))}.difference(*(range(one.new_start, one.new_end) for one in differences)))
    old_at = new_at = 0
    for left, right in zip(old_shared, new_shared, strict=True):
        yield Edit(edit.start + old_at, edit.start + old_starts[left], edit.text[new_at : new_starts[right]])
        old_at, new_at = old_starts[left] + len(old[left]), new_starts[right] + len(new[right])
    yield Edit(edit.start + old_at, edit.end, edit.text[new_at:])


def _words(text: str) -> tuple[list[str], list[int]]:
    """The words and signs, and where each starts."""
    found = tokens(text)
    starts = accumulate(map(len, found), initial=0)
    pairs = [(token, start) for token, start in zip(found, starts, strict=False) if token.strip()]
    return [token for token, _ in pairs], [start for _, start in pairs]


def _joined(text: str, edits: Iterable[Edit], blanks: str) -> list[Edit]:
    runs: list[list[Edit]] = []
    for edit in edits:
        if runs and not (gap := text[runs[-1][-1].end : edit.start]).strip(blanks):
            runs[-1].append(edit._replace(text=gap + edit.text))
        else:
            runs.append([edit])
    return [Edit(run[0].start, run[-1].end, "".join(edit.text for edit in run)) for run in runs]
