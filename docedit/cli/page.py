"""The command that serves the editor page."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal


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
    from docedit.web.site import Site

    def announce(address: str, single_use_address: str) -> None:
        terminal.say(address)
        terminal.say(f"The editor for {site.project} is at that address. Press Ctrl-C to stop.", err=True)
        if not no_browser:
            # A browser that runs in the terminal would otherwise wait for a server that has not started.
            threading.Thread(target=webbrowser.open, args=(single_use_address,), daemon=True).start()

    site = Site(path, options.flags(given), given["in_code"])
    with suppress(KeyboardInterrupt):
        serve(site, port, announce)
    terminal.say("Stopped.", err=True)
