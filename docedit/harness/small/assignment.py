"""One task as the small harness sees it, and the ways in which it can end."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from docedit.harness.request import Request
from docedit.harness.small.dictionary import Vocabulary
from docedit.harness.task import HOTWORD, ContextFile, Task
from docedit.markdown.document import Document
from docedit.markdown.sections import Section
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.source import line_end, line_start
from docedit.text.words import QUOTED

Operation = dict[str, Any]


class ModelReply(Protocol):
    """What the model gave back."""

    @property
    def text(self) -> str: ...

    @property
    def odds(self) -> Mapping[str, float]: ...


class Declined(Exception):
    """The message is the reason, for the author. `missing` is what a second try could be told to keep."""

    def __init__(self, reason: str, missing: str = "") -> None:
        super().__init__(reason)
        self.missing = missing


class Unclear(Exception):
    """The message is a question for the author."""


@dataclass(frozen=True)
class Result:
    """Operations with a line that sums them up, or no operations and the answer to a question."""

    message: str
    operations: list[Operation] = field(default_factory=list)
    read_context: bool = False


@dataclass(frozen=True)
class Assignment:
    document: Document
    task: Task
    context: Sequence[ContextFile]
    ask: Callable[[Request], ModelReply]
    vocabulary: Callable[[], Vocabulary]
    # Is told how many sentences are done, and of how many.
    on_progress: Callable[[int, int], None]
    # For the report, whatever becomes of the task.
    notes: list[str]
    memories: Sequence[str]

    @property
    def text(self) -> str:
        return self.document.clean

    @cached_property
    def instruction(self) -> str:
        """What the author wants now. A question that has had its reply is no longer part of it."""
        said = [HOTWORD.sub("", self.task.instruction)]
        has_reply = False
        for turn in self.task.turns:
            if turn.speaker == "follow-up" and has_reply:
                said = [turn.text]
            elif turn.speaker in ("follow-up", "answer") and turn.text:
                said.append(turn.text)
            has_reply = turn.speaker == "reply"
        return "\n".join(said)

    @cached_property
    def quotes(self) -> list[str]:
        """The phrases that the instruction puts in quotation marks, in lower case."""
        return [quote[1:-1].casefold() for quote in QUOTED.findall(self.instruction)]

    @cached_property
    def position(self) -> int | None:
        if self.task.selection:
            return self.task.selection.start
        return self.document.clean_position(self.task.marker) if self.task.marker else None

    @cached_property
    def inline(self) -> bool:
        if self.task.selection:
            return True
        return self.task.marker is not None and not self.document.stands_alone(self.task.marker)

    @cached_property
    def sections(self) -> list[Section]:
        """Those with a heading."""
        return [section for section in self.document.structure.sections if section.level]

    @cached_property
    def section(self) -> Section | None:
        return self.document.section_of(self.task.marker) if self.task.marker else None


def replacement(text: str, *edits: Edit) -> Operation:
    """Quotes whole lines, and more of them until the quote occurs only once."""
    start, end = line_start(text, min(edits).start), line_end(text, max(edits).end)
    while (start or end < len(text)) and not _quotable(text, start, end):
        start, end = line_start(text, max(0, start - 1)), line_end(text, min(len(text), end + 1))
    changes = ChangeSet.of(text[start:end], (edit.shifted(-start) for edit in edits))
    return {"op": "replace", "find": text[start:end], "content": changes.apply(text[start:end])}


def _quotable(text: str, start: int, end: int) -> bool:
    quote = text[start:end]
    return bool(quote.strip()) and text.find(quote) == text.rfind(quote)
