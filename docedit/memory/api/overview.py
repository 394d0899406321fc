"""The memory as a whole: starting it, its status, and its tiers."""

import io
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import IO, Any

from docedit.errors import DoceditError
from docedit.memory.api.access import Access
from docedit.memory.db import index, state
from docedit.memory.db.store import Store, refuse_private_in_git
from docedit.memory.importers import unsorted
from docedit.memory.items import queries as item_queries
from docedit.memory.items import service, upkeep, vault
from docedit.memory.items.model import Item
from docedit.memory.patterns.service import pending
from docedit.memory.projects import Project, has_memory, memory_folder, project_at, register
from docedit.memory.sessions import queries as session_queries
from docedit.memory.tiers import service as tiers
from docedit.memory.tiers.large import without_openings
from docedit.memory.tiers.manifest import TIERS
from docedit.memory.tiers.page import without_stamp
from docedit.project.folder import real_path
from docedit.project.settings import load_settings
from docedit.storage.files import read_text
from docedit.text.digest import digest


class Overview:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._project = access.project

    def start(self, project: Project) -> None:
        """Make the memory if there is none, and list the project with this name, vault and so on."""
        register(project)
        with self._access.write(create=True):
            pass

    def refresh(self) -> None:
        """Write the tiers and summaries, which edits leave behind."""
        with self._access.write():
            pass

    def status(self, *, with_vault: bool = False) -> dict[str, Any]:
        """Counts, and what waits for the user. `with_vault` counts the vault's facts among the project's."""
        project = project_at(self._project)
        with self._access.read() as store:
            history, manifest, _ = tiers.snapshot(store)
            every = vault.all_items(store)
            counted: list[Item] = every if with_vault else [item for item in every if not item.vault]
            categories = Counter(item.category for item in counted if item.in_force)
            return {
                "enabled": load_settings(self._project, {}).memory,
                "items": categories.total(),
                "retired": len(counted) - categories.total(),
                "sessions": history.total,
                "inbox": history.total_waiting,
                "proposals": state.count_proposals(store),
                "conflicts": len(service.open_conflicts(store, every)),
                "skipped": len(index.skipped_files(store)),
                "categories": categories,
                "upkeep_due": upkeep.due(store),
                "project": str(project.path),
                "name": project.name,
                "vault": project.vault or None,
                "vault_items": sum(bool(item.vault) and item.in_force for item in every),
                "patterns": len(pending(store)),
                "unsorted": unsorted.count(),
                "tokens": manifest["tokens"],
                "last_session": history.latest[0].started if history.latest else None,
            }

    def stamp(self) -> str:
        """Differs once anything in the memory or its vault may have changed."""
        with self._access.read() as store:
            stamps = list(map(_stamp, store.with_vault()))
        # Facts expire at midnight.
        return digest(repr((date.today(), unsorted.count(), stamps))).hex()

    def snapshot(self) -> tiers.Snapshot:
        """The manifest and the history, as the tiers would now state them."""
        self._require_memory()
        with self._access.read() as store:
            return tiers.snapshot(store)

    def read_tier(self, name: str) -> Iterator[str]:
        """Its lines as it would now be written, each with its line feed, less docedit's own bookkeeping."""
        if name == "large":
            with io.TextIOWrapper(self.open_large(), encoding="utf-8-sig", errors="replace") as file:
                yield from without_openings(file)
            return
        text = self.snapshot().texts.get(name)
        if text is None:
            text = read_text(memory_folder(self._project) / f"{name}.md")
        yield from (f"{line}\n" for line in without_stamp(text).rstrip("\n").split("\n"))

    def open_large(self) -> IO[bytes]:
        self._require_memory()
        with self._access.read() as store:
            return tiers.open_large(store)

    def small_as_last_written(self) -> str:
        """For when the memory is busy or damaged, and so cannot be opened."""
        refuse_private_in_git(self._project)
        path = memory_folder(self._project) / "small.md"
        # Through a link, a clone could have any file sent to the model.
        return without_stamp(read_text(path)) if real_path(path) == path and path.is_file() else ""

    def _require_memory(self) -> None:
        if not has_memory(self._project):
            raise DoceditError(f"{self._project} has no memory yet. Start one with `docedit memory init`.")


def _stamp(store: Store) -> object:
    paths = [store.path("state.db"), *(store.path(f"{name}.md") for name in TIERS)]
    times = [path.stat().st_mtime_ns for path in paths if path.exists()]
    return item_queries.stamp(store), session_queries.stamp(store), times
