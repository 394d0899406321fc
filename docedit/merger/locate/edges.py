"""Matches the punctuation and white space before a quote's first word and after its last."""

import re

from docedit.merger.locate.folding import MARKUP, fold, without_typography
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start
from docedit.text.words import WORD

_EDGE_TOKEN = lazy_regex(r"[^\S\n]+|\.\.\.|-{2,}|#+|.", re.DOTALL)
_LINE_PREFIX = lazy_regex(r"[ \t>#*+\-\[\]`_~]*")
_OPENS_BLOCK = lazy_regex(r"^[ \t>]*(?:[-*+]|#+)[ \t]", re.MULTILINE)
_EDGE_REACH = 200


def reach_end(edge: str, text: str, position: int) -> tuple[int, bool]:
    """Where the quote ends, given that its last word does at `position`, and whether the real text agrees."""
    next_word = WORD.search(text, position, position + len(edge) + _EDGE_REACH)
    available = text[position : next_word.start() if next_word else position + len(edge) + _EDGE_REACH]
    size, complete = _walk(edge, available)
    line_rest = available[size:].partition("\n")[0]
    if not complete and "\n" not in edge and (not next_word or "\n" in available[size:]):
        # The line ends in other punctuation than the quote, which stands for it.
        size += len(line_rest.split(" ")[0])
    end = position + size
    if not text[end - 1].isspace():
        closing = len(available[size:]) - len(available[size:].lstrip(MARKUP))
        end += 0 if WORD.match(text, end + closing) else closing
    rest = text[end : end + _EDGE_REACH].partition("\n")[0]
    # The quote closes its code or emphasis, but the real name runs on.
    runs_on = (
        edge[:1] in MARKUP
        and edge
        and not size
        and next_word
        and next_word.group().isascii()
        and not any(map(str.isspace, available))
    )
    return end, not WORD.search(edge) and not runs_on and (complete or not WORD.search(rest))


def reach_start(edge: str, text: str, position: int) -> tuple[int, bool]:
    """The same, backwards from its first word."""
    before = text[max(0, position - len(edge) - _EDGE_REACH) : position][::-1]
    previous_word = WORD.search(before)
    available = before[: previous_word.start()] if previous_word else before
    size, complete = _walk(edge[::-1], available)
    start = position - size
    line = line_start(text, start)
    if text[start] != "\n" and _LINE_PREFIX.fullmatch(text, line, start):
        return line, not WORD.search(edge)
    opening = len(available[size:]) - len(available[size:].lstrip(MARKUP))
    if not text[start].isspace() and not WORD.match(before, size + opening):
        start -= opening
    return start, not WORD.search(edge) and not _OPENS_BLOCK.search(edge) and (complete or start == 0)


def _walk(edge: str, available: str) -> tuple[int, bool]:
    """How much of `available` the quote's edge covers, and whether all its punctuation and line breaks were there."""
    real = _EDGE_TOKEN.findall(available)
    taken, complete = 0, True
    word = WORD.search(edge)
    for token in _EDGE_TOKEN.findall(edge[: word.start()] if word else edge):
        for index in range(taken, len(real)):
            if token_key(real[index]) == token_key(token) and (token == "\n") == (real[index] == "\n"):
                taken = index + 1
                break
            if not _may_pass(token, real[index]):
                # A space may have become a line break by wrapping.
                taken += index == taken and real[index] == "\n" and token == " " and edge.endswith(token)
                complete &= not fold(token) and (token != "\n" or "\n" in real[:taken])
                break
        else:
            complete &= not fold(token) and (token != "\n" or "\n" in real[:taken])
    return sum(map(len, real[:taken])), complete


def _may_pass(wanted: str, token: str) -> bool:
    """Whether the search for `wanted` may step over `token`."""
    if wanted == "\n":
        return True
    if wanted.isspace():
        return token in MARKUP
    return not fold(token) and (token != "\n" or wanted not in MARKUP)


def token_key(token: str) -> str:
    if token[0].isspace():
        return " "
    plain = without_typography(token)
    return plain[:1].replace("'", '"') if plain[:1] in "-#'" else plain
