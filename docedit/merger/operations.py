"""What a model may ask for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from docedit.merger.locate.folding import fold
from docedit.text.changeset import Side

Op = Literal[
    "replace",
    "delete",
    "insert_after",
    "insert_before",
    "insert_at_marker",
    "append",
    "replace_range",
    "delete_range",
    "replace_section",
    "delete_section",
    "move",
    "move_section",
    "replace_all",
]

# The fields that each operation needs, in the order in which a model writes them.
FIELDS: dict[Op, tuple[str, ...]] = {
    "replace": ("find", "content"),
    "delete": ("find",),
    "insert_after": ("find", "content"),
    "insert_before": ("find", "content"),
    "insert_at_marker": ("content",),
    "append": ("content",),
    "replace_range": ("find", "until", "content"),
    "delete_range": ("find", "until"),
    "replace_section": ("heading", "content"),
    "delete_section": ("heading",),
    "move": ("find", "until", "position", "anchor"),
    "move_section": ("heading", "position", "anchor"),
    "replace_all": ("find", "content", "in_code"),
}


@dataclass(frozen=True)
class Operation:
    # Its place in the reply, from 1.
    number: int
    op: Op
    find: str = ""
    content: str = ""
    until: str = ""
    heading: str = ""
    position: Side = "after"
    anchor: str = ""
    in_code: bool = False
    marker: int | None = None
    # The first and last line that it may touch, where its author saw only those.
    lines: tuple[int, int] | None = None

    def copy_with(self, **fields: Any) -> "Operation":
        return replace(self, **fields)

    @cached_property
    def folded_content(self) -> str:
        return fold(self.content)
