"""Replies that were escaped once too often, so that a line break arrives as a backslash and an n."""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from docedit.merger.problems import Refusal
from docedit.text.regex import lazy_regex

_ESCAPE = lazy_regex(r"""\\(r\\n|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[nt"'`\\])""")
_ENTITY = lazy_regex("&(?:amp|lt|gt|quot|#39|#x27);")
_MEANING = {"n": "\n", "r\\n": "\n", "t": "\t"}
_COMMAND_OR_LINE_BREAK = lazy_regex(r"\\n[a-z]")


class Reading(NamedTuple):
    """One way to understand a quote, and the new text that goes with it."""

    find: str
    decode: Callable[[str], str] = str

    @property
    def unescaped(self) -> bool:
        return self.decode is not str


def readings(find: str) -> Iterator[Reading]:
    """The quote as written comes first, so that real backslashes are left alone."""
    yield Reading(find)
    if _ESCAPE.search(find) and _fully_escaped(find):
        yield Reading(_unescape(find), _decode)
    if "\\n" in find:
        yield Reading(find.replace("\\n", "\n"), _line_breaks_only)
    if _ENTITY.search(find) and not re.search("[<>]", find):
        yield Reading(_without_entities(find), _without_entities)


def looks_escaped(content: str) -> bool:
    return "\\n" in content and "\n" not in content


def _fully_escaped(text: str) -> bool:
    """No backslash is left over, and none that reads as a tab starts a word such as `\\times`."""
    return "\\" not in _ESCAPE.sub(lambda escape: "\\" if _starts_command(escape) else "", text)


def _starts_command(escape: re.Match[str]) -> bool:
    indents = escape.string.endswith(("\\n", "\\t"), 0, escape.start())
    return escape[1] == "t" and not indents and escape.string[escape.end() : escape.end() + 1].islower()


def _unescape(text: str) -> str:
    return _ESCAPE.sub(
        lambda escape: chr(int(escape[1][1:], 16)) if escape[1][0] == "u" else _MEANING.get(escape[1], escape[1]), text
    )


def _decode(content: str) -> str:
    if "\n" in content and "\\n" in content:
        raise _unclear()
    return _unescape(content) if _fully_escaped(content) else _line_breaks_only(content)


def _line_breaks_only(content: str) -> str:
    if "\\" in content.replace("\\n", "") and _COMMAND_OR_LINE_BREAK.search(content):
        raise _unclear()
    return content.replace("\\n", "\n")


def _without_entities(text: str) -> str:
    if "<" in text:
        raise _unclear()
    return _ENTITY.sub(lambda entity: html.unescape(entity.group()), text)


def _unclear() -> Refusal:
    return Refusal("escaping", "the reply is escaped twice, but only in part, so its new text is unclear")
