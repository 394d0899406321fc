"""Moving a page and renaming a heading. The links to them follow, in the same operation."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from docedit.errors import DoceditError
from docedit.markdown.links import HEADING_ATTRIBUTES
from docedit.proposals.outcome import Outcome
from docedit.sites.page import Page
from docedit.text.counting import plural
from docedit.web.routes.documents import new_document
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()


class PlacedHeading(BaseModel):
    line: int
    title: str


class Moved(BaseModel):
    file: str
    notes: list[str]


@routes.add("move")
def move(site: Site, file: str, to: str) -> Moved:
    """`to` may be a folder, which takes the page under its present name."""
    path = site.document(file)
    is_folder = to.strip().endswith("/") or site.inside(to.strip()).is_dir()
    destination = new_document(site, Path(to.strip(), path.name).as_posix() if is_folder else to)
    notes = _notes(site.workspace.links.move_page(path, destination, site.job()))
    return Moved(file=moved_to(site, path) or site.name_of(destination), notes=notes)


@routes.add("heading")
def heading_above(site: Site, file: str, line: int) -> PlacedHeading:
    """The heading of the section that holds a line."""
    headings = Page.of(site.workspace.inspect(site.document(file), site.job()).document).headings
    heading = next((heading for heading in reversed(headings) if heading.line <= line), None)
    if heading is None:
        raise DoceditError("There is no heading at or above the cursor.")
    return PlacedHeading(line=heading.line, title=HEADING_ATTRIBUTES.sub("", heading.written))


@routes.add("heading/rename")
def rename_heading(site: Site, file: str, heading: PlacedHeading, title: str) -> list[str]:
    if heading_above(site, file, heading.line) != heading:
        raise DoceditError(f"{file} has just changed on disk. Look at it, and try again.")
    return _notes(site.workspace.links.rename_heading(site.document(file), heading.line, title, site.job()))


def moved_to(site: Site, path: Path) -> str | None:
    """Where docedit's latest operation has put a file that is gone."""
    with suppress(DoceditError):
        for edit in site.workspace.history.entry(path, None).edits:
            if edit.old_path == path and edit.new_path and edit.new_path.is_file():
                return site.name_of(edit.new_path)
    return None


def _notes(outcome: Outcome) -> list[str]:
    problems = list(outcome.describe_problems())
    if outcome.error:
        raise DoceditError("\n".join(problems or [outcome.error]))
    files = len({link.file for link in outcome.links})
    followed = (
        f"{plural(len(outcome.links), 'link')} in {plural(files, 'file')} followed."
        if files
        else "No link had to change."
    )
    return [f"{followed} Undo AI takes it all back.", *problems] if outcome.written else list(outcome.notes)
