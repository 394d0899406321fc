"""What an edit asks of memory and tells it. A fault there becomes a note, and never fails the edit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from docedit.harness.briefing import BaseBriefing
from docedit.harness.request import prompt
from docedit.memory import Memory
from docedit.project.settings import Settings, load_settings
from docedit.text.counting import plural

Briefing = TypeVar("Briefing", bound=BaseBriefing)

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
    if not settings.memory:
        return found
    is_capped = small_model and settings.memory_budget > _SMALL_MODEL_BUDGET
    budget = _SMALL_MODEL_BUDGET if is_capped else settings.memory_budget
    with _noting_faults(found.notes):
        recalled = Memory(project).edits.recall(instructions, budget, file)
        found.memories = dict(recalled.notes)
        if recalled.pending:
            found.notes.append(
                f"Applied to this file while awaiting your approval: {plural(recalled.pending, 'preference')} that "
                "you stated here earlier. Decide with: docedit memory review"
            )
        if recalled.corrected:
            found.notes.append(
                f"Memory {', '.join(recalled.corrected)} went with your correction of it, which awaits your approval. "
                "Decide with: docedit memory review"
            )
        if recalled.left_out:
            limit = "that a small model is given" if is_capped else "of the memory_budget setting"
            found.notes.append(
                f"Memory left out {plural(recalled.left_out, 'fact')}, to fit the {budget:,} tokens {limit}."
            )
    return found


def inviting_proposals(briefing: Briefing, settings: Settings) -> Briefing:
    if not settings.memory:
        return briefing
    from docedit.memory.api.edits import Edits

    return briefing.guided(prompt("memory/in-edit.md"), remember=Edits.PROPOSAL_SCHEMA)


def record_edit(project: Path, edit: EditRecord, settings: Settings) -> list[str]:
    """Returns notes for the author."""
    notes: list[str] = []
    if not settings.memory or not edit.turns:
        return notes
    with _noting_faults(notes):
        recorded = Memory(project).edits.record(
            run=edit.run,
            edit_id=edit.id,
            file=edit.file,
            turns=edit.turns,
            used=edit.used,
            proposed=edit.proposals,
            confidence=settings.memory_confidence,
            shares_instruction=edit.shares_instruction,
            rejected=edit.rejected,
        )
        if recorded.proposed:
            notes.append(
                f"Memories that wait for your approval: {recorded.waiting}. See them with: docedit memory review"
            )
        if edit.is_first and recorded.reminder:
            notes.append(recorded.reminder)
    return notes


def record_reversal(project: Path, ids: Sequence[int], event: Literal["undone", "redone"], detail: str) -> list[str]:
    """Tell memory of one undo or redo, which concerns the edits with these ids. Returns notes for the author."""
    notes: list[str] = []
    with _noting_faults(notes):
        memory = Memory(project)
        if memory.exists and load_settings(project, {}).memory:
            memory.edits.record_event(ids, event, detail)
    return notes


@contextmanager
def _noting_faults(notes: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        notes.append(f"Memory was skipped: {error}")
