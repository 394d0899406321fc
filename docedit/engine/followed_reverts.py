"""Binds each followed link to the changes that caused it, so that undoing one of them takes the link along."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from docedit.history.edits import FileEdit
from docedit.proposals.changes import ChangePlaces
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.groups import group_of_each

if TYPE_CHECKING:
    from docedit.sites.follow import Stale
    from docedit.sites.revision import PageRevision

Numbers = frozenset[int]


class LinkRewrite(NamedTuple):
    # Over the text that the file has after its own edit.
    edit: Edit
    causes: Numbers


class Causes:
    def __init__(self, edits: Iterable[FileEdit], revisions: Sequence["PageRevision"]) -> None:
        changed = list(zip(edits, revisions, strict=True))
        self._old = {revision.old.path: (edit, revision.old) for edit, revision in changed if revision.old}
        self._new = {revision.new.path: (edit, revision.new) for edit, revision in changed if revision.new}
        self._places = {edit.path: ChangePlaces(edit.reverts) for edit, _ in changed}
        self._known: dict[tuple[str, int | None], set[int]] = {}

    def of(self, stale: "Stale", path: str, span: Span) -> Numbers:
        """The changes that moved or renamed the link's target, or wrote or moved the link at `span` of its new page."""
        key = stale.old.path, stale.old.anchor
        if key not in self._known:
            self._known[key] = self._of_target(stale) if stale.old.path in self._old else set()
        own = self._touching(self._new[path][0], [span]) if path in self._new else set()
        return frozenset(own | self._known[key])

    def _of_target(self, stale: "Stale") -> set[int]:
        edit, old = self._old[stale.old.path]
        if edit.old_path != edit.new_path or stale.old.anchor is None:
            return set(edit.reverts)
        assert stale.new
        # A twin that comes or goes changes the id too.
        titles, causes = {old.page.anchors[stale.old.anchor].title}, set()
        if stale.new.path in self._new and stale.new.anchor is not None:
            new_edit, new = self._new[stale.new.path]
            titles.add(new.page.anchors[stale.new.anchor].title)
            causes = self._touching(new_edit, new.lines_titled(titles))
        causes |= self._touching(edit, map(edit.changes.map_outer, old.lines_titled(titles)))
        return causes or set(edit.reverts)

    def _touching(self, edit: FileEdit, spans: Iterable[Span]) -> set[int]:
        if edit.old_path != edit.new_path:
            return set(edit.reverts)
        places = self._places[edit.path]
        return set(places.unplaced).union(*map(places.touching, spans))


def with_rewrites(edits: Sequence[FileEdit], rewrites: Mapping[int, Sequence[LinkRewrite]]) -> tuple[FileEdit, ...]:
    """`rewrites` is by the index of the edit. Changes that caused one link between them are undone together."""
    group_of = group_of_each({rewrite.causes for some in rewrites.values() for rewrite in some})
    return tuple(_with_links(edit, rewrites.get(index, ()), group_of) for index, edit in enumerate(edits))


def _with_links(edit: FileEdit, rewrites: Sequence[LinkRewrite], tied: Mapping[int, Numbers]) -> FileEdit:
    if not rewrites:
        return edit
    # Changes that had one revert must go on having one.
    alike = defaultdict(list)
    for number, revert in edit.reverts.items():
        alike[revert].append(number)
    numbers = set(edit.reverts).union(*(rewrite.causes for rewrite in rewrites))
    group_of = group_of_each([*alike.values(), *{tied[number] for number in numbers if number in tied}])
    own: dict[Numbers, list[Edit]] = {group: [] for group in group_of.values()}
    for rewrite in rewrites:
        if rewrite.causes:
            own[group_of[min(rewrite.causes)]].append(rewrite.edit)
    links = ChangeSet.of(edit.after, (rewrite.edit for rewrite in rewrites))
    reverts: dict[int, ChangeSet | None] = {}
    for group, edits in own.items():
        reverts |= dict.fromkeys(group, _revert(edit, group, ChangeSet.of(edit.after, edits), links))
    return replace(edit, changes=edit.changes.compose(links), reverts=reverts)


def _revert(edit: FileEdit, group: Numbers, own: ChangeSet, links: ChangeSet) -> ChangeSet | None:
    """Over the text with all its `links` rewritten: takes back this group's `own` links, and then its changes."""
    reverts = {edit.reverts[number] for number in group if number in edit.reverts}
    if None in reverts:
        return None
    try:
        changes = ChangeSet.of(edit.after, (piece for revert in reverts if revert for piece in revert.edits))
    except ValueError:
        return None
    back, own_edits, edits = own.invert(edit.after), set(own.edits), []
    for piece in back.compose(changes).edits:
        span = back.map_outer(piece.span)
        if not own_edits.issuperset(links.touches(span)):
            return None
        edits.append(Edit(*links.map_outer(span), piece.text))
    return ChangeSet(links.new_length, tuple(edits))
