"""`docedit move`. It calls no model."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from docedit.cli import options
from docedit.cli.command import Command
from docedit.engine.workspace.links import Place
from docedit.errors import UsageError
from docedit.project.files import is_markdown


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path())
@click.argument("destination", type=click.Path())
@click.option("--before", metavar="HEADING", help="Put the section before this one, by its words or its id.")
@click.option("--after", metavar="HEADING", help="Put the section after this one. By default it goes to the end.")
@click.option("--no-redirect", is_flag=True, help="Add no redirects for the addresses that die.")
@options.dry_run
@options.as_json
def move(
    sources: tuple[str, ...], destination: str, before: str | None, after: str | None, no_redirect: bool, **given: Any
) -> None:
    """Move pages, folders, images or a section, and have all that names them follow.

    SOURCE is a file, a folder, or PAGE#HEADING for a section, with the heading's words or its id. DESTINATION is the
    new name, the folder to move into, or the page that takes the section. It is made if absent.
    """
    paths, headings = zip(*map(_page_and_heading, sources), strict=True)
    if _page_and_heading(destination)[1] is not None:
        raise UsageError("DESTINATION is a page. To say where in it the section goes, use --before or --after.")
    if len(sources) > 1 and any(heading is not None for heading in headings):
        raise UsageError("A section moves alone. Give one SOURCE.")
    if before and after:
        raise UsageError("Give --before or --after, not both.")
    command = Command(given)
    links, job = command.workspace.links, command.job
    if headings[0] is not None:
        place = Place(Path(destination), options.typed(before or after or ""), "before" if before else "after")
        outcome = links.move_section(paths[0], options.typed(headings[0]), place, job, redirects=not no_redirect)
    elif before or after:
        raise UsageError("--before and --after place a section. Name one, as in PAGE#HEADING.")
    else:
        # As with `mv`, `old/ new/` renames a folder.
        into = destination.endswith(("/", os.sep)) and not os.path.isdir(paths[0])  # noqa: PTH112
        outcome = links.move(paths, Path(destination), job, into, redirects=not no_redirect)
    sys.exit(command.show(outcome).exit_status)


def _page_and_heading(argument: str) -> tuple[Path, str | None]:
    """A file's name may hold a `#` too."""
    for index, sign in enumerate(argument):
        if sign == "#" and is_markdown(argument[:index]) and not os.path.lexists(argument):
            return Path(argument[:index]), argument[index + 1 :]
    return Path(argument), None
