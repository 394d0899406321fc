"""The comment operation: a remark on a passage, as CriticMarkup."""

from docedit.markdown.document import Document
from docedit.markdown.patterns import HEADING_MARKS, WHOLE_LINK
from docedit.markdown.prefixes import CONTAINER_PREFIX
from docedit.markdown.suggestions import reason_mark
from docedit.merger.problems import Refusal
from docedit.merger.suggest import is_in_long_code, unbroken
from docedit.text.changeset import Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_BLOCK_PREFIX = lazy_regex(CONTAINER_PREFIX.pattern + rf"(?:{HEADING_MARKS}+|\|[ \t]*)?")


def comment_edits(document: Document, quoted: Span, content: str) -> list[Edit]:
    """Over `document.text`. Code is highlighted whole, unless it is a long block."""
    if not content.strip():
        raise Refusal("empty comment", "its comment is empty", quoted)
    span = quoted.trimmed(document.text)
    # Marks do not nest, so a remark on one goes after it.
    if marks := document.marks_near(span):
        end = max(span.end, marks[-1].span.end)
        return [Edit(end, end, reason_mark(content, in_code=is_in_long_code(document, Span(end, end))))]
    text = document.text
    # A mark before a bullet or a heading's hashes, or in a link's address, would undo them.
    if (prefix := _BLOCK_PREFIX.match(text, line_start(text, span.start))) and span.start < prefix.end() < span.end:
        span = Span(prefix.end(), span.end)
    for link in WHOLE_LINK.finditer(text, line_start(text, span.start), line_end(text, span.end)):
        whole = Span(*link.span())
        if whole.overlaps(span) and not Span(*link.span("text")).holds(span):
            span = Span(min(span.start, whole.start), max(span.end, whole.end))
    start, end = unbroken(document, span, words=False)
    remark = reason_mark(content, in_code=is_in_long_code(document, Span(start, end)))
    return [Edit(start, start, "{=="), Edit(end, end, "==}" + remark)]
