"""The places in a page that a link can lead to, and the id that each site generator gives them."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from docedit.markdown.links import (
    HEADING_ATTRIBUTES,
    definitions,
    explicit_ids,
    github_slug,
    headings,
    own_id,
    rendered_title,
)
from docedit.markdown.structure import Structure
from docedit.text.regex import lazy_regex

# GitHub's, but a heading below that level has no id, unless it gives itself one.
MystStyle = Literal["myst 1", "myst 2", "myst 3", "myst 4", "myst 5", "myst 6"]
MYST_STYLES: tuple[MystStyle, ...] = get_args(MystStyle)
IdStyle = Literal["github", "mkdocs", "mkdocs unicode", "pymdownx", "pymdownx cased", "obsidian"] | MystStyle
# Whether a link or an anchor is there once the page's open suggestions are rejected, or accepted, or in both cases.
Reading = Literal["both", "rejected", "accepted"]

_BLOCK_ID = lazy_regex(r"(?<![^\s\]])(\^[A-Za-z0-9-]+)[ \t]*$", re.MULTILINE)
_DIRECTIVE_NAME = lazy_regex(r"^[ \t]*:(?:name|label): ++(.*\S)", re.MULTILINE)
# What mkdocstrings documents, and a figure of MyST's.
_NAMED_BLOCK = lazy_regex(r"^[ \t]*(?:::: +(\w+\.[\w.]+)|[`:]{3,}\{figure-md\} +(\S+)) *$", re.MULTILINE)
_EMOJI = lazy_regex(r":[a-z][\w+-]*:")
_NOT_IN_WIKILINK = lazy_regex(r"[#|^:\\\[\]]|%%")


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
    for found in _DIRECTIVE_NAME.finditer(text) if ":name:" in text or ":label:" in text else ():
        block = structure.block_at(found.start(1))
        if block and (block.kind == "options" or re.match(r"[`~:]+ *\{", text[block.start : block.start + 20])):
            yield "label", found[1], found.start(1)


def ids_in_style(anchors: Sequence[Anchor], style: IdStyle) -> list[str]:
    """The id of each anchor. A heading whose id is taken gets a number after it, except in Obsidian."""
    if style == "obsidian":
        words = (_NOT_IN_WIKILINK.sub(" ", HEADING_ATTRIBUTES.sub("", anchor.written)).split() for anchor in anchors)
        return [" ".join(own) or anchor.id for own, anchor in zip(words, anchors, strict=True)]
    deepest, style = (int(style[-1]), "github") if style in MYST_STYLES else (6, style)
    is_github = style == "github"
    taken = set() if is_github else {"", *(anchor.id for anchor in anchors)}
    ids, repeats = [], dict[str, int]()
    for anchor in anchors:
        id = anchor.id
        if not id and anchor.level <= deepest:
            id = slug = _slug(anchor.title, style)
            while id in taken:
                repeats[slug] = repeats.get(slug, 0) + 1
                id = f"{slug}{'-' if is_github else '_'}{repeats[slug]}"
            taken.add(id)
        ids.append(id)
    return ids


def comparable(id: str, style: IdStyle) -> str:
    """Two ids with the same result lead to the same place."""
    id = unicodedata.normalize("NFC", id)
    if style == "obsidian":
        return " ".join(re.findall(r"\A\^|[^\W_]+", id.casefold())) or id
    return id.lower() if style in ("github", *MYST_STYLES) else id


def _slug(title: str, style: IdStyle) -> str:
    if style == "github":
        return github_slug(title)
    title = _EMOJI.sub("", title).strip()
    if style in ("pymdownx", "pymdownx cased"):
        title = unicodedata.normalize("NFC", title.lower() if style == "pymdownx" else title)
        return re.sub(r"[^\w\- ]", "", title).replace(" ", "-")
    if style == "mkdocs":
        title = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", title).strip().lower())
