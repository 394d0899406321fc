"""The tools with which an agent checks links, and moves pages and sections."""

from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt

from docedit.agents.mcp import reach
from docedit.agents.mcp.paging import Data, abridged, page_of
from docedit.agents.wording import message
from docedit.engine.moving import Place
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.links import link_json
from docedit.errors import DoceditError
from docedit.job import Job


class Linking:
    def __init__(self) -> None:
        self._workspace = Workspace()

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
        outcome = links.move_section(path, heading, place, job) if heading else links.move_page(path, place.file, job)
        return abridged(outcome.to_report())
