"""Tells a correction, such as of a typo or a dead address, from a change of fact."""

import re
from collections.abc import Container

from rapidfuzz.distance import OSA

from docedit.text.diff import hunks
from docedit.text.regex import lazy_regex
from docedit.text.words import find_words

# Code that differs in any of these does something else.
_DECISIVE = lazy_regex(r"\d+(?![a-z\d])|\b\d+|[<>!*~+|&]|\.+/|(?<!\S)/(?!\S)|\b(?:true|false|not|sudo)\b")
_FLAG = lazy_regex(r"(?<![\w-])--?[A-Za-z][\w-]*")


def is_respelling(old: str, new: str) -> bool:
    """Whether two words differ as a typo does from its correction. "Install" and "uninstall" do not."""
    short, long = sorted((old.casefold(), new.casefold()), key=len)
    most = (len(long) > 3) + (len(long) > 7)
    return long != f"un{short}" and OSA.distance(short, long, score_cutoff=most) <= most


def is_mended_code(old: str, new: str, known: Container[str]) -> bool:
    """Whether each word that differs is respelt, completed, or replaced by a name that is `known` from the page."""
    flags = _FLAG.findall(old), _FLAG.findall(new)
    if _DECISIVE.findall(old.casefold()) != _DECISIVE.findall(new.casefold()) or len(flags[0]) != len(flags[1]):
        return False
    # `--dry-run` and `--dryrun` are both spelt well, and are two flags.
    for was, now in (pair for pair in zip(*flags, strict=True) if pair[0] != pair[1]):
        if len(was) < 4 or was.replace("-", "") == now.replace("-", "") or not is_respelling(was, now):
            return False
    before, after = find_words(old), find_words(new)
    for hunk in hunks(before, after):
        added = after[hunk.new_start : hunk.new_end]
        was, now = "".join(before[hunk.old_start : hunk.old_end]), "".join(added)
        is_known = now in known and re.search("[a-z][A-Z]", now)
        if now == f"un{was}" or not (is_known or is_respelling(was, now) or _is_longer_name(was, now)):
            return False
    return True


def _is_longer_name(old: str, new: str) -> bool:
    """As `nextOwnProps` is of `nextProps`."""
    return OSA.distance(old.casefold(), new.casefold()) == len(new) - len(old) and (not old or len(old) > len(new) / 2)


def is_repaired_address(old: str, new: str) -> bool:
    """Whether two addresses name one page: their parts are only respelt, or some before the last are added or gone."""
    before, after = (
        re.split("[/#]+", re.sub(r"\A\w+://(?:www\.)?|\.(?:mdx?|html)\b|\.+/", "", address)) for address in (old, new)
    )
    pairs = [(before[one.old_start : one.old_end], after[one.new_start : one.new_end]) for one in hunks(before, after)]
    return (
        re.findall(r"\d+", old) == re.findall(r"\d+", new)
        and is_respelling(before[-1], after[-1])
        and all(not was or not now or is_respelling("".join(was), "".join(now)) for was, now in pairs)
    )
