"""Turns text in any script into search terms."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from docedit.text.words import WORD

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_MOST_QUERY_TERMS = 64
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|re|ve|ll|d|m)\b")
_NEGATED = re.compile(r"\b(?:ca|wo|(\w+?))n['’]t\b")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ings?|ed|es|e|y|(?<!s)s)$")
_NO_MEANING = """
a about after again all also am an and any are as at be because been before being both but by can could did do does
doing during each for from had has have having he her here hers him his how i if in into is it its just many may me
might more most much my no nor not of off on once only or other our ours out over own please same shall she should so
some such than that the their them then there these they this those through to too under until up us very was we were
what when where which while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_NO_MEANING.split())


def words(text: str) -> list[str]:
    """In lower case. In scripts without spaces, each character is a word."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return WORD.findall(_CONTRACTION.sub("", _NEGATED.sub(r"\1 not", folded)))


def terms(text: str) -> list[str]:
    """The words that carry meaning. Without spaces to go by, each pair of neighbouring characters is one."""
    found = words(text)
    kept = []
    for before, word, after in zip(["", *found], found, [*found[1:], ""], strict=False):
        if not _is_unspaced(word):
            if word not in STOP_WORDS:
                kept.append(word)
        elif _is_unspaced(after):
            kept.append(word + after)
        elif not _is_unspaced(before):
            kept.append(word)
    return kept


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def stems(text: str) -> set[str]:
    return {stem(term) for term in terms(text)}


def indexed(text: str) -> str:
    """What the index holds for a text, so that a query of one character finds it too."""
    return " ".join([*terms(text), *filter(_is_unspaced, words(text))])


def any_of(wanted: Iterable[str]) -> str:
    """An FTS5 query. A term holds only letters and digits, and is quoted, so none is read as syntax."""
    return " OR ".join(f'"{term}"' for term in list(dict.fromkeys(wanted))[:_MOST_QUERY_TERMS]) or '""'


@lru_cache(20_000)
def _is_unspaced(word: str) -> bool:
    # WORD yields the characters of such scripts singly, and only they split in two when doubled.
    return word >= "\u0e00" and len(WORD.findall(word[0] * 2)) == 2
