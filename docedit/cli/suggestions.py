"""Listing, accepting and rejecting suggestions."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.command import Command
from docedit.cli.terminal import join, styled
from docedit.engine.workspace import Inspection, Workspace
from docedit.engine.workspace.suggestions import Decisions, Suggestion
from docedit.errors import DoceditError, UsageError, naming
from docedit.job import Job
from docedit.proposals.outcome import exit_status

_LONGEST_SHOWN = 200
_CONTEXT = 40
_all = click.option("--all", "everything", is_flag=True, help="Every suggestion and comment in these files or folders.")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True, help="Fail if any suggestion or comment is left.")
@options.as_json
def suggestions(paths: tuple[Path, ...], check: bool, as_json: bool) -> None:
    """List the open suggestions and comments in files or folders."""
    workspace, count, faulty = Workspace(), 0, False
    for path in options.files_in(paths):
        try:
            found = _inspect(workspace, path, Job())
            for suggestion in workspace.suggestions.of(found):
                count += 1
                if as_json:
                    terminal.say_json({"file": str(path)} | suggestion.to_json())
                    continue
                for line in _suggestion_lines(path, suggestion):
                    terminal.say(line)
            found.document.check_suggestions(f"{path}: ")
        except DoceditError as error:
            terminal.complain(str(error))
            faulty = True
    terminal.end_listing("suggestion", count, faulty, check, as_json, "Run `docedit accept` or `docedit reject`.")


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="PATH [N]...")
@_all
@options.dry_run
@options.as_json
def accept(arguments: tuple[str, ...], everything: bool, **given: Any) -> None:
    """Accept a file's suggestions by number, or all in files and folders.

    With neither numbers nor --all, go through them one by one.
    """
    _settle(arguments, True, everything, Command(given))


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="PATH [N]...")
@_all
@options.dry_run
@options.as_json
def reject(arguments: tuple[str, ...], everything: bool, **given: Any) -> None:
    """Reject a file's suggestions by number, or all in files and folders.

    With neither numbers nor --all, go through them one by one.
    """
    _settle(arguments, False, everything, Command(given))


def _settle(arguments: Sequence[str], accept: bool, everything: bool, command: Command) -> None:
    numbers = [int(argument) for argument in arguments[1:] if argument.isdecimal()]
    paths = tuple(Path(argument) for index, argument in enumerate(arguments) if not index or not argument.isdecimal())
    if numbers and (everything or len(paths) > 1 or paths[0].is_dir()):
        raise UsageError("Numbers count within one file. Give FILE N…, or PATH… --all.")
    if not numbers and not everything and (command.as_json or not command.may_ask):
        raise UsageError("Give the numbers that `docedit suggestions` lists, or --all.")
    workspace, job = command.workspace, command.job
    files = [_inspect(workspace, path, job) for path in options.files_in(paths)]
    for found in files:
        found.document.check_suggestions(f"{found.path}: ")
    if numbers or everything:
        decisions = []
        for found in files:
            chosen = numbers or [suggestion.number for suggestion in workspace.suggestions.of(found)]
            decisions.append(Decisions(found.path, found.document, dict.fromkeys(chosen, accept)))
    else:
        decisions = _ask(workspace, files)
    outcomes = [command.show(outcome) for outcome in workspace.suggestions.settle(decisions, job)]
    if not outcomes:
        terminal.say(
            "No suggestion was accepted or rejected."
            if any(map(workspace.suggestions.of, files))
            else "No suggestions.",
            err=True,
        )
    sys.exit(exit_status(outcomes))


def _inspect(workspace: Workspace, path: Path, job: Job) -> Inspection:
    with naming(str(path)):
        return workspace.inspect(path, job)


def _ask(workspace: Workspace, files: Sequence[Inspection]) -> list[Decisions]:
    decisions = []
    for found in files:
        accepted: dict[int, bool] = {}
        decisions.append(Decisions(found.path, found.document, accepted))
        for suggestion in workspace.suggestions.of(found):
            for line in ("", *_suggestion_lines(found.path, suggestion)):
                terminal.say(line)
            action = terminal.choose(["accept", "reject", "skip", "quit"])
            if action == "quit":
                return decisions
            if action != "skip":
                accepted[suggestion.number] = action == "accept"
    return decisions


def _suggestion_lines(path: Path, suggestion: Suggestion) -> Iterator[str]:
    yield join(styled(f"{path}:{suggestion.line}: ", bold=True), f"{suggestion.number}. {suggestion.kind}")
    text = suggestion.document.text
    for mark in suggestion.marks:
        old, new = _shortened(mark.old.of(text)), _shortened(mark.new.of(text))
        before = text[max(0, mark.span.start - _CONTEXT) : mark.span.start].rpartition("\n")[2].rpartition("}")[2]
        after = text[mark.span.end : mark.span.end + _CONTEXT].partition("\n")[0].partition("{")[0]
        if mark.kind == "comment":
            change = styled(f"[{old}]" if old else "", fg="yellow")
        else:
            change = join(styled(old and f"[-{old}-]", fg="red"), styled(new and f"{{+{new}+}}", fg="green"))
        yield join("    ", styled(before, dim=True), change, styled(after, dim=True))
    if suggestion.reason:
        yield styled(f"    {suggestion.reason}", fg="cyan")


def _shortened(text: str) -> str:
    text = text.replace("\n", "¶")
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN // 2]} … {text[-_LONGEST_SHOWN // 2 :]}"
