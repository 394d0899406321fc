"""Lays a quote over real text, word by word, and lists its slips."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from docedit.merger.locate.edges import reach_end, reach_start, token_key
from docedit.merger.locate.slips import (
    Alignment,
    Slip,
    Word,
    kind_of_gap,
    kind_of_pair,
    kind_of_words,
    misspelt,
    words_in,
)
from docedit.text.changeset import Span
from docedit.text.diff import Hunk, hunks
from docedit.text.regex import lazy_regex
from docedit.text.words import WORD

# White space takes the next line's quote prefix with it.
_GAP_TOKEN = lazy_regex(r"[^\S\n]*(?:\n[ \t>]*)+|\s+|\.\.\.|-{2,}|#+|.", re.DOTALL)
_JOINT = lazy_regex(r"(?:[_/.]|::)[A-Za-z0-9]")


class Pair(NamedTuple):
    """A stretch of the quote, and the real text that it stands for."""

    quoted: Span
    real: Span


def align(find: str, text: str, inner: Pair) -> Alignment:
    """`inner` is known to correspond. What the quote has outside it is matched outwards from there."""
    start, firm_start = reach_start(find[: inner.quoted.start], text, inner.real.start)
    end, firm_end = reach_end(find[inner.quoted.end :], text, inner.real.end)
    quoted, real = words_in(find, inner.quoted), words_in(text, inner.real)
    slips: list[Slip] = []
    position = Pair(Span(0, 0), Span(start, start))
    for pair in (*_paired_words(find, quoted, text, real), Pair(Span(len(find), len(find)), Span(end, end))):
        between = Pair(Span(position.quoted.end, pair.quoted.start), Span(position.real.end, pair.real.start))
        if between.quoted.of(find) != between.real.of(text):
            slips += _slips_between(find, text, between)
        if (word := pair.quoted.of(find)) != (real_word := pair.real.of(text)):
            slips.append(Slip(kind_of_pair(word, real_word), *pair))
        position = pair
    return Alignment(Span(start, end), tuple(slips), firm_start, firm_end)


def respelt_keys(quoted: Sequence[Word], real: Sequence[Word]) -> list[str]:
    """The quote's words, with each misspelt one put right."""
    known = dict.fromkeys(word.key for word in real)
    corrections = {}
    for key in {word.key for word in quoted} - known.keys():
        nearest = process.extractOne(key, known.keys(), scorer=OSA.distance, score_cutoff=2)
        if nearest and misspelt(key, nearest[0]):
            corrections[key] = nearest[0]
    return [corrections.get(word.key, word.key) for word in quoted]


def _paired_words(find: str, quoted: list[Word], text: str, real: list[Word]) -> Iterator[Pair]:
    quoted_keys, real_keys = respelt_keys(quoted, real), [word.key for word in real]
    found = hunks(quoted_keys, real_keys)
    if found:
        by_lines = _hunks_by_lines(_lines(find, quoted, quoted_keys), _lines(text, real, real_keys))
        found = min(by_lines, found, key=lambda option: sum(hunk.old_end - hunk.old_start for hunk in option))
    quoted_at = real_at = 0
    for hunk in (*found, Hunk(len(quoted), len(quoted), len(real), len(real))):
        pairs = list(zip(quoted[quoted_at : hunk.old_start], real[real_at : hunk.new_start], strict=True))
        differing = quoted[hunk.old_start : hunk.old_end], real[hunk.new_start : hunk.new_end]
        if len(differing[0]) == len(differing[1]) == 1 and misspelt(differing[0][0].key, differing[1][0].key):
            pairs += zip(*differing, strict=True)
        yield from (Pair(Span(ours.start, ours.end), Span(theirs.start, theirs.end)) for ours, theirs in pairs)
        quoted_at, real_at = hunk.old_end, hunk.new_end


def _lines(text: str, words: list[Word], keys: list[str]) -> list[list[str]]:
    breaks = accumulate(
        text.count("\n", before.end, word.start) for before, word in zip([*words[:1], *words], words, strict=False)
    )
    return [[key for _, key in line] for _, line in groupby(zip(breaks, keys, strict=True), key=lambda item: item[0])]


def _hunks_by_lines(quoted: list[list[str]], real: list[list[str]]) -> list[Hunk]:
    """Equal lines are pinned first, so that a skipped line cannot lend its words to its neighbours."""
    quoted_starts, real_starts = [0, *accumulate(map(len, quoted))], [0, *accumulate(map(len, real))]
    found = []
    for lines in hunks([" ".join(line) for line in quoted], [" ".join(line) for line in real]):
        old, new = quoted[lines.old_start : lines.old_end], real[lines.new_start : lines.new_end]
        old_start, new_start = quoted_starts[lines.old_start], real_starts[lines.new_start]
        # The same goes for a line that differs only in part.
        while old and len(new) > len(old) and _shared(old[0], new[0]) < _shared(old[0], new[1]):
            found.append(Hunk(old_start, old_start, new_start, new_start + len(new[0])))
            new_start, new = new_start + len(new[0]), new[1:]
        words = hunks([key for line in old for key in line], [key for line in new for key in line])
        found += [hunk.shifted(old_start, new_start) for hunk in words]
    return found


