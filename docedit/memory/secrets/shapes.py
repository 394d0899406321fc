"""How much a piece of text looks like a secret, by itself."""

import re
from enum import IntEnum
from functools import lru_cache

from docedit.memory.secrets.vocabulary import GRAMMAR, ORDINARY, ORDINARY_ENDING, STANDARDS
from docedit.text.regex import lazy_regex

HIDDEN = "[hidden]"


class Shape(IntEnum):
    # A word of technical prose, or a path, version, date, placeholder or the like.
    PROSE = 0
    # Any other word: marmalade.
    WORD = 1
    # Words that were joined: plum-otter-lantern, BlueHeron.
    JOINED = 2
    NUMBER = 3
    # No word at all: hunter2, Plum-Otter-88, s3cr3t!
    ODD = 4
    # Long, and made by a machine.
    RANDOM = 5


# Stands where a secret would: $TOKEN, {{ secret }}, <password>, YOUR_API_KEY, ****.
_PLACEHOLDER = lazy_regex(
    r"""['"]?(?:\$[A-Za-z_]+\d?|\$\d|\$[({].*|%\w+%|%s|[<\[{].*[>\]}]|[A-Z]+(?:_[A-Z]+)+|[*xX.…•?-]+|PASSWORD|string)['"]?"""
)
_MEASURE = r"\d{1,4}(?:fa|bits?|bytes?|chars?|st|nd|rd|th|ms|min|[kmgt]i?b|px|[smhdkx])|\d{1,3}"
_OTHER_THINGS = {
    "address or path": r"\w+://.*|(?:~|\.{0,2}|[A-Z]:)[/\\].*|[\w.-]+(?:/[\w.-]+){2,}/?",
    "e-mail address, user or package": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|@[a-z][\w/-]*|[\w-]+@v?\d+(?:\.\d+)+",
    "file or host": r"[\w./-]+\.(?:[a-z]{1,3}|json|ya?ml|toml|html|conf|local|internal|kdbx)",
    "call or option": r"@?(?:\w+\.\w+|[A-Za-z_.]+)[(\[].*|--?[A-Za-z][\w-]*",
    "code": r"=.*|[A-Za-z_.-]{3,}=.*|_\w+|[a-z]+:[a-z]+@|\d+(?::[a-z]+)+",
    "pattern or markup": r"[\^\[(].*[\]})$*+]|.*%[sd].*%[sd].*|.*(?:`|\]\(|</|/>).*",
    "version": r"[\w-]*[<>=^~]*v?\d+(?:\.[\dx]+)+[\w.+-]*",
    "time": r"\d{4}-\d\d(?:-\d\d.*)?|\d\d?:\d\d.*|[QH]\d-?\d{4}|\d{4}-?[QHW]\d+",
    "range or rate": r"\d{1,3}-\d{1,3}[A-Z]?|\d+[a-z]*/[a-z]+",
    "ticket": r"[A-Z]{1,5}-\d+(?:-\d+)?|(?:[a-z]+-[a-z-]+|[A-Z]+)#\d+",
    "status or colour": r"0x[\da-fA-F]{1,16}|#[\da-fA-F]{3,8}",
    "acronym or shortcut": r"[A-Z]{2,5}\d?|(?i:(?:ctrl|cmd|alt|shift)\+.*)",
    "word with its article": r"(?i:d|l|qu|[dn][ae]ll|all)'\w+",
}
_NO_SECRET = lazy_regex("|".join(_OTHER_THINGS.values()))
_UUID_OR_HEX = lazy_regex(r"(?i)(?:[a-z]+[_.-])*(?:[\da-f]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})")
_RUN = lazy_regex(r"\d+|[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")
_ENDING = lazy_regex(ORDINARY_ENDING)
_PREFIX = lazy_regex(r"^(?:un|non|in|re|pre|mis|off|on|over|under|auto|multi)(?=\w{3})")
_DEGREE = lazy_regex(r"(?<=\w{4})e?(?:r|st)$")
_SYMBOL = lazy_regex(r"[!@#$%^&*?=~]")
# Few words are this long, so a longer one is several, whatever its ending.
_LONGEST_WORD = 20


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text)) or HIDDEN in text


def is_listed(word: str) -> bool:
    word = word.lower()
    return word in GRAMMAR or any(form in ORDINARY for form in (word, word.removesuffix("s"), word.removesuffix("es")))


def is_standard(word: str) -> bool:
    return word.lower().rstrip("0123456789") in STANDARDS


def is_latin(text: str) -> bool:
    return all(character < "\u0250" or "\u1e00" <= character < "\u1f00" for character in text)


