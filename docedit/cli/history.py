"""Undo, redo, and reading and pruning the log."""

from collections.abc import Callable
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.report import edit_lines, outcome_lines, relative_name, reversal_lines
from docedit.cli.terminal import plural, say, styled
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.history import Histories, Reversal, UnconfirmedRenameError
from docedit.errors import DoceditError, UsageError
from docedit.proposals.diff import diff_json

_Reversing = Callable[[Histories], tuple[list[Reversal], list[str]]]

_ID = click.IntRange(1, 2**62)
_project = click.option(
    "--file", type=options.PATH, default=".", help="A file of the project, if not the working folder's."
)
_renamed_from = click.option(
    "--renamed-from", type=options.PATH, metavar="OLD", help="The file's earlier name, if its history did not follow."
)


@click.command()
@click.argument("path", type=options.PATH)
@click.option("--id", type=_ID, help="An earlier edit, as `docedit log` numbers it.")
@click.option("--change", type=_ID, help="Only this change of the edit.")
@click.option("--partial", is_flag=True, help="Pass over the changes or files where your typing is in the way.")
@_renamed_from
@options.as_json
def undo(
    path: Path, id: int | None, change: int | None, partial: bool, renamed_from: Path | None, as_json: bool
) -> None:
    """Take back a file's last edit, or a folder's last run, keeping what was typed since."""
    _reverse(path, renamed_from, as_json, lambda history: history.undo(path, id, [change] if change else [], partial))


@click.command()
@click.argument("path", type=options.PATH)
@click.option("--id", type=_ID, help="An earlier edit that is undone, as `docedit log` numbers it.")
@_renamed_from
@options.as_json
def redo(path: Path, id: int | None, renamed_from: Path | None, as_json: bool) -> None:
    """Bring back what was last undone in a file or a folder."""
    _reverse(path, renamed_from, as_json, lambda history: history.redo(path, id))


def _reverse(path: Path, renamed_from: Path | None, as_json: bool, reverse: _Reversing) -> None:
    history = Workspace().history
    if renamed_from:
        history.confirm_rename(renamed_from, path)
    while True:
        try:
            reversals, notes = reverse(history)
            break
        except UnconfirmedRenameError as question:
            old, new = question.rename
            if as_json or not terminal.is_interactive():
                raise
            say(f"{relative_name(old)} is gone, and {relative_name(new)} looks like it.", err=True)
            if not click.confirm("Is it the same file, renamed?", default=False, err=True):
                raise DoceditError("Nothing was changed. To undo an edit of another file, name that file.") from None
            history.confirm_rename(old, new)
    for reversal in reversals:
        if as_json:
            terminal.say_json(reversal.to_report())
            continue
        say(styled(f"{relative_name(reversal.file)}: {reversal.headline}", bold=True))
        for line in reversal_lines(reversal.edits, reversal.session):
            say(line)
    if all(reversal.status == "undone" and not reversal.session for reversal in reversals):
        notes.append("Nothing is recorded, so the undo is not used up. --id names an earlier edit.")
    for note in notes:
        say(note, err=True)


@click.command()
@click.argument("path", type=options.PATH)
@options.as_json
def log(path: Path, as_json: bool) -> None:
    """List what was done to a file or in a folder, newest first."""
    entries = Workspace().history.log(path)
    if not entries and not path.exists():
        raise DoceditError(f"{path} is not a file, and has no history. Check the name.")
    if not entries:
        say(f"{path} has no history yet.", err=True)
    for logged in entries:
        entry = logged.entry
        if as_json:
            terminal.say_json(logged.to_json())
            continue
        files = ""
        if path.is_dir() or len(entry.paths) > 1:
            # An instruction over a folder is logged for that folder too.
            first, *others = [path for path in entry.paths if not path.is_dir()] or entry.paths
            files = relative_name(first) + (f" and {len(others)} more: " if others else ": ")
        when = f"{entry.time.astimezone():%Y-%m-%d %H:%M}"
        say(styled(f"{entry.id:>4}", bold=True), f"  {when}  {entry.kind:<8} {logged.state:<14} {files}{logged.gist}")


@click.command()
@click.argument("which", metavar="[ID]", required=False)
@click.option("--raw", is_flag=True, help="Print the model's replies as they came.")
@click.option("--losses", is_flag=True, help="Add up what the edits dropped. ID may then be a file or a folder.")
@click.option("--since", type=_ID, metavar="ID", help="With --losses, start at this edit.")
@_project
@options.as_json
def show(which: str | None, raw: bool, losses: bool, since: int | None, file: Path, as_json: bool) -> None:
    """Show one entry of the log, by default the latest."""
    if losses and which and not which.isdecimal():
        file, which = Path(which), None
    if which and not (which.isdecimal() and 0 < len(which.lstrip("0")) < 19):
        raise UsageError(f"{which} is no entry's number. `docedit log FILE` lists them.")
    id = int(which) if which else None
    if losses:
        _show_losses(file, since, id, as_json)
        return
    if since:
        raise UsageError("--since goes with --losses.")
    logged = Workspace().history.entry(file, id)
    entry, session = logged.entry, logged.session
    edits = tuple(filter(None, logged.edits))
    outcome = logged.outcome and logged.outcome.copy_with(file=relative_name(entry.paths[0]), edits=edits)
    if as_json:
        more = {"outcome": outcome and outcome.to_report(), "diff": diff_json(logged.edits)}
        said = {"questions": session.questions} | ({"replies": session.replies} if raw else {})
        terminal.say_json(logged.to_json() | more | said)
    elif raw:
        terminal.write_exactly("".join(reply.removesuffix("\n") + "\n" for reply in session.replies))
    else:
        say(f"Entry {entry.id}, {entry.time.astimezone():%Y-%m-%d %H:%M}: {entry.kind}, {logged.state}")
        diff = list(edit_lines(logged.edits, terminal.has_colour()))
        for line in outcome_lines(outcome, diff) if outcome else (logged.gist, *diff):
            say(line)
        for question, answer in session.questions:
            if answer:
                say(f"  Q: {question}\n  A: {answer}")


def _show_losses(path: Path, first: int | None, last: int | None, as_json: bool) -> None:
    if not path.exists() and not Workspace().history.log(path):
        raise DoceditError(f"{path} is not a file, and has no history. Check the name.")
    findings = Workspace().history.losses(path, first, last)
    for id, finding in findings:
        if as_json:
            terminal.say_json(finding.to_json() | {"id": id})
        else:
            say(styled(f"{relative_name(Path(finding.file))}, edit {id}: ", bold=True), finding.message)
    if not findings and not as_json:
        say("No edit has dropped a fact unasked that is still missing.", err=True)


@click.command()
@click.option("--older-than", type=click.FloatRange(min=0), metavar="DAYS", help="Forget runs older than this.")
@click.option("--keep", type=click.IntRange(0, 2**62), metavar="N", help="Keep each file's last N runs.")
@_project
def prune(older_than: float | None, keep: int | None, file: Path) -> None:
    """Forget old runs. They can no longer be undone."""
    pruned = Workspace().history.prune(file, older_than, keep)
    say(f"Forgot {plural(pruned.entries, 'record')} and freed {pruned.freed_bytes / 1000:,.0f} KB.")
