"""Operations that name a stretch instead of quoting it. All work on the text without markers."""

import re

from rapidfuzz import fuzz

from docedit.markdown.markers import CONTAINER_PREFIX
from docedit.markdown.structure import Section, Structure
from docedit.markdown.tidy import removal, stands_alone
from docedit.merger.locate.folding import FOLDS, fold
from docedit.merger.locate.locator import Search, only_one
from docedit.merger.place.intent import intended_edits
from docedit.merger.problems import Refusal, excerpt
from docedit.text.changeset import Edit, Side, Span
from docedit.text.source import line_end, line_start

_HEADING_MARKS = re.compile(r"\s*(#*)\s*(.*?)(?:\s+#+|\n[=-]+)?", re.DOTALL)


def find_section(structure: Structure, heading: str, search: Search) -> tuple[Section, str]:
    """The section with this heading, and how it matched."""
    parts = _HEADING_MARKS.fullmatch(heading.strip())
    level, title = (len(parts[1]), parts[2]) if parts else (0, heading)
    sections = [one for one in structure.sections if one.level and search.region.holds(_heading_span(one))]
    for how, rule in ({"exact": str} | FOLDS).items():
        hits = [section for section in sections if rule(section.title) == rule(title)]
        hits = [section for section in hits if section.level == level] or hits
        if hits:
            return hits[only_one(heading, [_heading_span(hit) for hit in hits], search.home)], how
    nearest = sorted(sections, key=lambda section: -fuzz.WRatio(fold(title), fold(section.title)))
    raise Refusal("absent", f"no section has the heading {excerpt(heading)}", *map(_heading_span, nearest))


def _heading_span(section: Section) -> Span:
    return Span(section.span.start, section.body_start - 1)


def trimmed(text: str, span: Span) -> Span:
    """Without the blank lines at either end."""
    inner = span.of(text)
    start = span.start + inner.rfind("\n", 0, len(inner) - len(inner.lstrip())) + 1
    return Span(start, max(start, min(span.end, line_end(text, span.start + len(inner.rstrip())))))


def replace_span(text: str, span: Span, content: str) -> list[Edit]:
    return [edit.shifted(span.start) for edit in intended_edits(span.of(text), content)]


def delete_span(text: str, span: Span) -> list[Edit]:
    """Remove a stretch with the blank line or space that it would leave."""
    if "\n" in (text[span.start], text[span.end - 1]):
        return [Edit(*span, "")]
    return list(removal(text, [span]).edits)


def replace_section(structure: Structure, section: Section, content: str) -> list[Edit]:
    """The heading stays unless the new text starts with one that can stand in for it."""
    text, content = structure.text, content.strip("\n")
    first = Structure(content).sections[0]
    if first.level and (first.level <= section.level or fold(first.title) == fold(section.title)):
        return replace_span(text, trimmed(text, section.span), content)
    body = trimmed(text, Span(section.body_start, section.span.end))
    if body.of(text).strip() and content:
        return replace_span(text, body, content)
    heading_end = line_end(text, section.body_start - 1)
    return [Edit(heading_end, body.end if body.of(text).strip() else heading_end, content and "\n\n" + content)]


def append(text: str, content: str) -> list[Edit]:
    content, end = content.strip("\n"), len(text.rstrip("\n"))
    if not text.strip():
        return [Edit(0, len(text), content + "\n" * bool(text or content))]
    last_line = text[line_start(text, end) : end]
    continues = _row_kind(last_line) and _row_kind(last_line) == _row_kind(content)
    return [Edit(end, end, ("\n" if continues else "\n\n") + content)]


def _row_kind(line: str) -> str:
    """What makes a line a table row or a list item, or ""."""
    prefix = CONTAINER_PREFIX.match(line)
    return "|" if line.startswith("|") else prefix.group().strip("0123456789> \t") if prefix else ""


def move(structure: Structure, source: Span, anchor: Span, side: Side) -> list[Edit]:
    """Blocks land beside the anchor's block, lines beside its line, and words beside its words."""
    text = structure.text
    source, anchor = trimmed(text, source), trimmed(text, anchor)
    if source.overlaps(anchor):
        raise Refusal("conflict", "it moves text to a place inside that text", source)
    separator = " "
    if stands_alone(text, source):
        source = Span(line_start(text, source.start), line_end(text, source.end))
        anchor = Span(line_start(text, anchor.start), line_end(text, anchor.end))
        is_row = _row_kind(source.of(text)) and _row_kind(anchor.of(text))
        apart = text.endswith("\n\n", 0, source.start) or not source.start
        apart = apart and text[source.end : source.end + 2] in ("", "\n", "\n\n")
        separator = "\n\n" if text.startswith("#", source.start) or (apart and not is_row) else "\n"
        first, last = structure.block_at(anchor.start), structure.block_at(anchor.end - 1)
        if separator == "\n\n" and first and last:
            anchor = trimmed(text, Span(line_start(text, first.span.start), last.span.end))
    position = anchor.start if side == "before" else anchor.end
    deletion = delete_span(text, source)
    if any(edit.start <= position <= edit.end for edit in deletion):
        raise Refusal("already applied", "the text already stands where it would be moved to", source)
    moved = source.of(text) + separator if side == "before" else separator + source.of(text)
    return sorted([*deletion, Edit(position, position, moved)])
