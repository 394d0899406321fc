"""Cuts a line into words, values and punctuation, and says which words name a secret."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from docedit.memory.secrets import vocabulary
from docedit.memory.secrets.shapes import Shape, shape_of
from docedit.text.regex import lazy_regex
from docedit.text.words import UNSPACED


class Kind(Enum):
    PASSWORD = auto()
    PASSPHRASE = auto()
    PIN = auto()
    # A word with other senses too, such as "key".
    KEY = auto()
    LOGIN = auto()


class Token(NamedTuple):
    start: int
    text: str
    # In lower case.
    word: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def shape(self) -> Shape:
        return shape_of(self.text)


_NAMES = {
    Kind.PASSPHRASE: (vocabulary.PASSPHRASE, frozenset[str]()),
    Kind.PASSWORD: (vocabulary.PASSWORD, vocabulary.UNSPACED_PASSWORD),
    Kind.PIN: (vocabulary.PIN, vocabulary.UNSPACED_PIN),
    Kind.KEY: (vocabulary.KEY, vocabulary.UNSPACED_KEY),
    Kind.LOGIN: (vocabulary.LOGIN, vocabulary.UNSPACED_LOGIN),
}
_UNSPACED_WORDS = "|".join(sorted(vocabulary.UNSPACED_LINKS.union(*(names for _, names in _NAMES.values()))))
# Korean joins its particles to a word.
_JOINING = f"{UNSPACED}\uac00-\ud7a3"
_PIECE = lazy_regex(rf"{_UNSPACED_WORDS}|(?:(?!{_UNSPACED_WORDS})[{_JOINING}])+|[^\s{_JOINING}]+")
_ASCII_PIECE = lazy_regex(r"\S+")
# Each keeps the length of the text.
_PLAIN_MARKS = str.maketrans("：＝，、。；？！（）“”„«»「」『』‘’،।", ':=,,.;?!()"""""""""\'\',.')
_OPENING, _CLOSING = "\"'`*([{¿", "\"'`*)]}.,;:?"
_LEAD = lazy_regex(r"""([\w.@-]{1,60})["'`*\]]{0,3}(=>|:=|[:=,]|/(?![^/]*/))(?!//)(?=.)""")


def plain_marks(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN_MARKS)


def tokens_of(line: str) -> list[Token]:
    """`line` has plain marks."""
    pieces = (_ASCII_PIECE if line.isascii() else _PIECE).finditer(line)
    return [Token(piece.start() + at, text, text.lower()) for piece in pieces for at, text in _cut(piece[0])]


@lru_cache(20_000)
def kind_of(word: str) -> Kind | None:
    """Also of a setting or an option that ends in such a name: DB_PASS, clientSecret, --api-key."""
    if len(word) > 80 or word.lower() == "bypass":
        return None
    parts = parts_of(word) or [word]
    forms = {word.lower(), parts[-1]}
    forms |= {f"*{form[start:]}" for form in forms for start in range(len(form))}
    for kind, (names, unspaced) in _NAMES.items():
        if word in unspaced or not forms.isdisjoint(names):
            return kind
    # As in SECRET_KEY_BASE.
    is_about_key = (
        "_" in word and vocabulary.IDENTIFIERS.isdisjoint(parts) and len(parts) > 1 and any(map(kind_of, parts))
    )
    return Kind.KEY if is_about_key else None


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in re.split(r"[-_.']|(?<=[a-z])(?=[A-Z])", name) if part]


def _cut(piece: str) -> Iterator[tuple[int, str]]:
    """Quotes and emphasis are left out."""
    if piece.lower() in vocabulary.LINKS or piece == "/":
        yield 0, piece
        return
    if piece[0] in "(:=,":
        yield 0, piece[0]
    start = 0
    for _ in range(4):
        start = _after_opening(piece, start)
        lead = _LEAD.match(piece, start)
        if not lead or not _stands_alone(lead[1], lead[2], piece[start:].rstrip(_CLOSING)):
            break
        yield start, lead[1]
        yield lead.start(2), lead[2]
        start = lead.end()
    start = _after_opening(piece, start)
    text = piece[start:].rstrip(_CLOSING)
    if text.rstrip("!").replace("-", "").isalpha() and (text.islower() or shape_of(text.rstrip("!")) == Shape.PROSE):
        text = text.rstrip("!")
    if text.endswith("'s") and kind_of(text[:-2]):
        yield from ((start, text[:-2]), (start + len(text) - 2, "'s"))
    elif text:
        yield start, text
    for at in range(start + len(text), len(piece)):
        if piece[at] in ".,;:?!)":
            yield at, piece[at]


def _after_opening(piece: str, start: int) -> int:
    return len(piece) - len(piece[start:].lstrip(_OPENING + ":=,"))


def _stands_alone(lead: str, mark: str, whole: str) -> bool:
    """Whether `lead` is a name or a user, and not the start of a value or a path."""
    if mark != "/" and kind_of(lead):
        return True
    if mark == "/":
        return whole.lower() != "p/w" and shape_of(whole) != Shape.RANDOM
    return shape_of(lead) <= Shape.JOINED and not lead.isdigit()
