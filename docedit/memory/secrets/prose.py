"""Finds secrets by the words around them. The less a value looks like a secret, the closer its tie to a name must be.

random   is enough by itself if it mixes cases, and otherwise near any name
odd      near the name of a password, or a word for logging in
number   near the name of a PIN
words    only where the sentence says that they are the password, before or after its name, or beside a user
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from docedit.memory.secrets import vocabulary as known
from docedit.memory.secrets.passage import LINKS, PUNCTUATION, REACH, STOPS, Span, TokenPassage, number_at, value_at
from docedit.memory.secrets.shapes import HIDDEN, Shape, has_symbol, is_latin, is_listed, is_mixed
from docedit.memory.secrets.tokens import Kind, Token, kind_of, plain_marks, tokens_of
from docedit.text.regex import lazy_regex

# An unknown word this long is more likely two words glued together than a name.
_GLUED = lazy_regex(r"[a-z]{10,}")
# A line, with the next if it ends in a colon or a question, or is only a name such as "Password".
_PASSAGE = lazy_regex(r"(?:(?:[^\n]*[:?]|\W{0,4}\w+\W{0,4})[ \r]*\n\s*(?:```\w*\s*)?)?[^\n]+")
_LEADING_UP = LINKS | PUNCTUATION | known.OFFERING | known.BEFORE_PAIRS | known.FOREIGN_TO | {"and", "und"}
_YEAR_OR_ROUND = lazy_regex(r"(?:19|20)\d\d|\d+000")


def find_secrets(text: str) -> Iterator[Span]:
    # What is hidden already reads as a placeholder of the same length.
    text = plain_marks(text).replace(HIDDEN, "$_hidden")
    if not _has_cue(text):
        return
    for passage in _PASSAGE.finditer(text):
        if _has_cue(passage[0]):
            for start, end in _secrets_in(TokenPassage(passage[0])):
                yield passage.start() + start, passage.start() + end


def _has_cue(text: str) -> bool:
    # Most pieces were seen before. A long one would only fill the cache.
    pieces = text.split()
    return max(map(len, pieces), default=0) > 200 or any(map(_is_cue, pieces))


@lru_cache(50_000)
def _is_cue(piece: str) -> bool:
    if piece.isascii() and (word := piece.rstrip(".,")).isalpha():
        return bool(kind_of(word)) or word.lower() in known.CODES or word.lower() in known.PHRASES
    cues = (known.CODES, known.PHRASES, known.ACCOUNTS if re.search(r"[:/].", piece) else ())
    return piece == "/" or any(
        kind_of(token.text) or any(token.word in cue for cue in cues) or _is_secret_by_itself(token)
        for token in tokens_of(piece)
    )


def _is_secret_by_itself(token: Token) -> bool:
    text = token.text
    if not is_mixed(text):
        return False
    if token.shape == Shape.RANDOM:
        return len(text) >= 24 and not re.match(r"sha\d+-|AAAA|.*/|[a-z]{2,8}_\w{,32}$", text)
    return token.shape == Shape.ODD and bool(re.fullmatch(r"[\w-]+(?:[!#$%&*@^]+[\w-]*)+", text))


def _secrets_in(passage: TokenPassage) -> Iterator[Span]:
    for at, token in enumerate(passage.tokens):
        if _is_secret_by_itself(token) and not passage.is_labelled(at):
            yield token.start, token.end
        if token.word in ("/", ":"):
            yield from _paired(passage, at)
        if kind := passage.kind(at):
            yield from _stated_after(passage, at, kind)
            yield from _stated_before(passage, at, kind)
            yield from _near(passage, at, kind)


def _stated_after(passage: TokenPassage, name: int, kind: Kind) -> Iterator[Span]:
    """As in "The password for the staging box is X", "set the password to X", "with the password X"."""
    if kind == Kind.LOGIN:
        yield from _stated_for_user(passage, name)
        return
    if _is_followed_by_value(passage, name) and (span := value_at(passage, name + 1, kind)):
        yield span
    if not passage.is_head(name):
        return
    if span := _set_off(passage, name, kind):
        yield span
        return
    has_verb = False
    to = known.TO if passage.is_english(name) else known.TO | known.FOREIGN_TO
    for at in range(name + 1, name + REACH):
        word = passage.at(at).word
        is_set = not known.SETTING.isdisjoint(passage.words(name - 6, at + 3))
        if _is_link(passage, name, at, has_verb) or (is_set and word in to):
            is_assigned = at == name + 1 and word in (":", "=")
            if span := value_at(passage, at + 1, kind if is_assigned or passage.is_subject(name) else Kind.KEY):
                yield span
                return
            has_verb = has_verb or (word.isalpha() and not {"which", "that"} & set(passage.words(name, at)))
        elif word in ("", ".", "!", "?") and passage.at(at + 1).word not in ("it", "it's", "its"):
            return


def _set_off(passage: TokenPassage, name: int, kind: Kind) -> Span | None:
    """As in "The real password, X, goes here", but not a list such as "the password, host and port"."""
    is_set_off = passage.at(name + 1).word in (",", "(") and passage.at(name + 3).word in PUNCTUATION
    is_list = passage.at(name + 3).word == "," and passage.at(name + 4).word not in known.GRAMMAR - {"and", "or"}
    is_definite = not known.ARTICLES.isdisjoint(passage.words(name - 3, name))
    return value_at(passage, name + 2, kind) if is_set_off and is_definite and not is_list else None


def _is_link(passage: TokenPassage, name: int, at: int, has_verb: bool) -> bool:
    word = passage.at(at).word
    if word == "?":
        asks_which = not {"what", "what's", "which"}.isdisjoint(passage.words(name - 6, name))
        return asks_which or (name < 2 and at == name + 1)
    if word in ("on", "to"):
        # Finnish and Polish for "is".
        return passage.at(name).word.startswith(("salasana", "hasło", "haslo"))
    # A second verb has another subject, unless that is "it".
    return word in LINKS and (not has_verb or word in (":", "it's") or passage.at(at - 1).word == "it")


def _is_followed_by_value(passage: TokenPassage, at: int) -> bool:
    """Whether the next token may be the value, with no link between."""
    name, value = passage.at(at), passage.at(at + 1)
    if value.word in LINKS or value.word in PUNCTUATION:
        return False
    if value.shape >= Shape.JOINED or passage.quoted(at + 1) or passage.text[name.end : value.start].count("\n"):
        return True
    if is_latin(value.text) and not is_latin(name.text):
        return True
    is_used = not {"with", "using", "use"}.isdisjoint(passage.words(at - 2, at)) or passage.follows_user(at)
    is_last = passage.at(at + 2).word in PUNCTUATION or passage.at(at + 2).word in known.GRAMMAR
    # The verb may come first: "Für Gäste ist das Passwort X".
    is_used |= passage.at(at - 1).word in known.ARTICLES and passage.at(at - 2).word in ("ist", "lautet", "war")
    is_option = passage.is_setting(at) and (name.word.startswith("-") or passage.at(at + 2).word == "")
    return is_option or name.word in ("pw", "pwd", "şifresi", "şifrem") or (is_used and is_last)


def _stated_for_user(passage: TokenPassage, name: int) -> Iterator[Span]:
    """As in "Log in as ana with X"."""
    for at in range(name + 2, name + 10):
        has_user = passage.at(at - 2).word in ("as", "als", "user") or passage.at(at - 1).word in known.ACCOUNTS
        is_with = passage.at(at).word in ("with", "using", "mit")
        if has_user and is_with and (span := value_at(passage, at + 1, Kind.PASSWORD)):
            yield span


def _stated_before(passage: TokenPassage, name: int, kind: Kind) -> Iterator[Span]:
    """As in "X is the admin password", "use X as the password"."""
    if kind == Kind.LOGIN or not passage.is_head(name):
        return
    links = [at for at in range(name - 6, name) if passage.at(at).word in LINKS | known.AS]
    between = passage.words(links[-1] + 1, name) if links else []
    if not links or not STOPS.isdisjoint(between) or not passage.is_subject(name):
        return
    if passage.at(links[-1]).word in (":", "=", "|") or (is_latin(passage.at(name).text) and not between):
        return
    # As in "Doppler is where we keep the key".
    if passage.is_english(name) and (set(between) & known.GRAMMAR) - known.ARTICLES - known.FILLERS:
        return
    end = links[-1]
    while passage.at(end - 1).word in ("that", "which", "this", ",", "-", "—", "–"):
        end -= 1
    for start in range(max(0, end - 8), end):
        opener = passage.at(start - 1).word
        opens_clause = opener in PUNCTUATION or opener in known.BEFORE_VALUES or passage.quoted(start)
        if opens_clause and passage.at(start).word not in known.BEFORE_VALUES:
            span = value_at(passage, start, kind)
            if span and span[1] >= passage.at(end - 1).end:
                yield span
                return


def _paired(passage: TokenPassage, at: int) -> Iterator[Span]:
    """As in "admin / X", "log in with ana:X"."""
    user, mark, value = passage.at(at - 1), passage.at(at), passage.at(at + 1)
    if user.word in PUNCTUATION or (mark.word == ":" and value.start > mark.end):
        return
    lead = [word for word in passage.words(at - 9, at - 1) if word not in known.FILLERS]
    is_login = any(kind_of(word) in (Kind.LOGIN, Kind.PASSWORD) for word in lead)
    is_offered = bool(lead) and (lead[-1] in LINKS or lead[-1] in known.BEFORE_PAIRS)
    if user.word in known.IDENTIFIERS or not user.word[0].isalpha():
        return
    is_account = user.word in known.ACCOUNTS or ("@" in user.word and value.start > mark.end)
    if is_account or (is_login and is_offered):
        is_plain_enough = (is_login and (is_account or not is_listed(user.word))) or value.start > mark.end
        is_port = value.shape == Shape.NUMBER and not is_account
        if not is_port and value.shape >= (Shape.WORD if is_plain_enough else Shape.ODD):
            yield value.start, value.end
    elif value.shape >= Shape.ODD and not passage.is_labelled(at + 1):
        may_be_user = value.start > mark.end and user.text.islower() and user.shape == Shape.WORD
        if is_login or may_be_user:
            yield value.start, value.end


def _near(passage: TokenPassage, name: int, kind: Kind) -> Iterator[Span]:
    """In the name's sentence, or the one before or after."""
    for at in range(max(0, name - REACH), min(len(passage.tokens), name + REACH)):
        token = passage.tokens[at]
        if token.shape == Shape.PROSE or at == name or (kind == Kind.KEY and token.shape != Shape.RANDOM):
            continue
        is_offered = passage.at(at - 1).word in known.OFFERING
        # A name that describes another word, as in "login page", is weak evidence.
        if not (is_offered or passage.is_head(name) or has_symbol(token.text) or is_mixed(token.text)):
            continue
        if sum(word in STOPS for word in passage.words(min(at, name), max(at, name))) > 1 or passage.is_labelled(at):
            continue
        if token.shape == Shape.NUMBER:
            is_pin = kind == Kind.PIN or is_offered or passage.at(at - 1).word == "with"
            if is_pin and not _YEAR_OR_ROUND.fullmatch(token.text) and (span := number_at(passage, at)):
                yield span
        elif token.shape < Shape.NUMBER:
            if _stands_out(passage, at, name, kind):
                yield token.start, token.end
        elif not _is_unremarkable(passage, at):
            yield token.start, token.end


