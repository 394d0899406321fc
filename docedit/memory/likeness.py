"""Whether two facts say the same thing, or different things about one subject, judged by their words."""

import re
from hashlib import sha256

from docedit.memory.terms import STOP_WORDS, stem, terms, words

_DENIALS = frozenset({"not", "no", "never", "nor", "cannot", "avoid", "without", "不", "别", "勿"})
# Search ignores these, but a fact turns on them.
_TURNING = _DENIALS | {"before", "after", "over", "under", "than", "only", "off", "until", "us", "more", "or", "from"}
# Ways to state a rule, which say nothing of what it is.
_FRAMING = frozenset(map(stem, ("user", "author", "prefer", "use", "uses", "using", "used", "always", "want", "must")))
_SYMBOLS = re.compile(r"""[`"“'‘][^\w\s]{1,3}[`"”'’]|(?<=\w)[+#%]+|[<>=$€£]+|(?<!\w)-(?=\d)""")
_PRONOUNS = frozenset({"i", "we", "you", "he", "she", "they", "him", "her", "them"})
# A capital inside a word, as in GitHub, is a spelling.
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]")
_SHARED = 0.5
# A text that holds this much of what a fact is about says it again.
RESTATES = 0.5


def fingerprint(text: str) -> str:
    """Equal for duplicates: the same words in the same order, whatever their case, endings and filler."""
    essence = " ".join([*(_essence(text) or [text.strip()]), *_SYMBOLS.findall(text), *_INNER_CAPITAL.findall(text)])
    return sha256(essence.encode("utf-8", "replace")).hexdigest()[:32]


def may_contradict(first: str, second: str) -> bool:
    """True where they share most words and then part ways. One that only adds detail agrees."""
    ours, theirs = subject(first), subject(second)
    shared = ours & theirs
    if not shared or fingerprint(first) == fingerprint(second):
        return False
    if denies(first) != denies(second) and shared in (ours, theirs) and len(shared) / len(ours | theirs) >= _SHARED:
        return True
    if ours == theirs:
        return True
    return shared not in (ours, theirs) and len(shared) / max(len(ours), len(theirs)) >= _SHARED


def share_within(fact: str, text: str) -> float:
    """How much of what `fact` is about occurs in `text`."""
    about = subject(fact)
    return len(about & subject(text)) / len(about) if about else 0


def subject(text: str) -> set[str]:
    return {stem(term) for term in terms(text) if term not in _DENIALS} - _FRAMING


def _essence(text: str) -> list[str]:
    # A pronoun that opens a fact only says who holds it, but a later one may be the point.
    kept = (
        word
        for place, word in enumerate(words(text))
        if word in _TURNING or word not in STOP_WORDS or (place and word in _PRONOUNS)
    )
    return ["not" if word in _DENIALS else stem(word) for word in kept if stem(word) not in _FRAMING]


def denies(text: str) -> bool:
    return not _DENIALS.isdisjoint(words(text))
