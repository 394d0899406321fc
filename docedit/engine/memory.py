"""What memory is told of edits and undos. A fault there becomes a note, and never fails them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from docedit.assistant.context import noting_faults
from docedit.job import Job
from docedit.memory import ProjectMemory
from docedit.project.settings import load_settings
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Proposal, Transcript


def record_edit(project: Path, run: str, proposal: Proposal, outcome: Outcome, job: Job) -> Outcome:
    """Returns the outcome with what the author should know of it."""
    notes, transcript, settings = list[str](), proposal.transcript, load_settings(project, job.flags)
    if not settings.memory or not transcript or not outcome.session:
        return outcome
    if not (turns := list(_turns(proposal, transcript, outcome))):
        return outcome
    with noting_faults(notes):
        recorded = ProjectMemory(project).edits.record(
            run=run,
            edit_id=outcome.session,
            file=proposal.path,
            turns=turns,
            used=list(transcript.memories),
            proposed=proposal.reply.remember,
            confidence=settings.memory_confidence,
            shares_instruction=bool(job.instruction),
            rejected=[marker.instruction for marker in outcome.markers if marker.status == "rejected"],
        )
        if recorded.proposed:
            outcome = outcome.copy_with(noticed=recorded.proposed)
            notes.append(
                f"Memories that wait for your approval: {recorded.waiting}. See them with: docedit memory review"
            )
        if job.claim_reminder() and recorded.reminder:
            notes.append(recorded.reminder)
    return outcome.with_notes(*notes)


def record_reversal(project: Path, ids: Sequence[int], event: Literal["undone", "redone"], detail: str) -> list[str]:
    """Tell memory of one undo or redo, which concerns the edits with these ids. Returns notes for the author."""
    notes: list[str] = []
    with noting_faults(notes):
        memory = ProjectMemory(project)
        if memory.exists and load_settings(project, {}).memory:
            memory.edits.record_event(ids, event, detail)
    return notes


def _turns(proposal: Proposal, transcript: Transcript, outcome: Outcome) -> Iterator[tuple[str, str]]:
    for file in proposal.files:
        markers = {marker.number: marker for marker in file.markers}
        for task in file.tasks:
            yield "user", task.instruction
            for turn in task.turns:
                if turn.text:
                    yield ("user" if turn.speaker in ("answer", "follow-up") else "assistant"), turn.text
            marker = markers[task.number]
            if marker.status in ("asked", "answered"):
                yield "assistant", " ".join((marker.message, *marker.questions)).strip()
    for remark in transcript.remarks:
        yield "user", remark
    if outcome.summary:
        yield "assistant", "\n".join(outcome.summary)
