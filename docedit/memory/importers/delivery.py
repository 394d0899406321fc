"""Moves entries from the ledger into a project, in transactions short enough for an edit to get in between."""

import time
from collections import deque
from contextlib import closing
from pathlib import Path

from docedit.memory.db import index, refusals
from docedit.memory.db.store import IMPORT_RECEIPT, Store, open_store
from docedit.memory.importers import claude, goldfish
from docedit.memory.importers.entries import FACT, ImportedTurn, Received, fact_in
from docedit.memory.importers.ledger import Ledger, Staged
from docedit.memory.importers.parts import Parts
from docedit.memory.items import service as item_service
from docedit.memory.projects import has_memory, memory_folder, project_at, register
from docedit.memory.sessions import queries
from docedit.memory.sessions.queries import SESSIONS
from docedit.memory.tiers import service as tiers
from docedit.models.base import OnProgress, Progress

_BATCH_SECONDS = 2
# SQLite has those who wait for a lock try again every tenth of a second.
_PAUSE_SECONDS = 0.12


def has_received(project: Path) -> bool:
    return (memory_folder(project) / "sessions" / IMPORT_RECEIPT).exists()


def deliver(ledger: Ledger, project: Path, waiting: list[Staged], on_progress: OnProgress) -> Received:
    """Entries leave the ledger only once the project has them, and the project knows those that it has."""
    register(project_at(project))
    _index_sessions(project)
    received, left, changed = Received(), deque(waiting), set()
    for conversation in waiting:
        ledger.remove_rewound(conversation.name)
        ledger.settle(conversation.name, "stored", project)
    ledger.set_refreshed(project, False)
    while left:
        on_progress(Progress(f"Storing in {project.name}", len(waiting) - len(left), len(waiting), "steps"))
        with open_store(project, "create") as store:
            (store.make_folder("sessions") / IMPORT_RECEIPT).touch()
            SESSIONS.trust_index(store)
            store.enlarge_cache()
            until = time.monotonic() + _BATCH_SECONDS
            while left:
                name = left[0].name
                parts = Parts(store, name, left[0].source, received)
                if _is_outdone(store, left[0]):
                    ledger.remove(name)
                if _take(ledger, store, name, parts, received, until):
                    left.popleft()
                if parts.changed:
                    changed.add(name)
                if time.monotonic() > until:
                    break
        ledger.commit()
        if left:
            time.sleep(_PAUSE_SECONDS)
    received.sessions = len(changed)
    return received


def refresh(ledger: Ledger, project: Path) -> list[str]:
    """Returns the warnings."""
    warnings = []
    if has_memory(project):
        _index_sessions(project)
        with open_store(project, "write") as store:
            tiers.refresh(store)
            warnings = store.warnings
    ledger.set_refreshed(project, True)
    return warnings


def copy(ledger: Ledger, name: str, holder: Path, project: Path, received: Received) -> None:
    """Give a stored conversation to another project, where what is added to it then goes."""
    register(project_at(project))
    with open_store(holder) as old, open_store(project, "create") as new:
        (new.make_folder("sessions") / IMPORT_RECEIPT).touch()
        for part_id in queries.ids_in(old, name):
            part = queries.load(old, part_id)
            queries.save(new, part)
            received.messages += len(part.turns)
    received.sessions += 1
    ledger.settle(name, "stored", project)
    ledger.set_refreshed(project, False)


def take_out(ledger: Ledger, name: str, holder: Path) -> None:
    with open_store(holder, "write") as store:
        for part_id in queries.ids_in(store, name):
            queries.delete(store, part_id)
            queries.clear_session(store, part_id)
        index.purge_deleted_terms(store, "turn_terms")
    refresh(ledger, holder)


def _index_sessions(project: Path) -> None:
    while True:
        with open_store(project, "create") as store:
            if SESSIONS.sync(store, _BATCH_SECONDS):
                return
        time.sleep(_PAUSE_SECONDS)


def _take(ledger: Ledger, store: Store, name: str, parts: Parts, received: Received, until: float) -> bool:
    """Returns whether the conversation was finished in time."""
    last, finished = 0, True
    with closing(ledger.entries(name)) as entries:
        for last, entry in entries:  # noqa: B007
            if entry.kind == FACT:
                received.facts += _keep(store, entry)
            else:
                parts.add(entry)
            if time.monotonic() > until and not parts.is_blank():
                finished = False
                break
    parts.save()
    ledger.remove(name, last)
    return finished


def _keep(store: Store, entry: ImportedTurn) -> bool:
    item = fact_in(entry)
    is_wanted = refusals.is_first_import(store, item.text) and not item_service.duplicate_of(store, item)
    return is_wanted and item_service.add(store, item).is_new


def _is_outdone(store: Store, conversation: Staged) -> bool:
    """Goldfish's outline of a session gives way to the transcript, whichever is imported first."""
    name = conversation.name
    if conversation.source == claude.SOURCE:
        queries.delete(store, goldfish.stub_id(name))
    if conversation.source != goldfish.SOURCE:
        return False
    transcript = queries.first_conversation_from(store, name.removeprefix(goldfish.stub_id("")))
    return bool(transcript) and goldfish.stub_id(transcript) == name
