"""Words, stems and sentences, in any script."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from docedit.text.changeset import Span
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
# A phrase in quotation marks or backticks, with them.
QUOTED = lazy_regex(r"`[^`\n]+`|\"[^\"\n]+\"|[“„«「][^”“»」\n]+[”“»」]|(?<!\w)['‘][^'’\n]+['’](?!\w)")

_NO_MEANING = """
a about after again all also am an and any are as at be because been before being both but by can could did do does
doing during each for from had has have having he her here hers him his how i if in into is it its just many may me
might more most much my no nor not of off on once only or other our ours out over own please same shall she should so
some such than that the their them then there these they this those through to too under until up us very was we were
what when where which while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_NO_MEANING.split())

_CLOSING_MARKS = r"""["'”’»)*_」』）]*+"""
# Scripts without spaces need none after a sentence. In a block quote, the next line starts with marks.
_SENTENCE_GAP = lazy_regex(
    rf"(?P<end>[.!?؟۔।॥։።။។]{_CLOSING_MARKS}(?=\s)|[。！？]++{_CLOSING_MARKS})(?:\n[ \t]*>[ \t>]*|\s)*+|\n[ \t>]*+"
)
_BLOCK_START = lazy_regex(r"(?=[\r\n|#])|[-+*] |\d{1,9}[.)] ")
_LAST_WORD = lazy_regex(r"[\w.'’]*\Z")
# A name, a number or an example follows these.
_NEVER_LAST = lazy_regex(r"Mrs?|Ms|Dr|Prof|St|Mme|Sra?|Figs?|vs|cf|bzw|ggf|vgl|(?:[^\W\d]\.)+[^\W\d]")
# These end a sentence only before a capital.
_ABBREVIATION = lazy_regex(
    r"etc|al|approx|ca|incl|excl|esp|resp|max|min|sec|fig|ch|eq|vol|pp|No|Nr|Inc|Ltd|Co|Jr|usw|[A-Za-zÀ-ÿЀ-џ]"
)
_LONGEST_ABBREVIATION = 12


def find_words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else WORD).findall(text)


def tokens(text: str) -> list[str]:
    """Words, runs of spaces and single other characters. Joined, they give `text` back."""
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def word_count(text: str) -> float:
    """In scripts without spaces, two characters count as one word."""
    return len(find_words(text)) - len(_UNSPACED_LETTER.findall(text)) / 2


def spaced(text: str) -> str:
    """With spaces around each character of a script that has none, so that a search index takes it as a word."""
    return text if text.isascii() else _UNSPACED_LETTER.sub(r" \g<0> ", text)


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


@lru_cache(20_000)
def stem(word: str) -> str:
    """What the forms of an English word in lower case share: "retries" and "retrying" both give "retri"."""
    # The package loads the rules of all its languages, and most runs stem nothing.
    import snowballstemmer

    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def one_line(text: str) -> str:
    return " ".join(text.split())


def sentences(text: str, *, wrapped: bool = False) -> list[str]:
    """Each on one line."""
    return [one_line(span.of(text)) for span in sentence_spans(text, wrapped=wrapped)]


def sentence_spans(text: str, *, wrapped: bool = False) -> Iterator[Span]:
    """A line break ends a sentence. In `wrapped` text it does so only before a block, whose bullet is left out."""
    start = 0
    for gap in _SENTENCE_GAP.finditer(text):
        if gap.start() < start:
            continue
        line_breaks = gap[0].count("\n")
        block = _BLOCK_START.match(text, gap.end()) if wrapped and line_breaks else None
        if block or line_breaks >= (2 if wrapped else 1) or (gap["end"] and _ends_sentence(text, gap)):
            end = gap.start() + len(gap["end"] or "")
            if text[start:end].strip():
                yield Span(start, end)
            start = (block or gap).end()
    if text[start:].strip():
        yield Span(start, len(text))


def _ends_sentence(text: str, gap: re.Match[str]) -> bool:
    """A lower-case letter may start a sentence, as it does in a chat or with a name such as "npm"."""
    following = text[gap.end() : gap.end() + _LONGEST_ABBREVIATION]
    before = text[max(0, gap.start() - _LONGEST_ABBREVIATION) : gap.start()]
    # As in: "Stop!" she said. Or after an ellipsis.
    if len(gap["end"]) > 1 or before.endswith("."):
        return not following[:1].islower()
    if gap["end"] != ".":
        return True
    word = _LAST_WORD.findall(before)[0]
    if _NEVER_LAST.fullmatch(word):
        return False
    if not _ABBREVIATION.fullmatch(word):
        return True
    if len(word) == 1:
        # An initial, unless what follows is no name: "J. Smith", but "in C. Then".
        next_word = re.split(r"[\s,'’]", following)[0]
        return following[:1].isupper() and next_word.lower() in STOP_WORDS
    return not (following[:1].islower() or following[:1].isdigit())
