"""Moving files or a section, and renaming a heading, with no model."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.engine.follow import follow_links
from docedit.errors import DoceditError, UsageError, naming
from docedit.harness.reply import Reply
from docedit.history.edits import FileEdit, Texts
from docedit.history.records import EditKind
from docedit.job import Job
from docedit.markdown.anchors import HEADING_ATTRIBUTES
from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.project.files import is_markdown, markdown_files
from docedit.project.folder import PROJECT_FOLDER, find_project, project_name, real_path
from docedit.project.index import LinkIndex
from docedit.project.reach import OutOfReachError, Reach
from docedit.proposals.changes import ChangeGroup
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import ChangeOutcome
from docedit.proposals.proposal import Proposal
from docedit.sites.ids import ANY_ID_STYLE
from docedit.sites.page import Page
from docedit.storage.files import check_present
from docedit.text.changeset import ChangeSet, Side, Span
from docedit.text.source import BOM

MOST_MOVED = 10_000


class Place(NamedTuple):
    """Where a section goes: beside the one whose heading has these words or this id, or else to the page's end."""

    file: Path
    heading: str = ""
    side: Side = "after"


def propose_moves(sources: Sequence[Path], destination: Path, job: Job, texts: Texts, into: bool = False) -> Proposal:
    """Pages, folders and other files. They go `into` the destination if there are several, or if it is a folder."""
    project = find_project(sources[0])
    pages = [source for source in sources if is_markdown(source.name)]
    reach = Reach.of(project, [*(job.reach or [project]), *pages], job.protected)
    into = into or len(sources) > 1 or os.path.isdir(destination)  # noqa: PTH112
    if into and is_markdown(destination.name) and not destination.is_dir():
        raise UsageError(f"{destination} names a page. Several sources go into a folder.")
    edits: dict[Path, FileEdit] = {}
    for source in sources:
        old, new = _ends(source, destination / real_path(source).name if into else destination, reach)
        for file, is_page in _files_at(old, project):
            edit = FileEdit.move(file, new / file.relative_to(old), texts.read(file) if is_page else "")
            if edits.setdefault(file, edit) != edit:
                raise UsageError(f"{project_name(file, project)} is in two of the sources. Name it once.")
            if len(edits) > MOST_MOVED:
                raise UsageError(f"That is over {MOST_MOVED:,} files, too many for one move. Move a part at a time.")
    _check_free([edit.new_path for edit in edits.values() if edit.new_path], project, texts)
    files = (_moved_file(number, edit, project) for number, edit in enumerate(edits.values(), 1))
    return Proposal(kind="move", files=tuple(files), reach=reach, texts=texts)


def _ends(source: Path, destination: Path, reach: Reach) -> tuple[Path, Path]:
    """Their real paths, if the one may move to the other."""
    if source.is_symlink():
        raise DoceditError(f"{source} is a symbolic link. Name what it leads to.")
    is_page = is_markdown(source.name) and not source.is_dir()
    within = replace(reach, any_kind=not is_page)
    try:
        old, new = (reach.project / within.resolve(_written(path)) for path in (real_path(source), destination))
    except OutOfReachError as error:
        raise DoceditError(f"The move cannot be made: {error}.") from None
    if old.is_dir() and new.is_relative_to(old):
        raise UsageError(f"{source} cannot move into itself. Name another destination.")
    if old.is_dir() and new.is_file():
        raise DoceditError(f"{destination} is a file. Name a folder as the destination.")
    if old.is_file() and old.suffix and not new.suffix:
        raise UsageError(f"{destination} has no suffix, and is no folder. To make it one, end it with a slash.")
    return old, new


def _files_at(source: Path, project: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it is a page. A folder takes along what is hidden or ignored in it."""
    if not source.is_dir():
        if not is_markdown(source.name):
            check_present(source)
        yield source, is_markdown(source.name)
        return
    pages, is_empty = set(markdown_files(source)), True
    for file in sorted(source.rglob("*")):
        if file.name in (".git", PROJECT_FOLDER):
            raise DoceditError(f"{project_name(file.parent, project)} is another project. Move it with git.")
        if file.is_symlink():
            name = file.relative_to(project)
            raise DoceditError(f"{name} is a symbolic link, which a move may break. Move it away by hand first.")
        if not file.is_dir():
            is_empty = False
            yield file, file in pages
    if is_empty:
        raise DoceditError(f"{project_name(source, project)} holds no file to move.")


def _check_free(destinations: Sequence[Path], project: Path, texts: Texts) -> None:
    for path, count in Counter(destinations).items():
        if count > 1:
            raise UsageError(f"Two files would become {project_name(path, project)}. Rename one of them first.")
        if texts.exists(path):
            name = project_name(path, project)
            merging = " To merge two pages, move PAGE#TITLE." if is_markdown(name) else ""
            raise DoceditError(
                f"{name} exists already, and no file is ever written over. Choose another name.{merging}"
            )


def _moved_file(number: int, edit: FileEdit, project: Path) -> FileProposal:
    name, new_name = (project_name(path or edit.path, project) for path in (edit.old_path, edit.new_path))
    change = ChangeOutcome(number=number, op="move_file", line=1, match="exact", file=name, to_file=new_name)
    with naming(name):
        file = FileProposal.of(replace(edit, reverts={number: None}), name)
    return file.copy_with(groups=(ChangeGroup(changes=(change,), edits=ChangeSet(len(file.document.text))),))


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
    proposal = _proposal(source, operation, job, texts)
    left = proposal.files[0]
    if proposal.refused or left.edit.after.removeprefix(BOM).strip():
        return proposal
    # A page that gives up all its text has been merged, so its links, menu entry and address lead to the other.
    deletion = Operation(number=2, op="delete_file", file=left.name)
    return proposal.with_reply(proposal.reply.copy_with(operations=(operation, deletion)))


def propose_renaming(path: Path, line: int, title: str, job: Job, texts: Texts) -> Proposal:
    """Give the heading that starts at `line` new words. Its level and its `{#id}` stay."""
    document = Document(texts.read(path), path.suffix)
    if (span := title_span(document, line)) is None:
        raise UsageError(f"Line {line} of {path} is no heading.")
    if not title.strip() or len(title.splitlines()) > 1:
        raise UsageError("A heading needs words, on one line.")
    find = document.span_to_clean(span).of(document.clean)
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


def follow_moves(
    moves: Mapping[Path, Path], index_of: Callable[[Path], LinkIndex], texts: Texts
) -> tuple[list[FileEdit], list[Diagnostic]]:
    """The edits are for the files where they are now. A move to another project is passed over."""
    edits, problems = list[FileEdit](), list[Diagnostic]()
    for index in dict.fromkeys(index_of(old.parent) for old in moves):
        own = {old: new for old, new in moves.items() if real_path(new).is_relative_to(index.project)}
        if files := tuple(map(FileProposal.of, _moved_files(own, index, texts))):
            proposal = Proposal(kind="move", files=files, reach=Reach.of(index.project, [index.project]))
            followed = follow_links(proposal, index, texts, moves_translations=False)
            edits += filter(None, (FileEdit.of(edit.path, edit.before, edit.changes) for edit in followed.edits))
            problems += followed.problems
    return edits, problems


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
    # With the line after it, which may be its underline.
    lines = heading.line, heading.line + heading.written.count("\n") + 1
    return " > ".join(f"{'#' * step.level} {step.written}" for step in path_to_it), lines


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
