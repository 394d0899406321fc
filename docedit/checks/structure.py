"""The rule behind every operation: a block that no change named keeps its kind, its text and its container."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from docedit.checks.damage import open_comments, open_fences
from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage
from docedit.checks.revision import Revision
from docedit.markdown.blocks import PREFIXED, Block
from docedit.markdown.tables import TABLE_RULE
from docedit.text.changeset import ChangeSet, Span, joined
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD

# Which of these a line of markup is depends on its partner, and `damage` checks that.
_MARKUP = ("html", "tag", "opening", "closing")
_DELIMITED = ("fence", "math", "comment", "html")
_NOUNS = {
    "admonition": "an admonition or tab",
    "closing": "a closing tag",
    "description": "a definition list",
    "definition": "a link definition",
    "document": "the page",
    "fence": "a code fence",
    "front matter": "front matter",
    "html": "HTML",
    "indented code": "indented code",
    "item": "a list item",
    "math": "math",
    "opening": "an opening tag",
    "options": "a directive's options",
    "rule": "a thematic break",
}


class Displaced(NamedTuple):
    """A block, or a row of a table, that was changed without being named."""

    # The blocks around it in the old text, the document first and itself last.
    path: list[Block]
    # Where its text lies in `new.clean`.
    span: Span
    diagnostic: Diagnostic


def displaced_blocks(revision: Revision) -> list[Displaced]:
    if not revision.old.markdown:
        return []
    found = list(_Comparison(revision).within([revision.old.structure.root]))
    # Closing a fence that was open turns code and prose the right way round again.
    if found and _count_open(CheckedPage(revision.new)) < _count_open(CheckedPage(revision.old)):
        return []
    return found


def _count_open(page: CheckedPage) -> int:
    return len([*open_fences(page), *open_comments(page)])


class _Comparison:
    def __init__(self, revision: Revision) -> None:
        self._old, self._new = revision.old.structure, revision.new.structure
        self._forward, self._backward = revision.forward, revision.backward
        self._named = _named_spans(revision)
        self._named_ends = [span.end for span in self._named]

    def within(self, path: list[Block]) -> Iterator[Displaced]:
        """The displaced among the children of the last block in `path`."""
        container = path[-1]
        counterpart = self._counterpart(path)
        unchanged = {(block.start, block.end, block.kind) for block in counterpart.children} if counterpart else set()
        # Up to `clear_until`, nothing is named, and text has moved by `shift`.
        clear_until = shift = -1
        for child in container.children:
            if child.end >= clear_until:
                index = bisect_left(self._named_ends, child.start)
                clear_until = self._named[index].start if index < len(self._named) else len(self._old.text) + 1
                shift = self._forward.map_position(child.start, "after") - child.start
            if child.end < clear_until and (child.start + shift, child.end + shift, child.kind) in unchanged:
                continue
            if not child.is_leaf:
                yield from self.within([*path, child])
            elif child.kind == "table":
                yield from self._rows([*path, child])
            elif child.kind != "front matter" and not self._is_named(child.span):
                yield from self._leaf([*path, child], child.span)

    def _counterpart(self, path: list[Block]) -> Block | None:
        """The same container in the new text, as told by the last of its children that no change names."""
        if len(path) == 1:
            return self._new.root
        children = path[-1].children
        witness = next((child for child in reversed(children) if not self._is_named(child.span)), None)
        if witness is None:
            return None
        start = self._forward.map_position(witness.start, "after")
        new_path = self._new.path_at(start)[: len(path)]
        if self._change_of_container([*path, witness], witness.span, [*new_path, witness], Span(start, start)):
            return None
        return new_path[-1]

    def _is_named(self, span: Span) -> bool:
        index = bisect_left(self._named_ends, span.start + 1)
        if index < len(self._named) and self._named[index].start < span.end:
            return True
        # New text that shares a line with the block is part of it.
        for edit in (self._forward.edits[index] for index in self._forward.indexes_near(span)):
            if edit.start == span.end and edit.text[:1] not in ("", "\n"):
                return True
            if edit.end == span.start and edit.text[-1:] not in ("", "\n") and not edit.text.isspace():
                return True
        return False

    def _rows(self, path: list[Block]) -> Iterator[Displaced]:
        """A break in a table shows in its first or last row, or in a row beside a change."""
        table, text = path[-1], self._old.text
        near = (self._forward.edits[index] for index in self._forward.indexes_near(table.span))
        beside = (
            position
            for edit in near
            for position in (line_start(text, edit.start) - 1, edit.start, edit.end, line_end(text, edit.end) + 1)
        )
        for position in sorted({table.start, table.end, *beside}):
            if table.start <= position <= table.end:
                row = Span(max(table.start, line_start(text, position)), line_end(text, position))
                row = Span(row.end - len(row.of(text).lstrip("> \t")), row.end)
                if not self._is_named(row):
                    yield from self._leaf(path, row)

    def _leaf(self, path: list[Block], span: Span) -> Iterator[Displaced]:
        old = path[-1]
        moved = self._forward.map_inner(span)
        new_path = self._new.path_at(moved.start)
        new, fault = new_path[-1], ""
        if new.kind in _DELIMITED and self._is_wrapped_on_purpose(new, moved):
            return
        if new.kind != old.kind and not (old.kind in _MARKUP and new.kind in _MARKUP):
            fault = f"would become {_noun(new)}" if new.span == moved else f"would become part of {_noun(new)}"
        elif old.kind == "table" and self._joins_table(old, span, new, moved):
            fault = "would be joined with the text beside it"
        elif old.kind != "table" and old.kind not in _MARKUP and (new.span != moved or new.level != old.level):
            fault = "would be joined with the text beside it" if new.span.holds(moved) else "would be cut in two"
        elif old.kind != "definition":
            fault = self._change_of_container(path, span, new_path, moved)
        if fault:
            code = "open fence" if new.kind == "fence" and old.kind != "fence" else "structure"
            message = f"{_noun(old)} that no change names {fault}"
            yield Displaced(path, moved, Diagnostic(code, message, "error", span=moved))

    def _joins_table(self, old: Block, row: Span, new: Block, moved: Span) -> bool:
        """A table may gain rows, but neither prose nor another table."""
        text = self._new.text
        if row.start == old.start:
            return new.start != moved.start
        gained = text[moved.end : new.end].split("\n")[1:] if row.end == old.end else []
        return any("|" not in line or TABLE_RULE.match(line) for line in gained)

    def _is_wrapped_on_purpose(self, new: Block, moved: Span) -> bool:
        """Whether both delimiters around the text are new, or one is and the other's old partner was changed."""
        if not (new.closed and new.start < moved.start and moved.end < new.end):
            return False
        for position, edge in ((new.start, 0), (new.end - 1, 1)):
            if not self._backward.touches(Span(position, position + 1)):
                origin = self._backward.map_position(position, "after")
                old = self._old.block_at(origin)
                if not old or old.kind != new.kind or old.span[edge] != origin + edge:
                    return False
                partner = Span(old.end - 1, old.end) if edge == 0 else Span(old.start, old.start + 1)
                if not self._forward.touches(partner):
                    return False
        return True

    def _change_of_container(self, path: list[Block], span: Span, new_path: list[Block], moved: Span) -> str:
        old_around = [block for block in path[:-1] if block.kind in PREFIXED]
        new_around = [block for block in new_path[:-1] if block.kind in PREFIXED]
        old_kinds, new_kinds = [block.kind for block in old_around], [block.kind for block in new_around]
        if old_kinds != new_kinds:
            for block in new_around:
                if new_kinds.count(block.kind) > old_kinds.count(block.kind):
                    return f"would become part of {_noun(block)}"
            left = (block for block in old_around if old_kinds.count(block.kind) > new_kinds.count(block.kind))
            return f"would fall out of {_noun(next(left, old_around[-1]))}"
        for old, new in zip(old_around, new_around, strict=True):
            if not self._is_same(old, span, new, moved):
                return f"would pass from {_noun(old)} to another"
        # A wrapper with a changed opening or closing was put around its blocks, or taken away, on purpose.
        before = [self._forward.map_position(start, "after") for start in _intact_wrappers(path, self._forward)]
        after = _intact_wrappers(new_path, self._backward)
        if path[-1].kind not in _MARKUP and len(before) == len(after) and before != after:
            return "would pass from one wrapper to another"
        return ""

    def _is_same(self, old: Block, span: Span, new: Block, moved: Span) -> bool:
        """Whether two containers are one, judged by the words in them that stand before the block and were kept."""
        if kept := _kept_words(self._old.text, self._forward, Span(old.start + len(old.name), span.start)):
            return new.start <= self._forward.map_position(kept[-1], "after")
        kept = _kept_words(self._new.text, self._backward, Span(new.start + len(new.name), moved.start))
        return not kept


