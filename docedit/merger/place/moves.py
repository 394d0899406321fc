"""Moves: which blocks go, where they land, and what other changes do to them on the way."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docedit.markdown.belongings import extent
from docedit.markdown.blocks import PREFIXED, Block, span_of
from docedit.markdown.lists import bullets, is_loose
from docedit.markdown.patterns import TASK_BOX
from docedit.markdown.prefixes import with_prefix, without_prefix
from docedit.markdown.sections import Section
from docedit.markdown.structure import Structure
from docedit.markdown.tidy import stands_alone
from docedit.merger.place.fit import delete_span
from docedit.merger.problems import Refusal
from docedit.text.changeset import Edit, Side, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_TASK_BOX = lazy_regex(rf"\s*(?:{TASK_BOX}\s*)?")


class Move(NamedTuple):
    """All positions are in the text without markers."""

    source: Span
    # What `source` leaves behind.
    deletion: Sequence[Edit]
    # What it lands beside, and on which side.
    neighbour: Span
    side: Side
    separator: str
    old_prefix: str = ""
    new_prefix: str = ""
    # Where list items move: those items and their list, and the item that they land beside and its list.
    items: Sequence[Block] = ()
    old_list: Block | None = None
    neighbour_item: Block | None = None
    new_list: Block | None = None

    @property
    def position(self) -> int:
        return self.neighbour.start if self.side == "before" else self.neighbour.end

    def written(self, moved: str) -> str:
        """What goes in at `position`, given the text that moves."""
        moved = without_prefix(moved, self.old_prefix)
        if self.side == "after":
            return with_prefix(self.separator + moved, self.new_prefix)
        return with_prefix(moved + self.separator + "x", self.new_prefix)[:-1]


def move_text(structure: Structure, source: Span, anchor: Span, side: Side, into: Structure | None = None) -> Move:
    """Items land beside the anchor's item, blocks beside its block, lines beside its line, and words beside it.

    The anchor may be in another text, `into`. Then so is the move's neighbour.
    """
    text, into = structure.text, into or structure
    source, anchor = _without_prefix(structure, source), _without_prefix(into, anchor)
    anchor_path = into.path_at(anchor.start if side == "before" else anchor.end)
    if not anchor_path[-1].is_leaf:
        anchor_path = into.path_at(line_end(into.text, anchor.start))
    path, blocks = _whole_blocks(structure, source)
    if blocks:
        if other_list := _list_to_stay_beside(path[-1], blocks, anchor_path, anchor, side):
            source, prefixes = span_of(blocks), (structure.prefix_of(blocks[0]), into.prefix_of(other_list))
            return Move(source, delete_span(text, source), other_list.span, side, "\n\n", *prefixes)
        return _move_blocks(structure, into, path, blocks, anchor_path, side)
    block, neighbour = path[-1], anchor_path[-1]
    is_row = block.kind == "table" and stands_alone(text, Span(source.start, line_end(text, source.start)))
    if (is_row and text[source.start] == "|") or (stands_alone(text, source) and neighbour.kind != "heading"):
        return _move_lines(structure, into, source, anchor, side)
    at_edge = anchor.start <= neighbour.start if side == "before" else anchor.end >= neighbour.end
    cannot_join = neighbour.kind == "heading" or (at_edge and neighbour.is_leaf and neighbour.kind != "paragraph")
    if cannot_join and neighbour is not block:
        prefixes = structure.prefix_of(block), into.prefix_of(neighbour)
        return Move(source, delete_span(text, source), neighbour.span, side, "\n\n", *prefixes)
    return Move(source, delete_span(text, source), anchor, side, " ")


def move_section(structure: Structure, section: Section, neighbour: Section, side: Side) -> Move:
    text = structure.text
    source, beside = extent(structure, section), extent(structure, neighbour)
    removed, separator = source, "\n\n"
    # Among sections that rules part, such as slides, a section takes a rule along.
    rule = section.spare_rule or section.rule_below
    if rule and source.end == section.blocks[-1].end and (neighbour.rule_above or neighbour.rule_below):
        removed = source.covering(rule.span)
        separator = f"\n\n{rule.span.of(text)}\n\n"
    old_prefix, new_prefix = structure.prefix_of(section.blocks[0]), structure.prefix_of(neighbour.blocks[0])
    return Move(source, delete_span(text, removed), beside, side, separator, old_prefix, new_prefix)


def _without_prefix(structure: Structure, span: Span) -> Span:
    """A quote may start with the prefix of a container that began further up."""
    span = span.trimmed(structure.text)
    holder = structure.path_at(span.start)[-1]
    starts_line = not structure.text[line_start(structure.text, span.start) : span.start].strip("> \t")
    if structure.markdown and starts_line and holder.start < span.start:
        return Span(span.end - len(span.of(structure.text).lstrip("> \t")), span.end)
    return span


def _whole_blocks(structure: Structure, source: Span) -> tuple[list[Block], Sequence[Block]]:
    """The neighbouring blocks that `source` stands for, and the containers around them. No blocks if it cuts one."""
    text, path = structure.text, structure.path_at(line_end(structure.text, source.start))
    for depth, block in enumerate(path[1:], 1):
        blocks = path[depth - 1].children_near(source)
        if not blocks or blocks[0] is not block:
            break
        if block.kind == "item":
            # An item goes with all that is in it, if its bullet is quoted, or all of its first paragraph.
            head = block.children[0] if block.children else block
            starts = bool(_TASK_BOX.fullmatch(text, block.start + len(block.name), source.start))
            is_named = source.start <= block.start or (starts and _reaches_end(text, source, head))
        elif block.kind == "list":
            is_named = source.start <= block.start and source.end > block.end
        else:
            # So does a container whose opening is quoted.
            is_opened = not block.is_leaf and bool(block.children) and block.children[0].kind == "opening"
            starts_line = stands_alone(text, Span(source.start, line_end(text, source.start)))
            starts = source.start <= block.start or (block.kind == "heading" and starts_line)
            is_named = starts and (_reaches_end(text, source, blocks[-1]) or (is_opened and len(blocks) == 1))
        if is_named:
            return path[:depth], blocks
    return path, ()


def _reaches_end(text: str, source: Span, block: Block) -> bool:
    """A wrapper's closing, and a list's last item, need not be quoted to their ends."""
    if block.kind == "wrapper":
        return _reaches_end(text, source, block.children[-2])
    if block.kind == "list":
        return source.end > block.children[-1].start
    return not text[source.end : block.end].strip()


def _list_to_stay_beside(
    parent: Block, blocks: Sequence[Block], anchor_path: list[Block], anchor: Span, side: Side
) -> Block | None:
    """A whole list that goes to either end of a list with other bullets stays a list of its own."""
    items = blocks[0].children if blocks[0].kind == "list" else blocks
    if items[0].kind != "item" or (parent.kind == "list" and len(items) < len(parent.children)):
        return None
    lists = [block for block in anchor_path if block.kind == "list"]
    if not lists:
        return None
    other = next((block for block in reversed(lists) if block.start <= anchor.start), lists[0])
    is_at_end = other.children[0 if side == "before" else -1] in anchor_path
    return other if is_at_end and other.children[0].name[-1] != items[0].name[-1] else None


def _move_blocks(
    structure: Structure,
    into: Structure,
    path: list[Block],
    blocks: Sequence[Block],
    anchor_path: list[Block],
    side: Side,
) -> Move:
    text, source = structure.text, span_of(blocks)
    deletion, old_prefix = delete_span(text, source), structure.prefix_of(blocks[0])
    depths = [depth for depth, block in enumerate(anchor_path) if block.kind == "item"]
    if blocks[0].kind == "item" and depths:
        new_list, item = anchor_path[depths[-1] - 1 : depths[-1] + 1]
        separator = "\n\n" if is_loose(into.text, new_list) else "\n"
        prefixes = old_prefix, into.prefix_of(item)
        return Move(source, deletion, item.span, side, separator, *prefixes, blocks, path[-1], item, new_list)
    neighbour = _neighbour(anchor_path, path, blocks[0], side)
    beside = neighbour.span
    if neighbour.kind == "heading" and (section := into.section_at(neighbour.start)).heading is neighbour:
        beside = Span(section.blocks[0].start, beside.end)
    items = blocks if blocks[0].kind == "item" else ()
    prefixes = old_prefix, into.prefix_of(neighbour)
    return Move(source, deletion, beside, side, "\n\n", *prefixes, items, path[-1] if items else None)


def _neighbour(anchor_path: list[Block], source_path: list[Block], moved: Block, side: Side) -> Block:
    """The anchor's block. At the edge of a container that the moved text is not in, that container."""
    if len(anchor_path) == 1:
        raise Refusal("absent", "its anchor stands in no block")
    block = anchor_path[-1]
    for parent in anchor_path[-2:0:-1]:
        at_edge = block is parent.children[0 if side == "before" else -1]
        if block.kind in ("opening", "closing"):
            # One tab goes beside another, not into it.
            means_parent = at_edge or parent.kind == moved.kind
        else:
            means_parent = at_edge and parent not in source_path and parent.kind in (*PREFIXED, "list")
        if not means_parent:
            break
        block = parent
    return block


