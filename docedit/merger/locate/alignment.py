"""Lays a quote over real text, word by word, and judges each slip: each place where the two differ."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Postfix, Prefix

from docedit.markdown.patterns import BREAK_AND_PREFIX, BULLET_OR_HEADING_LINE, LOOSE_PREFIX, MARKUP
from docedit.merger.locate.folding import fold, without_case, without_typography
from docedit.text.changeset import Span
from docedit.text.diff import Hunk, equal_pairs, hunks
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start
from docedit.text.words import WORD, find_words

# form:     the same words, written down differently. The only kind that an edit may overwrite.
# spelling: a word with a letter or two astray.
# skipped:  real words that the quote leaves out.
# wording:  quoted words that are not there, or that stand for others.
# identity: a number, name, symbol or negation differs, so the quote is about something else.
Kind = Literal["form", "spelling", "skipped", "wording", "identity"]

_NEGATION = lazy_regex(
    "not?|never|none|nor|without|cannot|t|nicht|keine?|nie|ne|pas|non|sans|nunca|sin|nao|nem|niet|geen"
    "|не|нет|ни|без|[不没未非無无]"
)
_NEGATING_PREFIX = lazy_regex(r"^(?:un|in|im|ir|il|non|dis|de|a|не)")
_NUMBER = lazy_regex(r"\d+")
_MEANINGLESS = lazy_regex(r"""-(?!\Z)|[.,;:!?'"()\[\]\\|·・]""")
# White space takes the next line's quote prefix with it.
_GAP_TOKEN = lazy_regex(r"[^\S\n]*(?:\n[ \t>]*)+|\s+|\.\.\.|-{2,}|#+|.", re.DOTALL)
_JOINT = lazy_regex(r"(?:[_/.]|::)[A-Za-z0-9]")
_EDGE_TOKEN = lazy_regex(r"[^\S\n]+|\.\.\.|-{2,}|#+|.", re.DOTALL)
_EDGE_REACH = 200


class Word(NamedTuple):
    key: str
    start: int
    end: int


def words_in(text: str, span: Span) -> list[Word]:
    return [Word(fold(word.group()), *word.span()) for word in WORD.finditer(text, *span)]


class Slip(NamedTuple):
    kind: Kind
    quoted: Span
    real: Span
    # Skipped text often could have been skipped a little later just as well: this many characters.
    slack: int = 0


class Alignment(NamedTuple):
    """A quote laid over `span` of the real text. Outside its slips, the two are equal."""

    span: Span
    slips: tuple[Slip, ...] = ()
    # False where the quote shows the start or end of a line or sentence, and the real text goes on.
    firm_start: bool = True
    firm_end: bool = True


def _misspelt(quoted: str, real: str) -> bool:
    """Whether two folded words are likely one word, rather than two that happen to be close."""
    short, long = sorted((quoted, real), key=len)
    if len(long) < 4 or _NUMBER.findall(quoted + real) or _NEGATING_PREFIX.sub("", long) == short:
        return False
    return OSA.distance(quoted, real) <= (1 if len(short) < 9 else 2)


def _kind_of_pair(quoted: str, real: str) -> Kind:
    """Judge two spellings of what is taken for one word."""
    if _NUMBER.findall(quoted) and _NUMBER.findall(real) and not _same_digits(quoted, real):
        return "identity"
    return "form" if without_case(quoted) == without_case(real) else "spelling"


def _same_digits(quoted: str, real: str) -> bool:
    """Folding makes 232 of 2³², and joining words makes 15 of 1.5."""
    return list(map(len, _NUMBER.findall(quoted))) == list(map(len, _NUMBER.findall(real)))


def _kind_of_words(quoted: str, real: str) -> Kind:
    """Judge two stretches that run from a word to a word. One of them may be empty."""
    quoted_words, real_words = find_words(quoted), find_words(real)
    keys = [fold(word) for word in (*quoted_words, *real_words)]
    if without_case("".join(quoted_words)) == without_case("".join(real_words)):
        return "form" if _same_digits(quoted, real) else "identity"
    if not quoted:
        telling = len(keys) <= 2 and any(_NEGATION.fullmatch(key) or key.isdigit() for key in keys)
        return "identity" if telling else "skipped"
    negated = [sum(bool(_NEGATION.fullmatch(fold(word))) for word in words) for words in (quoted_words, real_words)]
    if _NUMBER.findall(quoted + real) or negated[0] != negated[1]:
        return "identity"
    named = real and any(word != word.lower() for word in (*quoted_words, *real_words))
    return "identity" if named and not negated[0] else "wording"


def _kind_of_gap(quoted: str, real: str, before_number: bool) -> Kind:
    """Judge what lies between two words. Punctuation is form; symbols and a minus sign carry meaning."""

    def symbols(gap: str) -> str:
        signed = before_number and gap[-2:-1].isspace() and fold(gap[-1:]) == "-"
        return _MEANINGLESS.sub("", fold(BREAK_AND_PREFIX.sub("", gap)) + ".") + "-" * signed

    return "form" if symbols(quoted) == symbols(real) else "identity"


class Pair(NamedTuple):
    """A stretch of the quote, and the real text that it stands for."""

    quoted: Span
    real: Span


def align(find: str, text: str, inner: Pair) -> Alignment:
    """`inner` is known to correspond. What the quote has outside it is matched outwards from there."""
    start, firm_start = _reach_start(find[: inner.quoted.start], text, inner.real.start)
    end, firm_end = _reach_end(find[inner.quoted.end :], text, inner.real.end)
    quoted, real = words_in(find, inner.quoted), words_in(text, inner.real)
    slips: list[Slip] = []
    position = Pair(Span(0, 0), Span(start, start))
    for pair in (*_paired_words(find, quoted, text, real), Pair(Span(len(find), len(find)), Span(end, end))):
        between = Pair(Span(position.quoted.end, pair.quoted.start), Span(position.real.end, pair.real.start))
        if between.quoted.of(find) != between.real.of(text):
            slips += _slips_between(find, text, between)
        if (word := pair.quoted.of(find)) != (real_word := pair.real.of(text)):
            slips.append(Slip(_kind_of_pair(word, real_word), *pair))
        position = pair
    return Alignment(Span(start, end), tuple(slips), firm_start, firm_end)


def respelt_keys(quoted: Sequence[Word], real: Sequence[Word]) -> list[str]:
    """The quote's words, with each misspelt one put right."""
    known = dict.fromkeys(word.key for word in real)
    corrections = {}
    for key in {word.key for word in quoted} - known.keys():
        nearest = process.extractOne(key, known.keys(), scorer=OSA.distance, score_cutoff=2)
        if nearest and _misspelt(key, nearest[0]):
            corrections[key] = nearest[0]
    return [corrections.get(word.key, word.key) for word in quoted]


def _paired_words(find: str, quoted: list[Word], text: str, real: list[Word]) -> Iterator[Pair]:
    quoted_keys, real_keys = respelt_keys(quoted, real), [word.key for word in real]
    found = hunks(quoted_keys, real_keys)
    if found:
        by_lines = _hunks_by_lines(_lines(find, quoted, quoted_keys), _lines(text, real, real_keys))
        found = min(by_lines, found, key=lambda option: sum(hunk.old_end - hunk.old_start for hunk in option))
    misspellings = (
        (hunk.old_start, hunk.new_start)
        for hunk in found
        if hunk.old_end - hunk.old_start == hunk.new_end - hunk.new_start == 1
        and _misspelt(quoted[hunk.old_start].key, real[hunk.new_start].key)
    )
    for ours, theirs in sorted([*equal_pairs(found, len(quoted)), *misspellings]):
        yield Pair(Span(quoted[ours].start, quoted[ours].end), Span(real[theirs].start, real[theirs].end))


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
    kind = _kind_of_words(quoted.of(find) if quoted else "", real.of(text) if real else "")
    if kind != "form" and (_in_name(find, quoted) or _in_name(text, real)):
        kind = "identity"
    if quoted and real:
        before = Pair(Span(between.quoted.start, quoted.start), Span(between.real.start, real.start))
        after = Pair(Span(quoted.end, between.quoted.end), Span(real.end, between.real.end))
        return [*_gap_slips(find, text, before), Slip(kind, quoted, real), *_gap_slips(find, text, after)]
    left, right = between.quoted.of(find), between.real.of(text)
    if real and "\n" in left and "\n" in text[between.real.start : real.start]:
        kind = "skipped"
    head, tail = Prefix.similarity(left, right), Postfix.similarity(left, right)
    slack = max(0, head + tail - min(len(left), len(right)))
    head -= slack
    trimmed = (Span(span.start + head, span.end - tail) for span in between)
    return [Slip(kind, next(trimmed), next(trimmed), slack if real else 0)]


def _in_name(text: str, words: Span | None) -> bool:
    """Whether these few words are part of an identifier or path, such as `to_bytes_with_nul`."""
    if words is None or any(map(str.isspace, words.of(text))):
        return False
    before = text[max(0, words.start - 3) : words.start]
    return "](" not in before + words.of(text) and bool(_JOINT.match(text, words.end) or _JOINT.match(before[::-1]))


def _word_span(text: str, span: Span) -> Span | None:
    words = list(WORD.finditer(text, *span))
    return Span(words[0].start(), words[-1].end()) if words else None


def _gap_slips(find: str, text: str, gap: Pair) -> list[Slip]:
    """The slips in punctuation and white space, kept as small as they can be."""
    left, right = gap.quoted.of(find), gap.real.of(text)
    opening = "\n" * (gap.quoted.start == 0)
    kind = _kind_of_gap(opening + left, opening + right, text[gap.real.end : gap.real.end + 1].isdigit())
    quoted, real = _GAP_TOKEN.findall(left), _GAP_TOKEN.findall(right)
    quoted_starts = list(accumulate(map(len, quoted), initial=gap.quoted.start))
    real_starts = list(accumulate(map(len, real), initial=gap.real.start))
    differences = hunks([*map(_token_key, quoted)], [*map(_token_key, real)])
    slips = [
        Slip(kind, Span(quoted_starts[start], quoted_starts[end]), Span(real_starts[real_start], real_starts[real_end]))
        for start, end, real_start, real_end in differences
    ]
    for ours, theirs in equal_pairs(differences, len(quoted)):
        slips += _token_slips(quoted[ours], quoted_starts[ours], real[theirs], real_starts[theirs])
    return sorted(slips, key=lambda slip: (slip.quoted, slip.real))


def _token_slips(quoted: str, quoted_at: int, real: str, real_at: int) -> Iterator[Slip]:
    """White space that breaks a line on both sides is compared in three parts: trailing, blank lines, indent."""
    both_break = "\n" in quoted and "\n" in real
    for ours, theirs in zip(*((_parts(quoted), _parts(real)) if both_break else ([quoted], [real])), strict=True):
        if ours != theirs:
            same = Prefix.similarity(ours, theirs) if "\n" in ours and both_break else 0
            spans = Span(quoted_at + same, quoted_at + len(ours)), Span(real_at + same, real_at + len(theirs))
            yield Slip("form", *spans)
        quoted_at, real_at = quoted_at + len(ours), real_at + len(theirs)


def _parts(space: str) -> list[str]:
    first, last = space.index("\n"), space.rindex("\n") + 1
    return [space[:first], space[first:last], space[last:]]


def _reach_end(edge: str, text: str, position: int) -> tuple[int, bool]:
    """Where the quote ends, given that its last word does at `position`, and whether the real text agrees."""
    next_word = WORD.search(text, position, position + len(edge) + _EDGE_REACH)
    available = text[position : next_word.start() if next_word else position + len(edge) + _EDGE_REACH]
    size, complete = _walk(edge, available)
    line_rest = available[size:].partition("\n")[0]
    if not complete and "\n" not in edge and (not next_word or "\n" in available[size:]):
        # The line ends in other punctuation than the quote, which stands for it.
        size += len(line_rest.split(" ")[0])
    end = position + size
    if not text[end - 1].isspace():
        closing = len(available[size:]) - len(available[size:].lstrip(MARKUP))
        end += 0 if WORD.match(text, end + closing) else closing
    rest = text[end : end + _EDGE_REACH].partition("\n")[0]
    # The quote closes its code or emphasis, but the real name runs on.
    is_joined = next_word and next_word[0].isascii() and not any(map(str.isspace, available))
    runs_on = edge.startswith(tuple(MARKUP)) and not size and is_joined
    return end, not WORD.search(edge) and not runs_on and (complete or not WORD.search(rest))


def _reach_start(edge: str, text: str, position: int) -> tuple[int, bool]:
    """The same, backwards from its first word."""
    before = text[max(0, position - len(edge) - _EDGE_REACH) : position][::-1]
    previous_word = WORD.search(before)
    available = before[: previous_word.start()] if previous_word else before
    size, complete = _walk(edge[::-1], available)
    start = position - size
    line = line_start(text, start)
    if text[start] != "\n" and LOOSE_PREFIX.fullmatch(text, line, start):
        return line, not WORD.search(edge)
    opening = len(available[size:]) - len(available[size:].lstrip(MARKUP))
    if not text[start].isspace() and not WORD.match(before, size + opening):
        start -= opening
    return start, not WORD.search(edge) and not BULLET_OR_HEADING_LINE.search(edge) and (complete or start == 0)


def _walk(edge: str, available: str) -> tuple[int, bool]:
    """How much of `available` the quote's edge covers, and whether all its punctuation and line breaks were there."""
    real = _EDGE_TOKEN.findall(available)
    taken, complete = 0, True
    word = WORD.search(edge)
    for token in _EDGE_TOKEN.findall(edge[: word.start()] if word else edge):
        for index in range(taken, len(real)):
            if _token_key(real[index]) == _token_key(token) and (token == "\n") == (real[index] == "\n"):
                taken = index + 1
                break
            if not _may_pass(token, real[index]):
                # A space may have become a line break by wrapping.
                taken += index == taken and real[index] == "\n" and token == " " and edge.endswith(token)
                complete &= not fold(token) and (token != "\n" or "\n" in real[:taken])
                break
        else:
            complete &= not fold(token) and (token != "\n" or "\n" in real[:taken])
    return sum(map(len, real[:taken])), complete


def _may_pass(wanted: str, token: str) -> bool:
    """Whether the search for `wanted` may step over `token`."""
    if wanted == "\n":
        return True
    if wanted.isspace():
        return token in MARKUP
    return not fold(token) and (token != "\n" or wanted not in MARKUP)


def _token_key(token: str) -> str:
    if token[0].isspace():
        return " "
    plain = without_typography(token)
    return plain[:1].replace("'", '"') if plain[:1] in "-#'" else plain
