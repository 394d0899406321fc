"""A run, in the terms that memory takes."""

from collections.abc import Iterator

from docedit.engine import memory
from docedit.engine.outcome import Outcome
from docedit.engine.run import Proposal, Run


def recall_for(run: Run) -> None:
    words = [task.authors_words for task in run.tasks]
    found = memory.recall(run.project, run.path, words, run.settings, bool(run.model and run.model.small))
    run.memories = found.memories
    run.notes += found.notes


def remember(run: Run, proposal: Proposal, outcome: Outcome) -> list[str]:
    if not outcome.session or run.job.dry_run:
        return []
    edit = memory.EditRecord(
        run=run.job.shared.name,
        id=outcome.session,
        file=run.path,
        turns=list(_turns(run, outcome)),
        used=list(run.memories),
        proposals=proposal.reply.remember,
        rejected=[marker.instruction for marker in outcome.markers if marker.status == "rejected"],
        shares_instruction=bool(run.job.instruction),
        is_first=run.job.shared.is_first_to("remind"),
    )
    return memory.record_edit(run.project, edit, run.settings)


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
