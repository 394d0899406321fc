"""Notices a rewritten sentence that has lost its negation, or changed the force of its requirement."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from docedit.checks.losses.asked import Instruction
from docedit.markdown.inline import without_code
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import find_words, one_line, sentence_spans, sentences, stem

_NEGATION = lazy_regex(
    r"\b(?:not(?!\s+(?:only|just)\b)(?<!\bor not)|no(?!\s+matter\b)|never|cannot|\w+n['’]t|none|neither|without"
    r"|nicht|kein\w*|niemals|pas|jamais|nunca|não|не|нет|нельзя)\b(?![-=])|ません|ない|[不没無无未]",
    re.IGNORECASE,
)
# A rewrite may say "no" with any of these.
_LIKE_NEGATION = lazy_regex(
    r"\b(?:nor|nothing|nobody|only|unless|until|except|instead|rather|avoid|lack|fail|skip|omit|ignor|prevent|exclud"
    r"|optional|miss|absent|refus|reject|forbid|prohibit|stop|regardless|free|rare|hard|remain|stay|still|must|requir"
    r"|un(?!der|i[qtvfo])\w{3}|non|dis[aehlr]|in[acvs][acofus]|im[pm][oua]|\w+less)",
    re.IGNORECASE,
)
_FORCES = {
    "allowed": r"may|can|could|might|optional(?:ly)?|need\s+not|(?<=not )(?:required|mandatory|need\s+to|have\s+to)"
    r"|(?<=n['’]t )(?:required|need\s+to|have\s+to)",
    "required": r"must|shall|required|requires?|mandatory|needs?\s+to|ha(?:ve|s)\s+to",
    # "You should now see" foretells, and advises nothing.
    "advised": r"should(?!\s+(?:now|see|look|be\s+able)\b)|ought|recommend(?:ed|s)?|consider(?=\s+\w+ing\b)",
}
_FORCE = lazy_regex(
    "|".join(rf"\b(?P<{name}>{words})(?:n?['’]t|not)?\b" for name, words in _FORCES.items()), re.IGNORECASE
)
_SMALL_WORD = lazy_regex(
    "an?|the|be|been|is|are|was|were|to|of|its?|this|that|you|do|does|have|has|will|yet|any|longer"
)
_LEAST_SHARED = 0.5
# In words.
_SCOPE = 5


class MeaningChange(NamedTuple):
    message: str
    # In the old passage.
    span: Span


def may_shift(text: str) -> bool:
    return bool(_NEGATION.search(text) or _FORCE.search(text))


def shifts(old: str, new: str, instruction: Instruction) -> Iterator[MeaningChange]:
    """`old` and `new` are one passage, before and after."""
    has_fewer_negations = _count_negations(new) < _count_negations(old)
    old_forces, new_forces = _forces(old), _forces(new)
    if not has_fewer_negations and not (old_forces - new_forces and new_forces - old_forces):
        return
    unchanged = set(sentences(old, wrapped=True)) & set(sentences(new, wrapped=True))
    rewritten = [(after, _stems(after)) for after in sentences(new, wrapped=True) if after not in unchanged]
    for span in sentence_spans(old, wrapped=True):
        before = span.of(old)
        if one_line(before) in unchanged or not rewritten or not may_shift(before):
            continue
        stems = _stems(before)
        after, new_stems = max(rewritten, key=lambda candidate: len(candidate[1] & stems))
        if len(new_stems & stems) < _LEAST_SHARED * min(len(stems), len(new_stems)) or not new_stems & stems:
            continue
        message = _lost_negation(before, after, instruction) if has_fewer_negations else ""
        if message := message or _changed_force(before, after, instruction):
            yield MeaningChange(message, span)


def _lost_negation(before: str, after: str, instruction: Instruction) -> str:
    if _count_negations(after) >= _count_negations(before) or instruction.says(
        r"opposite|invert|revers|positive|negat"
    ):
        return ""
    if set(_LIKE_NEGATION.findall(after.lower())) - set(_LIKE_NEGATION.findall(before.lower())):
        return ""
    for negation in _NEGATION.finditer(without_code(before)):
        # What it denied must still be said, or the whole statement has gone or been reworded.
        denied = next(_each_stem(before[negation.end() :]), None)
        phrase = " ".join(before[negation.start() :].split()[:3])
        is_still_said = denied is None or denied in _stems(after)
        is_asked = (denied and denied in _stems(instruction.words)) or instruction.says(rf"[\"'`]{negation[0].lower()}")
        if is_still_said and not _is_denied(denied, after) and not is_asked:
            return f'the negation in "{phrase}" is gone'
    return ""


def _is_denied(denied: str | None, sentence: str) -> bool:
    """Whether a negation stands shortly before the word or right after it, in its clause."""
    for clause in re.split(r"[,;:()]| and | but ", one_line(sentence)):
        words = clause.split()
        for index, word in enumerate(words):
            if denied in _stems(word) and _NEGATION.search(" ".join(words[max(0, index - _SCOPE) : index + 2])):
                return True
    return False


def _changed_force(before: str, after: str, instruction: Instruction) -> str:
    lost, gained = _forces(before) - _forces(after), _forces(after) - _forces(before)
    asked = r"\b(?:must|shall|optional|mandatory|require|recommend|soft|strict|strong|weak|[\"'`](?:should|may))"
    if not lost or not gained or instruction.says(asked):
        return ""
    old = next(found for found in _FORCE.finditer(before) if found.lastgroup in lost)
    new = next(found for found in _FORCE.finditer(after) if found.lastgroup in gained)
    following = " ".join(before[old.end() :].split()[:3])
    return f'"{old[0]}" has become "{new[0]}", in "{old[0]} {following}"'


def _count_negations(text: str) -> int:
    return len(_NEGATION.findall(text)) + len(_LIKE_NEGATION.findall(text))


def _forces(text: str) -> Counter[str | None]:
    return Counter(found.lastgroup for found in _FORCE.finditer(text))


def _each_stem(text: str) -> Iterator[str]:
    words = find_words(_FORCE.sub(" ", _NEGATION.sub(" ", text)).lower())
    return (stem(word) for word in words if not _SMALL_WORD.fullmatch(word))


def _stems(text: str) -> set[str]:
    return set(_each_stem(text))
