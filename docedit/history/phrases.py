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
        removed = stretch.span.of(old)
        for part in differing_parts(removed, stretch.text):
            for gap in around_shared_words(part.span.of(removed), part.text):
                gap = gap.shifted(stretch.start + part.start)
                edits += (edit.shifted(gap.start) for edit in between(gap.span.of(old), gap.text).edits)
    return ChangeSet(len(old), tuple(_joined(old, edits, " \t")))


def around_shared_words(old: str, new: str, least_kept: float = 0) -> Iterator[Edit]:
    """The replacement of `old` by `new`, cut at each word that both have.

    Words are paired without the spaces between them, which are so common that they would outvote the words. If less
    than the share `least_kept` of them is paired, only those at the two ends count.
    """
    (old_words, old_starts), (new_words, new_starts) = _words(old), _words(new)
    found = hunks(old_words, new_words)
    kept = len(old_words) - sum(hunk.old_end - hunk.old_start for hunk in found)
    if found and kept < least_kept * min(len(old_words), len(new_words)):
        found = [found[0]._replace(old_end=found[-1].old_end, new_end=found[-1].new_end)]
    old_changed = {index for hunk in found for index in range(hunk.old_start, hunk.old_end)}
    new_changed = {index for hunk in found for index in range(hunk.new_start, hunk.new_end)}
    old_kept = [(start, len(old_words[index])) for index, start in enumerate(old_starts) if index not in old_changed]
    new_kept = [start for index, start in enumerate(new_starts) if index not in new_changed]
    old_at = new_at = 0
    for (old_start, size), new_start in zip([*old_kept, (len(old), 0)], [*new_kept, len(new)], strict=True):
        yield Edit(old_at, old_start, new[new_at:new_start])
        old_at, new_at = old_start + size, new_start + size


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
