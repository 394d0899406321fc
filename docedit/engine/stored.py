"""A proposal as the history keeps it. Its texts and edits are the entry's own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from docedit.errors import DoceditError
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.project.files import is_markdown
from docedit.project.folder import project_name, real_path
from docedit.project.reach import Reach
from docedit.proposals.proposal import Proposal


def to_stored(proposal: Proposal) -> dict[str, Any]:
    """The project is not stored: it is where the history lies."""
    reach = proposal.reach
    return proposal.model_dump() | {"reach": reach and {"places": reach.places, "protected": sorted(reach.protected)}}


def load_proposal(history: History, id: int, path: Path) -> Proposal:
    """The proposal that entry `id` stored. `path` is one of its files, as the user named it."""
    with history.read() as log:
        session, edits = log.session(id), log.edits(id)
    if not session or not (stored := session.proposal):
        raise DoceditError(f"Entry {id} has no saved reply for {path}. Process the file again.")
    files = []
    for file, edit in zip(stored["files"], edits, strict=True):
        if edit.old_path == edit.new_path == real_path(path):
            edit = replace(edit, old_path=path, new_path=path)
        files.append(file | {"edit": edit, "document": Document(edit.base, edit.path.suffix, file["in_code"])})
    proposal = Proposal.model_validate(stored | {"files": files, "reach": None, "texts": history.texts})
    if stored["reach"]:
        places = (history.project / place for place in stored["reach"]["places"])
        present = [place for place in places if place.exists() or is_markdown(place.name)]
        proposal = within(proposal, Reach.of(history.project, present, stored["reach"]["protected"]), path)
    if not proposal.reply.operations and not proposal.refused and (reply := history.saved_reply(id)):
        return proposal.with_text(reply, limited=False)
    return proposal


def within(proposal: Proposal, reach: Reach, own: Path) -> Proposal:
    """Under the reach as it is now. The log is not trusted to say where its files are."""
    files = []
    for index, file in enumerate(proposal.without_reply().files):
        if file.path.is_dir() or real_path(file.path) == real_path(own) or reach.holds(real_path(file.path)):
            files.append(file.with_rules(name=project_name(file.path, reach.project)))
        elif index < proposal.task_files:
            raise DoceditError(f"This reply is also for {file.path}. Add that, or its folder, with --with.")
    return proposal.copy_with(reach=reach).with_files(files)
