"""An edit's dealings with memory. A fault there is noted, and never fails the edit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from docedit.engine.outcome import Outcome
from docedit.engine.run import Proposal, Run
from docedit.harness.briefing import Briefing
from docedit.harness.request import prompt
from docedit.project.settings import load_settings

# A quarter of what a small model can read.
_SMALL_MODEL_BUDGET = 600


@contextmanager
def _noting_faults(notes: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        notes.append(f"Memory was skipped: {error}")


def recall_for(run: Run) -> None:
    if run.settings.memory:
        with _noting_faults(run.notes):
            from docedit.memory.editing import recall

            words = [task.authors_words for task in run.tasks]
            budget = run.settings.memory_budget
            if run.model and run.model.small:
                budget = min(budget, _SMALL_MODEL_BUDGET)
            run.memories = {one.id: one.text for one in recall(run.project, words, budget)}


def inviting_proposals(run: Run, briefing: Briefing) -> Briefing:
    if not run.settings.memory:
        return briefing
    from docedit.memory.editing import PROPOSAL_SCHEMA

    return briefing.guided(prompt("memory/in-edit.md"), remember=PROPOSAL_SCHEMA)


def remember(run: Run, proposal: Proposal, outcome: Outcome) -> list[str]:
    """Record a saved session. Returns notes for the author."""
    notes: list[str] = []
    if run.settings.memory and outcome.session and not run.job.dry_run and (turns := list(_turns(run, outcome))):
        with _noting_faults(notes):
            from docedit.memory import editing
            from docedit.memory.inbox import reminder

            proposals, confidence = proposal.reply.remember, run.settings.memory_confidence
            batch = run.job.shared.name if run.job.instruction else ""
            waiting = editing.remember(
                run.project, outcome.session, run.path, turns, [*run.memories], proposals, confidence, batch
            )
            if proposal.rejected:
                detail = "; ".join(marker.instruction for marker in outcome.markers if marker.status == "rejected")
                editing.note_event(run.project, outcome.session, "rejected", detail)
            if waiting.proposals and proposals:
                notes.append(
                    f"Memories that wait for your approval: {waiting.proposals}. See them with: docedit memory review"
                )
            if (line := reminder(waiting.sessions)) and run.job.shared.is_first_to("remind"):
                notes.append(line)
    return notes


def note_reversal(project: Path, session: int, event: Literal["undone", "redone"], detail: str) -> list[str]:
    notes: list[str] = []
    with _noting_faults(notes):
        if load_settings(project, {}).memory:
            from docedit.memory.editing import note_event

            note_event(project, session, event, detail)
    return notes


def _turns(run: Run, outcome: Outcome) -> Iterator[tuple[str, str]]:
    told = {marker.number: marker for marker in outcome.markers}
    for task in run.tasks:
        # The outcome has the instruction as the author wrote it, without what a review added for the model.
        yield "user", told[task.number].instruction
        for turn in task.turns:
            if turn.text:
                yield ("user" if turn.speaker in ("answer", "follow-up") else "assistant"), turn.text
        if told[task.number].status in ("asked", "answered"):
            yield "assistant", " ".join((told[task.number].message, *told[task.number].questions)).strip()
    yield from (("user", remark) for remark in run.remarks)
    if outcome.summary:
        yield "assistant", "\n".join(outcome.summary)
