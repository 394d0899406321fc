"""Moving a page and renaming a heading. The links to them follow, in the same operation."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from docedit.engine.workspace.browsing import heading_above
from docedit.errors import DoceditError
from docedit.proposals.outcome import Outcome
from docedit.text.counting import plural
from docedit.web.launch import Launch
from docedit.web.routes.documents import new_document
from docedit.web.routing import Routes

routes = Routes()


class PlacedHeading(BaseModel):
    line: int
    title: str


class Moved(BaseModel):
    file: str
    notes: list[str]


@routes.add("move")
def move(launch: Launch, file: str, to: str) -> Moved:
    """`to` may be a folder, which takes the page under its present name."""
    path = launch.document(file)
    is_folder = to.strip().endswith("/") or launch.inside(to.strip()).is_dir()
    destination = new_document(launch, Path(to.strip(), path.name).as_posix() if is_folder else to)
    notes = _notes(launch.workspace.links.move([path], destination, launch.job()))
    return Moved(file=moved_to(launch, path) or launch.name_of(destination), notes=notes)


@routes.add("heading")
def heading_at(launch: Launch, file: str, line: int) -> PlacedHeading:
    """The heading of the section that holds a line."""
    heading = heading_above(launch.workspace.inspect(launch.document(file), launch.job()).document, line)
    if heading is None:
        raise DoceditError("There is no heading at or above the cursor.")
    return PlacedHeading(line=heading[0], title=heading[1])


@routes.add("heading/rename")
def rename_heading(launch: Launch, file: str, heading: PlacedHeading, title: str) -> list[str]:
    if heading_at(launch, file, heading.line) != heading:
        raise DoceditError(f"{file} has just changed on disk. Look at it, and try again.")
    return _notes(launch.workspace.links.rename_heading(launch.document(file), heading.line, title, launch.job()))


def moved_to(launch: Launch, path: Path) -> str | None:
    """Where docedit's latest operation has put a file that is gone."""
    with suppress(DoceditError):
        for edit in launch.workspace.history.entry(path, None).edits:
            if edit.old_path == path and edit.new_path and edit.new_path.is_file():
                return launch.name_of(edit.new_path)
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
