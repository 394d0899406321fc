"""Finds the places in English text that may be mistakes, and what they might be instead. It decides nothing.

Harper knows the language, and a site's own pages know its jargon.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING

from rapidfuzz import process
from rapidfuzz.distance import OSA

from docedit.harness.small.terms import is_spelt_alike
from docedit.markdown.prose import Prose
from docedit.markdown.structure import Structure
from docedit.text.changeset import Edit, Span
from docedit.text.words import STOP_WORDS

if TYPE_CHECKING:
    from harper import Lint, Linter

_WORD = re.compile(r"(?<![\w'’])[^\W\d_]+(?:['’][^\W\d_]+)?(?!\w)")
_DOUBLED = re.compile(r"\b([^\W\d_]+)(?P<again>\s+\1)(?![\w-])", re.IGNORECASE)
_MATTERS_OF_TASTE = ("Capitalization", "Enhancement", "Formatting", "Readability", "Redundancy", "Regionalism", "Style")
# A word that a site uses this often is its own, unless it uses one that is spelt nearly so many times more often.
_USES_OF_JARGON = 3
_TIMES_MORE_OFTEN = 10
_WORDS_TO_TELL_A_LANGUAGE = 100
_ONE_AT_A_TIME = Lock()


class Vocabulary:
    """The words of a site's pages. A run over a folder shares one."""

    def __init__(self, pages: Iterable[Structure], terms: Iterable[str] = ()) -> None:
        self._uses = Counter[str]()
        self._pages: dict[str, list[Structure]] = defaultdict(list)
        for page in pages:
            found = _WORD.findall(_folded(page.text))
            self._uses.update(found)
            for word in set(found):
                self._pages[word].append(page)
        self._bare = {word: word.replace("'", "") for word in self._uses}
        self._alike = cache(self._find_alike)
        # The project's terms, and the words that the model was asked about and left.
        self.accepted = set(_WORD.findall(" ".join(terms).lower()))

    def suggestions(self, sentence: str) -> Iterator[list[Edit]]:
        """For each doubtful place, the edits to choose among."""
        for doubled in _DOUBLED.finditer(sentence):
            yield [Edit(*doubled.span("again"), "")]
        for word in _WORD.finditer(sentence):
            # Capitals within a word make it a name.
            if word[0][1:].islower() and not is_known(word[0]):
                others = self._spellings(_folded(word[0]))
                if _may_be_name(sentence, word):
                    others = [other for other in others if self._uses[other]]
                yield [Edit(*word.span(), other.capitalize() if word[0][0].isupper() else other) for other in others]
        for lint in _lint(sentence, "AMERICAN", spelling=False):
            if lint.lint_kind not in _MATTERS_OF_TASTE:
                end = lint.span.end
                yield [
                    Edit(end if fix.kind.name == "INSERT_AFTER" else lint.span.start, end, fix.replacement_text)
                    for fix in lint.suggestions
                ]

    def is_jargon(self, word: str) -> bool:
        """Whether the dictionary lacks it, and the site has it among its terms or in its code."""
        pattern = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", re.IGNORECASE)
        pages = self._pages.get(word.lower(), [])[:_USES_OF_JARGON]
        uses = ((page, use.start()) for page in pages for use in pattern.finditer(page.text))
        in_code = (Prose(page).why_not(Span(start, start + 1)) for page, start in uses)
        return not is_known(word) and (word.lower() in self.accepted or any(in_code))

    def _spellings(self, word: str) -> list[str]:
        """For a word that the dictionary lacks."""
        uses = self._uses
        halves = ((word[:at], word[at:]) for at in range(1, len(word)))
        parted = (" ".join(two) for two in halves if STOP_WORDS.intersection(two) and all(uses[half] for half in two))
        others = {*map(_folded, _harpers(word, "AMERICAN") or ()), *self._alike(word), *parted} - {word}
        found = [
            other
            for other in others
            if is_spelt_alike(word, other) and (self._is_rival(other, word) or is_known(other))
        ]
        if uses[word] >= _USES_OF_JARGON:
            found = [other for other in found if self._is_rival(other, word)]
        return [] if found and self.is_jargon(word) else sorted(found)

    def _is_rival(self, other: str, word: str) -> bool:
        return self._uses[other] >= _TIMES_MORE_OFTEN * self._uses[word]

    def _find_alike(self, word: str) -> list[str]:
        """The site's words that differ from it by a letter and any apostrophe."""
        found = process.extract(word.replace("'", ""), self._bare, scorer=OSA.distance, score_cutoff=1, limit=None)
        return [other for _, _, other in found]


def _may_be_name(sentence: str, word: re.Match[str]) -> bool:
    """Its capital is not merely that of a sentence's first word. Only the site's own words are offered for it."""
    beside = _WORD.search(sentence, 0, word.start()) or re.match(" [A-Z]", sentence[word.end() :])
    return word[0][0].isupper() and bool(beside)


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")


def is_installed() -> bool:
    return find_spec("harper") is not None


def is_english(prose: str) -> bool:
    """Whether the dictionary has most of its words. A few words tell nothing, and count as English."""
    sample = _WORD.findall(prose)[:_WORDS_TO_TELL_A_LANGUAGE]
    return sum(not is_known(word) for word in sample) <= max(_USES_OF_JARGON, len(sample) // 2)


def is_known(text: str) -> bool:
    return _harpers(text, "AMERICAN") is None or _harpers(text, "BRITISH") is None


def is_regional(word: str) -> bool:
    """As "colour" and "color" are."""
    return (_harpers(word, "AMERICAN") is None) != (_harpers(word, "BRITISH") is None)


@lru_cache(50_000)
def _harpers(word: str, dialect: str) -> tuple[str, ...] | None:
    """Its suggestions. None for a word that it has."""
    lints = _lint(word, dialect, spelling=True)
    return tuple(fix.replacement_text for fix in lints[0].suggestions) if lints else None


def _lint(text: str, dialect: str, spelling: bool) -> list["Lint"]:
    with _ONE_AT_A_TIME:
        return _linter(dialect, spelling).lint(text, dedup=False)


@cache
def _linter(dialect: str, spelling: bool) -> "Linter":
    """With the rule for spelling alone, or with all the others."""
    import harper

    linter = harper.Linter(harper.Dialect[dialect])
    others = dict.fromkeys(harper.get_default_lint_config(), False) if spelling else {}
    linter.set_lint_config({**others, "SpellCheck": spelling})
    return linter
