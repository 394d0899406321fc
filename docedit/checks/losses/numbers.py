"""Numbers, by their value rather than their spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from docedit.text.regex import lazy_regex

_GROUPED = r"\d{1,3}(?:[,\u00a0\u2009\u202f]\d{3})+(?!\d)(?:\.\d+)?"
_UNSIGNED = rf"\d{{4}}-\d\d-\d\d(?!\d)|{_GROUPED}|\d+,\d\d?(?![\d,])|\d+(?:[.:]\d+)*|(?<![^\s(])\.\d+"
NUMBER = lazy_regex(rf"(?=[-−.\d])(?:(?<![^\s(\[*|])[-−])?(?:{_UNSIGNED})")
_DATE_OR_TIME = lazy_regex(r"\d[-:]")
_AFTERNOON = lazy_regex(r"(\d\d?)(?::\d\d)? ?p\.?m\b", re.IGNORECASE)

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SMALL = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}
_WORDS = (*_SMALL, *_TENS, *_SCALES)
_ANY_WORD = "|".join(_WORDS)
_IN_WORDS = rf"\b(?=[zotfsenhdmb])(?:{_ANY_WORD})\b(?:(?:(?<=hundred) and |[-\s])(?:{_ANY_WORD})\b)*"
# These may stand for a number, but mostly do not. So they can keep one, and cannot be lost.
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_MONTHS = "january february march april may june july august september october november december"
_HINTS = (
    {word: value for words in (_ORDINALS, _MONTHS) for value, word in enumerate(words.split(), 1)}
    | {word[:3]: value for value, word in enumerate(_MONTHS.split(), 1)}
    | {"no": 0, "none": 0, "a": 1, "an": 1, "single": 1, "once": 1, "half": 50}
    | dict.fromkeys(("both", "twice", "pair", "double", "couple", "either"), 2)
)
_MONTH = lazy_regex(rf"\b({'|'.join(month[:3].title() for month in _MONTHS.split())})[a-z]*\.? \d")
_SPELT = lazy_regex(_IN_WORDS, re.IGNORECASE)
_SCALED = lazy_regex(rf"(\d+(?:\.\d+)?) ?({'|'.join((*_SCALES, *_SHORT_SCALES))})\b", re.IGNORECASE)
_OTHERWISE_GROUPED = lazy_regex(r"(?<![\d.])\d{1,3}(?:[ .'’_]\d{3})+(?!\d)")


def value_of(written: str) -> str:
    """The same for `1,000` and `1000`, for `2,5` and `2.5`, and for the digits of any script."""
    if written.isascii() and written.isdigit():
        return written.lstrip("0") or "0"
    if written[0] in "-−.":
        return value_of(f"0{written}") if written[0] == "." else f"-{value_of(written[1:])}"
    if not written.isascii():
        written = "".join(str(unicodedata.digit(sign, sign)) for sign in written)
    if re.fullmatch(_GROUPED, written):
        written = re.sub(r"[^\d.]", "", written)
    # Other zeros at the end stay, since version 3.10 is not 3.1.
    return re.sub(r"\A0+(?=\d)|\A(\d+)\.0+\Z", r"\1", written.replace(",", "."))


def numbers_in_words(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each English number, with its value."""
    for found in _SPELT.finditer(text) if _has_number_word(text.lower()) else ():
        total = group = 0
        for word in re.findall(r"\w+", found[0].lower()):
            if _SCALES.get(word, 0) > 100:
                total, group = total + (group or 1) * _SCALES[word], 0
            elif word in _SCALES:
                group = (group or 1) * _SCALES[word]
            else:
                group += _SMALL.get(word, 0) + _TENS.get(word, 0)
        yield found, str(total + group)


def _has_number_word(lower: str) -> bool:
    """Several times quicker than the pattern, and most passages have none. The "ten" in "often" does not count."""
    return any(re.search(rf"{word}\b(?<!\w{word})", lower) for word in _WORDS if word in lower)


def readings(text: str) -> Counter[str]:
    """Every value that something in the text may stand for."""
    values = Counter(map(value_of, NUMBER.findall(text)))
    values.update(value for _, value in numbers_in_words(text))
    values.update(str(_HINTS[word]) for word in re.findall(r"[a-z]+", text.lower()) if word in _HINTS)
    values.update(value_of(re.sub(r"\D", "", number)) for number in _OTHERWISE_GROUPED.findall(text))
    for number, scale in _SCALED.findall(text):
        values[f"{(Decimal(number) * (_SCALES | _SHORT_SCALES)[scale.lower()]).normalize():f}"] += 1
    for number in NUMBER.findall(text):
        values.update(_fields(number))
    values.update(str(int(hour) % 12 + 12) for hour in _AFTERNOON.findall(text))
    values.update(f"-{value_of(number)}" for number in re.findall(r"(?:minus|negative) (\d+)", text))
    values.update(f"month {_HINTS[month.lower()]}" for month in _MONTH.findall(text))
    for sign in () if text.isascii() else set(text):
        if sign.isnumeric() and not sign.isdecimal():
            values[f"{unicodedata.numeric(sign):g}"] += text.count(sign)
    return values


def _fields(number: str) -> list[str]:
    """Those of a date or a time, without a time's zeros."""
    parts = re.split("[-:]", number) if _DATE_OR_TIME.search(number) else ()
    return [value for part in parts if part and (value := value_of(part)) != "0"]


def is_restated(number: str, text: str, position: int, ours: Counter[str], theirs: Counter[str]) -> bool:
    """Whether the number at `position` stands, in any form, as often among `theirs` as `ours`. Both are `readings`."""
    keys = {number, *other_readings(text, position)}
    return any(theirs[key] >= max(1, ours[key]) for key in keys) or _has_fields(theirs, number)


def _has_fields(values: Counter[str], number: str) -> bool:
    """Whether a date or a time stands among the `readings` of a text, in another order or with its month named."""
    fields = _fields(number)
    months = {month for index in range(1, 13) if values[month := f"month {index}"]}
    is_other_month = number.count("-") == 2 and len(fields) == 3 and months and f"month {fields[1]}" not in months
    return bool(fields) and all(values[field] for field in fields) and not is_other_month


def other_readings(text: str, position: int) -> set[str]:
    """The values of the longer number that the digits at `position` may be part of, as in `10k` or `10 000`."""
    start = max(0, position - 20)
    around = text[start : position + 30]
    found = (match for pattern in (_SCALED, _OTHERWISE_GROUPED, _AFTERNOON) for match in pattern.finditer(around))
    longer = (match[0] for match in found if match.start() <= position - start < match.end())
    return {value for number in longer for value in readings(number) - Counter(map(value_of, NUMBER.findall(number)))}
