"""Commands about docedit itself: its settings, and shell completion."""

from pathlib import Path

import click
from click.shell_completion import get_completion_class

from docedit.cli import options, terminal
from docedit.cli.terminal import styled
from docedit.project.folder import PROJECT_FOLDER, find_project, user_folder
from docedit.project.settings import load_settings


@click.command()
@click.argument("path", type=options.PATH, default=".")
@options.as_json
def config(path: Path, as_json: bool) -> None:
    """Show each setting, and where it came from."""
    project = find_project(path)
    settings = load_settings(project, {})
    values = {key: getattr(settings, key) for key in settings.origins}
    values["context"] = [str(file) for file in settings.context]
    # A command's arguments may hold a key.
    if settings.model.startswith("command:"):
        program, *arguments = settings.model.split()
        values["model"] = program + " …" * bool(arguments)
    if as_json:
        terminal.say_json({key: {"value": value, "origin": settings.origins[key]} for key, value in values.items()})
        return
    for key, value in values.items():
        shown = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
        terminal.say(f"{key:<18} {shown or '(unset)':<30} ", styled(settings.origins[key], dim=True))
    terminal.say(f"\nuser file:    {user_folder() / 'config.toml'}")
    terminal.say(f"project file: {project / PROJECT_FOLDER / 'config.toml'}")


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
