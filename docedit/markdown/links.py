"""A page's definitions and the references to them, and whether an edit may touch any link."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from docedit.markdown.blocks import CODE
from docedit.markdown.structure import Structure
from docedit.text.changeset import ChangeSet, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_DEFINITION = lazy_regex(r"^[ \t>]*(?P<all>\*?\[(?P<label>[^\[\]\n]+)\]:)", re.MULTILINE)
_ADDRESS_AND_TITLE = lazy_regex(
    r"""[ \t]*(?:<[^<>\n]*>|(?:\{[{%][^{}\n]*+\}|\S)++)(?:[ \t]+["'(].*["')])?[ \t]*$""", re.MULTILINE
)
_REFERENCE = lazy_regex(r"\[([^\[\]]{1,999})\](?!\()")
_BRACKETED = lazy_regex(r"(?<!\\)\[(?P<text>[^\[\]\n]+)\](?:\[(?P<label>[^\[\]\n]*)\])?(?![(:])")
# What a line holds if it may give an anchor its id, or a page its route, or may hide those in code.
_MAY_GIVE_ID = (
    r"#[ \t]|^[ \t>]*[=-]+[ \t\r]*$|\b(?:id|name)=|\{[^{}\n]*#|\)=|\^[\w-]+\s*$"
    r"|^[ \t]*:?(?:name|label|slug|id|url|permalink|output-file) *[:=]|```|~~~"
)
_MAY_LINK_WITHOUT_BRACKETS = (
    r"(?i:href|src|srcset|to|poster|data)\s*=|url\(|[=:] *\{?[\"'][./]|\}`|<(?:project|path):|:::|::\s"
    r"|:(?:link|file):|[\"'!](?:\.\.?|@site|~|)/"
    r"|\{[{%]|8<-|<<<|@include:|:doc:|useBaseUrl|@sec-"
)
_SIGN_OF_LINKS = lazy_regex(f"{_MAY_GIVE_ID}|{_MAY_LINK_WITHOUT_BRACKETS}", re.MULTILINE)
# All of a line that has a part in a link with brackets, or may hide one. The rest of it is prose.
_LINK_SYNTAX = lazy_regex(r"\w?\[[^\[\]]*|\](?::.*|\([^)\n]*)?[^\s\[\]]*\s?|^[ \t]+|[`<>%{}\\]", re.MULTILINE)


class Definition(NamedTuple):
    """A link definition, a footnote or an abbreviation."""

    # As `label_key` gives it. A footnote's starts with "^".
    label: str
    span: Span
    # Where the label is written.
    label_span: Span
    is_abbreviation: bool = False


class Reference(NamedTuple):
    """Text in square brackets, which is a link if a definition has its label."""

    label: str
    span: Span
    # False for the `[label]` of `[text][label]`, which the reader does not see.
    is_shown: bool


def label_key(label: str) -> str:
    return " ".join(re.sub(r"\n[ \t>]*", " ", label).split()).casefold()


def definitions(structure: Structure) -> list[Definition]:
    """One that stands right under a paragraph counts too, as it does in MkDocs and Jekyll."""
    found = []
    for line in _DEFINITION.finditer(structure.text):
        start = line.start("all")
        block = structure.path_at(start)[-1]
        whole = block.kind in ("definition", "footnote")
        # A line of a paragraph may also begin with a link that a colon follows.
        is_note = line["all"].startswith(("*", "[^"))
        is_definition = whole or is_note or _ADDRESS_AND_TITLE.match(structure.text, line.end())
        if is_definition and block.kind not in (*CODE, "front matter", "math", "comment", "script"):
            span = block.span if whole else Span(start, line_end(structure.text, start))
            found.append(Definition(label_key(line["label"]), span, Span(*line.span("label")), line["all"][0] == "*"))
    return found


def references(structure: Structure, labels: set[str]) -> Iterator[Reference]:
    """The uses of these labels outside code. A definition is no use of its own label."""
    text = structure.text
    defined = {definition.label_span.start for definition in definitions(structure)}
    for found in _REFERENCE.finditer(text):
        label = label_key(found[1])
        if label in labels and found.start(1) not in defined and not structure.in_code(found.start()):
            yield Reference(label, Span(*found.span(1)), not text.endswith("]", 0, found.start()))


class Undefined(NamedTuple):
    """Text in square brackets whose label has no definition."""

    label: str
    span: Span
    # False for bare `[words]`, which are as likely to be plain text.
    is_link: bool


def undefined_references(structure: Structure) -> Iterator[Undefined]:
    text = structure.text
    known = {definition.label for definition in definitions(structure)}
    for found in _BRACKETED.finditer(text):
        labels = [found["label"] or found["text"]]
        if found["text"].startswith("^"):
            labels = [label for label in found.group("text", "label") if label and label.startswith("^")]
        # `array[3][4]` is no reference.
        is_full = found["label"] is not None and not text[max(0, found.start() - 1) : found.start()].isalnum()
        for label in map(label_key, labels):
            if label not in known and not structure.in_code(found.start()):
                yield Undefined(label, Span(*found.span()), is_full or bool(re.fullmatch(r"\^\w[\w.:-]*", label)))


def may_affect_links(before: str, after: str, changes: ChangeSet) -> bool:
    """False if the changes cannot alter a link or an anchor. The page then need not be scanned."""
    if changes and ("{toctree}" in after or "toctree::" in after):
        return True
    old = _lines_with(before, (change.span for change in changes.edits))
    new = _lines_with(after, changes.new_spans)
    if _SIGN_OF_LINKS.search(old) or _SIGN_OF_LINKS.search(new):
        return True
    return ("]" in old or "]" in new) and _LINK_SYNTAX.findall(old) != _LINK_SYNTAX.findall(new)


def _lines_with(text: str, spans: Iterable[Span]) -> str:
    """The lines that hold these spans, with any line under them that may be a heading's underline."""
    lines, end = [], -1
    for span in spans:
        if span.end > end:
            start, end = max(end, line_start(text, max(end, span.start))), line_end(text, span.end)
            underline = text[end + 1 : line_end(text, end + 1)]
            lines.append(text[start:end])
            if underline.rstrip().endswith(("=", "-")):
                lines.append(underline)
    return "\n".join(lines)
