"""Markers and suggestions that are only half typed."""

from collections.abc import Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage
from docedit.markdown.markers import OPENER
from docedit.text.changeset import Span


def unclosed_markers(page: CheckedPage) -> Iterator[Diagnostic]:
    document = page.document
    for unclosed in document.unclosed:
        line = document.lines.span(unclosed.line, unclosed.line)
        openers = (Span(*opener.span()) for opener in OPENER.finditer(document.text, *line))
        span = next((opener for opener in openers if not document.markers_near(opener)), line)
        yield Diagnostic("unclosed marker", str(unclosed), "error", span=document.span_to_clean(span))


def unfinished_suggestions(page: CheckedPage) -> Iterator[Diagnostic]:
    for half in page.document.half_typed:
        span = page.document.span_to_clean(half.span)
        yield Diagnostic("unfinished suggestion", f"This suggestion {half.fault}.", "warning", span=span)
