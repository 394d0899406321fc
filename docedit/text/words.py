"""Splitting text into words, in any script."""

import re
import unicodedata

from docedit.text.regex import lazy_regex

# Scripts written without spaces: each character counts as a word.
UNSPACED = (
    "\u0e00-\u0eff\u0f00-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U0003ffff"
)
# Accents, vowel signs and soft hyphens belong to their word, though `\w` leaves them out.
_MARKS = (
    "\u00ad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0610-\u061a\u064b-\u065f\u0670"
    "\u0900-\u0963\u0981-\u0df3\u1ab0-\u1aff\u1dc0-\u1dff\u200c\u200d\u3099\u309a\ufe00-\ufe0f\uff9e\uff9f"
)
_LETTER = rf"[^\W_{UNSPACED}]"
WORD = lazy_regex(rf"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*|[{UNSPACED}][{_MARKS}]*")
_TOKEN = lazy_regex(rf"{WORD.pattern}|[^\S\n]+|.", re.DOTALL)
# The same for ASCII alone. Those for all scripts are slow to compile, and most runs can do without them.
_ASCII_WORD = lazy_regex("[A-Za-z0-9]+")
_ASCII_TOKEN = lazy_regex(rf"{_ASCII_WORD.pattern}|[^\S\n]+|.", re.DOTALL)
_UNSPACED_LETTER = lazy_regex(f"[{UNSPACED}]")
_SPACED_LETTER = lazy_regex(rf"{_LETTER}|[{_MARKS}]")


def find_words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else WORD).findall(text)


def tokens(text: str) -> list[str]:
    """Words, runs of spaces and single other characters. Joined, they give `text` back."""
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def word_count(text: str) -> float:
    """In scripts without spaces, two characters count as one word."""
    return len(find_words(text)) - len(_UNSPACED_LETTER.findall(text)) / 2


def splits_character(text: str, position: int) -> bool:
    """Whether `position` parts a letter from its accent or vowel sign, or cuts into an emoji."""
    following = text[position : position + 1]
    if not position or following.isascii():
        return False
    joined = "\u200d" in text[position - 1 : position + 1] or "\U0001f3fb" <= following <= "\U0001f3ff"
    return joined or unicodedata.category(following).startswith("M")


def splits_word(text: str, position: int) -> bool:
    if not 0 < position < len(text):
        return False
    pair = text[position - 1 : position + 1]
    if pair.isascii():
        return pair.isalnum()
    return splits_character(text, position) or all(map(_SPACED_LETTER.match, pair))
