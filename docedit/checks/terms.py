"""Words that the project avoids, and the findings of its prose linter."""

import re
from collections.abc import Iterator
from functools import lru_cache

from docedit.checks.diagnostic import Diagnostic, Fix
from docedit.checks.generated import generated_in
from docedit.checks.page import CheckedPage
from docedit.markdown.prose import Prose
from docedit.text.changeset import Span, holder_of, joined
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import splits_word

_GAP = lazy_regex(r"[ \t]*+\n[ \t>]*+|[ \t\u00a0]++")
_SENTENCE_START = lazy_regex(r"(?:\A|[.!?:|#>*+-]|\n\s*\n)[\W_]*\Z")
_QUOTATION_MARKS = {'""', "“”", "''", "‘’"}


def wording_faults(page: CheckedPage) -> Iterator[Diagnostic]:
    """None in text that may not change."""
    wording, document = page.project.wording, page.document
    found = [*_avoided_terms(page), *(wording.linter(page.project.path, document.clean) if wording.linter else ())]
    if found:
        kept = joined([*page.structure.locks, *(region.span for region in generated_in(document, page.project))])
        yield from (diagnostic for diagnostic in found if not holder_of(diagnostic.span, kept))


def says(text: str, term: str) -> bool:
    return any(_whole_words(_pattern((term,)), text))


def _avoided_terms(page: CheckedPage) -> Iterator[Diagnostic]:
    terms, text = page.project.wording.terms, page.document.clean
    # Most pages have few of the terms, and a pattern for all is slow.
    folded = text.casefold().replace("’", "'") if terms else ""
    terms = [term for term in terms if all(word in folded for word in _folded(term.avoided).split())]
    if not terms:
        return
    by_words, prose = {_folded(term.avoided): term for term in terms}, Prose(page.structure)
    # What to write is sought too, so that "Hub" is not found inside "Data Hub".
    for span in _whole_words(_pattern(tuple(words for term in terms for words in term[:2])), text):
        found = span.of(text)
        if not (term := by_words.get(_folded(found))):
            continue
        new = _in_case_of(_GAP.sub(" ", found), term.avoided, term.written, text[max(0, span.start - 20) : span.start])
        if new is None or _is_only_named(span, text, term.written) or prose.why_not(span):
            continue
        if line_break := re.search(r"[ \t]*\n[ \t>]*", found):
            new = new.replace(" ", line_break[0], 1)
        message = f'write "{term.written}", not "{term.avoided}"' + (f" (memory {term.memory})" if term.memory else "")
        # Part of a longer name, such as "log in-app", may mean something else.
        is_alone = not re.search(r"\w[-/]\0|\0[-/]\w", f"{text[: span.start][-2:]}\0{text[span.end : span.end + 2]}")
        yield Diagnostic("term", message, "error", span=span, subject=term.avoided, fixes=(Fix(new, is_alone),))


@lru_cache(maxsize=8)
def _pattern(terms: tuple[str, ...]) -> re.Pattern[str]:
    """The longest first, however it is wrapped."""
    words = (map(re.escape, term.split()) for term in sorted(terms, key=len, reverse=True))
    choices = "|".join(re.sub("['’]", "['’]", f"(?:{_GAP.pattern})".join(parts)) for parts in words)
    return re.compile(rf"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))(?:{choices})(?<![A-Za-z0-9](?=[A-Za-z0-9]))", re.I)


def _whole_words(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    spans = (Span(*hit.span()) for hit in pattern.finditer(text))
    return (span for span in spans if not any(splits_word(text, edge) for edge in span))


def _folded(words: str) -> str:
    return _GAP.sub(" ", words.strip()).replace("’", "'").casefold()


def _in_case_of(found: str, avoided: str, written: str, before: str) -> str | None:
    """What to write for `found`, or None if its letter case shows that it is no breach."""
    capitalised = written[0].upper() + written[1:]
    if _folded(avoided) == _folded(written):
        # The rule is about letter case itself.
        starts_sentence = written.islower() and _SENTENCE_START.search(before)
        is_right = found == written or (found == capitalised and starts_sentence)
        return None if is_right or (written.islower() and found != avoided) else written
    if avoided.isupper() and found != avoided:
        # "US" is not "us".
        return None
    if not written.islower():
        return written
    if avoided[0].isupper() and found == avoided:
        return capitalised if _SENTENCE_START.search(before) else written
    if found.isupper() and len(found) > 1:
        return written.upper()
    if " " in found and found.istitle():
        return " ".join(word[0].upper() + word[1:] for word in written.split())
    return capitalised if found[0].isupper() else written


def _is_only_named(span: Span, text: str, written: str) -> bool:
    """As in a style guide: in quotation marks, on a line that says what to write."""
    if text[max(0, span.start - 1) : span.start] + text[span.end : span.end + 1] not in _QUOTATION_MARKS:
        return False
    return written.casefold() in text[line_start(text, span.start) : line_end(text, span.end)].casefold()
