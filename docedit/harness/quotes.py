"""Finds a model's quote, a citation or a piece of evidence, in the file that it names."""

import re
from collections.abc import Iterator, Sequence

from docedit.checks.diagnostic import Evidence
from docedit.markdown.patterns import INLINE_ADDRESS, MARKUP
from docedit.markdown.structure import MARKDOWN_SUFFIXES
from docedit.merger.locate.folding import FoldedText, fold, without_case, without_spacing
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import WORD, splits_word

_PROSE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".rst", ".adoc")
# What a quote of prose may leave out: the marks of a block quote, emphasis and code, and a link's address.
_UNSPOKEN = lazy_regex(rf"^[ \t>]+|{INLINE_ADDRESS}|[\[\]*_`]", re.MULTILINE)
# With its sign and all its parts, as in -5, .5, 1 500, 3.5, 10:30, 5–10 and 50%.
_NUMBER = lazy_regex(
    r"(?:(?<![\w-])[-−–+])?(?:(?<![\w.])\.)?(?:\d{1,3}(?:\s\d{3})+(?!\d)|\d+)(?:[.,:/'’٫٬．–−-]\d+)*%?"
    r"|[〇零一二三四五六七八九十百千万亿]+"
)
# Half of one of these says something else: a number, "non-free", "can't", `max_age`.
_WHOLE = lazy_regex(rf"{_NUMBER.pattern}|[^\W\d](?:[-‐‑_]|['’](?=t\b))\w")
_LONGEST_NUMBER = 60
# What a model may copy along with a line: its number, or its sign in a diff.
_LINE_PREFIX = lazy_regex(r"(?m)^(?:\d+\||[-+](?![-\d]))")


def lines_with(quote: str, text: str, name: str, near: int = 0) -> Iterator[int]:
    """The first line of each occurrence, and `near` where one runs over it.

    Spacing does not count. In prose, which the file's `name` tells from code, nor do markup and case.
    """
    if is_prose := name.lower().endswith(_PROSE_SUFFIXES):
        quote, text = _UNSPOKEN.sub("", quote), _UNSPOKEN.sub("", text)
    wanted, folded = fold(quote), FoldedText(text)
    spelling = without_case if is_prose else without_spacing
    for found in re.finditer(f"(?={re.escape(wanted)})", folded.text) if WORD.search(wanted) else ():
        span = folded.real_span(found.start(), found.start() + len(wanted))
        if spelling(quote).strip(MARKUP) == spelling(span.of(text)).strip(MARKUP) and _is_fair(quote, text, span):
            first = text.count("\n", 0, span.start) + 1
            yield near if first <= near <= first + span.of(text).count("\n") else first


def _is_fair(quote: str, text: str, span: Span) -> bool:
    """Whether `quote` gives the same numbers as `span`, and that cuts no number or word in two."""
    wholes = _WHOLE.finditer(text, max(0, span.start - _LONGEST_NUMBER), span.end + _LONGEST_NUMBER)
    is_cut = any(whole.start() < edge < whole.end() for whole in wholes for edge in span)
    is_cut = is_cut or any(splits_word(text, edge) for edge in span)
    return not is_cut and _numbers(quote) == _numbers(span.of(text))


def _numbers(text: str) -> list[str]:
    return [without_case(number) for number in _NUMBER.findall(text)]


def checked(evidence: Evidence, text: str, removed: Sequence[tuple[int, str]]) -> Evidence:
    """With its line in the file's `text`, or else where the change `removed` it. With neither, it has no line."""
    for quote in dict.fromkeys((evidence.quote, _LINE_PREFIX.sub("", evidence.quote))):
        if line := next(lines_with(quote, text, evidence.file), None):
            return Evidence(evidence.file, quote, line)
        if line := next((line for line, old in removed if any(lines_with(quote, old, evidence.file))), None):
            return Evidence(evidence.file, quote, line, is_removed=True)
    return Evidence(evidence.file, evidence.quote)
