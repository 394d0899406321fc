"""The reach and the tasks of a run with `--with`, before there is any reply."""

from collections.abc import Sequence
from pathlib import Path

from docedit.engine.job import Job
from docedit.engine.markers import blank_proposal, inspect, may_have_markers
from docedit.engine.multifile.proposal import MultiFileProposal
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import Texts
from docedit.markdown.document import Document
from docedit.project.files import files_in, is_markdown
from docedit.project.folder import find_project, real_path
from docedit.project.git import changed_since
from docedit.project.reach import Reach
from docedit.project.settings import Scope


def reach_of(paths: Sequence[Path], job: Job) -> Reach:
    """What `--with` names, and the run's own files and folders."""
    own = [path for path in paths if path.is_dir() or (is_markdown(real_path(path).name) and path.exists())]
    return Reach.of(find_project([*paths, *job.reach][0]), [*job.reach, *own], job.protected)


def folder_of(reach: Reach, job: Job) -> Path:
    """The folder that holds the reach, as the user spelt it if they did."""
    return next((path for path in job.reach if real_path(path) == reach.folder()), reach.folder())


def blank_for(paths: Sequence[Path], job: Job, texts: Texts, scope: Scope) -> MultiFileProposal:
    """The tasks are the markers in `paths`, and the instruction. That belongs to the one file named, or to a folder."""
    reach = reach_of(paths, job)
    named = [path for path in paths if not path.is_dir()]
    if not paths and len(reach.places) == 1 and job.reach[0].is_file():
        named = [job.reach[0]]
    if outside := next((path for path in named if find_project(path) != reach.project), None):
        raise UsageError(f"{outside} is outside the project ({reach.project}). One run changes one project's files.")
    in_folders = (path for path in files_in(paths) if path not in named and reach.holds(real_path(path)))
    marked = [path for path in in_folders if may_have_markers(path, texts)]
    marked = changed_since(job.since, marked) if job.since else marked
    homes = []
    has_one_file = len(named) == 1 and len(paths) <= 1
    if not has_one_file:
        folder = paths[0] if len(paths) == 1 else folder_of(reach, job)
        homes.append(blank_proposal(inspect(folder, Document(""), job), job.instruction, scope))
    for path in files_in([*named, *marked]):
        found = inspect(path, Document(texts.read(path), path.suffix, job.in_code), job)
        if found.diagnostics:
            raise DoceditError("\n".join(f"{path}: {diagnostic.message}" for diagnostic in found.diagnostics))
        if path in named or found.markers:
            homes.append(blank_proposal(found, job.instruction if has_one_file else None, scope))
    return MultiFileProposal(kind="process", files=tuple(homes), homes=len(homes), reach=reach, texts=texts)
