"""Keeps a section that an edit brings from landing between typing and the heading that it was typed under."""

import re

from docedit.markdown.patterns import HEADING_MARKS, UNDERLINED_HEADING
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start

_LINE_FEEDS = lazy_regex(r"\n*")
# With the blank lines above it.
_HEADING = lazy_regex(rf"(?:\A|(?<!\n)\n)\n*+(?:(?P<marks>{HEADING_MARKS}).*\n|{UNDERLINED_HEADING})")


def with_sections_last(base: str, ours: ChangeSet, typed: ChangeSet) -> ChangeSet:
    """The same result. Where typing follows text that goes, such as a marker, a section there is put in after that."""
    edits: list[Edit] = []
    for edit in ours.edits:
        is_followed = edit.start < edit.end and typed.indexes_near(_gap(base, edit.end))
        if not is_followed or _HEADING.search(edit.span.of(base) + "\n"):
            edits.append(edit)
        elif heading := _HEADING.search(edit.text):
            cut = heading.start()
            edits += edit._replace(text=edit.text[:cut]), Edit(edit.end, edit.end, edit.text[cut:])
        elif edits and not edit.text and (section := _section_above(base, edits[-1], edit.start)):
            edits[-1:] = edit, Edit(edit.end, edit.end, section)
        else:
            edits.append(edit)
    return ChangeSet(ours.length, tuple(edits))


def _section_above(base: str, edit: Edit, position: int) -> str:
    """If `edit` inserts a section with only line feeds from there to `position`: its text, as an insert there."""
    if edit.start < edit.end or _gap(base, edit.end).end < position or not _HEADING.search(edit.text):
        return ""
    slid = edit.slid(base, position - edit.start)
    return slid.text if slid else ""


def past_typing(base: str, current: str, edit: Edit, position: int, ours: ChangeSet, typed: ChangeSet) -> int:
    """How far `edit`, one of `ours`, goes on from its `position` in `current`. Inserts at one point stay together."""
    gap = _gap(base, edit.start)
    if edit.start < edit.end or not typed.indexes_near(gap):
        return 0
    near = (ours.edits[index] for index in ours.indexes_near(gap))
    beside = [other for other in near if other.start == gap.start or gap.start < other.start < gap.end]
    heading = _HEADING.search("".join(other.text for other in beside) + "\n")
    if not heading or any(other.span != edit.span for other in beside):
        return 0
    end = typed.map_position(gap.end, "after")
    below = current[position : end if gap.end == len(base) else line_start(current, end)]
    own = _HEADING.match(below)
    if not below.strip() or (own and _level(own) <= _level(heading)):
        return 0
    # It keeps its distance from the last line above it.
    feeds = edit.start - len(base[: edit.start].rstrip("\n"))
    return min(len(below), len(below.rstrip("\n")) + feeds)


def _gap(text: str, position: int) -> Span:
    """The line feeds from `position` on."""
    feeds = _LINE_FEEDS.match(text, position)
    assert feeds
    return Span(*feeds.span())


def _level(heading: re.Match[str]) -> int:
    if heading["marks"]:
        return heading["marks"].count("#")
    return 1 if heading["underline"] == "===" else 2