def _move_lines(structure: Structure, into: Structure, source: Span, anchor: Span, side: Side) -> Move:
    text = structure.text
    source = Span(line_start(text, source.start), line_end(text, source.end))
    anchor = Span(line_start(into.text, anchor.start), line_end(into.text, anchor.end))
    own, other = structure.block_at(line_end(text, source.start)), into.block_at(anchor.end)
    if other and other.kind == "table" and side == "after" and anchor.end == line_end(into.text, other.start):
        # After a table's header means after its rule.
        anchor = Span(anchor.start, line_end(into.text, anchor.end + 1))
    is_apart = (text.endswith("\n\n", 0, source.start) or not source.start) and not text[source.end :][:2].strip("\n")
    separator = "\n\n" if is_apart and not structure.markdown else "\n"
    if not (own and other and own.kind == other.kind == "paragraph"):
        return Move(source, delete_span(text, source), anchor, side, separator)
    # A line of prose changes its prefix for that of its new place.
    source = Span(max(own.start, source.end - len(source.of(text).lstrip("> \t"))), source.end)
    anchor = Span(max(other.start, anchor.end - len(anchor.of(into.text).lstrip("> \t"))), anchor.end)
    prefixes = structure.prefix_of(own), into.prefix_of(other)
    return Move(source, delete_span(text, source), anchor, side, separator, *prefixes)


def renumbering(structure: Structure, moves: Sequence[Move]) -> Iterator[tuple[Move, Block, str]]:
    """The new bullets and numbers in the lists that items leave or join, each with a move that causes it."""
    moved = {item for move in moves for item in move.items}
    lists = {found: move for move in moves for found in (move.old_list, move.new_list) if found}

    def with_arrivals(item: Block, seen: frozenset[Block]) -> Iterator[Block]:
        arriving = [move for move in moves if move.neighbour_item is item and item not in seen]
        for side in ("before", "after"):
            for other in (other for move in arriving if move.side == side for other in move.items):
                yield from with_arrivals(other, seen | {item})
            if side == "before":
                yield item

    for list_block, move in lists.items():
        staying = (item for item in list_block.children if item not in moved)
        items = [found for item in staying for found in with_arrivals(item, frozenset())]
        for item, bullet in zip(items, bullets(list_block, items), strict=True):
            yield move, item, bullet
