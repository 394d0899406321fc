"""Commands that a coding agent runs: the MCP server and the session hooks."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from docedit.cli import terminal
from docedit.errors import DoceditError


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
@click.argument("job", type=click.Choice(["session-start", "session-end", "catch-up"]))
def hook(job: str) -> None:
    """Run by Claude Code, with the event on standard input. It never fails."""
    try:
        from docedit.agents import hooks
        from docedit.agents.mcp import reach

        if job == "catch-up":
            terminal.write_exactly(hooks.catch_up())
            return
        event = json.loads(sys.stdin.buffer.read().strip() or "{}")
        reach.enter(event.get("cwd") or ".")
        if job == "session-end":
            hooks.session_end(Path(event["transcript_path"]).expanduser())
        elif context := hooks.session_start():
            terminal.write_exactly(context)
    except Exception as error:
        terminal.complain(f"docedit skipped its {job} hook: {error}")
