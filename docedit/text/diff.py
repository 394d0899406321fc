"""Word-level differences. No result depends on the clock."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, count
from typing import NamedTuple

from diff_match_patch import diff_match_patch
from rapidfuzz.distance import Indel, Postfix, Prefix

from docedit.text.changeset import ChangeSet, Edit
from docedit.text.words import tokens

# diff-match-patch is quadratic in the number of differences, and its own guard is a wall-clock time-out.
# Beyond this many, rapidfuzz's bit-parallel alignment takes over.
_MOST_SLOW_DIFFERENCES = 60
# Beyond this product of lengths, sequences are first cut at the items that occur once in each.
_MOST_CELLS = 20_000**2
# In characters: the longest texts that are split into words whole, and the stretch at which longer ones are cut.
_MOST_SPLIT = 100_000
_PROBE = 200


class Hunk(NamedTuple):
    """Items `old_start:old_end` of one sequence give way to `new_start:new_end` of the other."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    def shifted(self, old: int, new: int) -> "Hunk":
        return Hunk(self.old_start + old, self.old_end + old, self.new_start + new, self.new_end + new)


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The places where two sequences differ, in order, with at least one equal item between any two."""
    most = min(len(old), len(new))
    head = next((index for index in range(most) if old[index] != new[index]), most)
    tail = next((index for index in range(most - head) if old[~index] != new[~index]), most - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if not old or not new:
        return [Hunk(head, head + len(old), head, head + len(new))] if old or new else []
    found = []
    old_at = new_at = 0
    for old_start, new_start, size in (*_equal_runs(old, new), (len(old), len(new), 0)):
        if old_start > old_at or new_start > new_at:
            found.append(Hunk(old_at, old_start, new_at, new_start).shifted(head, head))
        old_at, new_at = old_start + size, new_start + size
    return found


def equal_pairs(differences: Iterable[Hunk], old_size: int) -> Iterator[tuple[int, int]]:
    """The two indexes of each item outside the hunks."""
    old_at = new_at = 0
    for hunk in differences:
        yield from zip(range(old_at, hunk.old_start), count(new_at))
        old_at, new_at = hunk.old_end, hunk.new_end
    yield from zip(range(old_at, old_size), count(new_at))


def between_pairs(pairs: Iterable[tuple[int, int]], old_size: int, new_size: int) -> Iterator[Hunk]:
    """The stretches that these pairs of indexes leave out."""
    old_at = new_at = 0
    for old_index, new_index in (*pairs, (old_size, new_size)):
        if old_index > old_at or new_index > new_at:
            yield Hunk(old_at, old_index, new_at, new_index)
        old_at, new_at = old_index + 1, new_index + 1


def hunks_within(old: Sequence[str], new: Sequence[str], part: Hunk) -> list[Hunk]:
    found = hunks(old[part.old_start : part.old_end], new[part.new_start : part.new_end])
    return [hunk.shifted(part.old_start, part.new_start) for hunk in found]


def as_edits(old: Sequence[str], new: Sequence[str], differences: Iterable[Hunk]) -> list[Edit]:
    """Over the text that the `old` items make up."""
    offsets = [0, *accumulate(map(len, old))]
    return [
        Edit(offsets[hunk.old_start], offsets[hunk.old_end], "".join(new[hunk.new_start : hunk.new_end]))
        for hunk in differences
    ]


def between(old: str, new: str) -> ChangeSet:
    """The word-level changes that turn `old` into `new`."""
    edits: list[Edit] = []
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for lines in as_edits(old_lines, new_lines, _line_hunks(old_lines, new_lines)):
        for part in differing_parts(lines.span.of(old), lines.text):
            start = lines.start + part.start
            old_words, new_words = tokens(old[start : lines.start + part.end]), tokens(part.text)
            edits += (edit.shifted(start) for edit in as_edits(old_words, new_words, hunks(old_words, new_words)))
    return ChangeSet(len(old), tuple(edits))


def differing_parts(old: str, new: str) -> list[Edit]:
    """One edit of the whole, unless the texts are long. Their words would then take a hundred times their size."""
    if len(old) + len(new) <= _MOST_SPLIT:
        return [Edit(0, len(old), new)]
    # Both cuts fall on a space, so that no word is parted.
    head = old.rfind(" ", 0, Prefix.similarity(old, new)) + 1
    tail = Postfix.similarity(old[head:], new[head:])
    tail = len(old) - space if (space := old.find(" ", len(old) - tail)) >= 0 else 0
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    middle = old.find(" ", len(old) // 2)
    if middle > 0 and len(old) + len(new) > _MOST_SPLIT:
        probe = old[middle : middle + _PROBE]
        places = (new.find(probe, middle), new.rfind(probe, 0, middle + _PROBE))
        if place := min((place for place in places if place > 0), key=lambda place: abs(place - middle), default=0):
            later = (edit.shifted(middle) for edit in differing_parts(old[middle:], new[place:]))
            return [edit.shifted(head) for edit in (*differing_parts(old[:middle], new[:place]), *later)]
    return [Edit(head, head + len(old), new)]


def unique_pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The two indexes of each item that stands once in each sequence, in the old order. White space is no item."""
    old_counts, new_counts = Counter(old), Counter(new)
    place = {item: index for index, item in enumerate(new) if new_counts[item] == 1 == old_counts[item]}
    return [(index, place[item]) for index, item in enumerate(old) if item in place and item.strip()]


