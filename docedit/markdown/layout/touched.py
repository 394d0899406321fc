"""Which blocks an edit has touched, and whether a new layout leaves them what they were."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from docedit.markdown.blocks import Block, TooDeepError
from docedit.markdown.document import Document
from docedit.markdown.layout.style import LayoutStyle
from docedit.markdown.structure import Structure
from docedit.text.changeset import ChangeSet, Edit, Span, edited, holder_of, joined
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start

_IGNORE = lazy_regex(r"(?:<!--|\{/\*) *prettier-ignore(-start|-end)? *(?:-->|\*/\})")


class Relayout(NamedTuple):
    """Edits that stand or fall together, and the block that they are for. Both are over the text without markers."""

    span: Span
    edits: Sequence[Edit]


class TouchedPage:
    def __init__(self, old: Document, new: Document, changes: ChangeSet) -> None:
        """`changes` lead from `old.clean` to `new.clean`."""
        self.document, self.structure, self.text = new, new.structure, new.clean
        self._old, self._changes = old.structure, changes
        self._edited = joined(changes.new_spans)

    @cached_property
    def leaves(self) -> list[list[Block]]:
        """The path to each leaf that is new or altered. One that has only moved, or stands beside an edit, is not."""
        old = self._old
        near = (leaf for edit in self._changes.edits for leaf in old.root.leaves_near(edit.span))
        known = {_lines_of(leaf, old.text) for leaf in dict.fromkeys(near)}
        leaves = dict.fromkeys(leaf for span in self._edited for leaf in self.structure.root.leaves_near(span))
        altered = (leaf for leaf in leaves if _lines_of(leaf, self.text) not in known)
        return [self.structure.path_at(leaf.start) for leaf in altered]

    def containers(self) -> list[tuple[Block | None, Block]]:
        """Each that holds an edit, after its parent."""
        found: dict[Block, Block | None] = {}

        def visit(block: Block, span: Span) -> None:
            for child in block.children_near(span):
                if not child.is_leaf:
                    found[child] = block
                    visit(child, span)

        for span in self._edited:
            visit(self.structure.root, span)
        return [(None, self.structure.root), *((parent, block) for block, parent in found.items())]

    def gaps(self, container: Block) -> Iterator[tuple[Block, Block]]:
        """The neighbours in it that have an edit between them, or at the edge of one."""
        for above, below in pairwise(container.children):
            if self._edits_over_new.indexes_near(Span(above.end, below.start)):
                yield above, below

    @cached_property
    def _edits_over_new(self) -> ChangeSet:
        return self._changes.invert(self._old.text)

    def is_code_to(self, style: LayoutStyle, block: Block) -> bool:
        """Prettier takes what is indented under MkDocs' `!!! note` for code."""
        around = self.structure.path_at(block.start) if block.kind != "document" else ()
        return style.formatter == "prettier" and any(outer.kind == "admonition" for outer in around)

    def harmless(self, layouts: Iterable[Relayout]) -> list[Relayout]:
        """Those that keep clear of markers, suggestions and locked text, and whose blocks parse as they did."""
        return self._parsing_alike(sorted(layout for layout in layouts if layout.edits and self._keeps_clear(layout)))

    def _keeps_clear(self, layout: Relayout) -> bool:
        document = self.document
        return not document.marks_near(document.span_from_clean(layout.span)) and not any(
            document.markers_near(document.span_from_clean(edit.span)) or holder_of(edit.span, self._kept)
            for edit in layout.edits
        )

    def _parsing_alike(self, layouts: list[Relayout]) -> list[Relayout]:
        """All at once, and by halves if that fails."""
        if not layouts:
            return []
        # With their neighbours, which a new bullet could join them to.
        blocks, suffix = self.structure.root.children, self.structure.suffix
        first = max(0, bisect_left(blocks, layouts[0].span.start, key=lambda block: block.end) - 1)
        stop = bisect_right(blocks, max(layout.span.end for layout in layouts), key=lambda block: block.start) + 1
        start = line_start(self.text, blocks[first].start)
        before = self.text[start : blocks[stop - 1].end if stop < len(blocks) else None]
        with suppress(TooDeepError):
            after = edited(before, (edit for layout in layouts for edit in layout.edits), start)
            if _outline(before, suffix) == _outline(after, suffix):
                return layouts
        half = len(layouts) // 2
        return [*self._parsing_alike(layouts[:half]), *self._parsing_alike(layouts[half:])] if half else []

    @cached_property
    def _kept(self) -> list[Span]:
        """Locked and generated text, and what the page tells prettier to leave alone."""
        spans = [*self.structure.locks, *(region.span for region in self.document.generated)]
        start = None
        for comment in _IGNORE.finditer(self.text):
            if self.structure.in_code(comment.start()):
                continue
            if comment[1] == "-start":
                start = comment.start()
            elif comment[1] and start is not None:
                spans.append(Span(start, comment.end()))
            elif not comment[1]:
                *_, parent, own = self.structure.path_at(comment.start())
                following = (block for block in parent.children if block.start > own.start)
                spans.append(Span(own.start, next(following, own).end))
        return joined(spans)


def letters_of(block: Block, text: str) -> str:
    """And digits: what no layout changes."""
    return re.sub(r"[\W_]+", "", block.span.of(text))


def _lines_of(block: Block, text: str) -> str:
    return text[line_start(text, block.start) : block.end]


def _outline(text: str, suffix: str) -> list[object]:
    """The blocks' kinds and nesting, and the letters and digits in each."""

    def outline(block: Block) -> list[object]:
        if block.is_leaf:
            return [block.kind, block.level, letters_of(block, text)]
        return [block.kind, *map(outline, block.children)]

    return outline(Structure(text, suffix).root)
