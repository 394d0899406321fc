"""Compares prose with its own rewrite, and notices where it has come to say something else.

Each test is kept to what faithful rewrites seldom do. The word lists are English, but for the negations.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, islice, pairwise, product, takewhile
from typing import NamedTuple

from rapidfuzz.distance import OSA

from docedit.checks.losses.mending import is_respelling
from docedit.checks.losses.wording import Sentences, SentenceWord, aligned
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import find_words, one_line

_NEGATION = lazy_regex(
    r"\b(?:not(?! (?:only|just)\b)(?<!\bor not)|no(?! matter\b)|never|cannot|\w+n't|none|neither|nor|nothing|without"
    r"|nicht|kein\w*|niemals|pas|jamais|nunca|não|не|нет|нельзя)\b|ま せ ん|な い|[不没無无未]"
)
# A rewrite may say "no" with any of these.
_LIKE_NEGATION = lazy_regex(
    r"\b(?:nobody|only|unless|until|except|instead|rather|avoid|lack|fail|skip|omit|ignor|prevent|exclud|otherwise"
    r"|optional|miss|absent|refus|reject|forbid|prohibit|stop|regardless|free|rare|hard|remain|stay|still|must|requir"
    r"|outside|beyond|other than|leav|left|out\b|off\b|empty"
    r"|un(?!der|i[qtvfo])\w{3}|non|dis[aehlr]|in[acvs][acofus]|im[pm][oual]|\w+less)"
)
_HEDGES = "may|might|usually|typically|generally|often|sometimes|normally|probably|likely|mostly"
_OPPOSITES = r"""
first/last start|beginning/end top/bottom left/right true/false latest|newest/oldest|earliest faster/slower
ascending/descending inside/outside public/private absolute/relative local(?:ly)?/global(?:ly)? automatic\w*/manual\w*
upgrad\w+/downgrad\w+ prepend\w*/append\w* synchronous\w*/asynchronous\w* hourly/daily/weekly/monthly/yearly|annually
may|might/will monday/tuesday/wednesday/thursday/friday/saturday/sunday
"""
# The steps of a scale are parted by `/`. A sentence that loses one step and gains another says something else.
_SCALES = (
    # "You should now see" foretells, and advises nothing.
    r"may|can(?!')|could|might|optional(?:ly)?|need not|(?<=not |n't )(?:required|mandatory|need to|have to)"
    r"/should(?! (?:now|see|look|be able)\b)|ought|recommend(?:ed|s)?|consider(?= \w+ing\b)"
    r"/must|shall|required|requires?|mandatory|needs? to|ha(?:ve|s) to",
    rf"{_HEDGES}|some|many|most|several|rarely/always|never|all|every|must|guarantee[ds]?",
    "before|prior to|earlier|older/after|later|newer",
    "at least|minimum|or more|more|greater|higher|larger|longer|above|over|highest|largest|most"
    "/at most|maximum|up to|less|fewer|lower|smaller|shorter|below|under|lowest|smallest|least",
    r"increas\w+|rais\w+/decreas\w+|reduc\w+|lower\w+",
    r"enabl\w+|allow\w*/disabl\w+|disallow\w*|forbid\w*|den(?:y|ies|ied)|block(?:s|ed)",
    r"includ\w+|add(?:s|ed)?|keeps?|kept|preserv\w+|retain\w*/exclud\w+|remov\w+|strip\w*|discard\w*|delet\w+",
    *_OPPOSITES.split(),
)
_STEPS = [[lazy_regex(f"(?:{step})") for step in scale.split("/")] for scale in _SCALES]
# The longest phrases come first, so that "at most" is not read as "most".
_ANY_STEP = lazy_regex(rf"\b(?:at least|at most|{'|'.join(_SCALES).replace('/', '|')})\b")
# Each word of a step starts with one of these.
_STEP_STARTS = tuple(set(re.findall(r"(?<!\\)[a-z]{2,}", " ".join(_SCALES))))
# Words that limit a statement, each with those that a rewrite may use for the same end.
_LIMITS = [
    (lazy_regex(rf"\b(?:{words})\b"), lazy_regex(rf"(?<!\S)(?:{others})(?!\S)"))
    for words, others in (
        (
            rf"(?:{_HEDGES})(?! want| wish)",
            r"can|could|would|should|some|most|many|if|perhaps|tends?|(?:possib|option|common|usual|typical)\w*",
        ),
        ("unless|except", r"if|when|only|but|otherwise|other|without|until|not?|\w+n't|apart|aside|default|or"),
        ("at (?:least|most)", r"\+|or|up|min\w*|max\w*|more|less|fewer|over|under|within|only|any|from|limit\w*"),
    )
]
_CONDITION = lazy_regex("if|unless|except|only|when|although|though|but|provided|until")
_ANY_CONDITION = lazy_regex(rf"\b(?:{_CONDITION.pattern})\b")
_JOINER = lazy_regex(rf"[,;:()—|]|and|or|which|because|so|while|{_CONDITION.pattern}")
_NAME = lazy_regex(r"[A-Za-z]+[A-Z]\w*")
_GERMAN = lazy_regex(r"\b(?:der|die|das|und|eine?|ist|mit|für)\b")
_CONTRAST = lazy_regex(r"\b(?:than|instead of|over|overrides?|before|after)\b")
# The share of its content words that a passage must keep to count as the same one, reworded.
_LEAST_SHARED = 0.3
# A sentence, a clause or a condition is missing from the other text when this many of its content words are, and
# this share of them.
_SHORTEST_SENTENCE, _SHORTEST_CLAUSE, _SHORTEST_CONDITION = 3, 4, 2
_MISSING_OF_SENTENCE, _MISSING_OF_CLAUSE = 0.65, 0.75
_MOST_VALUES = 20


class MeaningChange(NamedTuple):
    message: str
    # In the old text.
    span: Span
    # The words that an instruction would use in asking for it.
    words: str
    # False where a faithful rewrite may well look the same.
    is_certain: bool = True


class _OnScale(NamedTuple):
    step: int
    # In words.
    at: int
    length: int


def is_reworded(old: Sentences, new: Sentences) -> bool:
    """Numbers and code do not count, since a translation keeps them too."""
    before, after = ({word.key for word in side.words if word.text[0].isalpha()} - {""} for side in (old, new))
    return len(before & after) >= max(1, _LEAST_SHARED * min(len(before), len(after)))


def reversals(old: Sentences, new: Sentences) -> Iterator[MeaningChange]:
    """A negation that came or went, or a word that gave way to its opposite."""
    has_other_negations = len(_NEGATION.findall(old.plain)) != len(_NEGATION.findall(new.plain))
    for before, after in aligned(old, new):
        if len(before.keys & after.keys) < _LEAST_SHARED * min(len(before.keys), len(after.keys)):
            continue
        step = _other_step(before, after)
        if has_other_negations and len(before.find(_NEGATION)) != len(after.find(_NEGATION)):
            # "Not outside" says what "inside" does.
            shift = None if step else _negation(before, after)
        else:
            shift = step
        if shift := shift or _exchange(before, after):
            yield shift


def omissions(old: Sentences, new: Sentences, edit: tuple[set[str], set[str]]) -> Iterator[MeaningChange]:
    """A limit or a whole clause that went, and a clause that came.

    `edit` has the keys of all the edit's old text and of all its new text, since a clause may have moved.
    """
    for limit, alike in _LIMITS:
        if not limit.search(new.plain) and {*alike.findall(new.plain)} <= {*alike.findall(old.plain)}:
            for found, at in old.find(limit):
                if _neighbours(old, at) & new.keys:
                    span = old.span(at - 2, 7)
                    yield MeaningChange(
                        f'"{found[0]}" is gone from {_quoted(old, span)}', span, found[0], is_certain=False
                    )
    gained, lost = len(new.keys - old.keys), len(old.keys - new.keys)
    for span in _unmatched_clauses(old, new, gained, edit[1]):
        yield MeaningChange(f"nothing says {_quoted(old, span)} any more", span, "", is_certain=False)
    # Text that was only added to is new text, not a rewrite.
    for span in _unmatched_clauses(new, old, 0, edit[0]) if lost else ():
        message = f"{_quoted(new, span)} is new, and the old text does not say it"
        yield MeaningChange(message, old.words[-1].span, "", is_certain=False)


def names(wording: Sentences, other: Sentences) -> list[SentenceWord]:
    """The words with a capital inside a sentence that `other` lacks, and those with a capital inside them."""
    inner = (pair for sentence in wording.sentences for pair in pairwise(sentence))
    capitals = {word for before, word in inner if word.key and word.text[0].isupper() and before.text not in ":|"}
    # Titles and German give capitals to other words too.
    if len({word.key for word in capitals}) > max(3, len(wording.keys) / 3) or _GERMAN.search(wording.plain):
        capitals = set()
    named = (word for word in wording.words if word in capitals or (word.key and _NAME.fullmatch(word.text)))
    lacking = (word for word in named if word.key not in other.keys)
    said = [word.text for word in other.words if word.key and word.key not in wording.keys and not word.text.islower()]
    return [word for word in lacking if not any(is_respelling(word.text, one) for one in said[:_MOST_VALUES])]


def _quoted(wording: Sentences, span: Span) -> str:
    return f'"{one_line(span.of(wording.text))}"'


def _negation(old: Sentences, new: Sentences) -> MeaningChange | None:
    denying, other = (old, new) if len(old.find(_NEGATION)) > len(new.find(_NEGATION)) else (new, old)
    negations, others = denying.find(_NEGATION), other.find(_NEGATION)
    if {*_LIKE_NEGATION.findall(other.plain)} - {*_LIKE_NEGATION.findall(denying.plain)}:
        return None
    still_denied = {key for _, at in others for key in _following(other, at, 6)}
    replaced = {*other.plain.split()} - {*denying.plain.split()}
    for found, at in negations:
        if any(_is_typo(found[0], word, is_new=denying is new) for word in replaced):
            continue
        # What it denies must be said on both sides, or the whole statement has gone or been reworded.
        denied = _following(denying, at, 2)
        if (not denied or other.keys.intersection(denied)) and still_denied.isdisjoint(denied):
            span = denying.span(at, 3)
            words = " ".join(word.text for word in denying.words[at + 1 : at + 4] if word.key)
            message = f"the negation in {_quoted(denying, span)} is {'gone' if denying is old else 'new'}"
            place = next((word.span for word in old.words if word.key in denied), old.words[0].span)
            return MeaningChange(
                message, span if denying is old else place, f"{found[0]} opposite negate invert {words}"
            )
    return None


def _is_typo(negation: str, word: str, is_new: bool) -> bool:
    """As "nto" and "dont" are, or "no" where "now" was meant. "Now" made "not" is too grave to pass as one."""
    is_alike = word[0] == negation[0] and OSA.distance(word, negation) == 1 and negation.isascii()
    return is_alike and (word != "now" if is_new else word[:-1] == negation)


def _following(wording: Sentences, at: int, count: int) -> list[str]:
    """The keys of the next content words of the clause."""
    clause = takewhile(lambda word: word.text not in ("and", "but", ";"), wording.words[at + 1 : at + 3 * count + 2])
    return [word.key for word in clause if word.key][:count]


def _other_step(old: Sentences, new: Sentences) -> MeaningChange | None:
    was_said, is_said = Counter(find_words(old.plain)), Counter(find_words(new.plain))
    # The patterns are slow to compile, and a mended typo seldom touches any of their words.
    if not any(word.startswith(_STEP_STARTS) for word in (was_said - is_said) + (is_said - was_said)):
        return None
    before = old.find(_ANY_STEP)
    after = new.find(_ANY_STEP) if before else []
    if not after or sorted(found[0] for found, _ in before) == sorted(found[0] for found, _ in after):
        return None
    for steps in _STEPS:
        was, now = list(_on_scale(before, steps)), list(_on_scale(after, steps))
        lost, gained = Counter(one.step for one in was), Counter(one.step for one in now)
        pairs = product(
            (one for one in was if one.step in lost - gained), (one for one in now if one.step in gained - lost)
        )
        for one, other in islice(pairs, _MOST_VALUES):
            if _neighbours(old, one.at) & _neighbours(new, other.at):
                span = old.span(one.at, one.length + 2)
                words = _quoted(old, old.span(one.at, one.length)), _quoted(new, new.span(other.at, other.length))
                asking = f"{words[0]} {words[1]} opposite soften strict strong weak"
                return MeaningChange(f"{words[0]} has become {words[1]}, in {_quoted(old, span)}", span, asking)
    return None


def _on_scale(phrases: Sequence[tuple[re.Match[str], int]], steps: Sequence[re.Pattern[str]]) -> Iterator[_OnScale]:
    for found, at in phrases:
        fitting = (step for step, pattern in enumerate(steps) if pattern.fullmatch(found.string, *found.span()))
        yield from (_OnScale(step, at, len(found[0].split())) for step in islice(fitting, 1))


def _neighbours(wording: Sentences, at: int) -> set[str]:
    return {word.key for word in wording.words[max(0, at - 4) : at] + wording.words[at + 1 : at + 6] if word.key}


def _exchange(old: Sentences, new: Sentences) -> MeaningChange | None:
    """Two values that have taken each other's places."""
    before, after = _values(old), _values(new)
    for one, other in combinations([key for key in before if key in after][:_MOST_VALUES], 2):
        first, second = old.words[before[one]], old.words[before[other]]
        between = old.words[before[one] + 1 : before[other]]
        is_list = all(word.text in (",", "and", "or") or _is_value(word) for word in between)
        if after[one] < after[other] or is_list or first.text[0].isdigit() != second.text[0].isdigit():
            continue
        was, now = old.span(before[one], len(between) + 2), new.span(after[other], after[one] - after[other] + 1)
        contrasts = [_CONTRAST.search(span.of(side.text)) for side, span in ((old, was), (new, now))]
        is_contrast = all(contrasts) and {found and found[0] for found in contrasts} != {"before", "after"}
        stays, moves = (
            [len(_setting(old, before[key]) & _setting(new, after[place])) for key, place in pairs]
            for pairs in (((one, one), (other, other)), ((one, other), (other, one)))
        )
        if (is_contrast and len(between) < 9) or (min(moves) > 0 and sum(moves) >= sum(stays) + 3):
            return MeaningChange(f"{first.text} and {second.text} have changed places", was, "swap order exchange")
    return None