def _line_hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Lines that stand once are paired first, so that a repeated line stays with the text above it."""
    return [
        hunk for part in between_pairs(_pins(old, new), len(old), len(new)) for hunk in hunks_within(old, new, part)
    ]


def _equal_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """(start in old, start in new, size) of each stretch that the two share."""
    if len(old) * len(new) > _MOST_CELLS:
        return _runs_between_unique_items(old, new)
    codes: dict[str, str] = {}
    shared = set(old) & set(new)
    left = "".join([codes.setdefault(item, chr(len(codes) + 2)) if item in shared else "\0" for item in old])
    right = "".join([codes.get(item, "\1") for item in new])
    if Indel.distance(left, right, score_cutoff=_MOST_SLOW_DIFFERENCES) > _MOST_SLOW_DIFFERENCES:
        return [(run.a, run.b, run.size) for run in Indel.editops(left, right).as_matching_blocks() if run.size]
    differ = diff_match_patch()
    differ.Diff_Timeout = 0
    runs, old_at, new_at = [], 0, 0
    for kind, piece in differ.diff_main(left, right, False):
        if kind == differ.DIFF_EQUAL:
            runs.append((old_at, new_at, len(piece)))
        old_at += len(piece) * (kind != differ.DIFF_INSERT)
        new_at += len(piece) * (kind != differ.DIFF_DELETE)
    return runs


def _pins(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest series of once-only items that has the same order in both, as in patience diff."""
    pairs = unique_pairs(old, new)
    ends: list[int] = []
    previous: list[int] = []
    for number, (_, new_at) in enumerate(pairs):
        size = bisect_left(ends, new_at, key=lambda end: pairs[end][1])
        previous.append(ends[size - 1] if size else -1)
        ends[size : size + 1] = [number]
    pins, number = [], ends[-1] if ends else -1
    while number >= 0:
        pins.append(pairs[number])
        number = previous[number]
    return pins[::-1]


def _runs_between_unique_items(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    runs = []
    old_at = new_at = 0
    for old_pin, new_pin in (*_pins(old, new), (len(old), len(new))):
        left, right = old[old_at:old_pin], new[new_at:new_pin]
        if left and left == right:
            runs.append((old_at, new_at, len(left)))
        elif 0 < len(left) * len(right) <= _MOST_CELLS:
            runs += [(old_at + a, new_at + b, size) for a, b, size in _equal_runs(left, right)]
        runs.append((old_pin, new_pin, 1))
        old_at, new_at = old_pin + 1, new_pin + 1
    return runs[:-1]
