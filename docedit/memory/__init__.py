"""Private. What earlier sessions taught: their records, the facts kept from them, and recall.

The work is done by functions whose first parameter is an open `Store`. The engine and the front ends run them through
`ProjectMemory`. An import serves all the user's projects at once, so it starts at `importers.service`. Each package
here imports only those above it:

    terms, secrets, projects   plain functions on text, and the user's list of projects
    db/          opens a memory; the schema, the index of files, and what the user refused
    sessions/    records of edits and of imported conversations
    items/       the facts, their conflicts and upkeep, and the vault's
    learn/       proposals, and the model that finds them in sessions
    patterns/    what keeps coming back in sessions
    tiers/       small.md, medium.md, large.md and inbox.md
    recall/      search, and the choice of what goes with an edit
    forget       takes a fact's words out of all the above
    importers/   other tools' sessions and facts
    edits        what an edit asks of memory and tells it
    listings     facts, patterns and the status, as JSON
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from docedit.errors import DoceditError
from docedit.memory.projects import has_memory, known_projects, memory_folder, project_at, register

if TYPE_CHECKING:
    from docedit.memory.db.store import Mode, Store
    from docedit.memory.edits import Edits

Given = ParamSpec("Given")
Result = TypeVar("Result")
Action = Callable[Concatenate["Store", Given], Result]


class ProjectMemory:
    """A project's memory, with its vault's: `ProjectMemory(project).read(vault.get, "3")`.

    Each call is one transaction, and sees the files as they then are. A hook has little time, so the rest of memory
    is imported only when it is used.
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

        return Edits(self)

    def read(self, action: Action[Given, Result], /, *args: Given.args, **kwargs: Given.kwargs) -> Result:
        with self._open("read") as store:
            return action(store, *args, **kwargs)

    def write(self, action: Action[Given, Result], /, *args: Given.args, **kwargs: Given.kwargs) -> Result:
        """Afterwards the tiers and summaries are written, also of the other projects if their vault has changed."""
        with self._open("write") as store:
            return action(store, *args, **kwargs)

    def create(self, action: Action[Given, Result], /, *args: Given.args, **kwargs: Given.kwargs) -> Result:
        """As `write`, but the memory is made if there is none."""
        with self._open("create") as store:
            return action(store, *args, **kwargs)

    def refresh(self) -> None:
        """Write the tiers and summaries, which edits leave behind."""
        self.write(lambda store: None)

    @contextmanager
    def _open(self, mode: "Mode") -> Iterator["Store"]:
        from docedit.memory.db.index import warnings_of
        from docedit.memory.db.store import open_store

        with open_store(self.project, mode) as store:
            yield store
            changed_vault = _write_tiers(store) if mode != "read" else ""
            warnings = warnings_of(store)
        for warning in warnings:
            self._warn(warning)
        if mode != "read" and self.exists:
            register(project_at(self.project))
        for other in known_projects() if changed_vault else ():
            try:
                if other.vault == changed_vault and other != project_at(self.project) and has_memory(other.path):
                    with open_store(other.path, "write") as store:
                        _write_tiers(store)
            except DoceditError as error:
                self._warn(f"The tiers of {other.path} may still show the vault's old facts. {error}")


def _write_tiers(store: "Store") -> str:
    """Returns the name of the vault, if that was changed too."""
    from docedit.memory.tiers.service import refresh

    changed_vault = store.vault if store.vault and store.vault.db.total_changes else None
    for memory in store.with_vault():
        memory.commit()
    refresh(store)
    if changed_vault:
        refresh(changed_vault)
    return changed_vault.vault_name if changed_vault else ""
