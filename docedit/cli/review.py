"""Asks the author at the terminal which of a proposal's changes to keep."""

from collections.abc import Iterator
from typing import NamedTuple

import click

from docedit.cli import terminal
from docedit.cli.progress import Display
from docedit.cli.report import diff_lines, edit_lines
from docedit.cli.terminal import styled
from docedit.engine.changes import ChangeGroup
from docedit.engine.job import Job
from docedit.engine.losses import losses_of
from docedit.engine.proposal import FileProposal, Proposal
from docedit.engine.workspace import Workspace


class _Step(NamedTuple):
    file: FileProposal
    group: ChangeGroup

    @property
    def identity(self) -> object:
        """The same for an equal change in a later round, so that the author is not asked about it twice."""
        return self.file.edit.path, self.group.edits


def confirm_small_edit(display: Display, proposal: Proposal) -> Proposal:
    if not proposal.needs_review:
        return proposal
    display.say("", *edit_lines(proposal.edits, terminal.has_colour(err=True)), "", err=True)
    display.say(*_loss_lines(proposal, proposal.numbers), err=True)
    return proposal.select(proposal.numbers if click.confirm("Write this edit?", default=False, err=True) else ())


def review(workspace: Workspace, job: Job, display: Display, proposal: Proposal) -> Proposal:
    accepted: dict[object, bool] = {}
    while True:
        steps = [_Step(file, group) for file in proposal.files for group in file.groups]
        step = next((step for step in steps if step.identity not in accepted), None)
        if step is None:
            return proposal.select(
                {number for step in steps if accepted[step.identity] for number in step.group.numbers}
            )
        display.say("", *_step_lines(step, steps.index(step) + 1, len(steps)))
        display.say(*_loss_lines(proposal, step.group.numbers))
        editable = step.file.editable_text(step.group)
        action = _ask_action(can_edit=editable is not None, can_send_back=proposal.kind == "process")
        if action in ("accept", "reject"):
            accepted[step.identity] = action == "accept"
            continue
        if action == "send back":
            revised = workspace.revise(proposal, step.group.numbers, click.prompt("Your remark"), job)
        elif (text := _edit(display, editable or "")) is not None:
            revised = proposal.amend(step.group.numbers[0], text)
        else:
            continue
        if revised.error or revised.refused:
            trouble = revised.error or "\n".join(map(str, revised.outcome().problems))
            display.say(styled(f"That did not work, so the change is as it was. {trouble}", fg="yellow"))
        else:
            proposal = revised


def _loss_lines(proposal: Proposal, numbers: tuple[int, ...]) -> Iterator[str]:
    for loss in losses_of(proposal.files):
        if not set(loss.changes).isdisjoint(numbers):
            yield styled(f"Warning: {loss.message}.", fg="yellow")


def _step_lines(step: _Step, position: int, total: int) -> Iterator[str]:
    names = "; ".join(map(str, step.group.changes))
    together = " These go together." if len(step.group.changes) > 1 else ""
    yield styled(f"[{position}/{total}] {names}.{together}", bold=True)
    text = step.file.document.text
    yield from diff_lines(text, step.group.edits.apply(text), terminal.has_colour())


def _ask_action(can_edit: bool, can_send_back: bool) -> str:
    actions = ["accept", "reject"]
    if can_edit:
        actions.append("edit")
    if can_send_back:
        actions.append("send back")
    spellings = {"y": "accept", "n": "reject"} | {word: action for action in actions for word in (action, action[0])}
    menu = ", ".join(f"[{action[0]}]{action[1:]}" for action in actions)
    while True:
        if action := spellings.get(click.prompt(menu).strip().lower()):
            return action


def _edit(display: Display, text: str) -> str | None:
    try:
        return click.edit(text, extension=".md", require_save=False)
    except (click.ClickException, UnicodeError) as error:
        display.say(styled(f"{error}. Set EDITOR, and save as UTF-8.", fg="yellow"))
        return None
