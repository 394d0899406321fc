"""The rules of layout that hold for one page."""

from dataclasses import dataclass
from typing import Literal

# Line breaks are left alone; made at the width and nowhere else; not made at all; or added where a line is too long.
Wrap = Literal["keep", "fill", "never", "limit"]
# Each item after the first has the number 1; they count up; or the second item says which.
Numbering = Literal["", "ones", "count", "either"]


@dataclass(frozen=True)
class LayoutStyle:
    """An empty value leaves that as it was written."""

    # A formatter also puts one blank line between blocks, one space between words, and `#` before a heading.
    formatter: Literal["", "prettier", "mdformat"] = ""
    wrap: Wrap = "keep"
    width: int = 80
    aligns_tables: bool = False
    bullet: str = ""
    numbering: Numbering = ""
    # How far in an item's later blocks stand, at least.
    indent: int = 0
    emphasis: str = ""
    strong: str = ""
    rule: str = ""


def columns(text: str) -> int:
    """A Chinese character or an emoji takes two, and an accent none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
