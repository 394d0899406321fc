"""The commands that serve another program: a browser, an editor or a coding agent."""

import json
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.errors import DoceditError


@click.command()
@click.argument("path", type=options.PATH, default=".")
@options.model
@options.request
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port on 127.0.0.1. By default a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def edit(path: Path, port: int, no_browser: bool, **given: Any) -> None:
    """Edit a file in the browser, until Ctrl-C.

    With a folder, or nothing, the project's last file opens.
    """
    import webbrowser

    from docedit.web.app import serve
    from docedit.web.launch import Launch

    def announce(address: str, single_use_address: str) -> None:
        terminal.say(address)
        terminal.say(f"The editor for {launch.project} is at that address. Press Ctrl-C to stop.", err=True)
        if not no_browser:
            # A browser that runs in the terminal would otherwise wait for a server that has not started.
            threading.Thread(target=webbrowser.open, args=(single_use_address,), daemon=True).start()

    launch = Launch(path, options.flags(given), given["in_code"])
    with suppress(KeyboardInterrupt):
        serve(launch, port, announce)
    terminal.say("Stopped.", err=True)


@click.command()
@options.model
@options.request
@options.suggest
@options.strict
@click.option("--on-save", is_flag=True, help="Carry out a buffer's markers whenever you save it.")
# Many editors add this by themselves.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def lsp(on_save: bool, **given: Any) -> None:
    """Serve an editor, over standard input and output.

    This is a language server: your editor starts it, and shows markers, suggestions and broken links as you type.
    """
    from docedit.job import Job
    from docedit.lsp.server import serve

    if terminal.is_interactive():
        terminal.say("This is a language server, for an editor to start. Press Ctrl-C to stop.", err=True)
    serve(Job(options.flags(given), in_code=given["in_code"]), on_save)


@click.command()
def mcp() -> None:
    """Serve memory and the merger to a coding agent, over standard input and output."""
    if not find_spec("mcp"):
        from docedit.agents.install.claude_code import NEEDS_EXTRA

        raise DoceditError(NEEDS_EXTRA)
    from docedit.agents.mcp.server import serve

    if sys.stdin.isatty():
        terminal.say("Waiting for an MCP client. `docedit setup claude-code` connects one; Ctrl-D ends this.", err=True)
    serve()


@click.command(hidden=True)
@click.argument("job", type=click.Choice(["session-start", "session-end", "check-edit", "catch-up"]))
def hook(job: str) -> None:
    """Run by Claude Code, with the event on standard input. It never fails."""
    try:
        event = {} if job == "catch-up" else json.loads(sys.stdin.buffer.read().strip() or "{}")
        if job == "check-edit":
            from docedit.agents.edit_hook import after_edit

            terminal.write_exactly(after_edit(event))
            return
        from docedit.agents import hooks
        from docedit.agents.mcp import reach

        if job == "catch-up":
            terminal.write_exactly(hooks.catch_up())
            return
        reach.enter(event.get("cwd") or ".")
        if job == "session-end":
            hooks.session_end(Path(event["transcript_path"]).expanduser())
        elif context := hooks.session_start():
            terminal.write_exactly(context)
    except Exception as error:
        terminal.complain(f"docedit skipped its {job} hook: {error}")
