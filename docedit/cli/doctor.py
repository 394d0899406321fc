"""The command that checks the chosen model."""

import sys
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.terminal import styled

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@options.model
@options.as_json
def doctor(as_json: bool, **given: Any) -> None:
    """Check the model with one tiny edit, and name the cause of a failure."""
    from docedit.cli.progress import Display
    from docedit.engine.doctor import check_model
    from docedit.job import Event, Job
    from docedit.models.base import Progress

    def show(event: Event) -> None:
        if isinstance(event, Progress):
            display(event)

    with Display() as display:
        findings, exit_status = check_model(Path(), Job(options.flags(given), on_event=show))
    if as_json:
        terminal.say_json({"ok": not exit_status, "checks": [finding._asdict() for finding in findings]})
    else:
        for subject, status, message in findings:
            terminal.say(styled(f"{status:<8}", fg=_COLOURS[status]), f"{subject:<16}", message)
    sys.exit(exit_status)
