"""Finding the live markers of a text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docedit.markdown.inline import code_spans
from docedit.markdown.prefixes import blanked, prefix_of_line
from docedit.markdown.structure import Structure
from docedit.markdown.thread import BREAK, Layout, Thread, read_thread
from docedit.text.changeset import ChangeSet, Span, filled
from docedit.text.regex import lazy_regex
from docedit.text.source import Lines, line_end, line_start

OPENER = lazy_regex(r"/@puffin[ \t]*[:：]", re.IGNORECASE)
CLOSER = "@/"
# A closer between backticks is being talked about.
_CLOSER = lazy_regex(r"@/(?:(?<!`@/)|(?!`))")
_BLANK_LINE = lazy_regex(r"\n[ \t]*\n")
_OLD_CLOSER = lazy_regex(r"(?:^|(?<=[^:/]))//[ \t]*(?:-->[ \t]*)?$|\s//\s", re.MULTILINE)
# A line break in one of these would end it.
_ONE_LINE = ("heading", "front matter", "opening", "tag", "options")
_LONGEST_USUAL = 1000
_FENCE_LINE = lazy_regex(r"\n[ \t>]*(?:```|~~~)")


class Marker(NamedTuple):
    # Counted from 1, in the order of the text.
    number: int
    line: int
    span: Span
    body: Span
    thread: Thread
    layout: Layout

    @property
    def instruction(self) -> str:
        return self.thread.instruction

    def span_after(self, changes: ChangeSet) -> Span | None:
        """Where it lies in the result of `changes`, or None if they touch it."""
        if changes.touches(self.span):
            return None
        return changes.map_inner(self.span)


class Unclosed(NamedTuple):
    line: int
    old_style: bool

    def __str__(self) -> str:
        advice = "It ends with `//`; write `@/` instead." if self.old_style else "End it with `@/`."
        return f"The marker on line {self.line} is never closed. {advice}"


class Candidate(NamedTuple):
    """An opener, and the text through its closer if it has one."""

    span: Span
    body: Span
    closed: bool


def scan_markers(
    unmasked: Structure, in_code: bool, deleted: Sequence[Span] = ()
) -> tuple[list[Marker], list[Unclosed], Structure]:
    """None is live in the `deleted` stretches. Also gives the structure of the text with the markers masked."""
    text = unmasked.text
    edges = [edge for span in deleted for edge in span]
    found = [candidate for candidate in candidates(text) if bisect_right(edges, candidate.span.start) % 2 == 0]
    if not found:
        return [], [], unmasked
    live, structure = _outside_code(unmasked, found, in_code)
    lines = Lines(text)
    markers: list[Marker] = []
    unclosed = []
    for span, body, closed in live:
        line = lines.number(span.start)
        if not closed:
            old_style = _OLD_CLOSER.search(text[span.end : span.end + _LONGEST_USUAL].partition("\n\n")[0])
            unclosed.append(Unclosed(line, bool(old_style)))
            continue
        prefix = prefix_of_line(structure.text[line_start(structure.text, span.start) : span.start])
        layout = _layout(structure, span, prefix)
        thread = read_thread(text, body, ">" in prefix, layout.in_table)
        markers.append(Marker(len(markers) + 1, line, span, body, thread, layout))
    return markers, unclosed, structure


def candidates(text: str) -> Iterator[Candidate]:
    """Everything that looks like a marker, in code or not."""
    openers = list(OPENER.finditer(text))
    limits = [*(opener.start() for opener in openers[1:]), len(text)]
    for opener, limit in zip(openers, limits, strict=False):
        closer = _closer(text, opener.end(), limit)
        if closer is None:
            yield Candidate(Span(*opener.span()), Span(opener.end(), opener.end()), closed=False)
        else:
            yield Candidate(Span(opener.start(), closer + len(CLOSER)), Span(opener.end(), closer), closed=True)


def _closer(text: str, start: int, limit: int) -> int | None:
    """Where the marker's `@/` stands. An import path such as `@/lib` closes it only for want of a better one."""
    paragraph_end = blank.start() if (blank := _BLANK_LINE.search(text, start, limit)) else limit
    path_like = None
    for closer in _CLOSER.finditer(text, start, limit):
        later_paragraph = closer.start() > paragraph_end
        if later_paragraph and (path_like is not None or _OLD_CLOSER.search(text, start, line_end(text, start))):
            break
        following = text[closer.end() : closer.end() + 1]
        if not (following.isascii() and following.isalpha()):
            return closer.start()
        if path_like is None and not later_paragraph:
            path_like = closer.start()
    return path_like


def _outside_code(unmasked: Structure, found: list[Candidate], in_code: bool) -> tuple[list[Candidate], Structure]:
    """The live candidates, and the structure of the text with those masked.

    A live marker's text must not shape the document, but text that only looks like a marker must. So all are
    masked, and one that proves to be in code is unmasked if it hid a fence.
    """
    text = unmasked.text
    while True:
        structure = unmasked.revised(filled(text, (candidate.span for candidate in found), "x"))
        if in_code:
            return found, structure
        in_blocks = [candidate for candidate in found if structure.in_code_block(candidate.span.start)]
        culprit = next((candidate for candidate in in_blocks if _FENCE_LINE.search(text, *candidate.span)), None)
        if culprit is None:
            return list(_outside_inline_code(text, found, structure)), structure
        found = [candidate for candidate in found if candidate is not culprit]


def _outside_inline_code(text: str, found: list[Candidate], structure: Structure) -> Iterator[Candidate]:
    masked = structure.text
    for candidate in found:
        start, end = candidate.span
        if text.count("`", start, end) % 2 and not structure.in_code_block(start):
            # Its odd backtick may close code that began before it, as in `/@puffin:`.
            region = structure.inline_region(start)
            shown = masked[region.start : start] + text[start:end] + masked[end : region.end]
            if not any(code.start < start - region.start < code.end for code in code_spans(shown, Span(0, len(shown)))):
                yield candidate
        elif not structure.in_code(start):
            yield candidate


def _layout(structure: Structure, span: Span, prefix: str) -> Layout:
    block = structure.block_at(span.start)
    line = structure.text[line_start(structure.text, span.start) : line_end(structure.text, span.end)]
    in_table = block is not None and block.kind == "table" and "|" in line
    if in_table or not structure.markdown or (block and block.kind in _ONE_LINE):
        return Layout(f" {BREAK} ", in_table)
    return Layout("\n" + blanked(prefix))
