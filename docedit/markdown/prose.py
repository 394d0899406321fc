"""Tells prose from what only looks like it: code, addresses, keys, tags and the like."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from docedit.markdown.blocks import Block, Kind
from docedit.markdown.inline import Syntax, SyntaxKind, syntax_in
from docedit.markdown.links import definitions, references
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

_NEVER_PROSE: dict[Kind, SyntaxKind] = {
    "fence": "code",
    "indented code": "code",
    "script": "code",
    "math": "math",
    "comment": "comments",
    "label": "keys",
    "options": "tags",
    "closing": "tags",
}
# In these blocks, only what the pattern's group matches is prose.
_SHOWN_FIELD = r"(?:title|subtitle|description|summary|abstract|excerpt|tagline|caption|label|sidebar_label|linkTitle)"
_PROSE_IN_FRONT_MATTER = lazy_regex(
    rf"^([ \t]*)(?:- )?{_SHOWN_FIELD}[ \t]*[:=](?P<prose>.*(?:\n\1[ \t]+(?![\w-]+:\s).*)*)",
    re.MULTILINE | re.IGNORECASE,
)
_PROSE_IN_OPENING = lazy_regex(
    r"""\A(?:(?:!!!|\?\?\?|===)[^"']*|\[![^\]]*\]|/{3,}[^|]*\||:{3,} *[\w-]+(?=[ \[])"""
    r"|[:`~]{3,} *\{(?!figure|image|include|only|container|div|grid\}|tab-set|version|deprecated)[\w:-]+\})"
    r"(?P<prose>.*)"
)
_PROSE_IN_DEFINITION = lazy_regex(r"""\]:\s*\S+\s+["'(](?P<prose>(?s:.*))""")
_PARTLY_PROSE: dict[Kind, tuple[SyntaxKind, re.Pattern[str]]] = {
    "front matter": ("front matter", _PROSE_IN_FRONT_MATTER),
    "opening": ("tags", _PROSE_IN_OPENING),
    "tag": ("tags", _PROSE_IN_OPENING),
    "definition": ("addresses", _PROSE_IN_DEFINITION),
}
_RAW_ELEMENT = lazy_regex(r"<(?:pre|script|style|textarea|\?|!)", re.IGNORECASE)
_FULL_REFERENCE = lazy_regex(r"(?<=\]\[)[^\[\]\n]+(?=\])")


class Prose:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._syntax: dict[Span, list[Syntax]] = {}

    def why_not(self, span: Span) -> SyntaxKind | None:
        """What `span` has a part in that is not prose. Inline syntax that it holds whole does not count."""
        structure = self._structure
        if not structure.markdown:
            return None
        if (is_shown := self._in_label(span)) is not None:
            return None if is_shown else "keys"
        for position in dict.fromkeys((span.start, span.end - 1)):
            block = structure.path_at(position)[-1]
            if block.kind in _NEVER_PROSE:
                return _NEVER_PROSE[block.kind]
            region = structure.inline_region(position)
            if region not in self._syntax:
                self._syntax[region] = list(self._syntax_of(block, region))
            found = self._syntax[region]
            index = bisect_right(found, position, key=lambda syntax: syntax.span.start) - 1
            if index >= 0 and position < found[index].span.end and not span.holds(found[index].span):
                return found[index].kind
        return None

    def _syntax_of(self, block: Block, region: Span) -> Iterator[Syntax]:
        text = region.of(self._structure.text)
        if block.kind == "html" and _RAW_ELEMENT.match(text) and not text.startswith("<!--"):
            yield Syntax(region, "code")
        elif block.kind in _PARTLY_PROSE:
            kind, pattern = _PARTLY_PROSE[block.kind]
            position = region.start
            for found in pattern.finditer(text):
                yield Syntax(Span(position, region.start + found.start("prose")), kind)
                yield from self._inline(found["prose"], region.start + found.start("prose"))
                position = region.start + found.end("prose")
            yield Syntax(Span(position, region.end), kind)
        else:
            yield from self._inline(text, region.start)

    def _inline(self, text: str, offset: int) -> Iterator[Syntax]:
        for span, kind in syntax_in(text, mdx=self._structure.suffix == ".mdx"):
            yield Syntax(span.shifted(offset), kind)

    def _in_label(self, span: Span) -> bool | None:
        """For text inside a link's label: whether that label is prose."""
        index = bisect_right(self._labels, span.start, key=lambda label: label[0].start) - 1
        return self._labels[index][1] if index >= 0 and self._labels[index][0].holds(span) else None

    @cached_property
    def _labels(self) -> list[tuple[Span, bool]]:
        """A label that the reader sees, as in `[Setup]`, is prose in all its places, if all spell it alike.

        So the link still works after a word in it is replaced everywhere.
        """
        structure = self._structure
        places: dict[str, list[Span]] = defaultdict(list)
        shown = set()
        for definition in definitions(structure):
            places[definition.label].append(definition.label_span)
            if definition.is_abbreviation:
                shown.add(definition.label)
        for reference in references(structure, set(places)):
            if not _FULL_REFERENCE.match(structure.text, reference.span.end + 2):
                places[reference.label].append(reference.span)
                if reference.is_shown and not reference.label.startswith("^"):
                    shown.add(reference.label)
        # A label that the page does not define may be another file's.
        labels = dict.fromkeys((Span(*found.span()) for found in _FULL_REFERENCE.finditer(structure.text)), False)
        for label, spans in places.items():
            is_prose = label in shown and len({span.of(structure.text) for span in spans}) == 1
            labels.update(dict.fromkeys(spans, is_prose and not structure.in_code(spans[0].start)))
        return sorted(label for label in labels.items() if not structure.in_code(label[0].start))
