"""Tells the correction of a mistake from a change of style or of meaning. It can only refuse an edit."""

import re

from docedit.harness.small.dictionary import Vocabulary, is_known, is_regional
from docedit.harness.small.terms import is_respelling, terms, words
from docedit.text.changeset import Edit
from docedit.text.words import find_words

_ASKS_FOR_CAPITALS = re.compile(r"capital|(?:upper|lower|letter|sentence|title)\W?case", re.IGNORECASE)
_ASKS_FOR_PUNCTUATION = re.compile(r"[ck]ommas?\b|p[uo]n[ct]+ua|hyphen|full stop|period|\bspac(?:e|ing)", re.IGNORECASE)
_MARKUP = re.compile(r"[\d*_`~\[\]<>|#{}\\\n]")
_PUNCTUATION = re.compile(r"[^\w\s']")
_EITHER_WILL_DO = {"that", "which", "who", "whom"}
# Enough for a phrase that keeps its nouns and verbs, as "me and my sister has" does in "my sister and I have".
_MOST_WORDS = 5


def may_be_correction(sentence: str, edit: Edit, instruction: str, vocabulary: Vocabulary | None) -> bool:
    """There is no `vocabulary` for a language without a dictionary."""
    removed, inserted = (side.replace("’", "'") for side in (edit.span.of(sentence), edit.text))
    old, new = words(removed), words(inserted)
    if removed == inserted or _MARKUP.search(removed + inserted) or max(len(old), len(new)) > _MOST_WORDS:
        return False
    if old and new and {*old, *new} <= _EITHER_WILL_DO:
        return False
    if _changes_style(removed, inserted, bool(vocabulary) and not is_known(removed), instruction):
        return False
    if vocabulary and any(vocabulary.is_jargon(word) or is_regional(word) for word in set(old) - set(new)):
        return False
    neighbours = words(sentence[: edit.start])[-2:] + words(sentence[edit.end :])[:2]
    is_doubled = not new and set(old) <= set(neighbours)
    is_respelt = len(removed.split()) <= 2 and is_respelling("".join(old), "".join(new))
    return is_doubled or is_respelt or terms(removed) == terms(inserted)


def _changes_style(removed: str, inserted: str, is_misspelt: bool, instruction: str) -> bool:
    """Whether it changes capitals, punctuation or the spaces within a compound, and was not asked to."""
    old, new = find_words(removed), find_words(inserted)
    is_recased = any(word not in new and word.casefold() in words(inserted) for word in old) or (
        len(old) == len(new) == 1 and old[0].istitle() != new[0].istitle()
    )
    is_respaced = removed.strip() != inserted.strip() and removed.replace(" ", "") == inserted.replace(" ", "")
    is_repunctuated = _PUNCTUATION.findall(removed) != _PUNCTUATION.findall(inserted) or not (old or new)
    if is_recased and not _ASKS_FOR_CAPITALS.search(instruction):
        return True
    return (is_repunctuated or (is_respaced and not is_misspelt)) and not _ASKS_FOR_PUNCTUATION.search(instruction)
