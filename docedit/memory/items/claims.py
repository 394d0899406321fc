"""Tells from their wording whether two facts may contradict or repeat each other. It only ever flags them.

A fact is read as a topic and some values. In "The refund window is 30 days", the value is 30 and the other words are
the topic. Two facts on one topic contradict each other if one denies what the other says, or if they give different
values of one kind. Facts on different topics can both hold, however many words they share.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from docedit.memory.terms import DENIALS, identity, words
from docedit.text.regex import lazy_regex
from docedit.text.words import stem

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
at-least-once at-most-once exactly-once
red green blue yellow orange purple black white grey=gray
seconds minutes hours days weeks months years
public private internal
formal informal=casual
short=brief long
numbered=ordered bulleted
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
_TOKEN = lazy_regex(
    r"""(?P<quoted>`[^`]+`|"[^"]+"|“[^”]+”|(?<!\w)['‘][^'’]+['’](?!\w))"""
    r"|(?P<format>\b(?:YYYY|MM|DD|HH)(?:[-/.: ]?(?:YYYY|YY|MM|DD|SS))+\b)"
    r"|(?P<currency>[$€£¥])"
    r"|(?P<number>(?<![\w-])-?\d+(?:[.,:/-]\d+)*|\d+)"
    r"|(?P<symbol>(?<!\S)[-*+#_~=]+(?!\S)|(?<=\w)[+#]+)"
    r"|(?P<comma>[,;])"
    r"|(?P<word>[^\W\d_]+(?:['’][a-z]+)?)"
)
_ARTICLES = {"a", "an", "the", "our"}
_FILLER = _ARTICLES | set(
    "allowed always are be do does for i in is it must of on permitted please prefer should use used uses using we "  # noqa: SIM905
    "with you".split()
)
# A value follows one of these, or ends the fact. Anywhere else, such a word says what the fact is about.
_BEFORE_A_VALUE = {"is", "are", "be", "as", "use", "uses", "using", "prefer", "at", "every", "within", "to", "than"}
_BEFORE_A_NAME = {"is", "are", "as", "called", "named"}
# A thing has one such place, and one such person: "stored in PostgreSQL", "Ana owns billing".
_PLACED = {"based", "hosted", "kept", "stored", "tracked"}
_IN_CHARGE = {"heads", "leads", "manages", "owns"}
# What one of these names has a single value, even if that is an ordinary word: "The default branch is main".
_SINGLE = {"audience", "default", "format", "language", "name", "official", "only", "owner", "primary", "readers"}
# A number after one of these says which one is meant.
_NUMBERED = {"appendix", "chapter", "figure", "issue", "page", "part", "phase", "section", "step", "table", "ticket"}
_FORBIDDING = {"banned", "forbidden", "prohibited"}
# With these, several values can hold together: "We support Python 3.11", "We support Python 3.12".
_ADDITIVE = lazy_regex(r"also|can|(?:accept|allow|cover|includ|offer|provid|support|test)(?:e|e?s|ed|ings?)?")
# What follows one of these is the option that was turned down, or the second in an order.
_CONTRASTS = {"instead", "rather", "over", "before", "after"}


class _Token(NamedTuple):
    kind: str
    text: str
    # In lower case, with "don't" as "not".
    word: str


_NO_TOKEN = _Token("", "", "")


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
    is_additive: bool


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
    return len(only_ours) == len(only_theirs) == len(kinds) == 1 and not (ours.is_additive or theirs.is_additive)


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
        if place == contrast and token.word in ("before", "after"):
            values.add(("order", token.word))
        elif value:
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
    is_additive = any(_ADDITIVE.fullmatch(token.word) for token in tokens if token.word not in _FILLER)
    first, second = map(frozenset, sides)
    return _Claim(frozenset(topic), frozenset(values), denied, first, second, spellings, is_additive)


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for found in _TOKEN.finditer(unicodedata.normalize("NFKC", text)):
        kind, written = found.lastgroup or "", found[0]
        if kind == "quoted":
            tokens.append(_Token(kind, written[1:-1], written[1:-1]))
        elif kind != "word":
            tokens.append(_Token(kind, written, written))
        elif written.lower() == "longer" and tokens and tokens[-1].word == "no" and " than" not in text:
            continue
        elif re.fullmatch(r"un[a-z]{3,}ed", written):
            tokens += [_Token(kind, "not", "not"), _Token(kind, written[2:], written[2:])]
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
    is_stopping = place == 0 and tokens[0].word == "stop"
    return (tokens[place].word in DENIALS and not is_limit) or tokens[place].word in _FORBIDDING or is_stopping


def _value_at(tokens: list[_Token], place: int, contrast: int) -> tuple[tuple[str, str] | None, int]:
    """The value that starts there, if any, and how many tokens were read."""
    token = tokens[place]
    before = tokens[place - 1] if place else _NO_TOKEN
    after = tokens[place + 1] if place + 1 < len(tokens) else _NO_TOKEN

    def stands_as_value(length: int) -> bool:
        end = place + length
        ends_clause = end in (len(tokens), contrast) or tokens[end].kind == "comma"
        return before.word in _BEFORE_A_VALUE or (place > 0 and ends_clause) or _is_denial(tokens, max(place - 1, 0))

    for length in range(_LONGEST_PHRASE, 0, -1):
        phrase = tuple(following.word for following in tokens[place : place + length])
        if token.kind == "word" and len(phrase) == length and phrase in _LISTED:
            is_plain_word = length == 1 and token.word not in ("must", "may", "all", "some")
            if token.word == "on" and after.word not in ("", "by"):
                break
            if not is_plain_word or stands_as_value(length) or before.kind == "number":
                return _LISTED[phrase], length
    if token.kind == "number":
        is_quantity = place > 1 and before.text.islower() and after.word.endswith("s") and after.word not in _FILLER
        is_value = before.word not in _NUMBERED and (stands_as_value(1) or is_quantity)
    else:
        is_value = token.kind in ("format", "currency") or (token.kind == "symbol" and stands_as_value(1))
    if is_value:
        return (token.kind, token.text), 1
    if length := _name_length(tokens, place):
        return ("name", " ".join(part.text for part in tokens[place : place + length])), length
    return None, 1


def _name_length(tokens: list[_Token], place: int) -> int:
    """How many tokens from there are the name that the fact gives to something. 0 if they are none."""
    earlier = [token.word for token in tokens[max(place - 8, 0) : place]]
    before = earlier[-1] if earlier else ""
    length = 1 if tokens[place].kind == "quoted" else len(list(takewhile(_is_capitalised, tokens[place : place + 4])))
    after = next((token.word for token in tokens[place + length : place + length + 1]), "")
    is_given = (
        before in _BEFORE_A_NAME
        or (before in ("use", "uses") and after in ("for", "as"))
        or (before in ("in", "on", "at") and not _PLACED.isdisjoint(earlier[-2:]))
        or (place == 0 and after in _IN_CHARGE)
    )
    if length and is_given:
        return length
    is_last = place == len(tokens) - 1
    return int(is_last and before in ("is", "are") and not _SINGLE.isdisjoint(earlier))


def _is_capitalised(token: _Token) -> bool:
    return token.kind == "word" and token.text[0].isupper()


def _is_special_spelling(token: _Token) -> bool:
    return token.kind == "word" and bool(re.search("[a-z][A-Z]", token.text))
