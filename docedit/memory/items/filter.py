"""Narrows a list of facts to exactly those that a person asked for, since they may go on to forget them all."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from docedit.memory.items.model import Item, tag_names
from docedit.memory.terms import has_phrase, is_unspaced
from docedit.text.regex import lazy_regex
from docedit.text.words import find_words

_ID = lazy_regex(r"(?:memory\s+|#)?((?:[\w-]+:)?\d+(?:-\S+)?)", re.IGNORECASE)
_PIECE = lazy_regex(r"""["“”„]([^"“”„]*)["“”]?|(\S+)""")


@dataclass(frozen=True)
class Filter:
    # Every word must start a word of the text or tags. "A phrase" must stand as it is, and a #tag be a tag.
    # `Memory 42` asks for an id. `42` asks for that id, or for that number in the text.
    query: str = ""
    category: str = ""
    # The days on which it was added, both included.
    since: date = date.min
    until: date = date.max
    state: Literal["in force", "retired", "all"] = "in force"
    oldest_first: bool = False

    def apply(self, items: Iterable[Item]) -> list[Item]:
        is_match = _matcher(unicodedata.normalize("NFKC", self.query).strip())
        found = [
            item
            for item in items
            if self.state in ("all", "in force" if item.in_force else "retired")
            if self.category in ("", item.category) and self.since <= item.day_added <= self.until and is_match(item)
        ]
        return sorted(found, key=lambda item: (item.created, item.number), reverse=not self.oldest_first)


def _matcher(query: str) -> Callable[[Item], bool]:
    if not query:
        return lambda item: True
    named = _ID.fullmatch(query)
    wanted_id = named[1].casefold() if named else ""
    is_only_id = bool(named) and query.casefold().startswith("memory")
    pieces = _PIECE.findall(query)

    def is_match(item: Item) -> bool:
        if wanted_id in item.names:
            return True
        item_words = _words_as_written(" ".join([item.text, *item.tags]))
        return not is_only_id and all(_has_piece(item, item_words, phrase, word) for phrase, word in pieces)

    return is_match


def _has_piece(item: Item, item_words: list[str], phrase: str, word: str) -> bool:
    if re.match(r"#\w", word):
        return set(tag_names([word])) <= set(item.tags)
    written = phrase or word
    wanted = _words_as_written(written)
    if not wanted or re.search(r"\w[+#]", written):
        # Such as `##` or `C++`, whose symbols are the point.
        return bool(written.strip()) and written.casefold() in item.text.casefold()
    if phrase or len(wanted) > 1 or wanted[0].isdecimal() or is_unspaced(wanted[0]):
        return has_phrase(item_words, wanted)
    # A plural also finds its singular, if that is too long to be another word, as "new" is for "news".
    singular = wanted[0].removesuffix("s")
    return any(found.startswith(wanted[0]) or (found == singular and len(found) > 3) for found in item_words)


def _words_as_written(text: str) -> list[str]:
    """Unlike ranked search, this spells no contraction out, so that "can't" does not find "not"."""
    return find_words(unicodedata.normalize("NFKC", text).casefold())