def _named_spans(revision: Revision) -> list[Span]:
    """Over `old.clean`: what was quoted, and what was edited."""
    text, edited = revision.old.clean, [edit.span for edit in revision.forward.edits]
    if revision.named is not None:
        return joined([*edited, *map(revision.old.span_to_clean, revision.named)])
    # Without the quotes, take it that they reached the neighbouring lines.
    return joined(
        Span(line_start(text, max(0, line_start(text, start) - 2)), line_end(text, line_end(text, end) + 2))
        for start, end in edited
    )


def _kept_words(text: str, changes: ChangeSet, region: Span) -> list[int]:
    """The position of one word in each stretch of `region` that the changes leave alone."""
    edges = [region.start, *(edge for edit in changes.touches(region) for edge in edit.span), region.end]
    words = (WORD.search(text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [word.start() for word in words if word]


def _intact_wrappers(path: list[Block], changes: ChangeSet) -> list[int]:
    """Where those start whose opening and closing the changes leave alone."""
    wrappers = (block for block in path if block.kind == "wrapper")
    return [
        wrapper.start
        for wrapper in wrappers
        if not changes.touches(wrapper.children[0].span) and not changes.touches(wrapper.children[-1].span)
    ]


def _noun(block: Block) -> str:
    return _NOUNS.get(block.kind, f"a {block.kind}")
