"""Where some words stand in a text, and which of several texts fit a question best."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import spaced

_MOST_TERMS = 60
_LONGEST_TERM = 200
_LETTERS = lazy_regex(r"[^\W_]+")
_MOST_QUERY_WORDS = 300
_MOST_RANKED = 200
# Of the best match's score. What is below it shares only common words with the query.
_LEAST_SHARE = 1 / 3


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


def rank(query: str, texts: Iterable[tuple[str, str]]) -> dict[int, float]:
    """Of pairs of a title and a text, the indexes of those that fit the query, with their BM25 scores, the best first.

    A word that half of the texts hold scores almost nothing.
    """
    wanted = list(dict.fromkeys(re.findall(r"\w+", spaced(folded(query)))))[:_MOST_QUERY_WORDS]
    if not wanted:
        return {}
    rows = ((index, _indexable(title), _indexable(text)) for index, (title, text) in enumerate(texts))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(title, text, content='', tokenize=porter)")
        database.executemany("INSERT INTO texts (rowid, title, text) VALUES (?, ?, ?)", rows)
        select = "SELECT rowid, -rank FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        scores = database.execute(select, (" OR ".join(f'"{word}"' for word in wanted), _MOST_RANKED)).fetchall()
    return {index: score for index, score in scores if score >= _LEAST_SHARE * scores[0][1]}


def _in_any_form(word: str) -> str:
    forms = dict.fromkeys(re.escape(unicodedata.normalize(form, word)) for form in ("NFC", "NFD"))
    return f"(?:{'|'.join(forms)})"


def _indexable(text: str) -> str:
    # A file's name can hold halves of characters, which SQLite cannot.
    return spaced(text).encode("utf-8", "replace").decode()
