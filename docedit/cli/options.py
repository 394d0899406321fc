"""Options that several commands share."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from docedit.cli import terminal
from docedit.errors import DoceditError, UsageError

Function = TypeVar("Function", bound=Callable[..., Any])

# Existence is checked by the engine, whose message says what to do.
PATH = click.Path(path_type=Path, readable=False, allow_dash=True)
SETTINGS = ("model", "think", "timeout", "context", "budget", "scope", "jobs", "suggest", "strict")


def _together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(command: Function) -> Function:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def typed(argument: str) -> str:
    """An argument as UTF-8, whatever the locale."""
    return os.fsencode(argument).decode("utf-8", "replace")


def _instruction(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    if value is not None and not value.strip():
        raise click.BadParameter("it is empty. Say what to do.")
    return value and typed(value)


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object per line.")
dry_run = click.option("--dry-run", is_flag=True, help="Show the edit without writing it.")
in_code = click.option("--in-code", is_flag=True, help="Treat markers inside code as live too.")
instruction = click.option("-i", "--instruction", callback=_instruction, help="An instruction that needs no marker.")
yes = click.option("-y", "--yes", is_flag=True, help="Ask nothing at the terminal.")
review = click.option("--review", is_flag=True, help="Go through the changes one by one before writing.")
scope = click.option("--scope", type=click.Choice(["document", "section"]), help="Where changes may land.")
model = _together(
    click.option("-m", "--model", help="PROVIDER:NAME, or `local` for the embedded model."),
    click.option(
        "--think",
        type=click.Choice(["off", "low", "medium", "high"], case_sensitive=False),
        is_flag=False,
        flag_value="high",
        help="How hard the model should think. Alone, it means high.",
    ),
    click.option("--timeout", type=float, metavar="SECONDS", help="Give up on a model that is silent this long."),
)
material = _together(
    click.option(
        "-c",
        "--context",
        type=PATH,
        multiple=True,
        help="A file to send along, read-only; `-` is standard input. Repeatable.",
    ),
    click.option("--budget", type=int, metavar="TOKENS", help="Send a longer document only in parts."),
)
source = click.option(
    "--source",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="A folder or file of code to search and read, never to write. Repeatable.",
)
request = _together(material, scope, in_code, source)
reach = click.option(
    "--with", "reach", type=PATH, multiple=True, help="A file or folder that the model may read and change. Repeatable."
)
choice_of_files = _together(
    click.option("--since", metavar="REV", help="Send only files that have changed since this git revision."),
    click.option("--all-files", is_flag=True, help="Send every file, without a search for those that are concerned."),
)
token_cap = click.option(
    "--token-cap", type=click.IntRange(1), metavar="TOKENS", help="Stop before the run takes more."
)
suggest = click.option(
    "--suggest/--no-suggest", default=None, help="Write the changes as CriticMarkup, to be accepted or rejected later."
)
strict = click.option(
    "--strict/--no-strict", default=None, help="Fail on a lost or invented fact, or a newly broken link."
)
# How an edit is checked, shown and written.
writing = _together(
    click.option("--force", is_flag=True, help="Apply despite a validation error."),
    click.option("--partial", is_flag=True, help="Keep the changes that fit when others do not."),
    suggest,
    strict,
    dry_run,
    click.option("--patch", is_flag=True, help="Print a diff for `git apply`, and write nothing."),
    review,
    yes,
)


def output_format(help: str) -> Callable[[Function], Function]:
    return click.option("--format", "style", type=click.Choice(["text", "github"]), default="text", help=help)


def flags(options: dict[str, Any]) -> dict[str, object]:
    """Those of a command's options that are settings."""
    given = {name: options[name] for name in SETTINGS if name in options}
    if "context" in given:
        given["context"] = tuple(path for path in given["context"] if path != Path("-"))
    if options.get("source"):
        given["source"] = tuple(map(str, options["source"]))
    return given


def piped_context(options: dict[str, Any]) -> str | None:
    if Path("-") not in options.get("context", ()):
        return None
    text = read_standard_input()
    if not text.strip():
        raise UsageError("Standard input is empty, so `-c -` has nothing to send. Check the command before the pipe.")
    return text


def read_standard_input(echo_if_refused: bool = False) -> str:
    from docedit.storage.files import MOST_BYTES

    if sys.stdin.isatty():
        click.echo("Paste the text, then press Ctrl-D on an empty line.", err=True)
    data = sys.stdin.buffer.read(MOST_BYTES + 1)
    fault = "is over the limit of 20 MB. Split it into smaller parts."
    try:
        if len(data) <= MOST_BYTES:
            return data.decode("utf-8")
    except UnicodeDecodeError as error:
        fault = f"is not UTF-8, at byte {error.start}. Convert it to UTF-8."
    if echo_if_refused:
        sys.stdout.buffer.write(data)
        shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
    raise DoceditError(f"Standard input {fault}")


def files_in(paths: tuple[Path, ...]) -> list[Path]:
    from docedit.engine.workspace import recover
    from docedit.project import files

    name_empty_folders(paths)
    found = files.files_in(on_disk(paths))
    # A folder may hold further projects.
    return files.files_in(paths) if recover({file.parent for file in found}) else found


def name_empty_folders(paths: tuple[Path, ...]) -> None:
    from docedit.project.files import without_pages

    for note in without_pages(paths):
        terminal.say(note, err=True)


def on_disk(paths: tuple[Path, ...]) -> tuple[Path, ...]:
    if Path("-") in paths:
        raise UsageError("`-` stands for standard input, which only `docedit process -` reads, and by itself.")
    return paths
