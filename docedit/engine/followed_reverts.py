"""Binds each followed link to the changes that caused it, so that undoing one of them takes the link along."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from docedit.history.edits import FileEdit
from docedit.links.follow import Stale
from docedit.links.revision import PageRevision, PageVersion
from docedit.text.changeset import ChangeSet, ClashError, Edit, Span
from docedit.text.source import line_end

Numbers = frozenset[int]


class LinkRewrite(NamedTuple):
    # Over the text that the file has after its own edit.
    edit: Edit
    causes: Numbers


class Causes:
    def __init__(self, files: Sequence[tuple[FileEdit, PageRevision]]) -> None:
        self._old = {revision.old.path: (edit, revision.old) for edit, revision in files if revision.old}
        self._new = {revision.new.path: (edit, revision.new) for edit, revision in files if revision.new}
        self._known: dict[tuple[str, int | None], set[int]] = {}

    def of(self, stale: Stale, edit: FileEdit, span: Span) -> Numbers:
        """The changes that moved or renamed the link's target, or wrote or moved the link at `span` of `edit.after`."""
        key = stale.old.path, stale.old.anchor
        if key not in self._known:
            self._known[key] = self._of_target(stale)
        own = set(edit.reverts) if edit.old_path != edit.new_path else _touching(edit, [span])
        return frozenset(own | self._known[key])

    def _of_target(self, stale: Stale) -> set[int]:
        if stale.old.path not in self._old:
            return set()
        edit, old = self._old[stale.old.path]
        if edit.old_path != edit.new_path or stale.old.anchor is None:
            return set(edit.reverts)
        assert stale.new
        # A twin that comes or goes changes the id too.
        titles = {old.page.anchors[stale.old.anchor].title}
        causes = set()
        if stale.new.path in self._new and stale.new.anchor is not None:
            new_edit, new = self._new[stale.new.path]
            titles.add(new.page.anchors[stale.new.anchor].title)
            causes = _touching(new_edit, _lines_titled(new, titles))
        for start, end in _lines_titled(old, titles):
            now = Span(edit.changes.map_position(start, "before"), edit.changes.map_position(end, "after"))
            causes |= _touching(edit, [now])
        return causes or set(edit.reverts)


def _lines_titled(version: PageVersion, titles: set[str]) -> list[Span]:
    starts = (anchor.start for anchor in version.page.anchors if anchor.title in titles)
    return [version.raw_span(Span(start, line_end(version.document.clean, start))) for start in starts]


def _touching(edit: FileEdit, spans: Sequence[Span]) -> set[int]:
    reverts = edit.reverts.items()
    return {number for number, revert in reverts if revert is None or any(map(revert.indexes_near, spans))}


def with_rewrites(edits: Sequence[FileEdit], rewrites: Mapping[int, Sequence[LinkRewrite]]) -> tuple[FileEdit, ...]:
    """`rewrites` is by the index of the edit. Changes that caused one link between them are undone together."""
    groups: list[Numbers] = []
    for causes in {rewrite.causes for some in rewrites.values() for rewrite in some} - {frozenset()}:
        joined = causes.union(*(group for group in groups if group & causes))
        groups = [*(group for group in groups if not group & causes), joined]
    return tuple(_with_links(edit, rewrites.get(index, ()), groups) for index, edit in enumerate(edits))


def _with_links(edit: FileEdit, rewrites: Sequence[LinkRewrite], groups: list[Numbers]) -> FileEdit:
    if not rewrites:
        return edit
    # Changes that had one revert must go on having one.
    for revert in set(edit.reverts.values()):
        alike = frozenset(number for number, own in edit.reverts.items() if own == revert)
        joined = alike.union(*(group for group in groups if group & alike))
        groups = [*(group for group in groups if not group & alike), joined]
    reverts: dict[int, ChangeSet | None] = {}
    for group in groups:
        if group & edit.reverts.keys() or any(rewrite.causes & group for rewrite in rewrites):
            reverts |= dict.fromkeys(group, _revert(edit, rewrites, group))
    links = ChangeSet.of(edit.after, (rewrite.edit for rewrite in rewrites))
    return replace(edit, changes=edit.changes.compose(links), reverts=reverts)


def _revert(edit: FileEdit, rewrites: Sequence[LinkRewrite], group: Numbers) -> ChangeSet | None:
    """Over the text with all its links rewritten: takes back this group's links, and then its changes."""
    reverts = {edit.reverts[number] for number in group if number in edit.reverts}
    if None in reverts:
        return None
    own = ChangeSet.of(edit.after, (rewrite.edit for rewrite in rewrites if rewrite.causes & group))
    others = ChangeSet.of(edit.after, (rewrite.edit for rewrite in rewrites if not rewrite.causes & group))
    try:
        changes = ChangeSet.of(edit.after, (one for revert in reverts if revert for one in revert.edits))
        return own.map_over(others).invert(others.apply(edit.after)).compose(changes.map_over(others))
    except (ClashError, ValueError):
        return None
