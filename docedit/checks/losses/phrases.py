"""Counts any number of phrases in one text, without a pass over the text for each."""

from collections import defaultdict
from functools import cached_property

from docedit.text.regex import lazy_regex
from docedit.text.source import occurrences

_NAME = lazy_regex(r"[\w/-]+")
# This many passes cost less than the index.
_MOST_SEARCHES = 20


class Phrases:
    def __init__(self, text: str) -> None:
        self._text = text
        self._counts: dict[str, int] = {}

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for name in _NAME.finditer(self._text):
            starts[name[0]].append(name.start())
        return starts

    def count(self, phrase: str) -> int:
        """How often it stands where it is no part of a longer name."""
        if phrase not in self._counts:
            self._counts[phrase] = sum(self._stands_at(start, phrase) for start in self._candidates(phrase))
        return self._counts[phrase]

    def _candidates(self, phrase: str) -> list[int]:
        if len(self._counts) < _MOST_SEARCHES or not _NAME.search(phrase):
            return list(occurrences(self._text, phrase))
        rarest = min(_NAME.finditer(phrase), key=lambda name: len(self._starts[name[0]]))
        return [start - rarest.start() for start in self._starts[rarest[0]] if start >= rarest.start()]

    def _stands_at(self, start: int, phrase: str) -> bool:
        text, end = self._text, start + len(phrase)
        return text.startswith(phrase, start) and not _NAME.search(text[start - 1 : start] + text[end : end + 1])
