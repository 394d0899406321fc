"""The id that each site generator gives an anchor."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, get_args

from docedit.markdown.anchors import (
    HEADING_ATTRIBUTES,
    Anchor,
    github_slug,
)
from docedit.text.regex import lazy_regex

# GitHub's, but a heading below that level has no id, unless it gives itself one.
MystStyle = Literal["myst 1", "myst 2", "myst 3", "myst 4", "myst 5", "myst 6"]
MYST_STYLES: tuple[MystStyle, ...] = get_args(MystStyle)
IdStyle = Literal["github", "mkdocs", "mkdocs unicode", "pymdownx", "pymdownx cased", "obsidian"] | MystStyle

_EMOJI = lazy_regex(r":[a-z][\w+-]*:")
_NOT_IN_WIKILINK = lazy_regex(r"[#|^:\\\[\]]|%%")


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
