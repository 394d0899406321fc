"""How memory compares texts, in any script: their words, their terms and the digests that are stored of them.

Only `identity` may make one fact of two.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from hashlib import sha256
from itertools import filterfalse

from docedit.text.regex import lazy_regex
from docedit.text.words import STOP_WORDS, WORD, find_words, one_line, stem

_MOST_QUERY_TERMS = 64
_LONGEST_CACHED_WORD = 60
_CONTRACTION = lazy_regex(r"(?<=\w)['’](?:s|re|ve|ll|d|m)\b")
_NEGATED = lazy_regex(r"\b(?:ca|wo|(\w+?))n['’]t\b")
_STOP_WORD_BYTES = frozenset(word.encode() for word in STOP_WORDS)
_PUNCTUATION_TO_SPACE = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) == "'" else ord(" ") for code in range(256)
)
DENIALS = frozenset({"not", "no", "never", "nor", "cannot", "avoid", "without", "不", "别", "勿"})
# Ways to state a rule, which say nothing of what it is.
_FRAMING = lazy_regex(r"users?|authors?|prefers?|use[sd]?|using|always|want(?:s|ed|ing)?|must")
_LEAD_IN = r"(?i)^(?:(?:again|also|always|and|i|note|please|remember|we)[,:]? )+"
_FIXED_SENTENCE_END = r"(?<=[.!?])(?<!\b\w\.\w\.)(?<!\b[DM]r\.)\s+|(?<=[。！？])|\n[^\S\n]*(?:\n|[-*] )"


def words(text: str) -> list[str]:
    """In lower case, with "don't" as "do not". Stored digests and quotes count on these, so they must not change."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return find_words(_CONTRACTION.sub("", _NEGATED.sub(r"\1 not", folded)))


def terms(text: str) -> list[str]:
    """The words that carry meaning. Without spaces to go by, each pair of neighbouring characters is one."""
    found = words(text)
    kept = []
    for before, word, after in zip(["", *found], found, [*found[1:], ""], strict=False):
        if not is_unspaced(word):
            if word not in STOP_WORDS:
                kept.append(word)
        elif is_unspaced(after):
            kept.append(word + after)
        elif not is_unspaced(before):
            kept.append(word)
    return kept


def stems(text: str) -> set[str]:
    return {stem(term) for term in terms(text)}


@cache
def listed_stems(word_list: str) -> set[str]:
    """For a fixed list. It is stemmed on first use, since loading the stemmer would slow every edit."""
    return stems(word_list)


def coverage(wanted: Iterable[str], text: str) -> float:
    """The share of the terms that the text holds, in any form."""
    asked = set(map(stem, wanted))
    return len(asked & stems(text)) / len(asked) if asked else 0


def subject(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    return set(map(stem, subject_terms(text)))


def subject_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in DENIALS and not _FRAMING.fullmatch(term)]


def denies(text: str) -> bool:
    return not DENIALS.isdisjoint(words(text))


def has_phrase(text_words: Sequence[str], phrase: Sequence[str]) -> bool:
    """Whether the words of `phrase` stand together, and in order, among `text_words`."""
    return bool(phrase) and f" {' '.join(phrase)} " in f" {' '.join(text_words)} "


@lru_cache(20_000)
def is_unspaced(word: str) -> bool:
    """Whether it is of a script without spaces. WORD yields such characters singly, so a doubled one splits in two."""
    return word >= "\u0e00" and len(WORD.findall(word[0] * 2)) == 2


def index_terms(text: str) -> str:
    """What the search index holds for a text: its terms, and single characters too where there are no spaces."""
    # Most pieces are plain ASCII words, which need none of the slow rules of `terms`.
    pieces = filterfalse(_STOP_WORD_BYTES.__contains__, text.encode().lower().translate(_PUNCTUATION_TO_SPACE).split())
    return b" ".join([piece if piece.isalnum() else _index_piece(piece) for piece in pieces]).decode()


def _index_piece(piece: bytes) -> bytes:
    return _cached_terms_of(piece) if len(piece) < _LONGEST_CACHED_WORD else _terms_of(piece)


def _terms_of(piece: bytes) -> bytes:
    text = piece.decode()
    return " ".join([*terms(text), *filter(is_unspaced, words(text))]).encode()


_cached_terms_of = lru_cache(50_000)(_terms_of)


def any_of(wanted: Iterable[str]) -> str:
    """An FTS5 query. A term holds only letters and digits, and is quoted, so none is read as syntax."""
    return " OR ".join(f'"{term}"' for term in list(dict.fromkeys(wanted))[:_MOST_QUERY_TERMS]) or '""'


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？", "؟"))


def abridged(text: str, most: int) -> str:
    """On one line, and cut between words where there are any."""
    line = one_line(text[: most * 10])
    return line if len(line) <= most else f"{line[:most].rsplit(' ', 1)[0]}…"


def without_surrogates(text: str) -> str:
    """JSON and file names can hold halves of characters, which UTF-8 and SQLite cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def identity(text: str) -> str:
    """Equal only for texts that are the same but for white space and a final stop."""
    return _digest(_bare(text))


def wording(text: str) -> str:
    """As `identity`, but blind to a lead-in such as "we always", and to the case of the first letter.

    What the user rejected or forgot is kept only as such a digest.
    """
    bare = re.sub(_LEAD_IN, "", _bare(text))
    return _digest(bare[:1].lower() + bare[1:])


def fixed_sentences(text: str) -> list[str]:
    """Each on one line."""
    return [one_line(text[start:end]) for start, end in fixed_sentence_spans(text)]


def fixed_sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The pieces of which digests are stored. If they were cut elsewhere, what was forgotten would be found again."""
    start = 0
    for gap in re.finditer(_FIXED_SENTENCE_END, text):
        if text[start : gap.start()].strip():
            yield start, gap.start()
        start = gap.end()
    if text[start:].strip():
        yield start, len(text)


def _bare(text: str) -> str:
    line = one_line(unicodedata.normalize("NFC", text))
    return line[:-1] if line.endswith((".", "。")) else line


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
