"""The bullets, numbers and indents of a list's items."""

import re

from docedit.markdown.blocks import Block
from docedit.markdown.structure import Structure
from docedit.text.changeset import Edit


def is_loose(text: str, list_block: Block) -> bool:
    """Whether blank lines part its items."""
    items = list_block.children
    return len(items) > 1 and text.count("\n", items[-2].end, items[-1].start) > 1


def bullets(list_block: Block, items: list[Block]) -> list[str]:
    """The bullets that `items` get as the new items of a list. Numbers that followed no order are kept."""
    first = list_block.children[0].name
    numbers = [int(item.name[:-1]) for item in list_block.children] if len(first) > 1 else []
    if numbers and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return [f"{numbers[0] + index:0{len(first) - 1}}{first[-1]}" for index in range(len(items))]
    return [item.name if len(set(numbers)) > 1 and item.name[-1] == first[-1] else first for item in items]


def with_bullet(structure: Structure, item: Block, bullet: str) -> list[Edit]:
    if bullet == item.name:
        return []
    own = Edit(item.start, item.start + len(item.name), bullet)
    return [own, *reindented(structure, item, len(bullet) - len(item.name))]


def reindented(structure: Structure, item: Block, more: int) -> list[Edit]:
    """Shift an item's later lines, as a wider or narrower bullet needs."""
    text, column = structure.text, len(structure.prefix_of(item))
    lines = re.compile(rf"\n.{{{column}}}(?= {{{max(1, -more)}}}.*\S)").finditer(text, item.start, item.end)
    return [Edit(line.end(), line.end() + max(0, -more), " " * more) for line in lines] if more else []
