"""Finds the JSON object in a reply, bare or fenced amid prose. Nothing is ever repaired."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from docedit.text.regex import lazy_regex

MOST_CHARACTERS = 10_000_000
_MOST_TRIES = 200
_KEYS = ("changes", "questions", "answer", "markers", "read", "search")
_OBJECT_START = lazy_regex(r"""\{\s*(?:["'“]|\w+\s*:|\Z)""")
_OURS = lazy_regex(
    r"""["'“{,\s](?:type|summary|changes|questions|answer|markers|op)["'”]?\s*:|\A\{\s*(?:"\w*"?\s*)?\Z"""
)
_REASONING = r"[\w:]*(?:think|thought|reason|analysis|reflect|scratchpad)\w*"
# `<think>`, `[THINK]`, `◁think▷`, `<|begin_of_thought|>` and their kind.
_OPENS_REASONING = lazy_regex(
    rf"\s*(?:<\|?|\[|◁)(?!end)(?:begin_of_)?({_REASONING})(?:\|?>|\](?![(\[:])|▷)", re.IGNORECASE
)
_CLOSER = r"(?<!`)(?:(?:<\|?|\[|◁)/|<\|end_of_)(?:{})(?:\|?>|\]|▷)(?!`)"
_STRING_OR_ODD_SPACE = lazy_regex(r'("(?:[^"\\]|\\.)*+"?)|[^\S \t\n\r]', re.DOTALL)
_QUOTED_OBJECT = lazy_regex(r"^(?P<marks>[ \t]*(?:>[ \t]?)+)[ \t]*\{.*(?:\n[ \t]*>.*)*", re.MULTILINE)


class BadReply(Exception):
    """The reply cannot be used. The message is for the author and for the model alike."""


def without_thinking(reply: str) -> str:
    """Some servers leave a model's reasoning in its reply, drafts and all. Some leave out only its opening tag."""
    opening = _OPENS_REASONING.match(reply)
    name = re.escape(opening[1]) if opening else _REASONING
    for closer in islice(re.finditer(_CLOSER.format(name), reply, re.IGNORECASE), _MOST_TRIES):
        if opening or not _is_in_object(reply, closer.start()):
            return reply[closer.end() :]
    if opening:
        raise BadReply("it is cut off in the middle of the model's reasoning")
    return reply


def _is_in_object(reply: str, position: int) -> bool:
    """Whether a JSON object holds `position`, so that the tag there is text to be written."""
    end = 0
    for start in islice(_OBJECT_START.finditer(reply, 0, position), _MOST_TRIES):
        if start.start() >= end:
            with suppress(ValueError, RecursionError):
                _, end = json.JSONDecoder(strict=False).raw_decode(reply, start.start())
    return end > position


def _as_written(reply: str) -> str:
    """Copying from a chat window may put `> ` before each line, or no-break spaces for the indentation."""
    quoted = _QUOTED_OBJECT.search(reply)
    if quoted and not _is_in_object(reply, quoted.start()):
        marks = re.compile(rf"^(?:[ \t]*>[ \t]?){{1,{quoted['marks'].count('>')}}}", re.MULTILINE)
        reply = reply[: quoted.start()] + marks.sub("", quoted[0]) + reply[quoted.end() :]
    start = _OBJECT_START.search(reply)
    if start is None or reply.isascii():
        return reply
    return reply[: start.start()] + _STRING_OR_ODD_SPACE.sub(lambda found: found[1] or " ", reply[start.start() :])


def extract_object(reply: str, keys: Sequence[str] = _KEYS) -> dict[str, Any] | None:
    """The object that has any of `keys`. None means that the reply is plain prose."""
    if len(reply) > MOST_CHARACTERS:
        raise BadReply(f"it is longer than the limit of {MOST_CHARACTERS:,} characters")
    reply = _as_written(reply)
    # Models put raw line breaks in strings, which only the lenient decoder keeps.
    decoder = json.JSONDecoder(strict=False)
    found: list[dict[str, Any]] = []
    position = 0
    for _ in range(_MOST_TRIES):
        start = _OBJECT_START.search(reply, position)
        if not start:
            break
        try:
            value, position = decoder.raw_decode(reply, start.start())
        except (ValueError, RecursionError) as error:
            if _OURS.search(reply[start.start() : start.start() + 200]):
                raise BadReply(_why_broken(error, reply)) from None
            position = start.end()
            continue
        if "op" in value:
            raise BadReply('it has a change outside a "changes" list')
        if any(key in value for key in keys) and value not in found:
            found.append(value)
    else:
        raise BadReply(f"it holds more than {_MOST_TRIES} pieces of JSON")
    if len(found) > 1:
        raise BadReply("it holds several different JSON replies; send exactly one")
    if not found and reply.strip().startswith(("{", "[{", "```json")):
        raise BadReply('its JSON has none of "changes", "questions" or "answer"')
    return found[0] if found else None


def _why_broken(error: Exception, reply: str) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "its JSON nests too deeply, or holds a huge number"
    if error.msg.startswith("Unterminated") or not reply[error.pos :].strip("` \n"):
        return "its JSON is cut off"
    return f"its JSON is broken: {error.msg} near {reply[max(0, error.pos - 30) : error.pos + 30]!r}"