def _shared(one: list[str], other: list[str]) -> int:
    return len(set(one) & set(other))


def _slips_between(find: str, text: str, between: Pair) -> list[Slip]:
    """The slips in a stretch that holds no paired words."""
    quoted, real = _word_span(find, between.quoted), _word_span(text, between.real)
    if not quoted and not real:
        return _gap_slips(find, text, between)
    kind = kind_of_words(quoted.of(find) if quoted else "", real.of(text) if real else "")
    if kind != "form" and (_in_name(find, quoted) or _in_name(text, real)):
        kind = "identity"
    if quoted and real:
        before = Pair(Span(between.quoted.start, quoted.start), Span(between.real.start, real.start))
        after = Pair(Span(quoted.end, between.quoted.end), Span(real.end, between.real.end))
        return [*_gap_slips(find, text, before), Slip(kind, quoted, real), *_gap_slips(find, text, after)]
    left, right = between.quoted.of(find), between.real.of(text)
    if real and "\n" in left and "\n" in text[between.real.start : real.start]:
        kind = "skipped"
    head, tail = _common_start(left, right), _common_start(left[::-1], right[::-1])
    slack = max(0, head + tail - min(len(left), len(right)))
    head -= slack
    trimmed = (Span(span.start + head, span.end - tail) for span in between)
    return [Slip(kind, next(trimmed), next(trimmed), slack if real else 0)]


def _in_name(text: str, words: Span | None) -> bool:
    """Whether these few words are part of an identifier or path, such as `to_bytes_with_nul`."""
    if (
        words is None
        or any(character.isspace() for character in words.of(text))
        or "](" in text[max(0, words.start - 3) : words.end]
    ):
        return False
    return bool(_JOINT.match(text, words.end) or _JOINT.match(text[max(0, words.start - 3) : words.start][::-1]))


def _word_span(text: str, span: Span) -> Span | None:
    words = list(WORD.finditer(text, *span))
    return Span(words[0].start(), words[-1].end()) if words else None


def _common_start(one: str, other: str) -> int:
    most = min(len(one), len(other))
    return next((index for index in range(most) if one[index] != other[index]), most)


def _gap_slips(find: str, text: str, gap: Pair) -> list[Slip]:
    """The slips in punctuation and white space, kept as small as they can be."""
    left, right = gap.quoted.of(find), gap.real.of(text)
    opening = "\n" * (gap.quoted.start == 0)
    kind = kind_of_gap(opening + left, opening + right, text[gap.real.end : gap.real.end + 1].isdigit())
    quoted, real = _GAP_TOKEN.findall(left), _GAP_TOKEN.findall(right)
    quoted_starts = list(accumulate(map(len, quoted), initial=gap.quoted.start))
    real_starts = list(accumulate(map(len, real), initial=gap.real.start))
    slips: list[Slip] = []
    quoted_at = real_at = 0
    ending = Hunk(len(quoted), len(quoted), len(real), len(real))
    for hunk in (*hunks([*map(token_key, quoted)], [*map(token_key, real)]), ending):
        for ours, theirs in zip(range(quoted_at, hunk.old_start), range(real_at, hunk.new_start), strict=True):
            slips += _token_slips(quoted[ours], quoted_starts[ours], real[theirs], real_starts[theirs])
        if hunk is not ending:
            quoted_span = Span(quoted_starts[hunk.old_start], quoted_starts[hunk.old_end])
            slips.append(Slip(kind, quoted_span, Span(real_starts[hunk.new_start], real_starts[hunk.new_end])))
        quoted_at, real_at = hunk.old_end, hunk.new_end
    return slips


def _token_slips(quoted: str, quoted_at: int, real: str, real_at: int) -> Iterator[Slip]:
    """White space that breaks a line on both sides is compared in three parts: trailing, blank lines, indent."""
    both_break = "\n" in quoted and "\n" in real
    for ours, theirs in zip(*((_parts(quoted), _parts(real)) if both_break else ([quoted], [real])), strict=True):
        if ours != theirs:
            same = _common_start(ours, theirs) if "\n" in ours and both_break else 0
            spans = Span(quoted_at + same, quoted_at + len(ours)), Span(real_at + same, real_at + len(theirs))
            yield Slip("form", *spans)
        quoted_at, real_at = quoted_at + len(ours), real_at + len(theirs)


def _parts(space: str) -> list[str]:
    first, last = space.index("\n"), space.rindex("\n") + 1
    return [space[:first], space[first:last], space[last:]]
