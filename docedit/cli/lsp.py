"""The command that an editor starts."""

from typing import Any

import click

from docedit.cli import options, terminal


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
