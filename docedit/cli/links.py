"""The commands that check links, and move things with links following. Neither calls a model."""

import sys
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.terminal import plural, styled
from docedit.engine.workspace import Workspace


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True, help="Exit with status 1 if any link is broken.")
@options.as_json
def links(paths: tuple[Path, ...], check: bool, as_json: bool) -> None:
    """List the broken links and anchors in files or folders.

    Links to other sites are not checked.
    """
    files = options.files_in(paths)
    broken, faults = Workspace().check_links(files)
    for link in broken:
        if as_json:
            terminal.say_json(link.to_json())
        else:
            terminal.say(styled(f"{link.file}:{link.line}: ", bold=True), f"{link.address}: {link.message}")
    for fault in faults:
        terminal.complain(fault)
    if not as_json:
        count = plural(len(broken), "broken link") if broken else "No broken links"
        terminal.say(f"{count} in {plural(len(files) - len(faults), 'file')}.", err=True)
    sys.exit(int(bool(faults or (check and broken))))
