"""Tells a proofreader's corrections from its whims."""

import re

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from docedit.harness.small.differences import Difference, Rewrite
from docedit.harness.small.terms import terms, words
from docedit.markdown.inline import syntax_in
from docedit.text.changeset import Span

_MARKUP = re.compile(r"[\d*_`~\[\]<>|#{}\\\n]")
_MOST_WORDS = 2
# For a phrase that keeps its nouns and verbs, as "me and my sister has" does in "my sister and I have".
_MOST_RECAST = 5
# Two spellings of one word are at least this alike, out of 100, or differ by this many letters.
_ALIKE = 75
_MOST_LETTERS = 2
# How sure the model must be. Small words, commas and capitals are often a matter of taste, and spelling is not.
_SURE_OF_SPELLING = 0.7
_SURE_OF_WORDS = 0.95
_SURE_OF_PUNCTUATION = 0.99
# Those hold from this many words on. In fewer, any one word is likelier to be the mistake that the author means.
_LONG_PASSAGE = 60
_SHORT_PASSAGE = 25
# Where it is sure of nothing, this does for the likeliest change of words, since the author says that there is one.
_SURE_OF_THE_LIKELIEST = 0.6


def corrected(draft: Rewrite, wish: str) -> str:
    """The passage, with only those of the model's changes that mend a mistake."""
    syntax = [found.span for found in syntax_in(draft.old)]
    candidates = [one for one in draft.differences() if _may_be_correction(one, syntax)]
    # As in "fix wether -> whether".
    if named := [one for one in candidates if set() < terms(one.gone) ^ terms(one.come) <= terms(wish)]:
        return draft.keeping(named)
    # Backwards, since the model then has nothing to read again.
    certainty = {one: draft.certainty(one) for one in reversed(candidates)}
    firm = [one for one in candidates if certainty[one] >= _certainty_needed(one, len(words(draft.old)))]
    likeliest = max(filter(_alters_words, candidates), key=certainty.__getitem__, default=None)
    if not any(map(_alters_words, firm)) and likeliest and certainty[likeliest] >= _SURE_OF_THE_LIKELIEST:
        firm.append(likeliest)
    # A comma more is a matter of taste, unless nothing else in a long passage is wrong.
    if len(words(draft.old)) > _SHORT_PASSAGE and any(map(_alters_words, firm)):
        firm = [one for one in firm if (one.gone + one.come).strip() != ","]
    return draft.keeping(firm)


def _may_be_correction(difference: Difference, syntax: list[Span]) -> bool:
    start, end = difference.old
    if _MARKUP.search(difference.gone + difference.come) or any(one.start < end and start < one.end for one in syntax):
        return False
    gone, come = words(difference.gone), words(difference.come)
    is_slight = not gone or not come or not terms(f"{difference.gone} {difference.come}")
    is_recast = bool(terms(difference.gone)) and terms(difference.gone) == terms(difference.come)
    length = max(len(gone), len(come))
    return _is_respelling(difference) or (is_slight and length <= _MOST_WORDS) or (is_recast and length <= _MOST_RECAST)


def _certainty_needed(difference: Difference, length: int) -> float:
    if _alters_words(difference):
        sure = _SURE_OF_SPELLING if _is_respelling(difference) else _SURE_OF_WORDS
    else:
        sure = _SURE_OF_WORDS if words(difference.gone) else _SURE_OF_PUNCTUATION
    odds = max(1, sure / (1 - sure) * min(1, length / _LONG_PASSAGE))
    return odds / (1 + odds)


def _is_respelling(difference: Difference) -> bool:
    gone, come = (" ".join(words(side)) for side in (difference.gone, difference.come))
    return fuzz.ratio(gone, come) >= _ALIKE or OSA.distance(gone, come) <= min(_MOST_LETTERS, len(gone) // 2)


def _alters_words(difference: Difference) -> bool:
    return words(difference.gone) != words(difference.come)
