"""Tells from their wording whether two facts may contradict or repeat each other. It only ever flags them.

A fact is read as a topic and some values. In "The refund window is 30 days", the value is 30 and the other words are
the topic. Two facts on one topic contradict each other if one denies what the other says, or if they give different
values of one kind. Facts on different topics can both hold, however many words they share.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from docedit.memory.likeness import DENIALS, identity
from docedit.memory.words import stem, words

# Each line lists alternatives that exclude each other, with = between synonyms.
_ALTERNATIVES = """
british=uk american canadian australian
tabs spaces
metric imperial
title-case sentence-case lower-case=lowercase upper-case=uppercase camel-case=camelcase snake-case kebab-case
active-voice passive-voice
past-tense present-tense future-tense
first-person second-person third-person
single-quotes double-quotes
straight-quotes curly-quotes
em-dashes=em-dash en-dashes=en-dash
opt-in opt-out
in-scope out-of-scope
on off
must=required=mandatory may=optional
all some
he she they
enabled=enable disabled=disable
allowed=permitted forbidden=banned=prohibited
public private internal
formal informal=casual
short=brief long
numbered=ordered unnumbered=unordered=bulleted
bold italic=italics
singular plural
ascending descending
synchronous asynchronous
true false
once twice
hourly daily=nightly weekly monthly quarterly yearly=annually
monday=mondays tuesday=tuesdays wednesday=wednesdays thursday=thursdays friday=fridays saturday sunday
january february march april june july august september october november december
one two three four five six seven eight nine ten
"""
# By phrase: its line, and the first of its synonyms.
_LISTED = {
    tuple(synonym.split("-")): (f"line {number}", choice.partition("=")[0])
    for number, line in enumerate(_ALTERNATIVES.strip().split("\n"))
    for choice in line.split()
    for synonym in choice.split("=")
}
_LONGEST_PHRASE = max(map(len, _LISTED))
_TOKEN = re.compile(
    r"""(?P<quoted>`[^`]+`|"[^"]+"|“[^”]+”|(?<!\w)['‘][^'’]+['’](?!\w))"""
    r"|(?P<number>(?<![\w-])-?\d+(?:[.,:/-]\d+)*|\d+)"
    r"|(?P<symbol>(?<!\S)[-*+#_~=]+(?!\S)|(?<=\w)[+#]+)"
    r"|(?P<comma>[,;])"
    r"|(?P<word>[^\W\d_]+(?:['’][a-z]+)?)"
)
_ARTICLES = {"a", "an", "the", "our"}
_FILLER = _ARTICLES | set(
    "always are be do does for i in is it must of on please prefer should use used uses using we with you".split()  # noqa: SIM905
)
# A value follows one of these, or ends the fact. Anywhere else, such a word says what the fact is about.
_BEFORE_A_VALUE = {"is", "are", "be", "as", "use", "uses", "using", "prefer", "at", "every", "within", "to", "than"}
_BEFORE_A_NAME = {"is", "are", "as", "called", "named"}
# With these, several values can hold together: "We support Python 3.11", "We support Python 3.12".
_ADDITIVE = set(
    map(stem, ("accept", "allow", "also", "can", "cover", "include", "offer", "provide", "support", "test"))
)
# What follows one of these is the option that was turned down, or the second in an order.
_CONTRASTS = {"instead", "rather", "over", "before", "after"}


class _Token(NamedTuple):
    kind: str
    text: str
    # In lower case, with "don't" as "not".
    word: str


class _Claim(NamedTuple):
    topic: frozenset[str]
    # Each is (kind, value).
    values: frozenset[tuple[str, str]]
    denied: bool
    # The words on either side of a contrast, as in "tabs, not spaces".
    first: frozenset[str]
    second: frozenset[str]
    # Words with a capital inside them, as in GitHub.
    spellings: frozenset[str]


def topic_of(text: str) -> str:
    """Equal for any two facts that `may_contradict` or `may_repeat` each other."""
    return identity(" ".join(sorted(_claim(text).topic)))


def may_contradict(first: str, second: str) -> bool:
    ours, theirs = _claim(first), _claim(second)
    if ours.topic != theirs.topic or identity(first) == identity(second) or (ours.denied and theirs.denied):
        return False
    if ours.denied != theirs.denied:
        return ours.values == theirs.values and bool(ours.topic or ours.values)
    if ours.first & theirs.second and ours.second & theirs.first and ours.first != theirs.first:
        return True
    if ours.values == theirs.values:
        return ours.spellings != theirs.spellings
    only_ours, only_theirs = ours.values - theirs.values, theirs.values - ours.values
    kinds = {kind for kind, _ in only_ours | only_theirs}
    return len(only_ours) == len(only_theirs) == len(kinds) == 1 and ours.topic.isdisjoint(_ADDITIVE)


def may_repeat(first: str, second: str) -> bool:
    ours, theirs = _claim(first), _claim(second)
    is_alike = (ours.topic, ours.values, ours.denied) == (theirs.topic, theirs.values, theirs.denied)
    return is_alike and bool(ours.topic or ours.values) and not may_contradict(first, second)


@lru_cache(1000)
def _claim(text: str) -> _Claim:
    tokens = _tokens(text)
    contrast = _contrast_in(tokens)
    topic, values = set(), set()
    sides: tuple[set[str], set[str]] = (set(), set())
    place = 0
    while place < len(tokens):
        token = tokens[place]
        value, length = _value_at(tokens, place, contrast)
        if value:
            sides[place > contrast].add(value[1])
            if place < contrast:
                values.add(value)
        elif token.kind != "comma" and token.word not in _FILLER and not _is_denial(tokens, place):
            stems = {token.word} if token.kind != "word" else set(map(stem, token.word.split())) - DENIALS
            sides[place > contrast].update(stems)
            topic |= stems - {"instead", "rather"}
        place += length
    denied = any(_is_denial(tokens, place) for place in range(contrast))
    spellings = frozenset(token.text for token in tokens if _is_special_spelling(token))
    return _Claim(frozenset(topic), frozenset(values), denied, frozenset(sides[0]), frozenset(sides[1]), spellings)


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for found in _TOKEN.finditer(unicodedata.normalize("NFKC", text)):
        kind, written = found.lastgroup or "", found[0]
        if kind == "quoted":
            tokens.append(_Token(kind, written[1:-1], written[1:-1]))
        elif kind != "word":
            tokens.append(_Token(kind, written, written))
        elif written.isascii() and written.isalpha():
            tokens.append(_Token(kind, written, written.lower()))
        else:
            tokens += [_Token(kind, written, word) for word in words(written)]
    return [token for token in tokens if token.kind != "word" or token.word not in _ARTICLES]


def _contrast_in(tokens: list[_Token]) -> int:
    """Its place, or the number of tokens if there is none."""
    for place in range(1, len(tokens)):
        word, before = tokens[place].word, tokens[place - 1]
        turns_down = word in ("not", "never") and (before.kind == "comma" or before.word == "and")
        is_preferred_to = word == "to" and any(token.word == "prefer" for token in tokens[:place])
        if tokens[place].kind == "word" and (word in _CONTRASTS or turns_down or is_preferred_to):
            return place
    return len(tokens)


def _is_denial(tokens: list[_Token], place: int) -> bool:
    if tokens[place].kind != "word":
        return False
    # "No more than 80" is a limit.
    is_limit = [token.word for token in tokens[place + 2 : place + 3]] == ["than"]
    return (tokens[place].word in DENIALS and not is_limit) or (place == 0 and tokens[0].word == "stop")


def _value_at(tokens: list[_Token], place: int, contrast: int) -> tuple[tuple[str, str] | None, int]:
    """The value that starts there, if any, and how many tokens were read."""
    token = tokens[place]
    before = tokens[place - 1].word if place else ""

    def stands_as_value(length: int) -> bool:
        end = place + length
        ends_clause = end in (len(tokens), contrast) or tokens[end].kind == "comma"
        return before in _BEFORE_A_VALUE or (place > 0 and ends_clause) or _is_denial(tokens, max(place - 1, 0))

    for length in range(_LONGEST_PHRASE, 0, -1):
        phrase = tuple(following.word for following in tokens[place : place + length])
        if token.kind == "word" and len(phrase) == length and phrase in _LISTED:
            is_plain_word = length == 1 and token.word not in ("must", "may", "all", "some")
            if token.word == "on" and place + 1 < len(tokens) and tokens[place + 1].word != "by":
                break
            if not is_plain_word or stands_as_value(length):
                return _LISTED[phrase], length
    if token.kind in ("number", "symbol") and stands_as_value(1):
        return (token.kind, token.text), 1
    is_name = token.kind == "quoted" or (token.kind == "word" and token.text[0].isupper())
    is_chosen_for = before in ("use", "uses") and any(
        after.word in ("for", "as") for after in tokens[place + 1 : place + 2]
    )
    if is_name and (before in _BEFORE_A_NAME or is_chosen_for):
        return ("name", token.text), 1
    return None, 1


def _is_special_spelling(token: _Token) -> bool:
    return token.kind == "word" and bool(re.search("[a-z][A-Z]", token.text))
