"""The routes that tell the Memory view how memory stands, and those that read the tiers."""

import math
import re
from typing import IO, Literal

from pydantic import BaseModel

from docedit.memory import ProjectMemory
from docedit.memory.items.model import CATEGORIES, SIGNALS
from docedit.memory.learn import proposals
from docedit.memory.listings import MemoryStatus, stamp_of, status_of
from docedit.memory.tiers.large import without_openings
from docedit.memory.tiers.service import open_large, read_tier
from docedit.project.settings import load_settings
from docedit.storage.files import explained
from docedit.web.launch import Launch
from docedit.web.memory.facts import ForgottenRow, undoable
from docedit.web.memory.paging import Page
from docedit.web.routing import Routes

routes = Routes()
_PAGE_BYTES = 40_000
# A page ends with a line, unless that runs on for longer than this.
_OVERRUN_BYTES = 4000
_LINE_OR_CHARACTER = re.compile(rb"[^\n]*\n|[\x80-\xbf]*")


class MemoryOn(MemoryStatus):
    exists: bool
    warnings: list[str]
    known_categories: list[str]
    signals: tuple[str, ...]
    # What can still be brought back, the latest first.
    forgotten: list[ForgottenRow]


class MemoryOff(BaseModel):
    # Where it was switched off.
    origin: str
    exists: bool


class TierText(BaseModel):
    text: str
    page: int
    pages: int


@routes.add("memory/status")
def status(launch: Launch) -> MemoryOn | MemoryOff:
    """Counts take in the vault, as the lists do. A memory that is switched off is not opened."""
    warnings: list[str] = []
    memory, settings = ProjectMemory(launch.project, warnings.append), load_settings(launch.project, launch.flags)
    if not settings.memory:
        return MemoryOff(origin=settings.origins["memory"], exists=memory.exists)
    counts = memory.read(status_of, with_vault=True)
    return MemoryOn(
        **dict(counts),
        exists=memory.exists,
        warnings=warnings,
        known_categories=sorted({*CATEGORIES, *counts.categories}),
        signals=SIGNALS,
        forgotten=undoable(launch),
    )


@routes.add("memory/stamp")
def stamp(launch: Launch) -> str:
    """Differs once anything that the view shows may have changed."""
    return ProjectMemory(launch.project).read(stamp_of) if load_settings(launch.project, launch.flags).memory else "off"


@routes.add("memory/waiting")
def waiting(launch: Launch) -> int:
    """Cheap enough to ask while the view is closed."""
    memory = ProjectMemory(launch.project)
    return memory.read(proposals.count) if memory.exists and load_settings(launch.project, launch.flags).memory else 0


@routes.add("memory/tier")
def tier(launch: Launch, name: Literal["small", "medium", "large"], page: Page) -> TierText:
    """The large one is read by position, so that its last page is as quick as its first."""
    memory = ProjectMemory(launch.project)
    if name != "large":
        return TierText(text="".join(memory.read(read_tier, name)), page=0, pages=1)
    with explained("read large.md"), memory.read(open_large) as file:
        pages = max(1, math.ceil(file.seek(0, 2) / _PAGE_BYTES))
        page = min(page, pages - 1)
        start, end = _page_start(file, page), _page_start(file, page + 1)
        file.seek(start)
        text = file.read(end - start).decode("utf-8-sig", "replace")
    return TierText(text="".join(without_openings(text.splitlines(keepends=True))), page=page, pages=pages)


def _page_start(file: IO[bytes], page: int) -> int:
    position = file.seek(page * _PAGE_BYTES)
    rest = _LINE_OR_CHARACTER.match(file.read(_OVERRUN_BYTES))
    return position + rest.end() if page and rest else position
