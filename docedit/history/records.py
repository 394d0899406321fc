"""The values that go into the history and come out of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from docedit.history.edits import FileEdit
from docedit.value import Value

EditKind = Literal[
    "process", "prompt", "apply", "audit", "clean", "answer", "append", "accept", "reject", "move", "rename", "fix"
]
# The edits that a model's reply makes.
REPLY_KINDS = ("process", "apply", "audit")
Kind = EditKind | Literal["undo", "redo"]
State = Literal["applied", "undone", "partly undone", "not written"]


class Session(Value, frozen=True):
    """What was asked and answered on the way to an edit."""

    model: str | None = None
    instructions: tuple[str, ...] = ()
    replies: tuple[str, ...] = ()
    # (question, answer); the answer is empty while it is awaited.
    questions: tuple[tuple[str, str], ...] = ()
    # The engine's Outcome and Proposal, as JSON. The history does not look inside.
    outcome: dict[str, Any] = Field(default_factory=dict)
    proposal: dict[str, Any] | None = None
    # For the files that were edited in an editor's buffer: digests of the other texts that the disk had then.
    on_disk: tuple[str, ...] = ()


@dataclass(frozen=True)
class NewEntry:
    """An operation that is about to be logged. See Entry for its fields."""

    kind: Kind
    edits: Sequence[FileEdit]
    run: str
    session: Session | None = None
    target: int | None = None
    changes: tuple[int, ...] = ()
    whole: bool = True
    steps: int = 1
    # For an undo that has no edits: its target never reached the disk.
    is_unsaved: bool = False


@dataclass(eq=False)
class Entry:
    """One operation in the log, over one or more files: an edit, an undo or a redo."""

    id: int
    # Shared by the operations of one command, such as a folder run.
    run: str
    time: datetime
    kind: Kind
    # The edit that an undo or a redo concerns.
    target: int | None
    # An edit's numbered changes. For an undo or a redo, those that it concerns, or none for the whole edit.
    changes: tuple[int, ...]
    # For an undo: whether it leaves nothing of the edit. For a redo: whether nothing was left before it.
    whole: bool
    # For a redo: how many undos it reverses.
    steps: int
    written: bool
    # Its files, by their present names.
    paths: list[Path] = field(default_factory=list)
    # What has since reversed it and still stands, oldest first: an edit's undos, or an undo's redo.
    reversed_by: list["Entry"] = field(default_factory=list)

    @property
    def state(self) -> State:
        if not self.written:
            return "not written"
        if not self.reversed_by:
            return "applied"
        return "undone" if self.target or self.reversed_by[-1].whole else "partly undone"

    @property
    def is_reply(self) -> bool:
        return self.kind in REPLY_KINDS

    @property
    def in_force(self) -> bool:
        """Whether something of it is still in the files."""
        return self.state in ("applied", "partly undone")

    @property
    def undone_changes(self) -> tuple[int, ...]:
        if self.state == "undone":
            return self.changes
        return tuple(sorted(number for undo in self.reversed_by for number in undo.changes))
