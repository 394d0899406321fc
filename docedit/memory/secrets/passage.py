"""A line or two of text, and what each of its words is there: the name of a secret, or the label of something else."""

import re

from docedit.memory.secrets import vocabulary as known
from docedit.memory.secrets.shapes import (
    Shape,
    has_symbol,
    is_listed,
    is_mixed,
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
