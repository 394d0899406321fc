"""The names that code and its documentation share."""

import string
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from docedit.text.regex import lazy_regex
from docedit.text.words import STOP_WORDS, spaced

NAME = lazy_regex(r"\w+(?:-\w+)*")
NAME_OR_FLAG = lazy_regex(r"(?<![\w-])(?:--)?[^\W\d][\w-]*\w")
# Neither defines a name, which may well be another library's.
_CALL_OR_COMMENT = lazy_regex(r"(?m)\.\w+\(|^[ \t]*(?:#|//) .*")
_PART = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_NO_PART_OF_A_NAME = (string.punctuation + string.whitespace).encode()
_TO_KEYS = bytes.maketrans(
    string.ascii_uppercase.encode() + _NO_PART_OF_A_NAME,
    string.ascii_lowercase.encode() + b" " * len(_NO_PART_OF_A_NAME),
)


def name_keys(text: str) -> list[bytes]:
    """A key for each name, the same for `--max-age`, `maxAge` and `MAX_AGE`. It is fast enough for a whole project."""
    return text.encode("utf-8", "replace").translate(_TO_KEYS, b"-_").split()


def terms_of(text: str) -> Counter[str]:
    """Its words, with each name both whole and split: `maxAge` gives "maxage", "max" and "age"."""
    return Counter(term for name in NAME.findall(spaced(text)) for term in _terms_of_name(name))


def is_compound(name: str) -> bool:
    """Whether a name is made of several words, and so is unlikely to be an ordinary one."""
    return sum(not part.isdigit() for part in _PART.findall(name)) > 1


@lru_cache(100_000)
def _terms_of_name(name: str) -> tuple[str, ...]:
    parts = [part.lower() for part in _PART.findall(name)]
    words = tuple(part.removesuffix("s") or part for part in parts if part not in STOP_WORDS)
    return (*words, "".join(parts).removesuffix("s")) if len(parts) > 1 else words


class RemovedNames(NamedTuple):
    """Each with the file that had it."""

    # Those that are gone in every spelling. A page may say `--max-age` where the code said `max_age`.
    keys: dict[bytes, str]
    # Those that are gone as they were written, as when `maxAge` becomes `max_age`.
    spellings: dict[str, str]

    @classmethod
    def of(cls, changes: Iterable[tuple[str, str, str]], texts: Iterable[str]) -> "RemovedNames":
        """From the name, the removed lines and the added lines of each hunk, and all the code as it is now."""
        keys, spellings, added = dict[bytes, str](), dict[str, str](), set[bytes]()
        for file, removed, new in changes:
            old = _CALL_OR_COMMENT.sub(" ", removed)
            keys |= dict.fromkeys(name_keys(old), file)
            spellings |= dict.fromkeys(NAME_OR_FLAG.findall(old), file)
            added.update(name_keys(new))
        by_key: dict[bytes, set[str]] = {}
        for name in spellings:
            key = b"".join(name_keys(name))
            # A library may make a flag from a field that takes the place of its literal name.
            if key not in added if "-" in name else is_compound(name):
                by_key.setdefault(key, set()).add(name)
        for text in texts if keys else ():
            present = set(name_keys(text))
            for key in keys.keys() & present:
                del keys[key]
            for key in by_key.keys() & present:
                by_key[key] = {name for name in by_key[key] if name not in text}
        return cls(keys, {name: spellings[name] for names in by_key.values() for name in names})

    def file_of(self, name: str) -> str | None:
        return self.spellings.get(name) or self.keys.get(b"".join(name_keys(name)))
