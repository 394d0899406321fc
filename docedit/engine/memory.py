"""What an edit asks of memory and tells it. A fault there becomes a note, and never fails the edit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from docedit.harness.briefing import Briefing
from docedit.harness.request import prompt
from docedit.project.settings import Settings, load_settings

# A quarter of what a small model can read.
_SMALL_MODEL_BUDGET = 600


@dataclass
class Recall:
    # The texts to send, by id.
    memories: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class EditRecord:
    """One file's part of a command, as memory keeps it."""

    # The same for every file of one command.
    run: str
    # The edit's id in the history.
    id: int
    file: Path
    # (speaker, text)
    turns: Sequence[tuple[str, str]]
    # The ids of the memories that were sent.
    used: Sequence[str]
    # What the model proposes to remember, unchecked.
    proposals: Sequence[object]
    # The instructions whose changes the author rejected.
    rejected: Sequence[str]
    # Whether the command gave one instruction for all its files.
    shares_instruction: bool
    # Whether this is the command's first file to be recorded. Only that one carries reminders.
    is_first: bool


def recall(project: Path, file: Path, instructions: Sequence[str], settings: Settings, small_model: bool) -> Recall:
    found = Recall()
    if settings.memory:
        with _noting_faults(found.notes):
            from docedit.memory import editing

            budget = min(settings.memory_budget, _SMALL_MODEL_BUDGET) if small_model else settings.memory_budget
            found.memories = {memory.id: memory.text for memory in editing.recall(project, instructions, budget)}
    return found


def inviting_proposals(briefing: Briefing, settings: Settings) -> Briefing:
    if not settings.memory:
        return briefing
    from docedit.memory.editing import PROPOSAL_SCHEMA

    return briefing.guided(prompt("memory/in-edit.md"), remember=PROPOSAL_SCHEMA)


def record_edit(project: Path, edit: EditRecord, settings: Settings) -> list[str]:
    """Returns notes for the author."""
    notes: list[str] = []
    if not settings.memory or not edit.turns:
        return notes
    with _noting_faults(notes):
        from docedit.memory import editing
        from docedit.memory.inbox import reminder

        batch = edit.run if edit.shares_instruction else ""
        waiting = editing.remember(
            project, edit.id, edit.file, edit.turns, edit.used, edit.proposals, settings.memory_confidence, batch
        )
        if edit.rejected:
            editing.note_event(project, edit.id, "rejected", "; ".join(edit.rejected))
        if waiting.proposals and edit.proposals:
            notes.append(
                f"Memories that wait for your approval: {waiting.proposals}. See them with: docedit memory review"
            )
        if edit.is_first and (line := reminder(waiting.sessions)):
            notes.append(line)
    return notes


def record_reversal(project: Path, ids: Sequence[int], event: Literal["undone", "redone"], detail: str) -> list[str]:
    """Tell memory of one undo or redo, which concerns the edits with these ids. Returns notes for the author."""
    notes: list[str] = []
    with _noting_faults(notes):
        if load_settings(project, {}).memory:
            from docedit.memory.editing import note_event

            for id in ids:
                note_event(project, id, event, detail)
    return notes


@contextmanager
def _noting_faults(notes: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        notes.append(f"Memory was skipped: {error}")
