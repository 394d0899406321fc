"""The replace_all operation."""

import re
from collections import Counter

from docedit.markdown.document import Document
from docedit.markdown.prose import Prose
from docedit.merger.locate.alignment import Pair, align
from docedit.merger.locate.escapes import Reading
from docedit.merger.locate.locator import Match, check_not_blank, cuts_number
from docedit.merger.operations import Operation
from docedit.merger.place.quoted import intended_edits
from docedit.merger.place.threeway import carry_over
from docedit.merger.problems import Refusal, excerpt
from docedit.merger.rules import Rules
from docedit.text.changeset import Edit, Span, holder_of
from docedit.text.regex import lazy_regex
from docedit.text.words import splits_word

# The end of "can't" is no word, and neither is its start. That of "Wren's" is.
_AT_CONTRACTION = lazy_regex(r"(?<=n)['’]t\b|(?<=[^\W\d_]['’])(?:t|s|d|m|re|ve|ll)\b", re.IGNORECASE)


def replace_all(
    document: Document, operation: Operation, region: Span, rules: Rules
) -> tuple[list[Edit], int, tuple[tuple[str, int], ...]]:
    """Whole words in the same case, however wrapped, in all prose that is not locked.

    Gives the edits, the number of places replaced, and the number passed over for each reason.
    """
    text, find, prose = document.clean, operation.find, Prose(document.structure)
    check_not_blank(find)
    pattern = re.compile(r"(?: |[ \t]*\n[ \t>]*)".join(map(re.escape, re.split(r"(?<=\S) (?=\S)", find))))
    intended = intended_edits(find, operation.content)
    edits: list[Edit] = []
    passed_over: dict[Span, str] = {}
    regions = rules.scope if rules.scope and operation.lines is None else [region]
    hits = [Span(*hit.span()) for part in regions for hit in pattern.finditer(text, *part)]
    generated = [] if rules.force else [part.span for part in document.generated]
    # Where there is nothing else to replace, the checks refuse the change and name the region.
    if all(holder_of(span, generated) for span in hits):
        generated = []
    for span in hits:
        reason = "in generated text" if holder_of(span, generated) else _why_skipped(document, prose, span, operation)
        if not reason and rules.only_shown and not rules.shows(span):
            reason = "in text that was not shown"
        if reason:
            passed_over[span] = reason
            continue
        if span.of(text) == find:
            edits += (edit.shifted(span.start) for edit in intended)
        else:
            alignment = align(find, text, Pair(Span(0, len(find)), span))
            edits += carry_over(text, Match(Reading(find), alignment, "spacing"), intended)
    if not edits:
        reasons = " and ".join(dict.fromkeys(passed_over.values()))
        where = f"only {reasons}" if reasons else "nowhere in the document"
        raise Refusal("absent", f"{excerpt(find)} stands {where}", *passed_over)
    return edits, len(hits) - len(passed_over), tuple(Counter(passed_over.values()).most_common())


def _why_skipped(document: Document, prose: Prose, span: Span, operation: Operation) -> str:
    text, structure = document.clean, document.structure
    if any(splits_word(text, edge) or cuts_number(text, edge) or _AT_CONTRACTION.match(text, edge) for edge in span):
        return "in longer words"
    if any(lock.overlaps(span) for lock in structure.locks):
        return "in locked text"
    if document.marks and document.marks_near(document.span_from_clean(span)):
        return "in suggestions and comments"
    if not operation.in_code and (kind := prose.why_not(span)):
        return f"in {kind}"
    # Turning "Hub" into "Data Hub" must not make "Data Data Hub".
    offset = operation.content.find(operation.find)
    if 0 <= offset <= span.start and text.startswith(operation.content, span.start - offset):
        return "in the new words"
    return ""
