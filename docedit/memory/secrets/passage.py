"""A line or two of text, and what each of its words is there.

It may be the name of a secret, the label of something else, a value, or only prose such as "is hashed".
"""

import re

from docedit.memory.secrets import vocabulary as known
from docedit.memory.secrets.shapes import (
    Shape,
    has_symbol,
    is_latin,
    is_listed,
    is_mixed,
    is_placeholder,
    is_standard,
    shape_of,
)
from docedit.memory.secrets.tokens import Kind, Token, kind_of, parts_of, tokens_of
from docedit.text.regex import lazy_regex

Span = tuple[int, int]

# In tokens: how far a value may be from its name, and the most words in a passphrase.
REACH = 24
STOPS = frozenset(".?!")
PUNCTUATION = STOPS | frozenset(",;:()|/") | {""}
LINKS = known.LINKS | known.UNSPACED_LINKS
_NOTHING = Token(0, "", "")
_QUOTED = lazy_regex(r"""(["'`])([^\n]{1,200}?)\1(?![A-Za-z])""")
_UNITS = lazy_regex(
    r"(?:digit|char|bit|byte|time|attempt|iteration|round|second|minute|hour|day|user|token|combination)"
)
_MADE_UP = lazy_regex(r"(?:[A-Z][a-z]+){2,}|[A-Za-z][a-z]{3,}\d\d?|[A-Za-z]{3,}(?:[-_.][A-Za-z]{3,})+[-_.]\d+")