def is_mixed(text: str) -> bool:
    return len(text) >= 8 and all(re.search(kind, text) for kind in ("[a-z]", "[A-Z]", r"\d"))


def has_symbol(text: str) -> bool:
    return bool(_SYMBOL.search(text))


@lru_cache(20_000)
def shape_of(text: str) -> Shape:
    if len(text) > 2000 or is_placeholder(text) or is_listed(text) or not any(map(str.isalnum, text)):
        return Shape.PROSE
    if _is_random(text):
        return Shape.RANDOM
    if _NO_SECRET.fullmatch(text):
        return Shape.PROSE
    if re.fullmatch(r"\d[\d-]{2,}\d#?", text):
        return Shape.NUMBER
    if has_symbol(text):
        return Shape.ODD if len(text) >= 6 and any(map(str.isalpha, text)) else Shape.PROSE
    parts = [part for part in re.split(r"[\W_]+", text) if part] if text.isascii() else re.split(r"[-_./'’]", text)
    if any(map(_is_scrambled, parts)):
        # A short commit id looks the same.
        return Shape.ODD if len(text) >= 6 and not re.fullmatch(r"[\da-f]{7,12}", text) else Shape.JOINED
    return _shape_of_words(parts, is_identifier=bool(re.fullmatch(r"[a-z_.]+[_.][a-z_]+", text)))


def _shape_of_words(parts: list[str], *, is_identifier: bool) -> Shape:
    named = [part for part in parts if not re.fullmatch(rf"\d*|(?i:{_MEASURE})", part)]
    found = [word for part in named for word in ([part] if _is_ordinary(part) else _RUN.findall(part))]
    found = [word for word in found if not word.isdigit()]
    unknown = [word for word in found if len(word) > 2 and not _is_ordinary(word)]
    if is_identifier and any(map(is_listed, found)):
        return Shape.PROSE
    if len(unknown) * 2 <= len([word for word in found if word.lower() not in GRAMMAR]):
        return Shape.JOINED if unknown and len(found) > 3 else Shape.PROSE
    if any(part.isdigit() for part in parts) and not any(word.lower() in ORDINARY for word in found):
        return Shape.ODD
    return Shape.JOINED if len(found) > 1 or len(found[0]) > _LONGEST_WORD else Shape.WORD


def _is_ordinary(word: str) -> bool:
    if re.search(r"\d", word):
        return not _is_scrambled(word)
    if is_listed(word) or is_listed(_PREFIX.sub("", word.lower())) or is_listed(_DEGREE.sub("", word.lower())):
        return True
    if not word.isascii() and is_latin(word):
        # People keep accents out of their passwords.
        return True
    if not 4 < len(word) <= _LONGEST_WORD or not _ENDING.search(word.lower()):
        return False
    # With a capital it is more likely a noun or a name, unless it is a form of a known word.
    stem = _ENDING.sub("", word.lower())
    return not word.istitle() or is_listed(stem) or is_listed(f"{stem}e")


def _is_scrambled(part: str) -> bool:
    """Whether it mixes letters and digits, and is no standard (SHA256), measure (24h) or numbered thing (tty1)."""
    if not re.search(r"\d", part) or part.isdigit() or is_listed(part) or re.fullmatch(_MEASURE, part.lower()):
        return False
    if numbered := re.fullmatch(r"([a-z]+)(\d{1,5})(?:id|[a-z]\d?)?", part.lower()):
        return numbered[1] not in STANDARDS and not (numbered[1] in ORDINARY and len(numbered[2]) <= 2)
    runs = _RUN.findall(part)
    # As in getOAuth2Token.
    in_words = sum(len(run) for run in runs if len(run) > 2 and is_listed(run))
    is_code = len(runs) > 3 and in_words * 3 > len(part) * 2 and not runs[-1].isdigit()
    return not is_code


def _is_random(text: str) -> bool:
    if len(text) < 16 or not re.fullmatch(r"[\w+/=.~:-]+", text, re.ASCII) or "://" in text:
        return False
    if _UUID_OR_HEX.fullmatch(text):
        return not text.isdigit()
    if re.fullmatch(r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}", text):
        return any(map(_is_scrambled, text.split("-")))
    # Words make long runs of one kind of character, and chance makes short ones.
    longest = max(re.split(r"[_./:-]", text), key=len)
    runs = _RUN.findall(longest)
    in_words = sum(len(run) for run in runs if len(run) > 2 and is_listed(run))
    is_choppy = len(runs) >= 4 and len(longest) < len(runs) * 4 and in_words * 2 < len(longest)
    return len(longest) >= 12 and is_choppy and not re.search(r"\.[a-z]{2,4}$", text)
