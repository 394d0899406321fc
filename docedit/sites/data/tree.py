"""The values of a file, each with its place in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from docedit.text.changeset import Span


@dataclass(eq=False)
class Node:
    # "other" is what a script computes. Its items are the values that it is computed from.
    kind: Literal["text", "list", "table", "other", "absent"]
    # With its quotes or brackets.
    span: Span = field(default=Span(0, 0))
    text: str = ""
    items: list["Node"] = field(default_factory=list)
    key: "Node | None" = None
    parent: "Node | None" = field(default=None, repr=False)
    # Where it stands in its parent, with its key. For a variable, that is where it is used.
    entry: Span = field(default=Span(0, 0))

    def add(self, item: "Node", key: "Node | None" = None, entry: Span | None = None) -> "Node":
        item.parent, item.key = self, key
        item.entry = entry or Span((key or item).span.start, item.span.end)
        self.items.append(item)
        return item

    def __bool__(self) -> bool:
        return self.kind != "absent"

    def __getitem__(self, name: str) -> "Node":
        """The value of a key, in this table or in any table of this list. It may be absent."""
        tables = self.items if self.kind == "list" else [self]
        return next((item for table in tables for item in table.items if item.name.lower() == name.lower()), ABSENT)

    @property
    def name(self) -> str:
        return self.key.text if self.key else ""

    @property
    def is_true(self) -> bool:
        return self.text.lower() in ("true", "yes", "on")

    @property
    def is_false(self) -> bool:
        return self.text.lower() in ("false", "no", "off")

    @property
    def holder(self) -> "Node":
        return self.parent or ABSENT

    def above(self) -> Iterator["Node"]:
        """Itself and what holds it, innermost first."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def walk(self) -> Iterator["Node"]:
        """Itself and all that it holds, in the order of the text."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.items)

    def find(self, *names: str) -> Iterator["Node"]:
        """The values of these keys, at any depth."""
        return (node for node in self.walk() if node.name in names)

    def strings(self) -> Iterator["Node"]:
        """At any depth, but for those that a script only computes with."""
        return (node for node in self.walk() if node.kind == "text" and node.text and node.holder.kind != "other")

    def texts(self) -> list[str]:
        return [node.text for node in self.strings()]

    def plain(self) -> object:
        """As tables, lists, strings and truth values. None for what a script computes."""
        if self.kind == "table":
            return {item.name: item.plain() for item in self.items if item.key}
        if self.kind == "list":
            return [item.plain() for item in self.items]
        return {"true": True, "false": False}.get(self.text, self.text) if self.kind == "text" else None


ABSENT = Node("absent")
