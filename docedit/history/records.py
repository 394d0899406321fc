"""The values that go into the history and come out of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

SessionKind = Literal["process", "prompt", "apply", "clean", "answer", "append"]
Kind = SessionKind | Literal["undo", "redo"]
State = Literal["applied", "undone", "partly undone", "not written"]


@dataclass(frozen=True)
class Session:
    kind: SessionKind
    model: str | None = None
    instructions: tuple[str, ...] = ()
    replies: tuple[str, ...] = ()
    # (question, answer); the answer is empty while it is awaited.
    questions: tuple[tuple[str, str], ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    # Anything that JSON can hold.
    outcome: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """One line of the log: a session, an undo or a redo."""

    id: int
    path: Path
    time: datetime
    kind: Kind
    # An undo that has been redone is "undone".
    state: State
    # None for an undo or a redo.
    session: Session | None
    # For an undo or a redo, the session that it concerns.
    target: int | None
    # A session's numbered changes; for an undo or a redo of single changes, those.
    changes: tuple[int, ...]
    # Those of a session's changes that are taken back at present.
    undone_changes: tuple[int, ...]

    @property
    def in_force(self) -> bool:
        """Whether something of it is still in the file."""
        return self.state in ("applied", "partly undone")


@dataclass(frozen=True)
class Detail(Entry):
    """An entry with the file's text on each side of it. They are equal where nothing was written."""

    before: str
    after: str


@dataclass(frozen=True)
class Committed:
    id: int
    before: str
    after: str
    merged_with_typing: bool

    @property
    def written(self) -> bool:
        return self.before != self.after


@dataclass(frozen=True)
class Reversal(Committed):
    """An undo or a redo of session `target`: of the numbered `changes`, or of all of it if there are none."""

    target: int
    changes: tuple[int, ...]


@dataclass(frozen=True)
class KnownReply:
    """Session `id` applied the reply, or else proposed it. `base` is the text that the session worked on."""

    id: int
    applied: bool
    base: str
    session: Session


@dataclass(frozen=True)
class Pruned:
    entries: int
    freed_bytes: int
