"""Text that lacks a part: the other half of a fence, tag, mark or marker, a table's cell, or an import."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage
from docedit.markdown.blocks import Block
from docedit.markdown.inline import unpaired_marks, without_code
from docedit.markdown.markers import OPENER
from docedit.markdown.structure import Structure
from docedit.markdown.tables import cells
from docedit.markdown.tags import Tag, closable_names, tags_in
from docedit.text.changeset import Span, joined
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_FENCE = lazy_regex(r"```+|~~~+")
# Before a quote, it is the end of a string in the code.
_FENCE_LINE = lazy_regex(r"^([ \t]*)(`{3,}|~{3,})(?![\"'])[^`\n]*$", re.MULTILINE)
_COMMENT = lazy_regex("<!--")
_MAY_BE_TAG = lazy_regex(r"<[/A-Za-z>]|\{[{%]|:::|///")
_HOLDS_TAGS = ("paragraph", "heading", "table", "html", "tag", "opening", "closing")
_CLOSER_OPTIONAL = lazy_regex(r"<(?:p|li|dt|dd|tr|td|th|thead|tbody|tfoot|option|img|br|hr|input|source|col)")
# Any other name in angle brackets may be a placeholder, such as `<file>`.
_CLOSER_NEEDED = lazy_regex(
    r"<(?:div|details|summary|section|aside|table|figure|blockquote|center|ul|ol|dl|span|a|b|i|em|strong|sup|sub|kbd)"
    r"|\{%(?:if|unless|for|case|capture|raw|highlight|comment|block|macro)|:"
)
_SELDOM_ALONE = lazy_regex(r"\*\*|\$\$")
# A pattern of files, Python's keyword arguments, a power, or the sign itself in quotes.
_MEANT_ALONE = lazy_regex(r"(?<=/)\*\*|\*\*(?:[/=]|\.[\w{]|kw)|(?<=\w)\*\*\d|(?<=['\"‘“])\*\*['\"’”]")
# How far from an edit the marks of an enormous paragraph are read.
_REACH = 20_000
_SCRIPT = lazy_regex(r"^(?:import|export) ", re.MULTILINE)
_COMPONENT = lazy_regex(r"<([A-Z]\w*)")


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


def unpaired_tags(page: CheckedPage) -> Iterator[Diagnostic]:
    """Tags pair across blocks and containers, so the whole page is read."""
    structure, text = page.structure, page.structure.text
    waiting: dict[str, list[Tag]] = defaultdict(list)
    roles = cache(lambda: Counter((tag.name, tag.role) for tag in tags_in(text)))

    def pairs_in_code(name: str) -> bool:
        """A template is filled in before Markdown is read, so a tag's other half may stand in code."""
        return name[0] == "{" and roles()[name, "opens"] == roles()[name, "closes"]

    # Where the last of each name was closed.
    closed: dict[str, int] = {}
    for tag in _tags(structure):
        if tag.role == "opens":
            waiting[tag.name].append(tag)
        elif tag.role == "closes" and waiting[tag.name]:
            waiting[tag.name].pop()
            closed[tag.name] = tag.span.start
        elif tag.role == "closes":
            yield _half(text, tag.span, "closes nothing", tag.name, tag.name != "/" and not pairs_in_code(tag.name))
    closable = closable_names(text) if waiting else set()
    for tag in (tag for tags in waiting.values() for tag in tags):
        # In MkDocs, `:::` names an object to document, and is never closed.
        if tag.name == ":" and (site := page.project.site) and site.generator(page.project.path).documents_objects:
            continue
        is_block = not text[line_start(text, tag.span.start) : tag.span.start].strip("> \t")
        is_component = tag.is_component and (is_block or structure.suffix == ".mdx")
        is_certain = is_component or _CLOSER_NEEDED.fullmatch(tag.name) or (tag.name[0] == "{" and tag.name in closable)
        half = _half(text, tag.span, "is never closed", tag.name, bool(is_certain) and not pairs_in_code(tag.name))
        # With most generators, one `:::` closes all the blocks that are open.
        yield replace(half, may_be_meant=tag.name == ":" and closed.get(":", 0) > tag.span.start)


