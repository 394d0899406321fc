"""Judges a merge's result against the original. Only new damage is blamed."""

from collections.abc import Iterator

from docedit.markdown.document import Document
from docedit.merger.accounting import surviving_span
from docedit.merger.cautions import check_escapes, check_links, check_tables
from docedit.merger.fences import check_comments, check_fences
from docedit.merger.formats import check_data_file, check_front_matter
from docedit.merger.placeholders import check_placeholders
from docedit.merger.problems import Nearby, Problem
from docedit.merger.revision import Revision
from docedit.text.changeset import ChangeSet

_MARKDOWN_CHECKS = (check_fences, check_comments, check_front_matter, check_links, check_tables, check_escapes)


def new_damage(old: Document, new: Document, changes: ChangeSet) -> list[Problem]:
    """What is wrong with `new` that was not wrong with `old`. `changes` lead from `old.text` to `new.text`."""
    return validate(Revision(old, new, changes))


def validate(revision: Revision) -> list[Problem]:
    own_checks = _MARKDOWN_CHECKS if revision.old.markdown else (check_data_file,)
    return [
        found for check in (_check_markers, _check_locks, check_placeholders, *own_checks) for found in check(revision)
    ]


def _check_markers(revision: Revision) -> Iterator[Problem]:
    """A model that could write a marker could give itself instructions."""
    old, new = revision.old, revision.new
    survivors = {surviving_span(revision.changes, marker) for marker in old.markers}
    lines = [marker.line for marker in new.markers if marker.span not in survivors]
    lines += [unclosed.line for unclosed in new.unclosed[len(old.unclosed) :]]
    if lines:
        shown = Nearby(lines[0], new.lines.span(lines[0], lines[0]).of(new.text).strip()[:200])
        yield Problem(
            "new marker", "the new text holds a live marker; put an example in backticks", "error", nearby=(shown,)
        )


def _check_locks(revision: Revision) -> Iterator[Problem]:
    """A lock can also be picked from outside, by putting its comment into code."""
    old, new = revision.old.structure, revision.new.structure
    for lock in old.locks:
        if not any(lock.of(old.text).rstrip() in other.of(new.text) for other in new.locks):
            position = revision.forward.map_position(lock.start, "after")
            yield revision.problem("locked", "locked text would no longer be locked", position, "refusal")
