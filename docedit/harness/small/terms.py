"""Comparing texts by the words that carry their meaning."""

import re
from collections.abc import Sequence
from typing import TypeVar

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from docedit.markdown.patterns import INLINE_ADDRESS
from docedit.markdown.prefixes import ITEM_PREFIX
from docedit.text.words import find_words, one_line, stem

T = TypeVar("T")

# Unlike the stop words of a search, these leave out "not", "before" and the like: a change to one of those matters.
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those it its i me my we us our you your he him his she her they them their there
        here who whom which what is are was were be been being am has have had do does did will would shall should can
        could may might must of to in on at by for from with about as into and or so then than also now please all whole
        entire entirely s t re ve ll
        der die das den dem des dies diese diesen dieser dieses ein eine einen und zu über bitte
        le la les l un une de du d ce cet cette et à sur el los las una este esta y del por en sobre""",
    )
)
# Two spellings of one word are at least this alike, out of 100, or differ by this many letters.
_ALIKE = 75
_MOST_LETTERS = 2
_MARKUP = re.compile(rf"{INLINE_ADDRESS}|[\[\]*`|]")


def words(text: str) -> list[str]:
    """In lower case, without the numbering of lists."""
    return find_words(ITEM_PREFIX.sub("", text).casefold())


def plain(text: str) -> str:
    """Its words on one line, without markup or the addresses of links."""
    return one_line(_MARKUP.sub("", text))


def terms(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in _FUNCTION_WORDS}


def is_spelt_alike(old: str, new: str) -> bool:
    return OSA.distance(old, new) <= min(_MOST_LETTERS, len(old) // 2) or fuzz.ratio(old, new) >= _ALIKE


def numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.,:]\d+)*", ITEM_PREFIX.sub("", text)))


def best_match(wanted: set[str], candidates: Sequence[tuple[T, str]]) -> T | None:
    """The one candidate whose text shares the most terms, or None if there is a tie or no match.

    A ranking would settle a tie by the texts' lengths, where the author has to be asked.
    """
    scores = [len(wanted & terms(text)) for _, text in candidates]
    best = max(scores, default=0)
    return candidates[scores.index(best)][0] if best and scores.count(best) == 1 else None
