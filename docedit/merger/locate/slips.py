"""How a quote differs from the text that it stands for, and which differences can be forgiven."""

from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from docedit.merger.locate.folding import fold, numbers, without_case
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import WORD, find_words

# form:     the same words, written down differently. The only kind that an edit may overwrite.
# spelling: a word with a letter or two astray.
# skipped:  real words that the quote leaves out.
# wording:  quoted words that are not there, or that stand for others.
# identity: a number, name, symbol or negation differs, so the quote is about something else.
Kind = Literal["form", "spelling", "skipped", "wording", "identity"]

_NEGATION = lazy_regex(
    "not?|never|none|nor|without|cannot|t|nicht|keine?|nie|ne|pas|non|sans|nunca|sin|nao|nem|niet|geen"
    "|не|нет|ни|без|[不没未非無无]"
)
_NEGATING_PREFIX = lazy_regex(r"^(?:un|in|im|ir|il|non|dis|de|a|не)")
_LINE_PREFIX = lazy_regex(r"\n[ \t>#+*-]*")
_MEANINGLESS = lazy_regex(r"""-(?!\Z)|[.,;:!?'"()\[\]\\|·・]""")


class Word(NamedTuple):
    key: str
    start: int
    end: int


def words_in(text: str, span: Span) -> list[Word]:
    return [Word(fold(word.group()), *word.span()) for word in WORD.finditer(text, *span)]


class Slip(NamedTuple):
    kind: Kind
    quoted: Span
    real: Span
    # Skipped text often could have been skipped a little later just as well: this many characters.
    slack: int = 0


class Alignment(NamedTuple):
    """A quote laid over `span` of the real text. Outside its slips, the two are equal."""

    span: Span
    slips: tuple[Slip, ...] = ()
    # False where the quote shows the start or end of a line or sentence, and the real text goes on.
    firm_start: bool = True
    firm_end: bool = True


def misspelt(quoted: str, real: str) -> bool:
    """Whether two folded words are likely one word, rather than two that happen to be close."""
    short, long = sorted((quoted, real), key=len)
    if len(long) < 4 or numbers(quoted + real) or _NEGATING_PREFIX.sub("", long) == short:
        return False
    return OSA.distance(quoted, real) <= (1 if len(short) < 9 else 2)


def kind_of_pair(quoted: str, real: str) -> Kind:
    """Judge two spellings of what is taken for one word."""
    if numbers(quoted) and numbers(real) and not _same_digits(quoted, real):
        return "identity"
    return "form" if without_case(quoted) == without_case(real) else "spelling"


def _same_digits(quoted: str, real: str) -> bool:
    """Folding makes 232 of 2³², and joining words makes 15 of 1.5."""
    return list(map(len, numbers(quoted))) == list(map(len, numbers(real)))


def kind_of_words(quoted: str, real: str) -> Kind:
    """Judge two stretches that run from a word to a word. One of them may be empty."""
    quoted_words, real_words = find_words(quoted), find_words(real)
    keys = [fold(word) for word in (*quoted_words, *real_words)]
    if without_case("".join(quoted_words)) == without_case("".join(real_words)):
        return "form" if _same_digits(quoted, real) else "identity"
    if not quoted:
        telling = len(keys) <= 2 and any(_NEGATION.fullmatch(key) or key.isdigit() for key in keys)
        return "identity" if telling else "skipped"
    negated = [sum(bool(_NEGATION.fullmatch(fold(word))) for word in words) for words in (quoted_words, real_words)]
    if numbers(quoted + real) or negated[0] != negated[1]:
        return "identity"
    named = real and any(word != word.lower() for word in (*quoted_words, *real_words))
    return "identity" if named and not negated[0] else "wording"


def kind_of_gap(quoted: str, real: str, before_number: bool) -> Kind:
    """Judge what lies between two words. Punctuation is form; symbols and a minus sign carry meaning."""

    def symbols(gap: str) -> str:
        signed = before_number and gap[-2:-1].isspace() and fold(gap[-1:]) == "-"
        return _MEANINGLESS.sub("", fold(_LINE_PREFIX.sub("", gap)) + ".") + "-" * signed

    return "form" if symbols(quoted) == symbols(real) else "identity"
