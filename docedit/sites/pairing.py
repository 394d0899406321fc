"""Tells which anchor after an operation is which one from before it, though it was renamed or moved.

Only the texts and their changes are known, so it makes no difference what kind of edit produced them.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from docedit.markdown.address import Reading
from docedit.sites.revision import PageRevision
from docedit.text.changeset import Span

# A page's path, and an index among its anchors.
Place = tuple[str, int]

_OPENING = 60


class _Traits(NamedTuple):
    place: Place
    file: PageRevision
    is_heading: bool
    # A heading's title, or another anchor's id.
    name: str
    own_id: str
    parent: str
    body: str
    # Where its first character is in the new text. None if that was replaced.
    position: int | None
    # The index of the edit that replaced or wrote its first character.
    edit: int | None
    line: int
    reading: Reading


_Rule = Callable[[_Traits], tuple[Hashable, ...]]

# The surest first. Anchors are paired where as many old as new ones agree in all that a rule lists. None never agrees.
_RULES: tuple[_Rule, ...] = (
    lambda anchor: (anchor.file, anchor.own_id or None),
    lambda anchor: (anchor.file, anchor.name, anchor.body, anchor.position),
    lambda anchor: (anchor.file, anchor.name, anchor.body, anchor.parent),
    lambda anchor: (anchor.file, anchor.name, anchor.body or None),
    lambda anchor: (anchor.file, anchor.name, anchor.position),
    lambda anchor: (anchor.own_id or None,),
    lambda anchor: (anchor.name, anchor.body, anchor.parent),
    lambda anchor: (anchor.name, anchor.body or None),
    lambda anchor: (anchor.file, anchor.body or None, anchor.position),
    lambda anchor: (anchor.file, anchor.name, anchor.parent),
    lambda anchor: (anchor.file, anchor.name),
    lambda anchor: (anchor.name, anchor.body[:_OPENING]),
    lambda anchor: (anchor.body or None,),
    lambda anchor: (anchor.file, anchor.position),
    lambda anchor: (anchor.name,),
    lambda anchor: (anchor.file, anchor.body[:_OPENING] or None),
    lambda anchor: (anchor.file, anchor.edit),
)
# A heading that is suggested to move, or to be renamed.
_RULES_FOR_READINGS: tuple[_Rule, ...] = (lambda anchor: (anchor.name,), lambda anchor: (anchor.file, anchor.line))


def pair_anchors(revisions: Sequence[PageRevision]) -> dict[Place, Place]:
    """The new place of each old anchor that still has one."""
    old = [traits for revision in revisions for traits in _traits(revision, is_old=True)]
    new = [traits for revision in revisions for traits in _traits(revision, is_old=False)]
    pairs = _pair(old, new, _RULES)
    # The anchor that a settled suggestion takes away lives on as the one that the suggestion has in its place.
    rejected, accepted = (
        [traits for traits in old if traits.reading == reading] for reading in ("rejected", "accepted")
    )
    for place, other in _pair(rejected, accepted, _RULES_FOR_READINGS).items():
        if kept := pairs.get(place) or pairs.get(other):
            pairs.setdefault(place, kept)
            pairs.setdefault(other, kept)
    return pairs


def _pair(old: Sequence[_Traits], new: Sequence[_Traits], rules: Sequence[_Rule]) -> dict[Place, Place]:
    pairs: dict[Place, Place] = {}
    for rule in rules:
        groups: dict[Hashable, tuple[list[Place], list[Place]]] = defaultdict(lambda: ([], []))
        for side, anchors in enumerate((old, new)):
            for traits in anchors:
                if None not in (key := rule(traits)):
                    groups[traits.is_heading, key][side].append(traits.place)
        for olds, news in groups.values():
            if len(olds) == len(news):
                pairs.update(zip(olds, news, strict=True))
        taken = set(pairs.values())
        old = [traits for traits in old if traits.place not in pairs]
        new = [traits for traits in new if traits.place not in taken]
    return pairs


def _traits(revision: PageRevision, is_old: bool) -> Iterator[_Traits]:
    version = revision.old if is_old else revision.new
    if version is None:
        return
    changes = revision.changes
    edited = [edit.span for edit in changes.edits] if is_old else changes.new_spans
    # By level.
    titles = [""] * 7
    for index, anchor in enumerate(version.page.anchors):
        first, is_heading = Span(anchor.start, anchor.start + 1), anchor.kind == "heading"
        start = version.raw_span(first).start
        edit = bisect_right(edited, start, key=lambda span: span.start) - 1
        yield _Traits(
            place=(version.path, index),
            file=revision,
            is_heading=is_heading,
            name=(is_old and revision.retitled.get(anchor.title)) or anchor.title or anchor.id,
            own_id=anchor.id,
            parent=titles[anchor.level - 1] if is_heading else "",
            body=version.words_under(anchor.start) if is_heading else "",
            position=revision.kept_at(first) if is_old else start,
            edit=edit if edit >= 0 and start < edited[edit].end else None,
            line=anchor.line,
            reading=anchor.reading,
        )
        if is_heading:
            titles[anchor.level :] = [anchor.title] * (7 - anchor.level)
