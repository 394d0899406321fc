"""Ways of comparing text that overlook how it is written down."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from docedit.markdown.patterns import INLINE_LINK, MARKUP
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import splits_character

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛′ʼ‹›", "'")
    | dict.fromkeys("“”„‟″«»「」『』", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | {"。": ".", "、": ",", "〜": "~"}
)
# Accents, and the vowel points of Arabic and Hebrew, which writers often leave out.
_OPTIONAL_MARKS = lazy_regex("[\u0300-\u0337\u0339-\u036f\u05b0-\u05bd\u064b-\u065f]")
_CHUNK = 128


class _Fold(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = folded = self._rule(chr(code))
        return folded

    def __call__(self, text: str) -> str:
        return text.translate(self)


def _spacing(character: str) -> str:
    invisible = unicodedata.category(character) == "Cf" or character in "\ufe0e\ufe0f"
    return "" if character.isspace() or invisible else character


def _typography(character: str) -> str:
    return without_spacing(unicodedata.normalize("NFKD", character.translate(_TYPOGRAPHY)))


def _markup(character: str) -> str:
    return "".join(part for part in _typography(character) if part not in MARKUP)


without_spacing = _Fold(_spacing)
without_typography = _Fold(_typography)
without_case = _Fold(lambda character: _markup(character).casefold())
fold = _Fold(lambda character: _OPTIONAL_MARKS.sub("", without_case(character)))

# From strict to loose. Each also overlooks all that the ones before it do.
FOLDS: dict[str, Callable[[str], str]] = {
    "spacing": without_spacing,
    "typography": without_typography,
    "markup": _Fold(_markup),
    "letter case": without_case,
    "accents": fold,
}


def core(text: str) -> Span:
    """From the first to the last character that survives folding."""
    start = next((index for index, character in enumerate(text) if fold(character)), 0)
    end = next((index for index in range(len(text), 0, -1) if fold(text[index - 1])), 0)
    while 0 < end < len(text) and splits_character(text, end):
        end += 1
    return Span(start, end)


class FoldedText:
    """A text under the loosest fold, with the way back to real positions."""

    def __init__(self, text: str) -> None:
        self._real = text
        chunks = [fold(text[start : start + _CHUNK]) for start in range(0, len(text), _CHUNK)]
        self._starts = [0, *accumulate(map(len, chunks))]
        self.text = "".join(chunks)

    def real_span(self, start: int, end: int) -> Span:
        real_end = self._real_index(end - 1) + 1
        while real_end < len(self._real) and splits_character(self._real, real_end) and not fold(self._real[real_end]):
            real_end += 1
        return Span(self._real_index(start), real_end)

    def _real_index(self, position: int) -> int:
        chunk = bisect_right(self._starts, position) - 1
        real, offset = self._real[chunk * _CHUNK : (chunk + 1) * _CHUNK], position - self._starts[chunk]
        return chunk * _CHUNK + bisect_right(range(len(real)), offset, key=lambda index: len(fold(real[: index + 1])))


def without_link_targets(text: str) -> str:
    """The same length, with each inline link's brackets and address turned into markup that folding drops."""
    return INLINE_LINK.sub(lambda link: f"~{link['text']}".ljust(len(link.group()), "~"), text)
