"""Finds the JSON object in a reply, bare or fenced amid prose. Nothing is ever repaired."""

import json
import re
from typing import Any

MOST_CHARACTERS = 10_000_000
_MOST_TRIES = 200
_KEYS = ("changes", "questions", "answer", "markers", "read")
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|\w+\s*:|\Z)""")
_OURS = re.compile(
    r"""["'“{,\s](?:type|summary|changes|questions|answer|markers|op)["'”]?\s*:|\A\{\s*(?:"\w*"?\s*)?\Z"""
)
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>|\Z)", re.DOTALL)


class BadReply(Exception):
    """The reply cannot be used. The message is for the author and for the model alike."""


def without_thinking(reply: str) -> str:
    """Some servers leave a model's reasoning in its reply, drafts and all."""
    thinking = _THINKING.match(reply)
    if thinking and not thinking[2]:
        raise BadReply("it is cut off in the middle of the model's reasoning")
    return reply[thinking.end() :] if thinking else reply


def extract_object(reply: str) -> dict[str, Any] | None:
    """None means that the reply is plain prose."""
    if len(reply) > MOST_CHARACTERS:
        raise BadReply(f"it is longer than the limit of {MOST_CHARACTERS:,} characters")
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
        if any(key in value for key in _KEYS) and value not in found:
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