def _tags(structure: Structure) -> Iterator[Tag]:
    for block in structure.blocks_with(_MAY_BE_TAG):
        if block.kind in _HOLDS_TAGS and block.name not in ("raw", "`"):
            text = block.span.of(structure.text)
            if "\n" in text and ">" in structure.prefix_of(block):
                text = re.sub(r"(?<=\n)[ \t>]+", lambda prefix: " " * len(prefix[0]), text)
            for tag in tags_in(text if block.kind == "html" else without_code(text), block.start):
                if not _CLOSER_OPTIONAL.fullmatch(tag.name):
                    yield tag


def unpaired_inline_marks(page: CheckedPage) -> Iterator[Diagnostic]:
    structure = page.structure
    for region in _inline_regions(structure, page.near_sign(_SELDOM_ALONE)):
        for mark in unpaired_marks(region.of(structure.text)):
            span = Span(region.start + mark.start, region.start + mark.end)
            written = span.of(structure.text)
            is_certain = bool(_SELDOM_ALONE.fullmatch(written)) and not _MEANT_ALONE.match(structure.text, span.start)
            half = _half(structure.text, span, "lacks its other half", written[0], is_certain)
            # Some generators read a formula across blank lines.
            yield replace(half, may_be_meant=written == "$$" and structure.text.count("$$") % 2 == 0)


def _inline_regions(structure: Structure, near: Sequence[Span]) -> list[Span]:
    text, regions = structure.text, set()
    for span in near:
        for block in structure.root.leaves_near(Span(span.start - 1, span.end + 1)):
            if block.kind in ("paragraph", "heading"):
                regions.add(Span(max(block.start, span.start - _REACH), min(block.end, span.end + _REACH)))
            elif block.kind == "table":
                start = max(block.start, line_start(text, span.start))
                while start <= min(span.end, block.end):
                    regions.add(row := Span(start, line_end(text, start)))
                    start = row.end + 1
    return joined(regions)


def _half(text: str, span: Span, fault: str, subject: str, is_certain: bool) -> Diagnostic:
    written = span.of(text).partition("\n")[0][:40]
    return Diagnostic("half pair", f"`{written}` {fault}", "error", span=span, subject=subject, is_certain=is_certain)


def ragged_rows(page: CheckedPage) -> Iterator[Diagnostic]:
    """In a whole page, the first of each table stands for the rest."""
    structure, text = page.structure, page.structure.text
    rows, told = dict[Span, tuple[int, int]](), set[int]()
    for span in page.near_sign(re.compile(r"\|")):
        for table in structure.root.leaves_near(span):
            if table.kind != "table":
                continue
            rule = line_end(text, table.start) + 1
            width = len(cells(text[rule : line_end(text, rule)]))
            # A change to the rule concerns every row.
            start, end = table.span if span.start <= line_end(text, rule) else (line_start(text, span.start), span.end)
            while start <= min(end, table.end):
                rows[row := Span(start, line_end(text, start))] = table.start, width
                start = row.end + 1
    for row, (table_start, width) in rows.items():
        if len(cells(row.of(text))) != width and not (page.is_whole and table_start in told):
            told.add(table_start)
            yield Diagnostic("ragged table", "a table row has the wrong number of cells", "warning", span=row)


def missing_imports(page: CheckedPage) -> Iterator[Diagnostic]:
    """A site may offer components to every page, so one counts only where an edit takes its import away."""
    structure, text = page.structure, page.structure.text
    scripts = (block.span.of(text) for block in structure.blocks_with(_SCRIPT) if block.kind == "script")
    known = {name for script in scripts for name in re.findall(r"\w+", script)}
    for use in _COMPONENT.finditer(text):
        if use[1] not in known and not structure.in_code(use.start()):
            message = f"`<{use[1]}>` is still used, but its import is gone; keep that line"
            yield Diagnostic(
                "missing import", message, "error", span=Span(*use.span()), subject=use[1], is_certain=False
            )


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