class TokenPassage:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokens_of(text)

    def at(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else _NOTHING

    def words(self, start: int, end: int) -> list[str]:
        return [token.word for token in self.tokens[max(0, start) : max(0, end)]]

    def quoted(self, at: int) -> re.Match[str] | None:
        token = self.at(at)
        return _QUOTED.match(self.text, token.start - 1) if token.start and token.word not in PUNCTUATION else None

    def kind(self, at: int) -> Kind | None:
        token = self.tokens[at]
        kind = kind_of(token.text)
        if not kind and token.word not in known.CODES and token.word not in known.PHRASES:
            return None
        qualifiers = [self.at(at - 1).word.removesuffix("'s"), *parts_of(token.text)[:-1]]
        if self._names_an_identifier(at, qualifiers) or self._is_other_verb(at):
            return None
        if token.word in known.CODES:
            owner = self.words(at + 1, at + 6) if self.at(at + 1).word not in LINKS else []
            return Kind.PIN if known.OF_CODES.intersection([*self.words(at - 2, at), *qualifiers, *owner]) else None
        if token.word in known.PHRASES:
            around = self.words(at - 2, at + 5) if token.word == "answer" else qualifiers
            return Kind.PASSPHRASE if known.OF_PHRASES.intersection(around) else None
        if token.word == "clave" and {"mi", "de", "del", "para"}.intersection(self.words(at - 1, at + 2)):
            return Kind.PASSWORD
        if token.word == "passe" and "phrase" in self.words(at - 2, at):
            return Kind.PASSPHRASE
        if kind == Kind.KEY and (known.OF_KEYS.intersection(qualifiers) or self.is_setting(at)):
            last = parts_of(token.text)[-1]
            is_bare_key = last == "key" and not known.OF_KEYS.intersection(qualifiers)
            return Kind.KEY if is_bare_key or not kind_of(last) else Kind.PASSWORD
        is_pass = token.word == "pass" and (self.follows_user(at) or self.at(at + 1).word == "=")
        is_network_key = kind == Kind.KEY and not known.NETWORKS.isdisjoint(self.words(at - 6, at + 5))
        return Kind.PASSWORD if is_pass or is_network_key else kind

    def is_setting(self, at: int) -> bool:
        return bool(re.search(r"^--|_|[a-z][A-Z]|\w\.\w|(?:require|store|key|root)p", self.at(at).text))

    def follows_user(self, at: int) -> bool:
        """As in "user ana password X" and "the Wi-Fi is Office, password X"."""
        earlier = self.tokens[max(0, at - 6) : max(0, at - 1)]
        has_user = any(token.word in known.ACCOUNTS or kind_of(token.text) == Kind.LOGIN for token in earlier)
        joints = known.ARTICLES | {",", "/", "and", "y", "et", "und", "e"}
        before = next((word for word in reversed(self.words(at - 3, at)) if word not in joints), "")
        return has_user and (before in known.ACCOUNTS or not (is_listed(before) or before in PUNCTUATION))

    def is_subject(self, at: int) -> bool:
        """Whether the sentence is about this one secret, and not about "a password" or "the length of the password"."""
        for word in reversed(self.words(at - 3, at)):
            # In Portuguese and Hungarian, "a" is "the".
            if word in known.NOT_SUBJECT and (word != "a" or self.is_english(at)):
                return False
            if word in PUNCTUATION or word in known.GRAMMAR - known.ARTICLES:
                break
        return True

    def is_head(self, at: int) -> bool:
        """False for "password manager", where the name only describes the next word."""
        word = self.at(at + 1).word
        if word in known.GRAMMAR or word in PUNCTUATION or word in LINKS or word in known.SETTING:
            return True
        if "'" in word:
            return True
        if word in ("number", "code") and kind_of(self.at(at).text) == Kind.PIN:
            return True
        if self.at(at + 1).text.istitle() and self.at(at + 1).shape == Shape.WORD:
            # "The password Tom gave me".
            return True
        # In other languages an adjective or an owner may follow. Only English words are known well enough to tell.
        return not self.is_english(at)

    def is_english(self, at: int) -> bool:
        return self.at(at).word.endswith(("word", "phrase", "key", "token", "secret", "pin", "code", "login", "-in"))

    def is_labelled(self, at: int) -> bool:
        """Whether the words before it say that it is something else: "commit X", "its id is X", "on X"."""
        token = self.tokens[at]
        if has_symbol(token.text.rstrip("=")):
            return False
        is_place = self.at(at - 1).word in known.PLACES and known.SETTING.isdisjoint(self.words(at - 6, at))
        if self.at(at - 1).word in known.PREPOSITIONS and token.shape == Shape.ODD and _is_invented(token.text):
            is_place = False
        if is_place and (token.shape != Shape.RANDOM or not is_mixed(token.text)):
            return True
        for place in range(at - 1, at - 7, -1):
            before = self.at(place)
            if before.word in STOPS or before.word == "," or kind_of(before.text):
                return bool(kind_of(before.text)) and self.kind(place) is None
            if (parts_of(before.text) or [""])[-1] in known.IDENTIFIERS or before.word in known.IDENTIFIERS:
                return True
        return False

    def _names_an_identifier(self, at: int, qualifiers: list[str]) -> bool:
        """As in "public key", "key id" and "hash of the password"."""
        beside = [self.at(at + 1).word, *(qualifiers if kind_of(self.at(at).text) == Kind.KEY else ())]
        owners = [self.at(place - 1).word for place in range(at - 3, at) if self.at(place).word in ("of", "for")]
        return not known.IDENTIFIERS.isdisjoint(beside + owners)

    def _is_other_verb(self, at: int) -> bool:
        """As in "log the error" and "pin the version"."""
        token, after = self.at(at), self.at(at + 1)
        if token.word in known.VERBS_WITH_IN:
            return {"in", "into", "on"}.isdisjoint(self.words(at + 1, at + 3))
        opens_clause = self.at(at - 1).word in PUNCTUATION | known.GRAMMAR - known.ARTICLES
        is_noun = after.word in LINKS | {"for", "code", "number"} or after.shape == Shape.NUMBER
        return token.text in ("pin", "Pin") and opens_clause and not is_noun


def _is_invented(text: str) -> bool:
    """Unlike the name of a host or a product: ch4ngeit, Bicycle2025."""
    return bool(re.fullmatch(r"[A-Za-z]+\d+[a-z]{3,}\w*|[A-Z][a-z]{3,}\d{3,}", text))


def value_at(passage: TokenPassage, at: int, kind: Kind) -> Span | None:
    """The value that starts at this token, unless the sentence just goes on there."""
    while passage.at(at).word in known.FILLERS or passage.at(at).word in LINKS:
        at += 1
    if passage.words(at, at + 2) in (["a", ":"], ["the", "word"], ["the", "words"], ["the", "number"]):
        at += 2
    first = passage.at(at)
    if quoted := passage.quoted(at):
        return quoted.span(2) if _is_quoted_secret(quoted[2], kind) else None
    is_on_next_line = "\n" in passage.text[passage.at(at - 1).end : first.start]
    if is_on_next_line and first.shape < Shape.NUMBER and passage.at(at + 1).word not in PUNCTUATION:
        return None
    # As in `self.passwd = passwd`.
    is_code = first.word in ("passwd", "pwd", "pw") or passage.at(at + 1).word in ("+", "=")
    if is_code and first.shape < Shape.NUMBER:
        return None
    if first.word.isdigit() or first.shape == Shape.NUMBER:
        return None if kind == Kind.KEY else number_at(passage, at)
    if first.shape >= Shape.ODD:
        return first.start, first.end
    # Common words make a password too, where they are assigned, glued or numbered: FirstDay, admin1.
    is_assigned = passage.at(at - 1).word == "=" and first.text.isalpha()
    is_made_up = _MADE_UP.fullmatch(first.text) and not is_standard(first.word)
    if kind != Kind.KEY and (is_assigned or is_made_up) and not is_listed(first.text):
        return _plain_words(passage, at, kind) or (first.start, first.end)
    if kind == Kind.KEY:
        return (first.start, first.end) if first.shape == Shape.JOINED and first.text.count("-") > 1 else None
    if not is_latin(first.text):
        is_alone = passage.at(at - 1).word in (":", "—") and passage.at(at + 1).word in PUNCTUATION
        is_word = first.shape > Shape.PROSE and first.text.isalpha() and first.text != first.text.upper()
        return (first.start, first.end) if is_alone and is_word else None
    return _plain_words(passage, at, kind)


def number_at(passage: TokenPassage, at: int) -> Span | None:
    """It may be written in groups."""
    end = at + 1
    while end < at + REACH and (passage.at(end).word.isdigit() or passage.at(end).shape == Shape.NUMBER):
        end += 1
    digits = sum(map(len, passage.words(at, end)))
    least = 3 if {"cvv", "cvc"} & set(passage.words(at - 6, at)) else 4
    if digits < least or _UNITS.match(passage.at(end).word):
        return None
    return passage.at(at).start, passage.at(end - 1).end


def _plain_words(passage: TokenPassage, at: int, kind: Kind) -> Span | None:
    clause: list[Token] = []
    for token in passage.tokens[at : at + REACH]:
        is_end = not token.word[:1].isalnum() or token.word in LINKS or not is_latin(token.text)
        if is_end or (clause and "\n" in passage.text[clause[-1].end : token.start]):
            break
        clause.append(token)
    run = clause[: next((place for place, token in enumerate(clause) if token.word in known.GRAMMAR), REACH)]
    telling = [token for token in clause if token.word not in known.GRAMMAR]
    # A passphrase may be a sentence, though not one about software.
    is_sentence = len(run) < 3 <= len(telling) and (run or clause[0].word in known.ARTICLES)
    if kind == Kind.PASSPHRASE and is_sentence and all(token.shape > Shape.PROSE for token in telling[:3]):
        return clause[0].start, clause[-1].end
    # Such a word is known only by its ending, and is most likely a verb.
    is_verb = [token.shape == Shape.PROSE and not is_listed(token.word) for token in run]
    if (
        len(clause) == 1
        and is_verb == [True]
        and clause[0].word.endswith("ing")
        and not _has_listed_stem(clause[0].word)
    ):
        # A verb in -ing seldom ends the sentence.
        return clause[0].start, clause[0].end
    if not run or (is_verb[0] and len(run) < 4) or passage.at(at + len(run)).word == "than":
        return None
    follower = passage.at(at + len(run)).word
    if len(run) == 1 and run[0].shape == Shape.WORD and follower in known.FOREIGN_GRAMMAR - known.AS - known.JOINING:
        # Few adjectives of other languages are listed, so there a plain word counts only at the end of its clause.
        return None
    if len(run) == 2 and (is_verb[1] or (run[0].shape == Shape.JOINED and run[1].shape == Shape.PROSE)):
        # As in "X followed by".
        run = run[:1]
    elif all(map(_fits_passphrase, clause)):
        run = clause
    is_mostly_prose = sum(map(_fits_passphrase, run)) * 2 <= len(run)
    if is_mostly_prose and (len(run) < 4 or any(is_listed(token.word) for token in run)):
        return None
    # A PIN in words has at least four.
    if kind == Kind.PIN and len(run) < 4 and run[0].shape < Shape.JOINED:
        return None
    return run[0].start, run[-1].end


def _has_listed_stem(word: str) -> bool:
    stem = word.removesuffix("ing")
    return any(map(is_listed, (stem, f"{stem}e", stem[:-1])))


def _fits_passphrase(token: Token) -> bool:
    return token.shape > Shape.PROSE or token.word in known.JOINING or token.word.isdigit()


def _is_quoted_secret(value: str, kind: Kind) -> bool:
    shapes = list(map(shape_of, value.split()))
    if is_placeholder(value) or not shapes:
        return False
    if kind == Kind.KEY:
        return max(shapes) >= Shape.ODD
    if len(shapes) > 1 and not any(map(is_listed, value.split())):
        return True
    unknown = sum(shape > Shape.PROSE for shape in shapes)
    return unknown * 2 >= sum(word.lower() not in known.GRAMMAR for word in value.split()) and unknown > 0
