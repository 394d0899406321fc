"""What a model may ask for."""

import posixpath
from typing import Any, Literal

from pydantic import Field, PositiveInt, model_validator

from docedit.checks.diagnostic import Evidence
from docedit.text.changeset import Side
from docedit.text.source import BOM, with_line_feeds
from docedit.value import Value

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
    "comment",
    "create_file",
    "delete_file",
    "move_file",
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
    "comment": ("find", "content"),
    "create_file": ("file", "content"),
    "delete_file": ("file",),
    "move_file": ("file", "to_file"),
}
FILE_OPS: tuple[Op, ...] = ("create_file", "delete_file", "move_file")
# Any change may also carry `file`, and these `to_file`.
MOVES: tuple[Op, ...] = ("move", "move_section")


def in_lower_case(choice: object) -> object:
    """Even when held to a schema, a model may change the letter case of one of its fixed words."""
    return choice.lower() if isinstance(choice, str) else choice


def _evidence(item: object) -> Evidence:
    """Whatever its form, it counts as evidence, so that a slip cannot spare a finding the check."""
    given = item if isinstance(item, dict) else {"quote": item}
    return Evidence(str(given.get("file") or ""), str(given.get("quote") or ""))


class Operation(Value, frozen=True):
    """One change of a reply. Its decoding and its JSON Schema both come from this model and `FIELDS`."""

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
    # Paths from the project's root. Empty for the document that the task stands in.
    file: str = ""
    to_file: str = ""
    marker: int | None = None
    # Why it is made, for whoever reviews it as a suggestion. Only an audit asks for it, and for evidence.
    reason: str = ""
    evidence: tuple[Evidence, ...] = Field(default=(), exclude=True)
    # The first and last line that it may touch, where the model saw only those.
    lines: tuple[PositiveInt, PositiveInt] | None = None

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, change: Any) -> Any:
        """Keep only the fields that the op uses, and insist on those that it needs."""
        if not isinstance(change, dict):
            return change
        change = change | {name: in_lower_case(change[name]) for name in ("op", "position") if name in change}
        if change.get("op") not in list(FIELDS):
            return change
        op = change["op"]
        if change.get("until") and op in ("replace", "delete"):
            op = f"{op}_range"
        names = (*FIELDS[op], "file", "to_file") if op in MOVES else (*FIELDS[op], "file")
        fields = {name: change[name] for name in names if change.get(name) is not None}
        to_the_end = bool(fields.get("to_file")) and not fields.get("anchor")
        for name in FIELDS[op]:
            optional = name == "in_code" or (op, name) == ("move", "until")
            optional |= to_the_end and name in ("position", "anchor")
            may_be_empty = name in ("find", "content")
            if not optional and (name not in fields or not (fields[name] or may_be_empty)):
                raise ValueError(f'({op}) lacks "{name}"')
        if to_the_end:
            fields.pop("position", None)
        # The BOM is no part of the text, though a quote of the first line may carry it.
        prefix = BOM if str(fields.get("find")).startswith(BOM) else ""
        for name, value in fields.items():
            if isinstance(value, str):
                fields[name] = with_line_feeds(value).removeprefix(prefix)
        marker = change.get("marker") or None
        if isinstance(change.get("reason"), str):
            fields["reason"] = change["reason"]
        cited = change.get("evidence") or []
        fields["evidence"] = [_evidence(item) for item in (cited if isinstance(cited, list) else [cited])]
        return fields | {"number": change.get("number"), "op": op, "marker": marker, "lines": change.get("lines")}

    def unnumbered(self) -> "Operation":
        """The same for a change and its repeats."""
        return self.copy_with(number=0, reason="", evidence=())

    def with_content(self, text: str) -> "Operation":
        """With the author's own new text."""
        text = with_line_feeds(text)
        # Editors add a final newline of their own.
        if not (self.content or self.find).endswith("\n"):
            text = text.removesuffix("\n")
        return self.copy_with(op="replace" if self.op == "delete" else self.op, content=text)

    def to_json(self) -> dict[str, Any]:
        """As a model would write it."""
        given = {name for name in ("file", "to_file", "reason") if getattr(self, name)}
        return self.model_dump(include={"op", *FIELDS[self.op], *given, "marker", "lines"}, exclude_none=True)

    def under(self, folder: str) -> "Operation":
        """With its paths taken to start from this folder."""
        paths = {key: getattr(self, key) for key in ("file", "to_file")}
        return self.copy_with(**{key: posixpath.join(folder, path) for key, path in paths.items() if path})

    def within(self, name: str) -> "Operation":
        """As a change of the file with this path, which it then need not name."""
        own = {key: "" for key in ("file", "to_file") if posixpath.normpath(getattr(self, key)) == name}
        return self.copy_with(**own) if own and self.op not in FILE_OPS else self
