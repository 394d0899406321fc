"""Finds the passages that a loosely remembered quote may stand for."""

from bisect import bisect_left
from collections import Counter
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from docedit.merger.alignment import Pair, align, respelt_keys
from docedit.merger.folding import FoldedText, fold, occurrences
from docedit.merger.problems import excerpt
from docedit.merger.slips import Alignment, Slip, Word, word_count, words_in
from docedit.text.changeset import Span
from docedit.text.diff import hunks
from docedit.text.source import line_end, line_start

MOST_CHARACTERS = 50_000
_SEEDS = 16
_MOST_PLACES_PER_SEED = 300
_MOST_CANDIDATES = 6
_SLACK = 300

# What a quote must get right for each slip that it is forgiven, in words.
_WORDS_PER_MISSPELLING = 3
_WORDS_PER_SKIP = 2
_WORDS_PER_WRONG_WORD = 12
# A skip of more words than this must be whole lines, or have this many right words on each side.
_SHORT_SKIP = 3


class Candidate(NamedTuple):
    alignment: Alignment
    # Roughly, the number of words that the quote got wrong.
    cost: float
    # Why it is only a look-alike, or "".
    objection: str


def candidates(find: str, text: str, folded: FoldedText, region: Span) -> list[Candidate]:
    """The best first. No two overlap."""
    quoted = words_in(find, Span(0, len(find)))
    if not quoted or len(find) > MOST_CHARACTERS:
        return []
    pairs = {pair for window in _windows(fold(find), text, folded, region) if (pair := _fit(quoted, text, window))}
    alignments = (align(find, text, pair) for pair in sorted(pairs))
    found: list[Candidate] = []
    for candidate in sorted((_judge(find, text, alignment) for alignment in alignments), key=lambda one: one.cost):
        if not any(_same_place(candidate.alignment.span, other.alignment.span) for other in found):
            found.append(candidate)
    return found


def _same_place(one: Span, other: Span) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return 2 * shared > min(one.end - one.start, other.end - other.start)


def _windows(needle: str, text: str, folded: FoldedText, region: Span) -> list[Span]:
    """Short pieces of the quote vote for where it starts, and rapidfuzz ranks those places."""
    size = max(3, min(12, len(needle) // 4))
    votes: Counter[int] = Counter()
    for offset in range(0, max(1, len(needle) - size + 1), max(size // 2, len(needle) // _SEEDS)):
        places = islice(occurrences(folded.text, needle[offset : offset + size]), _MOST_PLACES_PER_SEED)
        votes.update(max(0, place - offset) for place in places)
    scores = {start: fuzz.ratio(needle, folded.text[start : start + len(needle)]) for start, _ in votes.most_common(60)}
    windows: list[Span] = []
    taken: list[int] = []
    for start in sorted(scores, key=lambda start: -scores[start]):
        if len(taken) == _MOST_CANDIDATES or (taken and scores[start] < scores[taken[0]] - 30):
            break
        span = folded.real_span(start, min(len(folded.text), start + len(needle)))
        if span.overlaps(region) and all(abs(start - other) > len(needle) // 3 for other in taken):
            taken.append(start)
            # The wide window allows for skipped lines; the narrow one keeps close twins apart.
            for slack in (0, _SLACK + len(needle) // 4):
                start_at = line_start(text, max(0, span.start - slack))
                end_at = line_end(text, min(len(text), span.end + slack))
                reach = slack + _SLACK
                windows.append(
                    Span(max(region.start, start_at, span.start - reach), min(region.end, end_at, span.end + reach))
                )
    return windows


def _fit(quoted: list[Word], text: str, window: Span) -> Pair | None:
    """The tightest stretch of the window that shares the most words with the quote."""
    real = words_in(text, window)
    keys, real_keys = respelt_keys(quoted, real), [word.key for word in real]
    most = LCSseq.similarity(keys, real_keys)
    if 2 * most < len(quoted):
        return None
    indexes = range(len(real) + 1)
    start = bisect_left(indexes, True, key=lambda start: LCSseq.similarity(keys, real_keys[start:]) < most) - 1
    end = bisect_left(indexes, True, key=lambda end: LCSseq.similarity(keys, real_keys[start:end]) == most)
    start = bisect_left(indexes, True, key=lambda start: LCSseq.similarity(keys, real_keys[start:end]) < most) - 1
    first, last = 0, len(quoted)
    differences = hunks(keys, real_keys[start:end])
    if differences and differences[0].old_start == 0 == differences[0].new_start:
        first = differences[0].old_end
    if differences and (differences[-1].old_end, differences[-1].new_end) == (last, end - start):
        last = differences[-1].old_start
    # Words that differ at either end are set against their real neighbours, so that they are judged too.
    start, end = max(0, start - first), min(len(real), end + len(quoted) - last)
    return Pair(Span(quoted[0].start, quoted[-1].end), Span(real[start].start, real[end - 1].end))


def _judge(find: str, text: str, alignment: Alignment) -> Candidate:
    slips = [slip for slip in alignment.slips if slip.kind != "form"]
    wrong = sum(max(0.5, word_count(slip.quoted.of(find))) for slip in slips if slip.kind in ("wording", "identity"))
    counts = Counter(slip.kind for slip in slips)
    right = word_count(find) - wrong - counts["spelling"]
    needed = (
        counts["spelling"] * _WORDS_PER_MISSPELLING
        + counts["skipped"] * _WORDS_PER_SKIP
        + wrong * _WORDS_PER_WRONG_WORD
    )
    stray = (slip for slip in slips if slip.kind == "identity" or _is_wild_skip(find, text, slip, slips))
    culprit = next(stray, slips[0] if needed > right and slips else None)
    cost = wrong + counts["spelling"] / 2 + counts["skipped"] * 0.75
    return Candidate(alignment, cost, describe(find, text, culprit) if culprit else "")


def _is_wild_skip(find: str, text: str, slip: Slip, slips: list[Slip]) -> bool:
    """A long gap in mid-line, next to a word or two, means that those words matched by chance."""
    skipped = slip.real.of(text)
    if word_count(skipped) <= _SHORT_SKIP + word_count(slip.quoted.of(find)) or (
        len(skipped.split()) == 1 and skipped.isascii()
    ):
        return False
    if slip.kind != "skipped":
        return True
    if "\n" in find[slip.quoted.start : slip.quoted.end + slip.slack] and "\n" in skipped:
        return False
    index = slips.index(slip)
    before = find[slips[index - 1].quoted.end if index else 0 : slip.quoted.start]
    after = find[slip.quoted.end : slips[index + 1].quoted.start if index + 1 < len(slips) else len(find)]
    return min(word_count(before), word_count(after)) < _SHORT_SKIP


def describe(find: str, text: str, slip: Slip) -> str:
    quoted, real = slip.quoted.of(find), slip.real.of(text)
    if not quoted.strip():
        return f"the document has {excerpt(real)}, which the quote leaves out"
    if not real.strip():
        return f"the quote has {excerpt(quoted)}, which the document does not"
    return f"the document has {excerpt(real)} where the quote has {excerpt(quoted)}"
