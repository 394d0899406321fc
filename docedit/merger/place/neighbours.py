"""Small edits that keep an edit's neighbours what they were, where it is plain how."""

from collections.abc import Iterator

from docedit.checks.revision import Revision
from docedit.checks.structure import Displaced, displaced_blocks
from docedit.markdown.prefixes import BULLET
from docedit.merger.place.lists import reindented
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start


def protecting_neighbours(revision: Revision) -> ChangeSet:
    """Over `revision.new.text`: blank lines between blocks that would join, and indents under a wider bullet."""
    edits: dict[int, Edit] = {}
    for displaced in displaced_blocks(revision):
        for edit in list(_indents(revision, displaced)) or _blank_lines(revision, displaced):
            edits.setdefault(edit.start, edit)
    return ChangeSet.of(revision.new.text, map(revision.new.edit_from_clean, edits.values()))


def _indents(revision: Revision, displaced: Displaced) -> Iterator[Edit]:
    """The lines of an item whose bullet was widened, as from `*` to `1.`, move in with its text."""
    old, forward = revision.old.structure, revision.forward
    for item in displaced.path:
        if item.kind == "item" and (
            bullet := BULLET.match(revision.new.clean, forward.map_position(item.start, "after"))
        ):
            for edit in reindented(old, item, max(0, len(bullet[0]) - len(item.name))):
                line = Span(line_start(old.text, edit.start) - 1, edit.start + 1)
                if not forward.indexes_near(Span(line.start + 1, line.end + len(item.name))):
                    yield edit.shifted(forward.map_position(edit.start, "after") - edit.start)


def _blank_lines(revision: Revision, displaced: Displaced) -> Iterator[Edit]:
    """Only where an edit put the two lines next to each other."""
    text, span = revision.new.clean, displaced.span
    structure = revision.new.structure
    block = structure.block_at(span.start)
    if block is None or block.kind in ("fence", "comment", "math"):
        return
    marks = revision.old.structure.prefix_of(displaced.path[-1]).rstrip()
    above, below = line_start(text, span.start) - 1, line_end(text, span.end)
    for seam, is_joined in ((above, block.start < above), (below, block.end > below)):
        if is_joined and revision.backward.indexes_near(Span(seam, seam + 1)):
            other_line = (
                text[line_start(text, seam) : seam] if seam == above else text[seam + 1 : line_end(text, seam + 1)]
            )
            yield Edit(seam, seam, "\n" + (marks if other_line.startswith(marks) else ""))
