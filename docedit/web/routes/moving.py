"""Moving files and renaming a heading. The links to them follow, in the same operation."""

from pathlib import Path

from pydantic import BaseModel

from docedit.engine.workspace.browsing import heading_above
from docedit.errors import DoceditError
from docedit.proposals.outcome import Outcome
from docedit.text.counting import plural
from docedit.web.launch import Launch
from docedit.web.routes.documents import is_image, new_document
from docedit.web.routing import Routes

routes = Routes()


class PlacedHeading(BaseModel):
    line: int
    title: str


class Moved(BaseModel):
    # The open file's new name, if it was among what moved.
    file: str | None
    notes: list[str]
    # If there is more to see than the links that followed one page.
    entry: int | None


@routes.add("move")
def move(launch: Launch, source: str, to: str, open_file: str | None) -> Moved:
    """A page, an image or a folder. `to` may be a folder, which takes it under its present name."""
    path, to = launch.inside(source), to.strip()
    for name, call in launch.calls.status().items():
        if call.running and Path(name).is_relative_to(source):
            raise DoceditError(f"The model is at work on {name}. Wait for it, or cancel it, and then move the page.")
    into, is_page = to.endswith("/") or launch.inside(to).is_dir(), not path.is_dir() and not is_image(path)
    if is_page:
        launch.document(source)
    destination = new_document(launch, to) if is_page and not into else launch.inside(to)
    if is_image(path) and not into and not is_image(destination):
        raise DoceditError(f"{to} is no name for an image. End it in {path.suffix}, or with a slash for a folder.")
    outcome = launch.workspace.links.move([path], destination, launch.job(), into)
    is_plain = is_page and not outcome.problems and all(link.kind == "link" for link in outcome.links)
    file = launch.moved_to(open_file) if open_file else None
    return Moved(file=file, notes=_notes(outcome), entry=None if is_plain else outcome.session)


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


def _notes(outcome: Outcome) -> list[str]:
    problems = list(outcome.describe_problems())
    if outcome.error:
        raise DoceditError("\n".join([problem.message for problem in outcome.problems] or [outcome.error]))
    files = len({link.file for link in outcome.links})
    followed = (
        f"{plural(len(outcome.links), 'link')} in {plural(files, 'file')} followed."
        if files
        else "No link had to change."
    )
    return [f"{followed} Undo AI takes it all back.", *problems] if outcome.written else list(outcome.notes)
