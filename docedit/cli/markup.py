"""The commands that list markers and suggestions, and deal with them without a model."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.command import Command
from docedit.cli.terminal import join, plural, styled
from docedit.engine.workspace import Inspection, MarkerInfo, Workspace
from docedit.engine.workspace.suggestions import Decisions, Suggestion
from docedit.errors import DoceditError, UsageError, naming
from docedit.proposals.outcome import exit_status
from docedit.text.words import one_line

_LONGEST_SHOWN = 200
_CONTEXT = 40
# Each as JSON, and as lines for a person.
_Entries = Iterator[tuple[dict[str, Any], Iterator[str]]]


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True, help="Fail if any marker is left.")
@options.in_code
@options.as_json
def markers(paths: tuple[Path, ...], check: bool, **given: Any) -> None:
    """List the markers in files or folders."""

    def entries(found: Inspection) -> _Entries:
        yield from ((marker.model_dump(), _marker_lines(found.path, marker)) for marker in found.markers)
        found.check()

    _list(Command(given), paths, entries, "marker", check, "Run `docedit process` or `docedit clean`.")


@click.command()
@click.argument("file", type=options.PATH)
@options.in_code
@options.dry_run
@options.as_json
def clean(file: Path, **given: Any) -> None:
    """Remove a file's markers without carrying them out."""
    command = Command(given)
    sys.exit(command.show(command.workspace.clean(file, command.job)).exit_status)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True, help="Fail if any suggestion or comment is left.")
@options.as_json
def suggestions(paths: tuple[Path, ...], check: bool, **given: Any) -> None:
    """List the open suggestions and comments in files or folders."""
    command = Command(given)

    def entries(found: Inspection) -> _Entries:
        for suggestion in command.workspace.suggestions.of(found):
            yield suggestion.to_json(), _suggestion_lines(found.path, suggestion)
        found.document.check_suggestions(f"{found.path}: ")

    _list(command, paths, entries, "suggestion", check, "Run `docedit accept` or `docedit reject`.")


def _list(
    command: Command,
    paths: tuple[Path, ...],
    entries: Callable[[Inspection], _Entries],
    noun: str,
    check: bool,
    advice: str,
) -> None:
    """What is still open in some files. With `check`, any of it is a failure."""
    count, faulty = 0, False
    for path in options.files_in(paths):
        try:
            for fields, lines in entries(command.workspace.inspect(path, command.job)):
                count += 1
                if command.as_json:
                    terminal.say_json({"file": str(path)} | fields)
                else:
                    command.say(*lines)
        except DoceditError as error:
            faulty = True
            for fault in str(error).splitlines():
                terminal.complain(fault if str(path) in fault else f"{path}: {fault}")
    if check and count:
        terminal.complain(f"{plural(count, noun)} left. {advice}")
    elif not count and not faulty and not check and not command.as_json:
        terminal.say(f"No {noun}s.", err=True)
    sys.exit(int(faulty or (check and count > 0)))


def _verdict(verb: str) -> click.Command:
    help = (
        f"{verb.capitalize()} a file's suggestions by number, or all in files and folders.\n\n"
        "With neither numbers nor --all, go through them one by one."
    )

    @click.command(verb, help=help)
    @click.argument("arguments", nargs=-1, required=True, metavar="PATH [N]...")
    @click.option("--all", "everything", is_flag=True, help="Every suggestion and comment in these files or folders.")
    @options.dry_run
    @options.as_json
    def command(arguments: tuple[str, ...], everything: bool, **given: Any) -> None:
        _settle(arguments, verb == "accept", everything, Command(given))

    return command


accept, reject = _verdict("accept"), _verdict("reject")


def _settle(arguments: Sequence[str], accept: bool, everything: bool, command: Command) -> None:
    numbers = [int(argument) for argument in arguments[1:] if argument.isdecimal()]
    paths = tuple(Path(argument) for index, argument in enumerate(arguments) if not index or not argument.isdecimal())
    if numbers and (everything or len(paths) > 1 or paths[0].is_dir()):
        raise UsageError("Numbers count within one file. Give FILE N…, or PATH… --all.")
    if not numbers and not everything and not command.may_ask:
        raise UsageError("Give the numbers that `docedit suggestions` lists, or --all.")
    workspace, files = command.workspace, []
    for path in options.files_in(paths):
        with naming(str(path)):
            files.append(workspace.inspect(path, command.job))
        files[-1].document.check_suggestions(f"{path}: ")
    if numbers or everything:
        decisions = []
        for found in files:
            chosen = numbers or [suggestion.number for suggestion in workspace.suggestions.of(found)]
            decisions.append(Decisions(found.path, found.document, dict.fromkeys(chosen, accept)))
    else:
        decisions = _ask(workspace, files)
    outcomes = [command.show(outcome) for outcome in workspace.suggestions.settle(decisions, command.job)]
    if not outcomes:
        has_any = any(map(workspace.suggestions.of, files))
        terminal.say("No suggestion was accepted or rejected." if has_any else "No suggestions.", err=True)
    sys.exit(exit_status(outcomes))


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


def _marker_lines(path: Path, marker: MarkerInfo) -> Iterator[str]:
    waiting = styled(" (waiting)" if marker.waiting else "", fg="cyan")
    yield join(styled(f"{path}:{marker.line}: ", bold=True), one_line(marker.instruction) or "(empty)", waiting)
    yield from (f"    Q: {question}" for question in marker.questions)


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
