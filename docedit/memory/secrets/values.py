"""Reads the value that starts where a sentence gives a secret, and tells it from prose such as "is hashed"."""

from docedit.memory.secrets import vocabulary as known
from docedit.memory.secrets.passage import LINKS, PUNCTUATION, REACH, Span, TokenPassage
from docedit.memory.secrets.shapes import Shape, is_latin, is_listed, is_placeholder, is_standard, shape_of
from docedit.memory.secrets.tokens import Kind, Token
from docedit.text.regex import lazy_regex

_UNITS = lazy_regex(
    r"(?:digit|char|bit|byte|time|attempt|iteration|round|second|minute|hour|day|user|token|combination)"
)
_MADE_UP = lazy_regex(r"(?:[A-Z][a-z]+){2,}|[A-Za-z][a-z]{3,}\d\d?|[A-Za-z]{3,}(?:[-_.][A-Za-z]{3,})+[-_.]\d+")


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
    # As in `passage.passwd = passwd`.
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
