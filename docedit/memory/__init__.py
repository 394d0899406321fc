"""Private. What earlier sessions taught: their records, the facts kept from them, and recall.

The engine and the front ends reach a project's memory only through `Memory`. An import serves all the user's projects
at once, so it starts at `importers.service`. Each package here imports only those above it:

    words, likeness, secrets, projects   plain functions on text, and the user's list of projects
    db/          opens a memory; the schema, the index of files, and state.db
    sessions/    records of edits and of imported conversations
    items/       the facts, their conflicts and upkeep, and the vault's
    learn/       proposals, and the model that finds them in sessions
    patterns/    what keeps coming back in sessions
    tiers/       small.md, medium.md, large.md and inbox.md
    recall/      search, and the choice of what goes with an edit
    forget       takes a fact's words out of all the above
    importers/   other tools' sessions and facts
    api/         the parts of `Memory`
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.memory.projects import has_memory, memory_folder

if TYPE_CHECKING:
    from docedit.memory.api.access import Access
    from docedit.memory.api.edits import Edits
    from docedit.memory.api.items import Items
    from docedit.memory.api.overview import Overview
    from docedit.memory.api.patterns import Patterns
    from docedit.memory.api.proposals import Proposals
    from docedit.memory.api.sessions import Sessions


class Memory:
    """A project's memory, with its vault's: `Memory(project).items.add(…)`.

    It holds nothing open between calls, and each call sees the files as they then are. Each part is imported when it
    is first used, so that an edit or a hook loads only what it needs.
    """

    def __init__(self, project: Path, on_warning: Callable[[str], None] = lambda warning: None) -> None:
        """`on_warning` hears once of each thing that went wrong without failing a call, such as an unreadable file."""
        self.project = project
        self.folder = memory_folder(project)
        self._on_warning = on_warning

    @property
    def exists(self) -> bool:
        return has_memory(self.project)

    @cached_property
    def edits(self) -> "Edits":
        from docedit.memory.api.edits import Edits

        return Edits(self._access)

    @cached_property
    def items(self) -> "Items":
        from docedit.memory.api.items import Items

        return Items(self._access)

    @cached_property
    def sessions(self) -> "Sessions":
        from docedit.memory.api.sessions import Sessions

        return Sessions(self._access)

    @cached_property
    def proposals(self) -> "Proposals":
        from docedit.memory.api.proposals import Proposals

        return Proposals(self._access)

    @cached_property
    def patterns(self) -> "Patterns":
        from docedit.memory.api.patterns import Patterns

        return Patterns(self._access)

    @cached_property
    def overview(self) -> "Overview":
        from docedit.memory.api.overview import Overview

        return Overview(self._access)

    @cached_property
    def _access(self) -> "Access":
        from docedit.memory.api.access import Access

        return Access(self.project, self._on_warning)
