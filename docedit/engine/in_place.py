"""Reviewing a logged edit in the text as it now stands, whether it was written or only proposed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from docedit.engine import reversal
from docedit.engine.apply import apply_saved, saved_proposal
from docedit.engine.job import Job
from docedit.engine.logged import outcome_of
from docedit.engine.outcome import Outcome
from docedit.engine.review import Decision, Step
from docedit.history.store import History
from docedit.markdown.markers import candidates
from docedit.markdown.tidy import removal
from docedit.merger.rebase import Rebase
from docedit.project.folder import find_project
from docedit.text.changeset import ChangeSet, Edit

Numbers = tuple[int, ...]


class Changes(NamedTuple):
    """An edit's changes over `text`, by the numbers that stand or fall together.

    Each leads to the other side: back, for a written edit, and forward for a proposed one.
    """

    text: str
    groups: dict[Numbers, ChangeSet]

    def placed_in(self, text: str) -> dict[Numbers, list[Edit]]:
        """The groups over a later, plain text. One that the author has typed over is theirs, and is left out."""
        typing = Rebase(self.text, text)
        placed = {numbers: _without_markers(typing.locate(edits)) for numbers, edits in self.groups.items()}
        return {numbers: edits for numbers, edits in placed.items() if edits}


def written_changes(path: Path, id: int) -> Changes:
    back = History(find_project(path)).way_back(id)
    groups: dict[ChangeSet, Numbers] = {}
    for number, revert in back.reverts.items():
        if revert:
            groups[revert] = (*groups.get(revert, ()), number)
    return Changes(back.after, {numbers: revert for revert, numbers in groups.items()})


def proposed_changes(path: Path, id: int, job: Job) -> Changes:
    run, proposal = saved_proposal(path, id, job)
    return Changes(run.document.text, {tuple(sorted(one.group)): one.changes for one in proposal.merged.applied})


def reject_written(path: Path, id: int, numbers: Sequence[int]) -> list[str]:
    """Take back some changes of an edit. Returns notes for the author."""
    entry = History(find_project(path)).get(id)
    outcome = outcome_of(entry, str(path))
    # The model's questions and replies were written with the changes, and are not rejected with them.
    spoke = outcome and any(marker.status in ("asked", "answered") for marker in outcome.markers)
    whole = not spoke and {*numbers, *entry.undone_changes} >= set(entry.changes)
    return reversal.undo(path, id, None if whole else numbers)[1]


def write_accepted(path: Path, id: int, accepted: Sequence[int], job: Job) -> Outcome:
    """Write these changes of a proposal, and reject the rest."""

    def verdict(step: Step) -> Decision:
        return Decision("accept" if all(one.operation.number in accepted for one in step.changes) else "reject")

    return apply_saved(path, id, replace(job, reviewer=verdict, hold_small=False))


def _without_markers(edits: list[Edit]) -> list[Edit]:
    """That a marker went is no news, and would bury a small change beside it."""
    tidied = (
        edit._replace(
            text=removal(edit.text, [one.span for one in candidates(edit.text) if one.closed]).apply(edit.text)
        )
        for edit in edits
    )
    return [
        new for old, new in zip(edits, tidied, strict=True) if new == old or new.start < new.end or new.text.strip()
    ]
