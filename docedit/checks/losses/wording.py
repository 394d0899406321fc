"""A passage as sentences of words, and which new sentences say what the old ones did."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from docedit.markdown.patterns import INLINE_ADDRESS, URL
from docedit.text.changeset import Span
from docedit.text.groups import connected
from docedit.text.regex import lazy_regex
from docedit.text.search import folded
from docedit.text.words import STOP_WORDS, WORD

# Only the group is read: inline code, a number, a word, or a sign that ends a clause.
_WORD = (
    rf"{INLINE_ADDRESS}|\]\[[^\[\]]*\]|{URL}|</?\w[^<>\n]*>"
    r"|(`[^`]+`|(?<![\w-])--\w[\w-]*|\d+(?:[.,]\d+)*|{letters}|[,;:()—|+])"
)
_ASCII_WORD = lazy_regex(_WORD.replace("{letters}", r"[A-Za-z][A-Za-z\d]*(?:'[a-z]+)?"))
_ANY_WORD = lazy_regex(_WORD.replace("{letters}", rf"(?:{WORD.pattern})(?:['’][a-z]+)?"))
_ENDING = lazy_regex(r"(?<=\w{3})(?:ing|ied|ies|ed|es|ly|e|y|(?<!s)s)?(?:['’]s)?\Z")
_STEM_LETTERS = 5
# A word in more sentences than this does not tell them apart.
_MOST_SENTENCES = 20


class SentenceWord(NamedTuple):
    text: str
    # The same for the forms of one word. Empty for a sign, or a word that carries no content.
    key: str
    start: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.text))


class Sentences:
    """Some sentences of one text."""

    def __init__(self, text: str, sentences: Sequence[Sequence[SentenceWord]]) -> None:
        self.text, self.sentences = text, sentences
        self.words = [word for sentence in sentences for word in sentence]
        self.keys = {word.key for word in self.words if word.key}

    @classmethod
    def of(cls, text: str, spans: Sequence[Span]) -> "Sentences":
        """Each span is a sentence."""
        sentences = []
        for span in spans:
            found = (_ASCII_WORD if span.of(text).isascii() else _ANY_WORD).finditer(text, *span)
            sentences.append([SentenceWord(word[1], key_of(word[1]), word.start()) for word in found if word[1]])
        return cls(text, [sentence for sentence in sentences if sentence])

    @cached_property
    def plain(self) -> str:
        """Its words in lower case with one space between them, and a backtick for each piece of code."""
        return " ".join("`" if word.text[0] == "`" else word.text for word in self.words).lower().replace("’", "'")

    def find(self, pattern: re.Pattern[str]) -> list[tuple[re.Match[str], int]]:
        """Each match in `plain`, with the index of its first word."""
        matches, index, position = [], 0, 0
        for found in pattern.finditer(self.plain):
            index, position = index + self.plain.count(" ", position, found.start()), found.start()
            matches.append((found, index))
        return matches

    def span(self, first: int, count: int) -> Span:
        """Of some words in a row."""
        words = self.words[max(0, first) : first + count]
        return Span(words[0].span.start, words[-1].span.end)


@lru_cache(20_000)
def key_of(text: str) -> str:
    """The start of a word will do here, and loading a stemmer would slow every edit."""
    word = folded(text.strip("`"))
    if not text[0].isalpha():
        return word if text[0] not in ",;:()—|+" else ""
    if re.split("['’]", word)[0] in STOP_WORDS or word.endswith(("n't", "n’t")):
        return ""
    return _ENDING.sub("", word)[:_STEM_LETTERS]


def aligned(old: Sentences, new: Sentences) -> Iterator[tuple[Sentences, Sentences]]:
    """The sentences that differ, in groups: each is with the one on the other side that shares most of its words."""
    count = len(old.sentences)
    links = [(one, count + other) for one, other in _likest(old, new)]
    links += [(other, count + one) for one, other in _likest(new, old)]
    for group in map(sorted, connected(links)):
        before = Sentences(old.text, [old.sentences[index] for index in group if index < count])
        after = Sentences(new.text, [new.sentences[index - count] for index in group if index >= count])
        if [word.text for word in before.words] != [word.text for word in after.words]:
            yield before, after


def _likest(ours: Sentences, theirs: Sentences) -> Iterator[tuple[int, int]]:
    holders = defaultdict(list)
    for index, sentence in enumerate(theirs.sentences):
        for key in {word.key for word in sentence if word.key}:
            holders[key].append(index)
    for index, sentence in enumerate(ours.sentences):
        lists = (holders[key] for key in dict.fromkeys(word.key for word in sentence))
        if shared := Counter(other for held in lists if len(held) <= _MOST_SENTENCES for other in held):
            yield index, max(shared, key=lambda other: (shared[other], -abs(other - index)))
