"""Everything that asks the author something at the terminal."""

from collections.abc import Sequence
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.diff import diff_lines
from docedit.cli.progress import Display
from docedit.cli.terminal import styled
from docedit.engine.job import Job
from docedit.engine.review import Decision, Step
from docedit.errors import UsageError


def job_from(given: dict[str, Any], display: Display) -> Job:
    """The job that a command's options describe."""
    if given.get("review") and (not terminal.is_interactive() or given.get("yes") or given.get("as_json")):
        raise UsageError("--review needs a terminal, and neither --yes nor --json. To only look, use --dry-run.")
    return Job(
        options.flags(given),
        given.get("instruction"),
        **{name: given.get(name, False) for name in ("dry_run", "force", "partial", "in_code")},
        on_progress=display,
        reviewer=(lambda step: _review(display, step)) if given.get("review") else None,
        confirm=(lambda before, after: _confirm(display, before, after)) if may_ask(given) else None,
    )


def may_ask(given: dict[str, Any]) -> bool:
    return terminal.is_interactive() and not given.get("yes")


def ask_answers(display: Display, questions: Sequence[str]) -> list[str]:
    display.say(styled("Answer here, or press Enter to leave a question in the file.", dim=True))
    answers = []
    for question in questions:
        display.say(styled(f"Q: {question}", fg="cyan"))
        answers.append(click.prompt("A", default="", show_default=False))
    return answers


def _confirm(display: Display, before: str, after: str) -> bool:
    display.say("", *diff_lines(before, after, terminal.has_colour(err=True)), "", err=True)
    return click.confirm("Write this edit?", default=False, err=True)


def _review(display: Display, step: Step) -> Decision:
    names = ", ".join(f"{one.operation.number} ({one.operation.op}, {one.how} match)" for one in step.changes)
    together = " These go together." * (len(step.changes) > 1)
    display.say("", styled(f"[{step.position}/{step.total}] Change {names}.{together}", bold=True))
    display.say(*diff_lines(step.before, step.after, terminal.has_colour()))
    if step.trouble:
        display.say(styled(f"That did not work, so the change is as it was. {step.trouble}", fg="yellow"))
    choices = {"a": "accept", "r": "reject"}
    choices |= {"e": "edit"} if step.editable is not None else {}
    choices |= {"s": "send back"} if step.can_send_back else {}
    spellings = {**choices, "y": "accept", "n": "reject", **{action: action for action in choices.values()}}
    menu = ", ".join(f"[{action[0]}]{action[1:]}" for action in choices.values())
    while True:
        action = spellings.get(click.prompt(menu).strip().lower())
        if action == "accept" or action == "reject":
            return Decision("accept" if action == "accept" else "reject")
        if action == "send back":
            return Decision("send back", click.prompt("Your remark"))
        if action == "edit" and (edited := _edit(display, step.editable or "")) is not None:
            return Decision("edit", edited)


def _edit(display: Display, text: str) -> str | None:
    try:
        return click.edit(text, extension=".md", require_save=False)
    except (click.ClickException, UnicodeError) as error:
        display.say(styled(f"{error}. Set EDITOR, and save as UTF-8.", fg="yellow"))
        return None
