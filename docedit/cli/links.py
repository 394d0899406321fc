"""The commands that check links, and move things with links following. Neither calls a model."""

import os
import sys
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.progress import Display
from docedit.cli.report import relative_name, show_outcome
from docedit.cli.terminal import plural, styled
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.links import Place
from docedit.engine.workspace.lint import UNREAD_KINDS, link_json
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
    options.name_empty_folders(paths)
    found, pages = Workspace().lint.broken_links(options.on_disk(paths))
    broken, faults = [], []
    for link in found:
        file = relative_name(link.file)
        if link.kind in UNREAD_KINDS:
            faults.append(link)
            terminal.complain(link.message if link.file in link.message else f"{file}: {link.message}")
            continue
        broken.append(link)
        if as_json:
            terminal.say_json(link_json(link, file))
        else:
            terminal.say(styled(f"{file}:{link.line}: ", bold=True), f"{link.subject}: {link.message}")
    if not as_json:
        count = plural(len(broken), "broken link") if broken else "No broken links"
        terminal.say(f"{count} in {plural(pages, 'file')}.", err=True)
    sys.exit(int(bool(faults or (check and broken))))


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path())
@click.argument("destination", type=click.Path())
@click.option("--before", metavar="HEADING", help="Put the section before this one, by its words or its id.")
@click.option("--after", metavar="HEADING", help="Put the section after this one. By default it goes to the end.")
@click.option("--no-redirect", is_flag=True, help="Add no redirects for the addresses that die.")
@options.dry_run
@options.as_json
def move(
    sources: tuple[str, ...],
    destination: str,
    before: str | None,
    after: str | None,
    no_redirect: bool,
    dry_run: bool,
    as_json: bool,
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
    links, job = Workspace().links, Job(dry_run=dry_run)
    if headings[0] is not None:
        place = Place(Path(destination), options.typed(before or after or ""), "before" if before else "after")
        outcome = links.move_section(paths[0], options.typed(headings[0]), place, job, redirects=not no_redirect)
    elif before or after:
        raise UsageError("--before and --after place a section. Name one, as in PAGE#HEADING.")
    else:
        # As with `mv`, `old/ new/` renames a folder.
        into = destination.endswith(("/", os.sep)) and not os.path.isdir(paths[0])  # noqa: PTH112
        outcome = links.move(paths, Path(destination), job, into, redirects=not no_redirect)
    with Display() as display:
        show_outcome(outcome, display, as_json)
    sys.exit(outcome.exit_status)


def _page_and_heading(argument: str) -> tuple[Path, str | None]:
    """A file's name may hold a `#` too."""
    for index, sign in enumerate(argument):
        if sign == "#" and is_markdown(argument[:index]) and not os.path.lexists(argument):
            return Path(argument[:index]), argument[index + 1 :]
    return Path(argument), None
