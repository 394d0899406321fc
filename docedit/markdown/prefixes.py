"""The prefixes that lists, quotes and other containers put before each line."""

import re

from docedit.markdown.patterns import HEADING_MARKS
from docedit.text.regex import lazy_regex

# What can stand before a block's first letter: quote marks, bullets, a footnote's label, indentation.
CONTAINER_PREFIX = lazy_regex(r"(?:[ \t]*+(?:>|(?:[-+*:]|\d{1,9}[.)]|\[\^[^\]\n]+\]:)(?=[ \t])))*+[ \t]*")
BLOCK_PREFIX = lazy_regex(rf"{CONTAINER_PREFIX.pattern}(?:{HEADING_MARKS}+)?")
BULLET = lazy_regex(r"(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$)", re.MULTILINE)
ITEM_PREFIX = lazy_regex(rf"^[ \t>]*{BULLET.pattern}[ \t]+", re.MULTILINE)
_FOOTNOTE_LABEL = lazy_regex(r"\[\^[^\]]*\]: *")


def prefix_of_line(line: str) -> str:
    prefix = CONTAINER_PREFIX.match(line)
    return prefix[0] if prefix else ""


def blanked(prefix: str) -> str:
    """The prefix of a container's first line, as its later lines have it: bullets and labels become spaces."""
    return re.sub(r"[^>\t]", " ", _FOOTNOTE_LABEL.sub("    ", prefix.partition("<")[0]))


def has_prefix(line: str, prefix: str) -> bool:
    """An empty line of a container has only the quote marks of its prefix."""
    return line.startswith(prefix) or line.rstrip() == prefix.rstrip()


def with_prefix(text: str, prefix: str) -> str:
    """`prefix` before each line but the first."""
    first, *others = text.split("\n")
    return "\n".join([first, *(prefix + line if line else prefix.rstrip() for line in others)])


def without_prefix(text: str, prefix: str) -> str:
    """Each line but the first, without as much of `prefix` as it has."""
    marks = re.compile("".join(f"{re.escape(sign)}?" for sign in prefix))
    first, *others = text.split("\n")
    return "\n".join([first, *(marks.sub("", line, count=1) for line in others)])


def in_container(content: str, prefix: str) -> str:
    """New text for a place right after `prefix`. Its author may have put that prefix before its lines, or not."""
    first, *others = content.split("\n")
    if not prefix or not all(has_prefix(line, prefix) for line in others if line.strip()):
        return with_prefix(content, prefix)
    return with_prefix(without_prefix(content.removeprefix(prefix) if first.strip() else content, prefix), prefix)
