"""The tasks and the reach of a run, before there is any reply."""

import os
from collections.abc import Sequence
from pathlib import Path

from docedit.engine.markers import inspect, may_have_markers, with_selection, with_tasks
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import Texts
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.project.files import files_in, is_markdown
from docedit.project.folder import find_project, real_path
from docedit.project.git import changed_since
from docedit.project.reach import Reach
from docedit.project.settings import Scope
from docedit.proposals.proposal import Proposal


def reach_of(paths: Sequence[Path], job: Job) -> Reach:
    """What `--with` names, and the run's own files and folders."""
    own = [path for path in paths if path.is_dir() or (is_markdown(real_path(path).name) and path.exists())]
    return Reach.of(find_project([*paths, *job.reach][0]), [*job.reach, *own], job.protected)


def folder_of(reach: Reach, job: Job) -> Path:
    """The folder that holds the reach, as the user spelt it if they did."""
    return next((path for path in job.reach if real_path(path) == reach.folder()), reach.folder())


def _text_of(path: Path, job: Job, texts: Texts) -> str:
    """An instruction may be for a page that is still to be written."""
    is_new = job.instruction and is_markdown(path.name) and not os.path.lexists(path) and not texts.is_open(path)
    return "" if is_new else texts.read(path)


def empty_proposal(paths: Sequence[Path], job: Job, texts: Texts, scope: Scope) -> Proposal:
    """The tasks are the markers in `paths`, and the instruction. That belongs to the one file named, or to a folder."""
    if not job.reach:
        path, selection = paths[0], job.selection
        document = Document(selection.text if selection else _text_of(path, job, texts), path.suffix, job.in_code)
        file = with_tasks(inspect(path, document, job), job.instruction, scope)
        if selection and job.instruction:
            file = with_selection(file, selection.in_clean_text(document))
        return Proposal(kind="process", files=(file,), texts=texts)
    reach = reach_of(paths, job)
    named = [path for path in paths if not path.is_dir()]
    if not paths and len(reach.places) == 1 and job.reach[0].is_file():
        named = [job.reach[0]]
    if outside := next((path for path in named if find_project(path) != reach.project), None):
        raise UsageError(f"{outside} is outside the project ({reach.project}). One run changes one project's files.")
    in_folders = (path for path in files_in(paths) if path not in named and reach.holds(real_path(path)))
    marked = [path for path in in_folders if may_have_markers(path, texts)]
    marked = changed_since(job.since, marked) if job.since else marked
    files = []
    has_one_file = len(named) == 1 and len(paths) <= 1
    if not has_one_file:
        folder = paths[0] if len(paths) == 1 else folder_of(reach, job)
        files.append(with_tasks(inspect(folder, Document(""), job), job.instruction, scope))
    for path in files_in([*named, *marked]):
        found = inspect(path, Document(_text_of(path, job, texts), path.suffix, job.in_code), job)
        if found.diagnostics:
            raise DoceditError("\n".join(f"{path}: {diagnostic.message}" for diagnostic in found.diagnostics))
        if path in named or found.markers:
            files.append(with_tasks(found, job.instruction if has_one_file else None, scope))
    return Proposal(kind="process", files=tuple(files), task_files=len(files), reach=reach, texts=texts)
