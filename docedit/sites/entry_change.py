"""A change to an entry of a menu, of a table of redirects or of front matter."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docedit.sites.data.file import DataFile
from docedit.sites.entries import Role
from docedit.sites.follow import Stale
from docedit.sites.generators.base import is_page
from docedit.text.changeset import ChangeSet, Edit, holder_of, joined


class EntryChange(NamedTuple):
    # Where the file is after the operation.
    path: str
    # Over the plain text that it then has. Without any, the change must be made by hand.
    edits: tuple[Edit, ...]
    role: Role
    cause: Stale
    # An entry that is added has no old value, and one that is removed no new one.
    old: str
    new: str


def without_superseded(changes: Sequence[EntryChange]) -> Iterator[EntryChange]:
    """What is removed needs no new address, and is removed once."""
    removals = {edit for change in changes for edit in change.edits if not edit.text}
    removed, seen = joined(sorted(edit.span for edit in removals)), set[tuple[Edit, ...]]()
    for change in changes:
        is_inside = any(edit.text and edit.start < edit.end and holder_of(edit.span, removed) for edit in change.edits)
        if not is_inside and change.edits not in seen:
            seen.update([change.edits] if change.edits else ())
            yield change


def still_parses(path: str, text: str, changes: Sequence[EntryChange]) -> bool:
    try:
        new = ChangeSet.of(text, (edit for change in changes for edit in change.edits)).apply(text)
    except ValueError:
        return False
    if is_page(path):
        return not DataFile.of_front_matter(new).error or bool(DataFile.of_front_matter(text).error)
    return not DataFile(path, new).error
