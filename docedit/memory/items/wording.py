"""Reads from a fact's text which words it says to write, and which to avoid."""

import re

from docedit.text.regex import lazy_regex

# Not backticks, which hold code, and terms are for prose.
_QUOTED = lazy_regex(r"""("[^"\n]{1,60}"|[“„«][^”“»\n]{1,60}[”“»]|(?<!\w)['‘][^'’\n]{1,60}['’](?!\w))""")
_AVOIDS = {"never", "not", "don't", "avoid", "avoids", "over", "of", "than", "replace", "change"}
_CONTINUES = {"or", "nor", "and"}
# Any other word may be a condition, as in: use "login" as a noun, not "log in".
_PLAIN_WORDS = """
a all always and as be but call called do docs documentation documents everywhere i in instead it its one our pages
please prefer preferred prefers project prose rather refer remember say says should spell spelling term the this
throughout to two use used user uses we with word words write writes writing
"""
_REASON = lazy_regex(r"(?:\bbecause\b|\bsince\b|[:(—]|\. )(?!.*\b(?:except|unless|only|but|when|if)\b).*")


def term_pairs(fact: str) -> tuple[tuple[str, str], ...]:
    """Each is what to avoid and what to write. None unless the fact says that, with both in quotes, and no more."""
    *pieces, ending = _QUOTED.split(fact)
    if len(pieces) < 4:
        return ()
    leads = [_words(lead) for lead in pieces[::2]]
    if not set().union(*leads, _words(_REASON.sub("", ending))) <= {*_PLAIN_WORDS.split(), *_AVOIDS, *_CONTINUES}:
        return ()
    avoided, written, avoids = list[str](), list[str](), False
    for lead, quoted in zip(leads, pieces[1::2], strict=True):
        # A list goes on as it began.
        avoids = bool(lead & _AVOIDS) or (avoids and lead <= _CONTINUES)
        (avoided if avoids else written).append(quoted[1:-1].strip().rstrip(",.;") or quoted[1:-1])
    if len(written) != 1 or not all(re.search(r"\w", words) for words in (*avoided, *written)):
        return ()
    return tuple((words, written[0]) for words in avoided if words != written[0])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:'t)?|`", text.casefold().replace("’", "'").replace("'s", "")))
