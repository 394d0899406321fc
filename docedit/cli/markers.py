"""Listing and removing markers."""

import sys
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.terminal import plural, styled
from docedit.errors import DoceditError
from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER
from docedit.storage.files import read_text


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True, help="Fail if any marker is left.")
@options.in_code
@options.as_json
def markers(paths: tuple[Path, ...], check: bool, in_code: bool, as_json: bool) -> None:
    """List the markers in files or folders."""
    count, faulty = 0, False
    for path in options.files_in(paths):
        try:
            raw = read_text(path)
            document = Document(raw if OPENER.search(raw) else "", path.suffix, in_code)
        except DoceditError as error:
            faults = [str(error)]
        else:
            faults = [str(unclosed) for unclosed in document.unclosed]
            count += len(document.markers)
            _list(path, document, as_json)
        for fault in faults:
            terminal.complain(fault if fault.startswith(str(path)) else f"{path}: {fault}")
        faulty |= bool(faults)
    if check and count:
        terminal.complain(f"{plural(count, 'marker')} left. Run `docedit process` or `docedit clean`.")
    elif not count and not faulty and not check and not as_json:
        terminal.say("No markers.", err=True)
    sys.exit(int(faulty or (check and count > 0)))


def _list(path: Path, document: Document, as_json: bool) -> None:
    for marker in document.markers:
        waiting, questions = marker.thread.waiting, marker.thread.unanswered
        if as_json:
            place = {"file": str(path), "line": marker.line}
            terminal.say_json(place | {"instruction": marker.instruction, "waiting": waiting, "questions": questions})
            continue
        words = " ".join(marker.instruction.split()) or "(empty)"
        terminal.say(styled(f"{path}:{marker.line}: ", bold=True), words, styled(" (waiting)" * waiting, fg="cyan"))
        for question in questions:
            terminal.say(f"    Q: {question}")


@click.command()
@click.argument("file", type=options.PATH)
@options.in_code
@options.dry_run
@options.as_json
def clean(file: Path, **given: Any) -> None:
    """Remove a file's markers without carrying them out."""
    from docedit.cli.asking import job_from
    from docedit.cli.progress import Display
    from docedit.cli.report import show_outcome
    from docedit.engine import chores

    with Display() as display:
        outcome = chores.clean(file, job_from(given, display))
        show_outcome(outcome, display, given["as_json"])
    sys.exit(outcome.exit_status)
