"""Where some words stand in a text, and which of several texts fit a question best."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import find_words, stem

_MOST_TERMS = 60
_LONGEST_TERM = 200
_LETTERS = lazy_regex(r"[^\W_]+")
_ACCENT = lazy_regex("[\u0300-\u036f]")
# BM25's usual constant, which says how soon repeats of a term stop counting.
_SATURATION = 1.2
_MOST_RANKED = 200
# Of the best match's score. What is below it shares only common words with the query.
_LEAST_SHARE = 1 / 4


class Term(NamedTuple):
    """Finds its words in any letter case and Unicode form."""

    text: str
    pattern: re.Pattern[str]
    # What a folded text must hold for the pattern to be worth trying.
    key: str

    @classmethod
    def all(cls, texts: Iterable[str]) -> list["Term"]:
        """One for each usable text. Any marks may stand between its words, or none: "max age" finds `maxAge`."""
        cleaned = (text.strip().strip("`*\"'") for text in texts)
        usable = (text for text in cleaned if _LETTERS.search(text) and len(text) <= _LONGEST_TERM)
        return [cls._loose(text) for text in list({folded(text): text for text in usable}.values())[:_MOST_TERMS]]

    @classmethod
    def exact(cls, text: str) -> "Term":
        """As typed into a search box: marks count, and only the white space may differ."""
        return cls(text, re.compile(r"\s+".join(map(_in_any_form, text.split())), re.IGNORECASE), "")

    @classmethod
    def _loose(cls, text: str) -> "Term":
        composed = unicodedata.normalize("NFC", text)
        lead, *_, trail = _LETTERS.split(composed)
        words = _LETTERS.findall(composed)
        pattern = re.escape(lead) + r"[\W_]{0,12}".join(map(_in_any_form, words)) + re.escape(trail)
        if len(text) <= 3 and text.isascii():
            pattern = rf"(?<![a-z0-9]){pattern}s?(?![a-z0-9])"
        return cls(text, re.compile(pattern, re.IGNORECASE), folded(max(words, key=len)))

    def spans_in(self, text: str) -> list[Span]:
        return [Span(*hit.span()) for hit in self.pattern.finditer(text)]


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def rarity(holders: int, total: int) -> float:
    """The weight of a term that `holders` of `total` texts have."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


class Ranking:
    """BM25 over some texts' terms. The query's terms have weights."""

    def __init__(self, texts: Iterable[Counter[str]], query: Mapping[str, float]) -> None:
        self._query = dict(query)
        self._holders = defaultdict[str, dict[int, int]](dict)
        self._lengths: list[int] = []
        for index, terms in enumerate(texts):
            self._lengths.append(terms.total())
            for term in sorted(terms.keys() & query.keys()):
                self._holders[term][index] = terms[term]
        self._usual_length = sum(self._lengths) / max(1, len(self._lengths))

    def discount(self, terms: Iterable[str]) -> None:
        """Halve their weights, so that texts with the query's other terms come forward."""
        for term in self._query.keys() & terms:
            self._query[term] /= 2

    def scores(self) -> dict[int, float]:
        """By index, for the texts that have any of the terms."""
        scores = defaultdict[int, float](float)
        for term, weight in self._query.items():
            holders = self._holders.get(term, {})
            # Rarity counts twice, for the text and for the query, most of whose words are there by chance.
            worth = weight * rarity(len(holders), len(self._lengths)) ** 2
            for index, count in holders.items():
                scores[index] += worth * count / (count + _SATURATION * self._lengths[index] / self._usual_length)
        return scores


def rank(query: str, texts: Iterable[tuple[str, str]]) -> dict[int, float]:
    """Of pairs of a title and a text, the indexes of those that fit the query, with their scores, the best first.

    A word counts in any of its forms, and with or without its accents.
    """
    words = [_without_accents(word) for word in find_words(query.casefold())]
    if not words:
        return {}
    openings = {word[:2] for word in words}

    @cache
    def term(word: str) -> str:
        # Stemming is slow, and a word that starts like none of the query's has another stem anyway.
        plain = _without_accents(word)
        return stem(plain) if plain[:2] in openings else plain

    counts = (Counter(map(term, find_words(f"{title} {text}".casefold()))) for title, text in texts)
    best = Counter(Ranking(counts, dict.fromkeys(map(term, words), 1)).scores()).most_common(_MOST_RANKED)
    return {index: score for index, score in best if score >= _LEAST_SHARE * best[0][1]}


def _without_accents(word: str) -> str:
    return word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))


def _in_any_form(word: str) -> str:
    forms = dict.fromkeys(re.escape(unicodedata.normalize(form, word)) for form in ("NFC", "NFD"))
    return f"(?:{'|'.join(forms)})"