def _stands_out(passage: TokenPassage, at: int, name: int, kind: Kind) -> bool:
    """Whether a word without digits is set out as a value, and is not one that the sentence needs."""
    token, before, after = passage.at(at), passage.at(at - 1).word, passage.at(at + 1)
    if not token.text.isascii() or kind_of(token.text):
        return False
    if not is_latin(passage.at(name).text):
        return kind != Kind.LOGIN and token.text.islower() and after.word in PUNCTUATION
    if after.word not in PUNCTUATION and after.word not in known.GRAMMAR:
        return False
    if before in known.TYPING:
        return token.text.islower() or token.shape == Shape.JOINED
    is_given = before in LINKS or before in known.FILLERS or (before == "with" and kind == Kind.LOGIN)
    parts = token.word.split("-")
    if len(parts) > 2:
        is_given |= before in known.BEFORE_VALUES or before in ("with", "to", ",", "")
        return is_given and sum(map(is_listed, parts)) < 2
    is_same_clause = {";", "and", "but", "because", "so"}.isdisjoint(passage.words(min(at, name), max(at, name)))
    return is_given and is_same_clause and bool(_GLUED.fullmatch(token.text))


def _is_unremarkable(passage: TokenPassage, at: int) -> bool:
    """Products have numbers too, so "gemma4" counts only where something leads up to it."""
    before = passage.at(at - 1)
    if before.word == "/" or not re.fullmatch(r"[A-Za-z][a-z]+\d\d?", passage.at(at).text):
        # After a slash it is part of a path, unless it is paired with a user.
        return before.word == "/"
    leads_up = before.word in _LEADING_UP
    return before.word.isascii() and not leads_up and not kind_of(before.text) and len(passage.at(at).text) < 9
