"""The places in a page that a link can lead to: headings, and whatever else has an id."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from docedit.markdown.address import Reading
from docedit.markdown.blocks import Block
from docedit.markdown.links import definitions
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

_BLOCK_ID = lazy_regex(r"(?<![^\s\]])(\^[A-Za-z0-9-]+)[ \t]*$", re.MULTILINE)
_DIRECTIVE_NAME = lazy_regex(r"^[ \t]*:?(?:name|label): ++(.*\S)", re.MULTILINE)
# What mkdocstrings documents, and a figure of MyST's.
_NAMED_BLOCK = lazy_regex(r"^[ \t]*(?:::: +(\w+\.[\w.]+)|[`:]{3,}\{figure-md\} +(\S+)) *$", re.MULTILINE)
# `{#id}`, also among other attributes, escaped or in an MDX comment.
HEADING_ATTRIBUTES = lazy_regex(r"\s*\\?\{(?::|/\*)? *(?:[.#][^\W\d]|#\d|[\w-]+=)[^{}]*\}$")
_EXPLICIT_ID = lazy_regex(
    r"""\b(?:id|name)=["']([^"']+)"""
    r"""|\{(?:[^{}\n]{0,200}[ :])?(?:#|id=(?![\"']))([^}\s]+)[^{}\n]{0,200}\}|^[ \t]*\(([^\n()]+)\)="""
    r"|<[a-z]\w* (?:id|name)=(\w[\w.:-]*)",
    re.MULTILINE,
)
_HEADING_LINE = lazy_regex(r"#[ \t]|^[ \t>]*[=-]+[ \t]*$", re.MULTILINE)
# marko's inline parser is slow on hostile input.
_LONGEST_RENDERED = 1000
# Unicode's categories. Numbers such as ² and ½ are not among them.
_IN_GITHUB_SLUG = ("L", "M", "Nd", "Nl", "Pc")


class Anchor(NamedTuple):
    # An "id" is one that an element gives itself. A "label" is MyST's, and is known on every page.
    kind: Literal["heading", "id", "label"]
    # The id that it gives itself, if any.
    id: str
    line: int
    # In the text without markers.
    start: int
    # Headings only. `title` is as the reader sees it.
    level: int = 0
    title: str = ""
    written: str = ""
    reading: Reading = "both"


def find_anchors(structure: Structure, line_of: Callable[[int], int]) -> list[Anchor]:
    """In order."""
    if not structure.markdown:
        return []
    anchors = []
    for block in headings(structure):
        title, line = rendered_title(block.name), line_of(block.start)
        anchors.append(Anchor("heading", own_id(block.name), line, block.start, block.level, title, block.name))
    taken = {anchor.id for anchor in anchors}
    others = (Anchor(kind, id, line_of(start), start) for kind, id, start in _explicit(structure) if id not in taken)
    return sorted((*anchors, *others), key=lambda anchor: anchor.start)


def _explicit(structure: Structure) -> Iterator[tuple[Literal["id", "label"], str, int]]:
    text = structure.text
    for id, span in explicit_ids(structure):
        yield "label" if text.startswith(")=", span.end) else "id", id, span.start
    for found in _BLOCK_ID.finditer(text) if "^" in text else ():
        if not structure.in_code(found.start()):
            yield "id", found[1], found.start()
    # As Python-Markdown and kramdown name a footnote.
    for definition in definitions(structure) if "[^" in text else ():
        if definition.label.startswith("^"):
            yield "id", "fn:" + definition.label_span.of(text).removeprefix("^"), definition.span.start
    for found in _NAMED_BLOCK.finditer(text) if "::: " in text or "{figure-md}" in text else ():
        if not structure.in_code_block(found.end() - 1):
            yield "id" if found[1] else "label", found[1] or found[2], found.end() - len(found[0].lstrip())
    for found in _DIRECTIVE_NAME.finditer(text) if "name:" in text or "label:" in text else ():
        block = structure.block_at(found.start(1))
        if block and (block.kind == "options" or re.match(r"[`~:]+ *\{", text[block.start : block.start + 20])):
            yield "label", found[1].strip("\"'"), found.start(1)


def rendered_title(title: str) -> str:
    """A heading's text as the reader sees it."""
    title = HEADING_ATTRIBUTES.sub("", title)
    if len(title) > _LONGEST_RENDERED or not re.search(r"[\\`*_~<&\[]", title):
        return title
    from marko import Markdown

    # Any label is taken to be defined, since the heading is rendered without its page.
    inline = re.sub(r"(?<=\])\[[^\[\]]*\]", "()", re.sub(r"\[\^[^\]]+\]", "", title))
    try:
        markup = Markdown().convert(f"# {inline} #")
    except RecursionError:
        return title
    return html.unescape(re.sub(r"<[^>]*>", "", markup)).removesuffix("\n")


def heading_id(title: str) -> str:
    """The id that a heading gives itself, or else the one that GitHub gives it."""
    return own_id(title) or github_slug(rendered_title(title))


def own_id(title: str) -> str:
    """The id in a heading's `{#id}`, if it has one."""
    attributes = HEADING_ATTRIBUTES.search(title)
    own = re.search(r"""(?<![\w"'-])(?:#|id=["']?)([^\s}"']+)""", attributes[0]) if attributes else None
    return own[1].replace("\\", "") if own else ""


def github_slug(words: str) -> str:
    kept = (sign for sign in words.lower() if sign in "_- " or unicodedata.category(sign).startswith(_IN_GITHUB_SLUG))
    return "".join(kept).replace(" ", "-")


def headings(structure: Structure) -> Iterator[Block]:
    """All of them, also those in lists and quotes."""
    return (block for block in structure.blocks_with(_HEADING_LINE) if block.kind == "heading")


def ids(structure: Structure) -> set[str]:
    """All that a link's `#fragment` can lead to. The second of two equal headings has `-1` after its id."""
    counts = Counter(heading_id(heading.name) for heading in headings(structure))
    repeats = {f"{id}-{repeat}" for id, count in counts.items() for repeat in range(1, count)}
    return {*counts, *repeats, *(id for id, _ in explicit_ids(structure))}


def explicit_ids(structure: Structure) -> Iterator[tuple[str, Span]]:
    """The ids that HTML attributes, `{#id}` and MyST's labels give, and where each is written."""
    for found in _EXPLICIT_ID.finditer(structure.text):
        if found.lastindex and (not structure.in_code(found.end() - 1) or _is_on_fence(structure, found)):
            yield found[found.lastindex].replace("\\", ""), Span(*found.span(found.lastindex))


def _is_on_fence(structure: Structure, found: re.Match[str]) -> bool:
    """Whether it is in braces on the line that opens a code block."""
    block = structure.block_at(found.start()) if found[2] else None
    return block is not None and block.kind == "fence" and structure.text.find("\n", block.start, found.start()) < 0
