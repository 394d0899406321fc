"""Turning an edit of the clean text into an operation for the merger."""

from docedit.harness.small.assignment import Operation
from docedit.text.changeset import Edit
from docedit.text.source import line_end, line_start


def replacement(text: str, edit: Edit) -> Operation:
    """Quotes whole lines, and more of them until the quote occurs only once."""
    start, end = line_start(text, edit.start), line_end(text, edit.end)
    while (start or end < len(text)) and not _quotable(text, start, end):
        start, end = line_start(text, max(0, start - 1)), line_end(text, min(len(text), end + 1))
    return {
        "op": "replace",
        "find": text[start:end],
        "content": text[start : edit.start] + edit.text + text[edit.end : end],
    }


def _quotable(text: str, start: int, end: int) -> bool:
    quote = text[start:end]
    return bool(quote.strip()) and text.find(quote) == text.rfind(quote)
