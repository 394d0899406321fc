"""Chooses what to show of a document that is not sent whole. Spans are over `document.text`."""

from collections.abc import Iterable, Iterator, Sequence

from docedit.harness.briefing import label
from docedit.harness.request import estimate_tokens
from docedit.harness.task import Task
from docedit.markdown.document import Document
from docedit.markdown.markers import Marker
from docedit.markdown.sections import Section
from docedit.merger.locate.folding import fold
from docedit.text.changeset import Span, joined
from docedit.text.search import rank
from docedit.text.source import line_end, line_start
from docedit.text.words import STOP_WORDS, find_words

_BEST_MATCHES = 3
# A section below this score shares only words that many others hold too.
_LEAST_SCORE = 1
# A section up to this size is sent whole, and so is a page.
_SHORT_TOKENS = 500
# Otherwise, about so many characters are sent on each side of a hit.
_MARGIN = 400


def outline(document: Document, budget: int) -> str:
    """The headings, down to the deepest level that fits."""
    sections = [section for section in document.structure.sections if section.level]
    lines: list[str] = []
    for depth in range(6, 0, -1):
        shallower = [f"{'#' * section.level} {section.title}" for section in sections if section.level <= depth]
        lines = shallower or lines
        if estimate_tokens("\n".join(lines)) <= budget:
            break
    while estimate_tokens("\n".join(lines)) > budget and lines:
        del lines[len(lines) * 3 // 4 :]
    left_out = len(sections) - len(lines)
    return "\n".join([*lines, label("outline_cut", count=left_out)] if left_out else lines)


def choose_parts(document: Document, tasks: Sequence[Task], budget: int, found: Sequence[Span] = ()) -> list[Span]:
    """Each marker's section and what was `found`, then likely sections."""
    markers = [task.marker for task in tasks if task.marker]
    chosen = [_around_marker(document, marker, budget // (2 * len(markers))) for marker in markers]
    for selection in (document.span_from_clean(task.selection) for task in tasks if task.selection):
        chosen.append(document.lines.span(*document.lines.range(selection)))
    chosen += found

    def take(span: Span, limit: int) -> bool:
        fits = sum(_size(document, part) for part in joined([*chosen, span])) <= limit
        if fits:
            chosen.append(span)
        return fits

    for section in _named(document, tasks):
        if not take(_whole(document, section), budget * 3 // 4):
            take(_own(document, section), budget * 3 // 4)
    for section in () if found else _best_matches(document, tasks):
        take(_own(document, section), budget // 2)
    return joined(chosen or [next(split(document, budget // 2))])


def split(document: Document, budget: int) -> Iterator[Span]:
    """The whole document in parts that fit. They end between sections, else between blocks, else between lines."""
    text, start = document.text, 0
    section_starts = {_whole(document, section).start for section in document.structure.sections}
    while start < len(text):
        end = min(len(text), start + 4 * budget)
        while _size(document, Span(start, end)) > budget and end > start + 1:
            end = start + (end - start) * 9 // 10
        if end < len(text):
            half = (start + end) // 2
            heading = max((place for place in section_starts if half < place <= end), default=0)
            end = (
                heading or text.rfind("\n\n", half, end) + 1 or text.rfind("\n", start, end) + 1 or line_end(text, end)
            )
        yield Span(start, end)
        start = end


def _around_marker(document: Document, marker: Marker, budget: int) -> Span:
    """The marker's section, or as much around the marker as fits."""
    section, text = document.section_of(marker), document.text
    for span in (_whole(document, section), _own(document, section)):
        span = Span(min(span.start, marker.span.start), max(span.end, marker.span.end))
        if _size(document, span) <= budget:
            return span
    start, end = max(span.start, marker.span.start - budget), min(span.end, marker.span.end + budget)
    return Span(max(line_start(text, start), start - 200), min(line_end(text, end), end + 200))


def _named(document: Document, tasks: Sequence[Task]) -> list[Section]:
    """Sections whose titles the tasks spell out, the longest title first."""
    words = " ".join(_terms(" ".join(task.authors_words for task in tasks)))
    titles = ((" ".join(_terms(section.title)), section) for section in document.structure.sections)
    found = [(title, section) for title, section in titles if title and f" {title} " in f" {words} "]
    return [section for _, section in sorted(found, key=lambda item: -len(item[0]))][: _BEST_MATCHES * len(tasks)]


def _best_matches(document: Document, tasks: Sequence[Task]) -> list[Section]:
    """Sections that hold the tasks' rarest words."""
    sections = document.structure.sections
    words = (word for task in tasks for word in find_words(task.authors_words) if word.lower() not in STOP_WORDS)
    texts = (("", document.clean[section.span.start : section.own_end]) for section in sections)
    scores = rank(" ".join(words), texts)
    return [sections[index] for index, score in scores.items() if score >= _LEAST_SCORE][:_BEST_MATCHES]


def _terms(text: str) -> list[str]:
    return [fold(word) for word in find_words(text)]


def _whole(document: Document, section: Section) -> Span:
    return document.span_from_clean(section.span)


def _own(document: Document, section: Section) -> Span:
    return document.span_from_clean(Span(section.span.start, section.own_end))


def _size(document: Document, span: Span) -> int:
    return estimate_tokens(span.of(document.text))


def around_hits(document: Document, hits: Iterable[Span]) -> list[Span] | None:
    """Whole lines around each hit, over `document.text`. None where the rest of the page is not worth leaving out."""
    text = document.text
    if estimate_tokens(text) <= _SHORT_TOKENS:
        return None
    found: list[Span] = []
    for hit in sorted(hits):
        if not found or not found[-1].holds(hit):
            found.append(_around_hit(document, hit))
    found = joined(found)
    return None if sum(end - start for start, end in found) > 0.8 * len(text) else found


def whole_lines(text: str, span: Span) -> Span:
    return Span(line_start(text, span.start), min(len(text), line_end(text, max(span.start, span.end - 1)) + 1))


def _around_hit(document: Document, hit: Span) -> Span:
    text = document.text
    section = document.structure.section_at(document.span_to_clean(hit).start)
    own = _own(document, section)
    start, end = min(own.start, hit.start), max(own.end, hit.end)
    if estimate_tokens(text[start:end]) > _SHORT_TOKENS:
        # Out to a blank line, unless that is far away.
        low, high = max(start, hit.start - _MARGIN), min(end, hit.end + _MARGIN)
        above, below = text.rfind("\n\n", max(start, low - _MARGIN), low), text.find("\n\n", high, high + _MARGIN)
        start, end = above + 2 if above >= 0 else low, min(end, below) if below >= 0 else high
    return whole_lines(text, Span(start, end))
