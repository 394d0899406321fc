"""Takes from a formatter's output only what it did to the touched blocks."""

from collections.abc import Iterator

from docedit.markdown.layout.touched import Relayout, TouchedPage, letters_of
from docedit.text.changeset import Span
from docedit.text.diff import between, hunks
from docedit.text.source import line_start


def formatted_layouts(page: TouchedPage, formatted: str) -> Iterator[Relayout]:
    """The blocks of the two texts are paired by their letters, so no text is taken from another block."""
    texts = page.structure, page.structure.revised(formatted)
    ours, theirs = (list(structure.root.leaves_near(Span(0, len(structure.text)))) for structure in texts)
    unlike = hunks([letters_of(leaf, page.text) for leaf in ours], [letters_of(leaf, formatted) for leaf in theirs])
    unpaired_ours = {leaf for hunk in unlike for leaf in ours[hunk.old_start : hunk.old_end]}
    unpaired_theirs = {leaf for hunk in unlike for leaf in theirs[hunk.new_start : hunk.new_end]}
    pairs = dict(
        zip(
            (leaf for leaf in ours if leaf not in unpaired_ours),
            (leaf for leaf in theirs if leaf not in unpaired_theirs),
            strict=True,
        )
    )
    for *_, leaf in page.leaves:
        if twin := pairs.get(leaf):
            old, new = leaf.span.of(page.text), twin.span.of(formatted)
            # Its later lines would not fit a list that the formatter has indented anew.
            if leaf.start - line_start(page.text, leaf.start) == twin.start - line_start(formatted, twin.start):
                yield Relayout(leaf.span, [edit.shifted(leaf.start) for edit in between(old, new).edits])
