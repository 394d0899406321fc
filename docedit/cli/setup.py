"""Commands about docedit itself: its settings, its model, shell completion, and its place in other programs."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import get_completion_class

from docedit.cli import options, terminal
from docedit.cli.terminal import styled
from docedit.errors import DoceditError, UsageError
from docedit.project.folder import PROJECT_FOLDER, find_project, user_folder
from docedit.project.guides import guides_for
from docedit.project.settings import load_settings

if TYPE_CHECKING:
    from docedit.agents.install.plan import ConfigChange, ConfigPlan

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@click.argument("path", type=options.PATH, default=".")
@options.as_json
def config(path: Path, as_json: bool) -> None:
    """Show each setting, and where it came from."""
    project = find_project(path)
    settings = load_settings(project, {})
    values = {key: getattr(settings, key) for key in settings.origins}
    values["source"] = list(settings.source)
    values["context"] = [str(file) for file in settings.context]
    values["guides"] = [guide.name for guide in guides_for(project, [path], settings)]
    # A command's arguments may hold a key.
    if settings.model.startswith("command:"):
        program, *arguments = settings.model.split()
        values["model"] = f"{program} …" if arguments else program
    if as_json:
        terminal.say_json({key: {"value": value, "origin": settings.origins[key]} for key, value in values.items()})
        return
    values["model_rejects"] = [f"{name} ({', '.join(extras)})" for name, extras in settings.model_rejects.items()]
    values["terms"] = [f"{avoided} → {written}" for avoided, written in settings.terms.items()]
    for key, value in values.items():
        shown = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
        terminal.say(f"{key:<18} {shown or '(unset)':<30} ", styled(settings.origins[key], dim=True))
    terminal.say(f"\nuser file:    {user_folder() / 'config.toml'}")
    terminal.say(f"project file: {project / PROJECT_FOLDER / 'config.toml'}")


@click.command()
@options.model
@options.as_json
def doctor(as_json: bool, **given: Any) -> None:
    """Check the model with one tiny edit, and name the cause of a failure."""
    from docedit.cli.command import Command
    from docedit.engine.doctor import check_model

    with Command(given) as command:
        findings, exit_status = check_model(Path(), command.job)
    if as_json:
        terminal.say_json({"ok": not exit_status, "checks": [finding._asdict() for finding in findings]})
    else:
        for subject, status, message in findings:
            terminal.say(styled(f"{status:<8}", fg=_COLOURS[status]), f"{subject:<16}", message)
    sys.exit(exit_status)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    For bash, add this to ~/.bashrc: eval "$(docedit completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    terminal.say(completer(ctx.find_root().command, {}, "docedit", "_DOCEDIT_COMPLETE").source())


def consent_options(command: options.Function) -> options.Function:
    remove = click.option("--remove", is_flag=True, help="Take it out again.")
    return remove(click.option("-y", "--yes", is_flag=True, help="Make the changes without asking.")(command))


@click.group()
def setup() -> None:
    """Connect docedit to a coding agent."""


@setup.command("claude-code")
@click.option(
    "--check-edits/--no-check-edits",
    default=None,
    help="Add a hook that tells the agent what its own edits of Markdown broke.",
)
@consent_options
def claude_code(check_edits: bool | None, remove: bool, yes: bool) -> None:
    """Give Claude Code docedit's memory, hooks, commands and MCP server."""
    from docedit.agents.install.claude_code import plan

    start = "Start Claude Code anew. `docedit memory init`, or /docedit-new there, gives a project a memory."
    done = "docedit is removed from Claude Code. Your memories stay." if remove else f"Done. {start}"
    offer(lambda remove: plan(remove, check_edits), remove, yes, done)


def offer(planned: Callable[[bool], "ConfigPlan"], remove: bool, yes: bool, done: str) -> None:
    """Show the changes, and make them if the user agrees."""
    changes, notes = planned(remove)
    for change in changes:
        _show(change)
    for note in notes:
        terminal.say(styled(note, fg="yellow"), err=True)
    if not changes:
        terminal.say("Nothing to remove." if remove else "Already set up. Nothing to change.")
        return
    if not yes:
        if not terminal.is_interactive():
            raise UsageError("Nothing was changed. To make these changes, run this in a terminal or add --yes.")
        if not click.confirm("Make these changes?", default=False):
            terminal.say("Nothing was changed.")
            return
        # The files may have been saved while the question stood; a running Claude Code does so all the time.
        shown, changes = changes, planned(remove).changes
        if [(change.old, change.new) for change in shown] != [(change.old, change.new) for change in changes]:
            raise DoceditError("Nothing was changed, since what was shown is no longer what would change. Run again.")
    for change in changes:
        change.make()
    terminal.say(done)


def _show(change: "ConfigChange") -> None:
    from difflib import unified_diff

    terminal.say(styled(change.place, bold=True))
    # Its first three lines are headers.
    for line in list(unified_diff(change.old.splitlines(), change.new.splitlines(), lineterm=""))[3:]:
        colour = {"+": "green", "-": "red"}.get(line[0])
        terminal.say(styled("  ⋮" if line[0] == "@" else f"{line[0]} {line[1:]}", fg=colour))
    terminal.say("")
