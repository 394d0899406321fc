"""Removing markers together with the blank line, space or empty comment that they would leave."""

from collections.abc import Callable, Iterable, Iterator

from docedit.markdown.parser import FRONT_MATTER
from docedit.markdown.prefixes import BLOCK_PREFIX
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_COMMENTS = {
    "<!--": lazy_regex(r"\s*-->"),
    "{/*": lazy_regex(r"\s*\*/\}"),
    "{#": lazy_regex(r"\s*#\}"),
    "%%": lazy_regex(r"\s*%%"),
}
_UNDERLINE = lazy_regex(r"[ \t>]*(?:-{3,}|={3,})[ \t]*")
_TEXT_LINE = lazy_regex(r"[ \t>]*(?!\d+[.)] )\w")
_NUMBERED = lazy_regex(r"[ \t>]*\d+[.)]")
_LIST_ITEM = lazy_regex(r"(?:[-+*]|\d+[.)])\s")
_NEIGHBOURHOOD = 1000
_JUST_OPENED = lazy_regex(r"[(\[]$|(?:^|\s)[*_~]+$")
_CLOSES = lazy_regex(r"[ \t.,;:!?)\]]|[*_~]+(?!\w)")


def removal(text: str, markers: Iterable[Span], is_spare: Callable[[Span], bool] = lambda prefix: True) -> ChangeSet:
    """The changes that take out the markers at these spans, and the bare prefixes of their lines that are spare."""
    inline: list[Span] = []
    lines: list[Span] = []
    for span in joined_over(text, extents(text, markers), " \t"):
        opens_line = _starts_line(text, span) and is_spare(Span(line_start(text, span.start), span.start))
        whole_lines = opens_line and _whole_lines(text, span)
        (lines if whole_lines else inline).append(whole_lines or _with_spare_space(text, span, opens_line))
    with_blanks = joined_over(text, (_with_spare_blank_line(text, span) for span in joined_over(text, lines, "")), "")
    spans = sorted([*inline, *(_with_spare_ending(text, span) for span in with_blanks)])
    return ChangeSet.of(text, (Edit(*span, "") for span in joined_over(text, spans, "")))


def extents(text: str, markers: Iterable[Span]) -> Iterator[Span]:
    """The markers, with any comment that holds nothing else."""
    markers = sorted(markers)
    index = 0
    for group in joined_over(text, markers, " \t\n"):
        first = index
        while index < len(markers) and markers[index].end <= group.end:
            index += 1
        start = group.start
        while start and text[start - 1].isspace():
            start -= 1
        for opener, closer in _COMMENTS.items():
            if text.endswith(opener, 0, start) and (end := closer.match(text, group.end)):
                yield Span(start - len(opener), end.end())
                break
        else:
            yield from markers[first:index]


def stands_alone(text: str, span: Span) -> bool:
    """Whether nothing but a list, quote or heading prefix shares its lines."""
    return _starts_line(text, span) and not text[span.end : line_end(text, span.end)].strip()


def _starts_line(text: str, span: Span) -> bool:
    start = line_start(text, span.start)
    if not BLOCK_PREFIX.fullmatch(text, start, span.start):
        return False
    # A sentence may end in a number too, as in "2024. ", so a list number needs another item beside it.
    above = text[max(0, start - _NEIGHBOURHOOD) : start].rstrip().rpartition("\n")[2]
    below = text[(end := line_end(text, span.end)) : end + _NEIGHBOURHOOD].lstrip()
    return not _NUMBERED.match(text, start, span.start) or any(map(_NUMBERED.match, (above, below)))


def joined_over(text: str, spans: Iterable[Span], filler: str | None = None) -> list[Span]:
    """Join spans that only `filler` characters separate, or else white space."""
    joined: list[Span] = []
    for span in spans:
        if joined and not text[joined[-1].end : span.start].strip(filler):
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _whole_lines(text: str, span: Span) -> Span | None:
    if not stands_alone(text, span) or _continued_item(text, span):
        return None
    return Span(line_start(text, span.start), min(len(text), line_end(text, span.end) + 1))


def _continued_item(text: str, span: Span) -> int:
    """For a marker that opens a list item: where the item's text resumes on the next line, or 0."""
    prefix = text[line_start(text, span.start) : span.start]
    start = line_end(text, span.end) + 1
    following = text[start : line_end(text, start)]
    indent = len(following) - len(following.lstrip("> \t"))
    is_item = prefix.strip("> \t") and "#" not in prefix
    return start + indent if is_item and len(prefix) <= indent < len(following) else 0


def _with_spare_space(text: str, span: Span, opens_line: bool) -> Span:
    before = text[line_start(text, span.start) : span.start]
    after = text[span.end : line_end(text, span.end)]
    if opens_line and not after.strip() and not _LIST_ITEM.match(text, resumed := _continued_item(text, span)):
        return Span(span.start, resumed)
    if (opens_line and after.strip()) or _JUST_OPENED.search(before[-8:]):
        return Span(span.start, span.end + len(after) - len(after.lstrip(" \t")))
    if not after and before.endswith("  ") and text[span.end + 1 : line_end(text, span.end + 1)].strip():
        # The spaces are a hard line break.
        return span
    if not after.strip():
        return Span(span.start - len(before) + len(before.rstrip(" \t")), span.end)
    if before.endswith((" ", "\t")) and _CLOSES.match(after):
        return Span(span.start - 1, span.end)
    return span


def _with_spare_blank_line(text: str, lines: Span) -> Span:
    above = Span(line_start(text, lines.start - 1) if lines.start else 0, lines.start)
    below = Span(lines.end, min(len(text), line_end(text, lines.end) + 1))
    if _would_join(text, above, below):
        marks = text[lines.start : lines.end].partition("\n")[0]
        depth = min(_prefix(line.of(text)).count(">") for line in (above, below))
        return Span(lines.start + len(">".join(marks.split(">")[:depth])) + (depth > 0), lines.end - 1)
    if above.of(text).strip("> \t\n") or below.of(text).strip("> \t\n"):
        return lines
    # Where a quote ends, its own empty line is the spare one.
    if above.of(text).count(">") > below.of(text).count(">"):
        return Span(above.start, lines.end)
    return Span(lines.start, below.end)


def _would_join(text: str, above: Span, below: Span) -> bool:
    """Whether, with nothing between them, the lower line would underline the upper, or run on in its row or item."""
    upper, lower = above.of(text).rstrip("\n"), below.of(text).rstrip("\n")
    if _UNDERLINE.fullmatch(lower):
        return bool(_TEXT_LINE.match(upper)) and not FRONT_MATTER.match(text, 0, below.end)
    if not _TEXT_LINE.match(lower):
        return False
    return upper.lstrip("> \t").startswith("|") and "|" not in lower


def _prefix(line: str) -> str:
    return line[: len(line) - len(line.lstrip("> \t"))]


def _with_spare_ending(text: str, lines: Span) -> Span:
    """At the end of the text the spare blank line is the one above, and the last line keeps its kind of ending."""
    if lines.end < len(text):
        return lines
    start = lines.start - (text.endswith("\n\n", 0, lines.start) and not text.endswith("\n\n"))
    return Span(start - (start > 0 and not text.endswith("\n")), lines.end)
