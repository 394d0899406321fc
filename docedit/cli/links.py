"""The commands that check links, and move things with links following. Neither calls a model."""

import os
import sys
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.progress import Display
from docedit.cli.report import show_outcome
from docedit.cli.terminal import plural, styled
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.links import Place, link_json
from docedit.errors import UsageError
from docedit.job import Job
from docedit.project.files import is_markdown


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True, help="Exit with status 1 if any link is broken.")
@options.as_json
def links(paths: tuple[Path, ...], check: bool, as_json: bool) -> None:
    """List the broken links and anchors in files or folders.

    Links to other sites are not checked.
    """
    files = options.files_in(paths)
    broken, faults = Workspace().links.check(files)
    for link in broken:
        if as_json:
            terminal.say_json(link_json(link))
        else:
            terminal.say(styled(f"{link.file}:{link.line}: ", bold=True), f"{link.subject}: {link.message}")
    for fault in faults:
        terminal.complain(fault)
    if not as_json:
        count = plural(len(broken), "broken link") if broken else "No broken links"
        terminal.say(f"{count} in {plural(len(files) - len(faults), 'file')}.", err=True)
    sys.exit(int(bool(faults or (check and broken))))


@click.command()
@click.argument("source", type=click.Path())
@click.argument("destination", type=click.Path())
@click.option("--before", metavar="HEADING", help="Put the section before this one, by its words or its id.")
@click.option("--after", metavar="HEADING", help="Put the section after this one. By default it goes to the end.")
@options.dry_run
@options.as_json
def move(source: str, destination: str, before: str | None, after: str | None, dry_run: bool, as_json: bool) -> None:
    """Move a page or a section, and have the project's links follow.

    SOURCE is a page, or PAGE#HEADING for a section, with the heading's words or its id. DESTINATION is the page's new
    name or folder, or the page that takes the section, which is made if absent.
    """
    page, heading = _page_and_heading(source)
    if _page_and_heading(destination)[1] is not None:
        raise UsageError("DESTINATION is a page. To say where in it the section goes, use --before or --after.")
    if os.path.isdir(page):  # noqa: PTH112
        raise UsageError(f"{page} is a folder. Move its pages one by one.")
    if before and after:
        raise UsageError("Give --before or --after, not both.")
    workspace, job = Workspace(), Job(dry_run=dry_run)
    if heading is not None:
        place = Place(Path(destination), options.typed(before or after or ""), "before" if before else "after")
        outcome = workspace.links.move_section(page, options.typed(heading), place, job)
    elif before or after:
        raise UsageError("--before and --after place a section. Name one, as in PAGE#HEADING.")
    else:
        is_folder = destination.endswith(("/", os.sep))
        outcome = workspace.links.move_page(page, Path(destination, page.name if is_folder else ""), job)
    with Display() as display:
        show_outcome(outcome, display, as_json)
    sys.exit(outcome.exit_status)


def _page_and_heading(argument: str) -> tuple[Path, str | None]:
    """A file's name may hold a `#` too."""
    for index, sign in enumerate(argument):
        if sign == "#" and is_markdown(argument[:index]) and not os.path.lexists(argument):
            return Path(argument[:index]), argument[index + 1 :]
    return Path(argument), None
