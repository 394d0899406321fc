"""Three measures of how alike two texts are. Only `identity` may make one fact of two."""

import re
import unicodedata
from hashlib import sha256

from docedit.memory.words import STOP_WORDS, one_line, stem, terms, words

DENIALS = frozenset({"not", "no", "never", "nor", "cannot", "avoid", "without", "不", "别", "勿"})
# Ways to state a rule, which say nothing of what it is.
_FRAMING = frozenset(map(stem, ("user", "author", "prefer", "use", "uses", "using", "used", "always", "want", "must")))
_LEAD_IN = r"(?i)^(?:(?:again|also|always|and|i|note|please|remember|we)[,:]? )+"


def identity(text: str) -> str:
    """Equal only for texts that are the same but for white space and a final stop."""
    return _digest(_bare(text))


def wording(text: str) -> str:
    """As `identity`, but blind to a lead-in such as "we always", and to the case of the first letter.

    What the user rejected or forgot is kept only as such a digest.
    """
    bare = re.sub(_LEAD_IN, "", _bare(text))
    return _digest(bare[:1].lower() + bare[1:])


def subject(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    return set(map(stem, subject_terms(text)))


def subject_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in DENIALS and stem(term) not in _FRAMING]


def share_within(fact: str, text: str) -> float:
    """How much of what `fact` is about occurs in `text`."""
    about = subject(fact)
    return len(about & subject(text)) / len(about) if about else 0


def denies(text: str) -> bool:
    return not DENIALS.isdisjoint(words(text))


def legacy_digest(text: str) -> str:
    """What state formats 1 and 2 kept of a refusal. The words are gone, so this must never change."""
    significant = DENIALS | {"before", "after", "over", "under", "than", "only", "off", "until", "us", "more", "or"}
    pronouns = ("i", "we", "you", "he", "she", "they", "him", "her", "them")
    kept = []
    for place, word in enumerate(words(text)):
        counts = word in significant or word == "from" or word not in STOP_WORDS or (place and word in pronouns)
        if counts and stem(word) not in _FRAMING:
            kept.append("not" if word in DENIALS else stem(word))
    symbols = re.findall(r"""[`"“'‘][^\w\s]{1,3}[`"”'’]|(?<=\w)[+#%]+|[<>=$€£]+|(?<!\w)-(?=\d)""", text)
    essence = " ".join([*(kept or [text.strip()]), *symbols, *re.findall(r"[a-z][A-Z]", text)])
    return sha256(essence.encode("utf-8", "replace")).hexdigest()[:32]


def _bare(text: str) -> str:
    line = one_line(unicodedata.normalize("NFC", text))
    return line[:-1] if line.endswith((".", "。")) else line


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
