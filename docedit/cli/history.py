"""Undo, redo, and reading and pruning the log."""

from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.diff import diff_json, diff_lines
from docedit.cli.report import outcome_lines, shell_word
from docedit.cli.terminal import plural, say, styled
from docedit.engine import reversal
from docedit.engine.logged import gist, outcome_of, state_of, subject
from docedit.errors import DoceditError, UsageError
from docedit.history.records import Entry, Reversal
from docedit.history.store import History
from docedit.project.folder import find_project

_ID = click.IntRange(1, 2**62)
_project = click.option(
    "--file", type=options.PATH, default=".", help="A file of the project, if not the working folder's."
)


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--id", type=_ID, help="An earlier edit, as `docedit log` numbers it.")
@click.option("--change", type=_ID, help="Only this change of the edit.")
@options.as_json
def undo(file: Path, id: int | None, change: int | None, as_json: bool) -> None:
    """Take back an edit, keeping what was typed since."""
    _show_reversal(file, "undone", *reversal.undo(file, id, change), as_json)


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--id", type=_ID, help="An earlier edit that is undone, as `docedit log` numbers it.")
@options.as_json
def redo(file: Path, id: int | None, as_json: bool) -> None:
    """Bring back what was last undone."""
    _show_reversal(file, "redone", *reversal.redo(file, id), as_json)


def _show_reversal(file: Path, verb: str, done: Reversal, notes: list[str], as_json: bool) -> None:
    for note in notes:
        say(note, err=True)
    if as_json:
        diff = diff_json(done.before, done.after)
        facts = {"session": done.id, "target": done.target, "changes": done.changes, "diff": diff}
        terminal.say_json({"file": str(file), "status": verb, "written": done.written} | facts)
        return
    already = "" if done.written else "; the file already read that way, and is untouched"
    say(styled(f"{file}: {subject(done.target, done.changes)} {verb}{already}", bold=True))
    for line in diff_lines(done.before, done.after, terminal.has_colour()):
        say(line)


@click.command()
@click.argument("file", type=options.PATH)
@options.as_json
def log(file: Path, as_json: bool) -> None:
    """List a file's runs, newest first."""
    entries = History(find_project(file)).log(file)
    if not entries and not file.is_file():
        raise DoceditError(f"{file} is not a file, and has no history. Check the name.")
    if not entries:
        say(f"{file} has no history yet.", err=True)
    for entry in entries:
        if as_json:
            terminal.say_json(_facts(entry))
        else:
            when = f"{entry.time.astimezone():%Y-%m-%d %H:%M}"
            say(styled(f"{entry.id:>4}", bold=True), f"  {when}  {entry.kind:<8} {state_of(entry):<14} {gist(entry)}")


def _facts(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "file": str(entry.path),
        "time": entry.time.isoformat(),
        "kind": entry.kind,
        "state": entry.state,
        "target": entry.target,
        "model": entry.session.model if entry.session else None,
        "instructions": entry.session.instructions if entry.session else (),
    }


@click.command()
@click.argument("id", type=_ID, required=False)
@click.option("--raw", is_flag=True, help="Print the model's replies as they came.")
@_project
@options.as_json
def show(id: int | None, raw: bool, file: Path, as_json: bool) -> None:
    """Show one run, by default the latest."""
    history = History(find_project(file))
    entry = history.latest() if id is None else history.get(id)
    if entry is None:
        raise DoceditError("This project has no history yet. From another folder, name one of its files with --file.")
    session = entry.session
    replies = session.replies if session else ()
    outcome = outcome_of(entry, shell_word(str(entry.path)))
    if as_json:
        diff = diff_json(entry.before, entry.after)
        more = {
            "outcome": outcome and outcome.to_data(),
            "diff": diff,
            "questions": session.questions if session else (),
        }
        terminal.say_json(_facts(entry) | more | ({"replies": replies} if raw else {}))
    elif raw:
        terminal.write_exactly("".join(reply.removesuffix("\n") + "\n" for reply in replies))
    else:
        say(f"Entry {entry.id}, {entry.time.astimezone():%Y-%m-%d %H:%M}: {entry.kind}, {state_of(entry)}")
        lines = list[str](diff_lines(entry.before, entry.after, terminal.has_colour()))
        for line in outcome_lines(outcome, lines) if outcome else (gist(entry), *lines):
            say(line)
        for question, answer in session.questions if session else ():
            if answer:
                say(f"  Q: {question}\n  A: {answer}")


@click.command()
@click.option("--older-than", type=click.FloatRange(min=0), metavar="DAYS", help="Forget runs older than this.")
@click.option("--keep", type=click.IntRange(0, 2**62), metavar="N", help="Keep each file's last N runs.")
@_project
def prune(older_than: float | None, keep: int | None, file: Path) -> None:
    """Forget old runs. They can no longer be undone."""
    if older_than is None and keep is None:
        raise UsageError("Say what to forget, with --older-than DAYS, --keep N or both.")
    pruned = History(find_project(file)).prune(older_than, keep)
    say(f"Forgot {plural(pruned.entries, 'record')} and freed {pruned.freed_bytes / 1000:,.0f} KB.")
