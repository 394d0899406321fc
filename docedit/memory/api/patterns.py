"""What keeps coming back in the latest sessions."""

from docedit.errors import DoceditError
from docedit.memory.api.access import Access
from docedit.memory.items.service import Saved
from docedit.memory.patterns import service
from docedit.memory.patterns.model import Pattern
from docedit.memory.sessions.conversations import conversations


class Patterns:
    def __init__(self, access: Access) -> None:
        self._access = access

    def pending(self) -> list[service.ListedPattern]:
        with self._access.read() as store:
            return service.pending(store)

    def settled(self) -> list[service.ListedPattern]:
        with self._access.read() as store:
            return service.settled(store)

    def when_seen(self, pattern: Pattern) -> dict[str, str]:
        """When each of its sessions began, by id, for those that are still here."""
        with self._access.read() as store:
            return {name: found.started for name in pattern.sessions for found in conversations(store, name)}

    def decide(self, pattern: Pattern, status: service.Status) -> Saved | None:
        """Returns the memory that an applied pattern became."""
        with self._access.write() as store:
            return service.decide(store, pattern, status)

    def restore(self, entry_id: int) -> service.ListedPattern:
        with self._access.write() as store:
            if entry := service.restore(store, entry_id):
                return entry
        raise DoceditError(f"No dismissed pattern has the id {entry_id}. `docedit memory patterns --all` lists them.")
