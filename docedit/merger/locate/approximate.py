"""Finds the passages that a loosely remembered quote may stand for."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from docedit.markdown.tables import SPACED_CELL_BORDER
from docedit.merger.locate.alignment import Alignment, Pair, Slip, Word, align, respelt_keys, words_in
from docedit.merger.locate.folding import FoldedText, fold
from docedit.merger.problems import excerpt
from docedit.text.changeset import Span
from docedit.text.diff import hunks
from docedit.text.source import line_end, line_start, occurrences
from docedit.text.words import WORD, find_words, word_count

MOST_CHARACTERS = 50_000
_SEEDS = 16
_MOST_PLACES_PER_SEED = 300
_MOST_CANDIDATES = 6
_SLACK = 300


class _Cost(NamedTuple):
    # How far a slip sets a candidate back against its rivals.
    doubt: float
    # How many words the quote must get right to be forgiven it.
    right_words: float


_MISSPELLING = _Cost(0.5, 3)
# A line, a small word, or what the quote marks as left out.
_SKIP = _Cost(0.75, 2)
_SKIP_IN_LINE = _Cost(0.75, 8)
_WRONG_WORD = _Cost(1, 12)
_SMALL_WORD = 4
# A skip of more words than this must be whole lines, or have this many right words on each side.
_SHORT_SKIP = 3
# In words.
_LONG_QUOTE = 40
_TELLING_LINE = 2
_ARTICLES = frozenset(("a", "an", "the", "this", "that", "which"))


class ApproximateHit(NamedTuple):
    alignment: Alignment
    # Roughly, the number of words that the quote got wrong.
    cost: float
    # Why it is only a look-alike, or "".
    objection: str


def candidates(find: str, text: str, folded: FoldedText, region: Span) -> list[ApproximateHit]:
    """The best first. No two overlap."""
    quoted = words_in(find, Span(0, len(find)))
    if not quoted or len(find) > MOST_CHARACTERS:
        return []
    pairs = {pair for window in _windows(fold(find), text, folded, region) if (pair := _fit(quoted, text, window))}
    alignments = (align(find, text, pair) for pair in sorted(pairs))
    found: list[ApproximateHit] = []
    for candidate in sorted((_judge(find, text, alignment) for alignment in alignments), key=lambda hit: hit.cost):
        if not any(_same_place(candidate.alignment.span, other.alignment.span) for other in found):
            found.append(candidate)
    return found


def _same_place(hit: Span, other: Span) -> bool:
    shared = min(hit.end, other.end) - max(hit.start, other.start)
    return 2 * shared > min(hit.end - hit.start, other.end - other.start)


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


def _judge(find: str, text: str, alignment: Alignment) -> ApproximateHit:
    slips = [slip for slip in alignment.slips if slip.kind != "form"]
    wild = [slip for slip in slips if _is_wild_skip(find, text, slip, slips)]
    costs = [_cost(find, text, slip) for slip in slips]
    wrong = sum(word_count(slip.quoted.of(find)) for slip in slips)
    too_many = sum(cost.right_words for cost in costs) > word_count(find) - wrong
    culprits = [*(slip for slip in slips if slip.kind == "identity"), *wild, *(slips if too_many else ())]
    culprits += _marks_of_twin(find, text, slips)
    total = sum(cost.doubt for cost in costs) + 2 * len(wild)
    return ApproximateHit(alignment, total, describe(find, text, culprits[0]) if culprits else "")


def _marks_of_twin(find: str, text: str, slips: list[Slip]) -> list[Slip]:
    """The slips by which a quote differs as two parallel sentences do, such as "start" for "stop".

    They are forgiven only where something else shows the place: a second line quoted rightly, or great length.
    """
    marks = [slip for slip in slips if _changes_meaning(find, text, slip)]
    if len(marks) == 1 and word_count(find) >= _LONG_QUOTE:
        return []
    lines = (Span(*line.span()) for line in re.finditer(".+", find))
    for line in lines if marks else ():
        if word_count(line.of(find)) >= _TELLING_LINE and not any(line.holds(mark.quoted) for mark in marks):
            return []
    return marks


def _changes_meaning(find: str, text: str, slip: Slip) -> bool:
    quoted, real = slip.quoted.of(find), slip.real.of(text)
    if slip.kind == "spelling" or _is_on_purpose(find, text, slip):
        return False
    if SPACED_CELL_BORDER.search(real) and not SPACED_CELL_BORDER.search(quoted):
        return True
    if _is_contraction(quoted, real) or ("](" in real and not WORD.search(quoted)):
        return False
    quoted_words, real_words = find_words(quoted.lower()), find_words(real.lower())
    if quoted_words and real_words:
        return not _ARTICLES.issuperset([*quoted_words, *real_words])
    # People and models drop a word, or add a small one.
    return word_count(real) > 1 or len(fold(quoted).strip(".,")) > _SMALL_WORD


def _is_contraction(quoted: str, real: str) -> bool:
    return {fold(quoted)[-3:], fold(real)[-3:]} in ({"not", "n't"}, {"not", "t"})


def _cost(find: str, text: str, slip: Slip) -> _Cost:
    quoted, real = slip.quoted.of(find), slip.real.of(text)
    small = len(fold(quoted + real).strip(".,")) <= _SMALL_WORD
    if slip.kind == "spelling":
        return _MISSPELLING
    if slip.kind == "skipped":
        return _SKIP if small or _is_on_purpose(find, text, slip) or "](" in real else _SKIP_IN_LINE
    words = max(1, word_count(quoted), word_count(real))
    words = 0.5 if slip.kind == "wording" and (_is_contraction(quoted, real) or (small and not real)) else words
    return _Cost(_WRONG_WORD.doubt * words, _WRONG_WORD.right_words * words)


def _is_on_purpose(find: str, text: str, slip: Slip) -> bool:
    """Whether the quote skips whole lines there, or marks what it leaves out."""
    at_line_break = "\n" in find[max(0, slip.quoted.start - 1) : slip.quoted.end + slip.slack]
    return (at_line_break and "\n" in slip.real.of(text)) or "..." in fold(slip.quoted.of(find))


def _is_wild_skip(find: str, text: str, slip: Slip, slips: list[Slip]) -> bool:
    """A long gap in mid-line, next to a word or two, means that those words matched by chance."""
    skipped = slip.real.of(text)
    is_one_name = len(skipped.split()) == 1 and skipped.isascii()
    if is_one_name or word_count(skipped) <= _SHORT_SKIP + word_count(slip.quoted.of(find)):
        return False
    if slip.kind != "skipped":
        return True
    if _is_on_purpose(find, text, slip):
        return False
    if "\n\n" in skipped or (skipped.count("\n") > 1 and "\n" not in find.strip()):
        return True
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
