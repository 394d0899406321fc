"""The base of the parts of `ProjectMemory`: each call of theirs is a transaction of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.db.index import skipped_files
from docedit.memory.db.store import Store, open_store
from docedit.memory.projects import has_memory, known_projects, project_at, register


class Service:
    def __init__(self, project: Path, warn: Callable[[str], None], write_tiers: Callable[[Store], None]) -> None:
        self._project = project
        self._warn = warn
        self._write_tiers = write_tiers

    @contextmanager
    def _read(self) -> Iterator[Store]:
        with open_store(self._project) as store:
            yield store
            warnings = _warnings(store)
        for warning in warnings:
            self._warn(warning)

    @contextmanager
    def _write(self, *, create: bool = False) -> Iterator[Store]:
        """Afterwards the tiers and summaries are written, also of the other projects if their vault has changed."""
        with open_store(self._project, "create" if create else "write") as store:
            yield store
            changed_vault = store.vault if store.vault and store.vault.db.total_changes else None
            for memory in store.with_vault():
                memory.commit()
            self._write_tiers(store)
            if changed_vault:
                self._write_tiers(changed_vault)
            warnings = _warnings(store)
        for warning in warnings:
            self._warn(warning)
        if has_memory(self._project):
            register(project_at(self._project))
        if changed_vault:
            self._write_other_tiers(changed_vault.vault_name)

    def _write_other_tiers(self, vault: str) -> None:
        for other in known_projects():
            try:
                if other.vault == vault and other != project_at(self._project) and has_memory(other.path):
                    with open_store(other.path, "write") as store:
                        self._write_tiers(store)
            except DoceditError as error:
                self._warn(f"The tiers of {other.path} may still show the vault's old facts. {error}")


def _warnings(store: Store) -> list[str]:
    memories = store.with_vault()
    skipped = [f"Skipped {path}: {reason}." for memory in memories for path, reason in skipped_files(memory)]
    return skipped + [warning for memory in memories for warning in memory.warnings]
