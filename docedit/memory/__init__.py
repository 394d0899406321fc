"""Private. What earlier sessions taught: their records, the facts kept from them, and recall.

The engine and the front ends reach a project's memory only through `ProjectMemory`. An import serves all the user's
projects at once, so it starts at `importers.service`. Each package here imports only those above it:

    terms, likeness, secrets, projects   plain functions on text, and the user's list of projects
    db/          opens a memory; the schema, the index of files, and state.db
    sessions/    records of edits and of imported conversations
    items/       the facts, their conflicts and upkeep, and the vault's
    learn/       proposals, and the model that finds them in sessions
    patterns/    what keeps coming back in sessions
    tiers/       small.md, medium.md, large.md and inbox.md
    recall/      search, and the choice of what goes with an edit
    forget       takes a fact's words out of all the above
    importers/   other tools' sessions and facts
    edits        what an edit asks of memory and tells it
    overview     the memory's status
    listings     facts and patterns as JSON
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.memory.projects import has_memory, memory_folder

if TYPE_CHECKING:
    from docedit.memory.db.store import Store
    from docedit.memory.edits import Edits
    from docedit.memory.forget import Forgetting
    from docedit.memory.items.service import Items
    from docedit.memory.learn.extractor import Extractor
    from docedit.memory.learn.service import Proposals
    from docedit.memory.overview import MemoryOverview
    from docedit.memory.patterns.service import Patterns
    from docedit.memory.recall.search import MemorySearch
    from docedit.memory.sessions.service import Sessions
    from docedit.memory.tiers.service import Tiers


class ProjectMemory:
    """A project's memory, with its vault's: `ProjectMemory(project).items.add(…)`.

    It holds nothing open between calls, and each call sees the files as they then are. Each part is imported when it
    is first used, so that an edit or a hook loads only what it needs.
    """

    def __init__(self, project: Path, on_warning: Callable[[str], None] = lambda warning: None) -> None:
        """`on_warning` hears once of each thing that went wrong without failing a call, such as an unreadable file."""
        self.project = project
        self.folder = memory_folder(project)
        # The cache drops a warning that was given before.
        self._warn = cache(on_warning)

    @property
    def exists(self) -> bool:
        return has_memory(self.project)

    @property
    def edits(self) -> "Edits":
        from docedit.memory.edits import Edits

        return Edits(self.project, self._warn, _write_tiers)

    @property
    def items(self) -> "Items":
        from docedit.memory.items.service import Items

        return Items(self.project, self._warn, _write_tiers)

    @property
    def sessions(self) -> "Sessions":
        from docedit.memory.sessions.service import Sessions

        return Sessions(self.project, self._warn, _write_tiers)

    @property
    def proposals(self) -> "Proposals":
        from docedit.memory.learn.service import Proposals

        return Proposals(self.project, self._warn, _write_tiers)

    @property
    def extractor(self) -> "Extractor":
        from docedit.memory.learn.extractor import Extractor

        return Extractor(self.project, self._warn, _write_tiers)

    @property
    def patterns(self) -> "Patterns":
        from docedit.memory.patterns.service import Patterns

        return Patterns(self.project, self._warn, _write_tiers)

    @property
    def tiers(self) -> "Tiers":
        from docedit.memory.tiers.service import Tiers

        return Tiers(self.project, self._warn, _write_tiers)

    @property
    def search(self) -> "MemorySearch":
        from docedit.memory.recall.search import MemorySearch

        return MemorySearch(self.project, self._warn, _write_tiers)

    @property
    def forgetting(self) -> "Forgetting":
        from docedit.memory.forget import Forgetting

        return Forgetting(self.project, self._warn, _write_tiers)

    @property
    def overview(self) -> "MemoryOverview":
        from docedit.memory.overview import MemoryOverview

        return MemoryOverview(self.project, self._warn, _write_tiers)


def _write_tiers(store: "Store") -> None:
    from docedit.memory.tiers.service import refresh

    refresh(store)
