"""What an edit asks of memory. A fault there becomes a note, and never fails the edit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from docedit.harness.briefing import Briefing
from docedit.harness.request import prompt
from docedit.memory import ProjectMemory
from docedit.project.settings import Settings
from docedit.text.counting import plural

# A quarter of what a small model can read.
_SMALL_MODEL_BUDGET = 600


def recall(
    project: Path, file: Path, instructions: Sequence[str], settings: Settings, small_model: bool, notes: list[str]
) -> dict[str, str]:
    """The memories to send, by id. What the author should know of them is added to `notes`."""
    if not settings.memory:
        return {}
    is_capped = small_model and settings.memory_budget > _SMALL_MODEL_BUDGET
    budget = _SMALL_MODEL_BUDGET if is_capped else settings.memory_budget
    with noting_faults(notes):
        recalled = ProjectMemory(project).edits.recall(instructions, budget, file)
        if recalled.pending:
            notes.append(
                f"Applied to this file while awaiting your approval: {plural(recalled.pending, 'preference')} that "
                "you stated here earlier. Decide with: docedit memory review"
            )
        if recalled.corrected:
            notes.append(
                f"Memory {', '.join(recalled.corrected)} went with your correction of it, which awaits your approval. "
                "Decide with: docedit memory review"
            )
        if recalled.left_out:
            limit = "that a small model is given" if is_capped else "of the memory_budget setting"
            notes.append(f"Memory left out {plural(recalled.left_out, 'fact')}, to fit the {budget:,} tokens {limit}.")
        return dict(recalled.notes)
    return {}


def inviting_proposals(briefing: Briefing) -> Briefing:
    from docedit.memory.edits import Edits

    return briefing.guided(prompt("memory/in-edit.md"), remember=Edits.PROPOSAL_SCHEMA)


@contextmanager
def noting_faults(notes: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        notes.append(f"Memory was skipped: {error}")
