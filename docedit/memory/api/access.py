"""The two kinds of transaction that the parts of `Memory` use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.db.index import skipped_files
from docedit.memory.db.store import Store, open_store
from docedit.memory.projects import has_memory, known_projects, project_at, register


class Access:
    def __init__(self, project: Path, on_warning: Callable[[str], None]) -> None:
        self.project = project
        self._on_warning = on_warning
        self._warned: set[str] = set()

    @contextmanager
    def read(self) -> Iterator[Store]:
        with open_store(self.project) as store:
            yield store
            warnings = _warnings(store)
        self.warn(*warnings)

    @contextmanager
    def write(self, *, create: bool = False) -> Iterator[Store]:
        """Afterwards the tiers and summaries are written, also of the other projects if their vault has changed."""
        from docedit.memory.tiers.service import refresh

        with open_store(self.project, "create" if create else "write") as store:
            yield store
            changed_vault = store.vault if store.vault and store.vault.db.total_changes else None
            for memory in store.with_vault():
                memory.commit()
            refresh(store)
            if changed_vault:
                refresh(changed_vault)
            warnings = _warnings(store)
        self.warn(*warnings)
        if has_memory(self.project):
            register(project_at(self.project))
        for other in known_projects() if changed_vault else ():
            if changed_vault and other.vault == changed_vault.vault_name and other != project_at(self.project):
                self._refresh_other(other.path)

    def warn(self, *warnings: str) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                self._on_warning(warning)

    def _refresh_other(self, project: Path) -> None:
        from docedit.memory.tiers.service import refresh

        try:
            if has_memory(project):
                with open_store(project, "write") as store:
                    refresh(store)
        except DoceditError as error:
            self.warn(f"The tiers of {project} may still show the vault's old facts. {error}")


def _warnings(store: Store) -> list[str]:
    memories = store.with_vault()
    skipped = [f"Skipped {path}: {reason}." for memory in memories for path, reason in skipped_files(memory)]
    return skipped + [warning for memory in memories for warning in memory.warnings]
