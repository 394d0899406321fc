"""The tools with which an agent edits, checks links and moves pages.

None takes an instruction, which memory would record as the user's.
"""

from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeInt, PositiveInt

from docedit.agents.mcp import reach
from docedit.agents.mcp.paging import Data, abridged, as_json, page_of
from docedit.agents.wording import message
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.links import Place, link_json
from docedit.errors import DoceditError
from docedit.job import Job
from docedit.storage.files import MOST_BYTES

# In any spelling. The reader of replies passes over such keys, so one that is put there would have no effect.
_ARGUMENTS = ("dryrun", "partial", "suggest", "strict")


class Editing:
    def __init__(self) -> None:
        self._workspace = Workspace()
        # Each file's instructions by number, as the agent last saw them.
        self._listed: dict[Path, dict[int, str]] = {}

    def list_markers(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        markers, faults = [], []
        for file in reach.documents(path):
            try:
                found = self._workspace.inspect(file, Job())
            except DoceditError as error:
                faults.append(str(error))
                continue
            faults += [f"{file}: {diagnostic.message}" for diagnostic in found.diagnostics]
            self._listed[file.absolute()] = found.instructions
            markers += [{"file": file.as_posix(), **marker.model_dump()} for marker in found.markers]
        return page_of("markers", markers, offset) | abridged({"faults": faults})

    def apply(
        self,
        file: str,
        reply: dict[str, Any] | str,
        dry_run: bool = False,
        partial: bool = False,
        suggest: bool = False,
        strict: bool = False,
    ) -> Data:
        path, text = reach.writable(file), reply if isinstance(reply, str) else as_json(reply)
        for key in reply if isinstance(reply, dict) else ():
            if key.lower().replace("_", "").replace("-", "") in _ARGUMENTS:
                raise DoceditError(message("argument_in_reply", name=key))
        if len(text) > MOST_BYTES:
            raise DoceditError(message("reply_too_long"))
        if self._workspace.is_renumbered(path, text, self._listed.get(path.absolute(), {})):
            raise DoceditError(message("renumbered", name=path))
        # An agent may ask for more care than the settings do, and never for less.
        flags = {"suggest": suggest or None, "strict": strict or None}
        job = reach.limited(Job(flags, dry_run=dry_run, partial=partial, unprompted=True), path)
        return abridged(self._workspace.apply([path], text, job).to_report())

    def undo(self, file: str, id: PositiveInt | None = None, change: PositiveInt | None = None) -> Data:
        path = reach.writable(file, may_be_gone=True)
        log = self._workspace.history.log(path)
        in_force = (logged for logged in log if logged.entry.in_force and not logged.entry.target)
        if logged := next((logged for logged in in_force if id in (None, logged.entry.id)), None):
            id = logged.entry.id
            reach.check_edited(logged.edited_paths, path)
        (reversal,), notes = self._workspace.history.undo(path, id, [change] if change else [])
        return abridged(reversal.to_report() | {"notes": notes})

    def check_links(self, path: str = ".", offset: NonNegativeInt = 0) -> Data:
        broken, faults = self._workspace.links.check(reach.documents(path))
        return page_of("links", [link_json(link) for link in broken], offset) | abridged({"faults": faults})

    def move(
        self,
        file: str,
        to_file: str,
        heading: str = "",
        anchor: str = "",
        position: Literal["before", "after"] = "after",
        dry_run: bool = False,
    ) -> Data:
        path = reach.writable(file)
        job = reach.limited(Job(dry_run=dry_run, is_agents=True), path)
        if anchor and not heading:
            raise DoceditError(message("anchor_without_heading"))
        if position == "before" and not anchor:
            raise DoceditError(message("position_without_anchor"))
        # Seeking the anchor reads that file, so it is checked first.
        place = Place(reach.writable(to_file) if anchor else Path(to_file), anchor, position)
        links = self._workspace.links
        outcome = links.move_section(path, heading, place, job) if heading else links.move([path], place.file, job)
        return abridged(outcome.to_report())