def _is_value(word: SentenceWord) -> bool:
    return bool(word.key) and not word.text[0].islower()


def _values(wording: Sentences) -> dict[str, int]:
    """The index of each number, name and piece of code that stands once."""
    counts = Counter(word.text for word in wording.words)
    return {word.text: at for at, word in enumerate(wording.words) if _is_value(word) and counts[word.text] == 1}


def _setting(wording: Sentences, at: int) -> set[tuple[int, str]]:
    """The words around one, each with its distance."""
    around = enumerate(wording.words[max(0, at - 3) : at + 4], max(0, at - 3) - at)
    return {(distance, word.key or word.text.lower()) for distance, word in around if distance}


def _unmatched_clauses(wording: Sentences, other: Sentences, reworded: int, elsewhere: set[str]) -> Iterator[Span]:
    """Those whose words `other` lacks. It has `reworded` words of its own, which may say the same."""
    has_more_conditions = len(wording.find(_ANY_CONDITION)) > len(other.find(_ANY_CONDITION))
    for sentence in wording.sentences:
        keys = {word.key for word in sentence if word.key}
        if keys <= elsewhere:
            continue
        least = max(_SHORTEST_SENTENCE, _MISSING_OF_SENTENCE * len(keys), reworded)
        if len(wording.sentences) > 1 and len(keys - other.keys) >= least:
            yield Span(sentence[0].span.start, sentence[-1].span.end)
            continue
        runs = [list(run) for _, run in groupby(sentence, lambda word: bool(_JOINER.fullmatch(word.text.lower())))]
        for lead, clause in zip([[], *runs], runs, strict=False):
            keys = {word.key for word in clause if word.key}
            missing = 0 if keys <= elsewhere else len(keys - other.keys)
            conditions = [word.text.lower() for word in lead if _CONDITION.fullmatch(word.text.lower())]
            is_condition = bool(conditions) and has_more_conditions
            shortest = _SHORTEST_CONDITION if is_condition else _SHORTEST_CLAUSE
            if missing >= max(shortest, _MISSING_OF_CLAUSE * len(keys)) and missing > reworded - is_condition * 2:
                yield Span((lead[-1] if conditions else clause[0]).span.start, clause[-1].span.end)
