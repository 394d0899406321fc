"""The job in two steps, through any chat window: prompt and apply."""

import sys
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.asking import job_from
from docedit.cli.progress import Display
from docedit.cli.report import provenance, show_outcome
from docedit.engine.apply import apply as apply_reply
from docedit.engine.process import STANDARD_INPUT, prompt_for
from docedit.storage.files import read_text


@click.command()
@click.argument("file", type=options.PATH)
@options.instruction
@options.request
def prompt(file: Path, **given: Any) -> None:
    """Print the request, to paste into a chat window."""
    with Display() as display:
        text, outcome = prompt_for(file, job_from(given, display))
        if text is None:
            show_outcome(outcome, display, as_json=False, err=True)
            sys.exit(outcome.exit_status)
        terminal.write_exactly(text)
        display.say(*provenance(outcome), *outcome.notes, err=True)


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("reply", type=options.PATH)
@options.scope
@options.in_code
@options.leniency
@options.dry_run
@options.review
@options.yes
@options.as_json
def apply(file: Path, reply: Path, **given: Any) -> None:
    """Apply a model's reply, from a file or with `-` from standard input."""
    with Display() as display:
        job = job_from(given, display)
        text = options.read_standard_input() if reply == STANDARD_INPUT else read_text(reply)
        outcome = apply_reply(file, text, job, reply)
        show_outcome(outcome, display, given["as_json"])
    sys.exit(outcome.exit_status)
