"""Asks the author at the terminal which of a proposal's changes to keep."""

from collections.abc import Iterator

import click

from docedit.checks.diagnostic import told_once
from docedit.cli import terminal
from docedit.cli.progress import Display
from docedit.cli.report import diff_lines, edit_lines, relative_name
from docedit.cli.terminal import styled
from docedit.engine.workspace import Workspace
from docedit.job import Job
from docedit.proposals.changes import Step
from docedit.proposals.losses import losses_of
from docedit.proposals.proposal import Proposal


def confirm(display: Display, proposal: Proposal) -> Proposal:
    """A small model's edit, and one that deletes a file, is written only if the author says so."""
    deleted = [relative_name(edit.path) for edit in proposal.edits if edit.new_path is None]
    if not proposal.needs_review and not deleted:
        return proposal
    display.say("", *edit_lines(proposal.edits, terminal.has_colour(err=True)), "", err=True)
    display.say(*_loss_lines(proposal, proposal.numbers), err=True)
    question = terminal.safe(f"Delete {', '.join(deleted)}, and write this edit?") if deleted else "Write this edit?"
    return proposal.select(proposal.numbers if click.confirm(question, default=False, err=True) else ())


def review(workspace: Workspace, job: Job, display: Display, proposal: Proposal) -> Proposal:
    accepted: dict[object, bool] = {}
    steps, linked = proposal.steps(), workspace.links.followed(proposal)
    while True:
        step = next((step for step in steps if _identity(step) not in accepted), None)
        if step is None:
            return proposal.select({number for step in steps if accepted[_identity(step)] for number in step.numbers})
        display.say("", *_step_lines(step, steps.index(step) + 1, len(steps), linked))
        display.say(*_loss_lines(proposal, step.numbers))
        editable = proposal.editable_text(step)
        actions = ["accept", "reject"]
        if editable is not None:
            actions.append("edit")
        if proposal.kind == "process":
            actions.append("send back")
        action = terminal.choose(actions)
        if action in ("accept", "reject"):
            accepted[_identity(step)] = action == "accept"
            continue
        if action == "send back":
            revised = workspace.revise(proposal, step.numbers, click.prompt("Your remark"), job)
        elif (text := _edit(display, editable or "")) is not None:
            revised = proposal.amend(step.numbers[0], text)
        else:
            continue
        if revised.error or revised.refused:
            trouble = revised.error or "\n".join(map(str, revised.outcome().problems))
            display.say(styled(f"That did not work, so the change is as it was. {trouble}", fg="yellow"))
        else:
            proposal, steps, linked = revised, revised.steps(), workspace.links.followed(revised)


def _loss_lines(proposal: Proposal, numbers: tuple[int, ...]) -> Iterator[str]:
    for loss in told_once(losses_of(proposal)):
        if not set(loss.changes).isdisjoint(numbers):
            yield styled(f"Warning: {loss.message}.", fg="yellow")


def _identity(step: Step) -> object:
    """The same for an equal change in a later round, so that the author is not asked about it twice."""
    return tuple((edit.old_path, edit.new_path, edit.changes) for edit in step.edits)


def _step_lines(step: Step, position: int, total: int, linked: Proposal) -> Iterator[str]:
    together = " These go together." if len(step.changes) > 1 else ""
    yield styled(f"[{position}/{total}] {'; '.join(map(str, step.changes))}.{together}", bold=True)
    yield from edit_lines(step.edits, terminal.has_colour())
    own = {edit.path for edit in step.edits}
    for edit in linked.edits:
        if edit.path not in own and (revert := edit.reverts.get(step.numbers[0])):
            yield styled(f"Links follow in {relative_name(edit.path)}", bold=True)
            yield from diff_lines(revert.apply(edit.after), edit.after, terminal.has_colour())


def _edit(display: Display, text: str) -> str | None:
    try:
        return click.edit(text, extension=".md", require_save=False)
    except (click.ClickException, UnicodeError) as error:
        display.say(styled(f"{error}. Set EDITOR, and save as UTF-8.", fg="yellow"))
        return None
