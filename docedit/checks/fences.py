"""Code fences and comments that are never closed."""

import re
from collections.abc import Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage
from docedit.markdown.blocks import Block
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_FENCE = lazy_regex(r"```+|~~~+")
# Before a quote, it is the end of a string in the code.
_FENCE_LINE = lazy_regex(r"^([ \t]*)(`{3,}|~{3,})(?![\"'])[^`\n]*$", re.MULTILINE)
_COMMENT = lazy_regex("<!--")


def open_fences(page: CheckedPage) -> Iterator[Diagnostic]:
    structure = page.structure
    for block in structure.blocks_with(_FENCE):
        if block.kind == "fence" and _is_open(structure.text, block):
            yield Diagnostic("open fence", "a code fence is left open", "error", span=block.span)


def _is_open(text: str, fence: Block) -> bool:
    """Unclosed, or holding the start of another fence that is no shorter, and not much deeper, than its own."""
    opening = _FENCE.match(text, fence.start)
    if not opening or not fence.closed:
        return not fence.closed
    depth = fence.start - line_start(text, fence.start)
    inner = _FENCE_LINE.finditer(text, line_end(text, fence.start), line_start(text, fence.end))
    return any(line[2].startswith(opening[0]) and len(line[1].expandtabs(4)) < depth + 4 for line in inner)


def open_comments(page: CheckedPage) -> Iterator[Diagnostic]:
    """An HTML comment that is never closed hides the rest of the page."""
    structure = page.structure
    for block in structure.blocks_with(_COMMENT):
        if block.kind in ("html", "comment"):
            start = structure.text.rfind("<!--", block.start, block.end)
            if structure.text.find("-->", start) < 0 or not block.closed:
                yield Diagnostic("open comment", "an HTML comment is left open", "error", span=Span(start, block.end))
