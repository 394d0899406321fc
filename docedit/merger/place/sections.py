"""The operations that name a section by its heading. All work on the text without markers."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from rapidfuzz import fuzz

from docedit.markdown.anchors import HEADING_ATTRIBUTES, rendered_title
from docedit.markdown.belongings import still_needed
from docedit.markdown.blocks import Block, span_of
from docedit.markdown.patterns import HEADING_MARKS, MARKUP, level_and_title
from docedit.markdown.prefixes import in_container, with_prefix, without_prefix
from docedit.markdown.sections import Section
from docedit.markdown.structure import Structure
from docedit.merger.locate.folding import FOLDS, fold
from docedit.merger.locate.locator import Search, only_one
from docedit.merger.place.fit import delete_span
from docedit.merger.place.quoted import intended_edits
from docedit.merger.problems import Refusal, excerpt
from docedit.text.changeset import Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start

_HEADING_LINE = lazy_regex(rf"\n{HEADING_MARKS}+\S.*")


def find_section(structure: Structure, heading: str, search: Search) -> tuple[Section, str]:
    """The section with this heading, and how it matched. A path, as in "## A > ### B", names its parents too."""
    sections = [section for section in structure.sections if section.heading]
    for path in dict.fromkeys(((heading,), (*re.split(r" > (?=#)", heading),), (*heading.split(" > "),))):
        hits, how = _titled(sections, path[0])
        for part in path[1:]:
            inside = [
                inner for inner in sections if any(hit is not inner and hit.span.holds(inner.span) for hit in hits)
            ]
            hits, how = _titled(inside, part)
        if hits := [hit for hit in hits if search.region.holds(_heading_span(hit))]:
            return hits[only_one(heading, [_heading_span(hit) for hit in hits], search.home)], how
    title = fold(level_and_title(heading)[1])
    for block, line in _hidden_headings(structure, search.region):
        if fold(level_and_title(line[0])[1]) == title:
            raise _disputed(block, line)
    shown = [section for section in sections if search.region.holds(_heading_span(section))]
    nearest = sorted(shown, key=lambda section: -fuzz.WRatio(title, fold(section.title)))
    raise Refusal("absent", f"no section has the heading {excerpt(heading)}", *map(_heading_span, nearest))


def _titled(sections: list[Section], heading: str) -> tuple[list[Section], str]:
    level, title = level_and_title(heading)
    sections = [section for section in sections if level in (0, section.level)]
    for how, rule in ({"exact": str} | FOLDS).items():
        overlooks_markup = how not in ("exact", "spacing", "typography")
        for reading in (str, partial(HEADING_ATTRIBUTES.sub, ""), rendered_title)[: 3 if overlooks_markup else 2]:
            wanted = _key(title, reading, rule)
            if hits := [section for section in sections if _key(section.title, reading, rule) == wanted]:
                return hits, how
    return [], ""


def _key(title: str, reading: Callable[[str], str], rule: Callable[[str], str]) -> str:
    """Folding drops `*` and `_` as markup, so those that stand alone, as in "Using `*`", are spelt out first."""
    read = reading(title)
    for sign in set(MARKUP.replace("`", "")) & set(read):
        read = re.sub(rf"(?<![^\s`]){re.escape(sign)}+(?![^\s`])", lambda run: run[0].encode().hex(), read)
    return rule(read)


def _heading_span(section: Section) -> Span:
    assert section.heading
    return section.heading.span


def check_undisputed(structure: Structure, section: Section) -> None:
    """Refuse a section that would end earlier if a line in it were a heading, as its author may think."""
    for block, line in _hidden_headings(structure, section.span):
        if level_and_title(line[0])[0] <= section.level:
            raise _disputed(block, line)


def _hidden_headings(structure: Structure, region: Span) -> Iterator[tuple[Block, re.Match[str]]]:
    for block in structure.blocks_with(_HEADING_LINE, region):
        if (block.kind == "html" and block.name != "raw") or not block.closed:
            yield from ((block, line) for line in _HEADING_LINE.finditer(structure.text, block.start - 1, block.end))


def _disputed(block: Block, line: re.Match[str]) -> Refusal:
    if block.closed:
        why = "follows HTML without a blank line: a heading in MDX and MkDocs, but plain text in CommonMark"
        advice = "put a blank line above it"
    else:
        why, advice = "lies in a fence or comment that is never closed", "close that first"
    return Refusal("ambiguous", f"{excerpt(line[0])} {why}; {advice}", Span(line.start() + 1, line.end()))


def replace_span(text: str, span: Span, content: str) -> list[Edit]:
    return [edit.shifted(span.start) for edit in intended_edits(span.of(text), content)]


def replace_section(structure: Structure, section: Section, content: str) -> list[Edit]:
    """The heading stays unless the new text starts with one that can stand in for it."""
    heading, text = section.heading, structure.text
    assert heading
    prefix = structure.prefix_of(heading)
    content = without_prefix(in_container(content.strip("\n"), prefix), prefix)
    # The new text may repeat the rule or label before the next heading, which stays anyway.
    if section.below and section.below.kind in ("rule", "label", "comment"):
        content = content.removesuffix("\n\n" + section.below.span.of(text))
    first = Structure(content, structure.suffix).sections[0]
    blocks = section.body
    if first.heading and (first.level <= section.level or fold(first.title) == fold(section.title)):
        blocks = section.blocks if first.heading.start else [heading, *blocks]
        content = _with_attributes(content, first.heading, heading)
    if not blocks:
        return [Edit(heading.end, heading.end, with_prefix("\n\n" + content, prefix))] if content else []
    span = span_of(blocks)
    content = "\n\n".join(part for part in (content, still_needed(structure, span, content, prefix)) if part)
    if not content:
        return [Edit(heading.end, span.end, "")]
    if not prefix:
        span = Span(max(heading.end * (blocks[0] is not heading), line_start(text, span.start)), span.end)
    return replace_span(text, span, with_prefix(content, prefix))


def _with_attributes(content: str, new: Block, old: Block) -> str:
    """A heading keeps its `{#id}`, and so its links, unless the new one brings its own."""
    attributes = HEADING_ATTRIBUTES.search(old.name)
    if not attributes or HEADING_ATTRIBUTES.search(new.name) or new.name not in content:
        return content
    end = content.index(new.name, new.start) + len(new.name)
    return content[:end] + attributes[0] + content[end:]


def delete_section(structure: Structure, section: Section) -> list[Edit]:
    text, blocks = structure.text, section.blocks
    span, prefix = span_of(blocks), structure.prefix_of(blocks[0])
    if kept := still_needed(structure, span, "", prefix):
        return replace_span(text, span, with_prefix(kept, prefix))
    if rule := section.spare_rule:
        span = Span(rule.start, span.end)
    elif text[max(0, span.start - 2) : span.start].strip() and text[span.end : section.span.end + 1].lstrip() == "#":
        # No blank line stood above this heading, so none stands above the one that takes its place.
        return [Edit(span.start, section.span.end, "")]
    return delete_span(text, span)
