"""How alike two texts are, and the digests that are stored of them. Only `identity` may make one fact of two."""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import sha256

from docedit.memory.terms import terms, words
from docedit.text.regex import lazy_regex
from docedit.text.words import one_line, stem

DENIALS = frozenset({"not", "no", "never", "nor", "cannot", "avoid", "without", "不", "别", "勿"})
# Ways to state a rule, which say nothing of what it is.
_FRAMING = lazy_regex(r"users?|authors?|prefers?|use[sd]?|using|always|want(?:s|ed|ing)?|must")
_LEAD_IN = r"(?i)^(?:(?:again|also|always|and|i|note|please|remember|we)[,:]? )+"
_FIXED_SENTENCE_END = r"(?<=[.!?])(?<!\b\w\.\w\.)(?<!\b[DM]r\.)\s+|(?<=[。！？])|\n[^\S\n]*(?:\n|[-*] )"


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
    return [term for term in terms(text) if term not in DENIALS and not _FRAMING.fullmatch(term)]


def share_within(fact: str, text: str) -> float:
    """How much of what `fact` is about occurs in `text`."""
    about = subject(fact)
    return len(about & subject(text)) / len(about) if about else 0


def denies(text: str) -> bool:
    return not DENIALS.isdisjoint(words(text))


def fixed_sentences(text: str) -> list[str]:
    """Each on one line."""
    return [one_line(text[start:end]) for start, end in fixed_sentence_spans(text)]


def fixed_sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The pieces of which digests are stored. If they were cut elsewhere, what was forgotten would be found again."""
    start = 0
    for gap in re.finditer(_FIXED_SENTENCE_END, text):
        if text[start : gap.start()].strip():
            yield start, gap.start()
        start = gap.end()
    if text[start:].strip():
        yield start, len(text)


def _bare(text: str) -> str:
    line = one_line(unicodedata.normalize("NFC", text))
    return line[:-1] if line.endswith((".", "。")) else line


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
