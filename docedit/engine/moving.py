"""Moving a page or a section, and renaming a heading, with no model. Each is a reply of one change."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.follow import Followed, follow_links
from docedit.errors import DoceditError, UsageError
from docedit.harness.reply import Reply
from docedit.history.edits import FileEdit, Texts
from docedit.history.records import EditKind
from docedit.job import Job
from docedit.markdown.anchors import HEADING_ATTRIBUTES, Anchor
from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.project.folder import find_project, project_name, real_path
from docedit.project.index import LinkIndex
from docedit.project.reach import Reach
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal
from docedit.sites.generators import ANY_ID_STYLE
from docedit.sites.page import Page
from docedit.text.changeset import Side, Span


class Place(NamedTuple):
    """Where a section goes: beside the one whose heading has these words or this id, or else to the page's end."""

    file: Path
    heading: str = ""
    side: Side = "after"


def propose_page_move(source: Path, destination: Path, job: Job, texts: Texts) -> Proposal:
    """A destination that is a folder takes the page under its present name."""
    if os.path.isdir(destination):  # noqa: PTH112
        destination /= source.name
    operation = Operation.model_construct(number=1, op="move_file", to_file=_written(destination))
    return _proposal(source, operation, job, texts)


def propose_section_move(source: Path, heading: str, place: Place, job: Job, texts: Texts) -> Proposal:
    destination, anchor, position = place
    if not heading.strip():
        raise UsageError("Name the section to move, by its heading's words or its id.")
    heading, lines = _named_heading(source, heading, texts)
    if anchor:
        anchor = _named_heading(destination, anchor, texts)[0]
    operation = Operation.model_construct(
        number=1, op="move_section", heading=heading, anchor=anchor, position=position, to_file=_written(destination)
    )
    # Within one file, the lines would bound the anchor too.
    if real_path(source) != real_path(destination):
        operation = operation.copy_with(lines=lines)
    return _proposal(source, operation, job, texts)


def propose_renaming(path: Path, line: int, title: str, job: Job, texts: Texts) -> Proposal:
    """Give the heading that starts at `line` new words. Its level and its `{#id}` stay."""
    document = Document(texts.read(path), path.suffix)
    heading = next((heading for heading in Page.of(document).headings if heading.line == line), None)
    if heading is None:
        raise UsageError(f"Line {line} of {path} is no heading.")
    if not title.strip() or len(title.splitlines()) > 1:
        raise UsageError("A heading needs words, on one line.")
    find = HEADING_ATTRIBUTES.sub("", heading.written)
    lines = line, line + find.count("\n")
    operation = Operation.model_construct(number=1, op="replace", find=find, content=title.strip(), lines=lines)
    return _proposal(path, operation, job, texts)


def title_span(document: Document, line: int) -> Span | None:
    """Where the words that `propose_renaming` would replace stand in the plain text."""
    heading = next((heading for heading in Page.of(document).headings if heading.line == line), None)
    if heading is None:
        return None
    title = HEADING_ATTRIBUTES.sub("", heading.written)
    start = document.clean.find(title, heading.start)
    return document.span_from_clean(Span(start, start + len(title))) if title and start >= 0 else None


def follow_moves(moves: Mapping[Path, Path], index_of: Callable[[Path], LinkIndex], texts: Texts) -> Followed:
    """The edits are for the files where they are now. A move to another project is passed over."""
    by_index: dict[LinkIndex, dict[Path, Path]] = {}
    for old, new in moves.items():
        index = index_of(old.parent)
        if real_path(new).is_relative_to(index.project):
            by_index.setdefault(index, {})[old] = new
    edits, problems = list[FileEdit](), list[Diagnostic]()
    for index, own in by_index.items():
        moved = list(_moved_files(own, index, texts))
        followed = follow_links(moved, index, texts, Reach.of(index.project, [index.project]).holds)
        edits += (FileEdit.of(edit.path, edit.before, edit.changes) for edit in followed.edits)
        problems += followed.problems
    return Followed(tuple(filter(None, edits)), problems=tuple(problems))


def _moved_files(moves: Mapping[Path, Path], index: LinkIndex, texts: Texts) -> Iterator[FileEdit]:
    """An image or other such file counts as a page without text, so links follow it too."""
    index.site()
    pages = set(index.pages)
    for name in (*index.pages, *index.other_files):
        file = Path(name)
        if old := next((place for place in (file, *file.parents) if place in moves), None):
            yield FileEdit.move(file, moves[old] / file.relative_to(old), texts.read(file) if name in pages else "")


def _named_heading(path: Path, name: str, texts: Texts) -> tuple[str, tuple[int, int] | None]:
    """For an id, its heading as a reply would name it, and that heading's lines. Other words are left to the merger."""
    page = Page.of(Document(texts.read(path), path.suffix))
    indexes = [index for index, anchor in enumerate(page.anchors) if anchor.level]
    styles = (style for style in ANY_ID_STYLE if style != "obsidian")
    index = next((index for style in styles for index in indexes if page.id_of(index, style) == name), None)
    if index is None:
        twins = [index for index in indexes if page.anchors[index].title.casefold() == name.casefold()]
        if len({page.anchors[twin].title for twin in twins}) < len(twins):
            ids = ", ".join(f"{page.id_of(twin, 'github')} (line {page.anchors[twin].line})" for twin in twins)
            raise DoceditError(f"{path} has several headings called {name}. Name one by its id: {ids}.")
        return name, None
    heading = page.anchors[index]
    # Twins are told apart by the headings above them.
    has_twin = sum(other.title == heading.title for other in page.headings) > 1
    path_to_it = (page.anchors[step] for step in (*(page.parents(index) if has_twin else ()), index))
    return " > ".join(f"{'#' * step.level} {step.written}" for step in path_to_it), _lines(heading)


def _lines(heading: Anchor) -> tuple[int, int]:
    """With the line after it, which may be its underline."""
    return heading.line, heading.line + heading.written.count("\n") + 1


def _written(path: Path) -> str:
    """A symbolic link above the working folder is no fault of the path. The reach refuses any other."""
    return os.fspath(path if path.is_absolute() else Path.cwd() / path)


def _proposal(path: Path, operation: Operation, job: Job, texts: Texts) -> Proposal:
    project = find_project(path)
    reach = Reach.of(project, [*job.reach, path] if job.reach else [project, path], job.protected)
    if path.is_symlink():
        raise DoceditError(f"{path} is a symbolic link. Name the file that it leads to.")
    file = FileProposal.of(FileEdit.of(path, texts.read(path)), project_name(path, project))
    kind: EditKind = "rename" if operation.op == "replace" else "move"
    empty = Proposal(kind=kind, files=(file,), reach=reach, texts=texts)
    proposal = empty.with_reply(Reply().copy_with(operations=(operation,)))
    return proposal.copy_with(error=f"The {kind} cannot be made.") if proposal.refused else proposal
