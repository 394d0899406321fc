"""Moves entries from the ledger into a project, in transactions short enough for an edit to get in between."""

import time
from collections import deque
from contextlib import closing
from pathlib import Path

from docedit.memory import catalog, keeping, proposals, sessions
from docedit.memory.capture import claude, goldfish
from docedit.memory.capture.entries import FACT, Entry, Received, fact_in
from docedit.memory.capture.ledger import CACHE_KILOBYTES, Conversation, Ledger
from docedit.memory.capture.parts import Parts
from docedit.memory.index import sync_items, sync_sessions, sync_sessions_for
from docedit.memory.likeness import fingerprint
from docedit.memory.projects import enrol, project_at
from docedit.memory.store import Store, has_memory, memory_folder, opened
from docedit.memory.summaries import refresh_summaries
from docedit.memory.tiers.refresh import refresh_tiers
from docedit.models.base import OnProgress, Progress

_BATCH_SECONDS = 2
# SQLite has those who wait for a lock try again every tenth of a second.
_PAUSE_SECONDS = 0.12
# An empty file, which is gone once the project's sessions have been deleted.
_RECEIPT = ".imported"


def has_received(project: Path) -> bool:
    return (memory_folder(project) / "sessions" / _RECEIPT).exists()


def deliver(ledger: Ledger, project: Path, waiting: list[Conversation], on_progress: OnProgress) -> Received:
    """Entries leave the ledger only once the project has them, and the project knows those that it has."""
    enrol(project_at(project))
    _index_sessions(project)
    received, left, changed = Received(), deque(waiting), set()
    for conversation in waiting:
        ledger.remove_rewound(conversation.name)
        ledger.settle(conversation.name, "stored", project)
    ledger.set_refreshed(project, False)
    while left:
        on_progress(Progress(f"Storing in {project.name}", len(waiting) - len(left), len(waiting), "steps"))
        with opened(project, create=True) as store:
            (store.made_folder("sessions") / _RECEIPT).touch()
            store.db.execute(f"PRAGMA derived.cache_size = -{CACHE_KILOBYTES}")
            until, facts = time.monotonic() + _BATCH_SECONDS, received.facts
            sync_items(store)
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
            if received.facts > facts:
                refresh_summaries(store)
        ledger.db.commit()
        time.sleep(_PAUSE_SECONDS * bool(left))
    received.sessions = len(changed)
    return received


def refresh(ledger: Ledger, project: Path) -> list[str]:
    """Returns the warnings."""
    warnings = []
    if has_memory(project):
        _index_sessions(project)
        with opened(project) as store:
            refresh_tiers(store)
            warnings = store.warnings
    ledger.set_refreshed(project, True)
    return warnings


def copy(ledger: Ledger, name: str, holder: Path, project: Path, received: Received) -> None:
    """Give a stored conversation to another project, where what is added to it then goes."""
    enrol(project_at(project))
    with opened(holder) as old, opened(project, create=True) as new:
        (new.made_folder("sessions") / _RECEIPT).touch()
        for part in (sessions.load(old, one) for one in _parts(old, name)):
            sessions.write_redacted(new, part)
            received.messages += len(part.turns)
    received.sessions += 1
    ledger.settle(name, "stored", project)
    ledger.set_refreshed(project, False)


def take_out(ledger: Ledger, name: str, holder: Path) -> None:
    with opened(holder) as store:
        for part in _parts(store, name):
            (store.folder("sessions") / sessions.file_name(part)).unlink()
            store.db.execute("DELETE FROM digests WHERE session = ?", (part,))
        sync_sessions(store)
        # Until its segments are merged, FTS5 keeps the words of a deleted row.
        store.db.execute("INSERT INTO turn_terms (turn_terms) VALUES ('optimize')")
    refresh(ledger, holder)


def _parts(store: Store, name: str) -> list[str]:
    sync_sessions(store)
    return [part for (part,) in store.db.execute("SELECT name FROM sessions WHERE conversation = ?", (name,))]


def _index_sessions(project: Path) -> None:
    while True:
        with opened(project, create=True) as store:
            if sync_sessions_for(store, _BATCH_SECONDS):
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


def _keep(store: Store, entry: Entry) -> bool:
    """A fact is taken once, so that it does not come back after the user has changed or forgotten it."""
    item = fact_in(entry)
    mark = fingerprint(item.text)
    if proposals.is_refused(store, item) or store.mark(f"imported {mark}"):
        return False
    store.raise_mark(f"imported {mark}", store.now)
    return not catalog.duplicate_of(store, item) and keeping.keep(store, item).is_new


def _is_outdone(store: Store, conversation: Conversation) -> bool:
    """Goldfish's outline of a session gives way to the transcript, whichever is imported first."""
    name = conversation.name
    if conversation.source == claude.SOURCE:
        (store.folder("sessions") / sessions.file_name(goldfish.stub_id(name))).unlink(missing_ok=True)
    if conversation.source != goldfish.SOURCE:
        return False
    start = name.removeprefix(goldfish.stub_id(""))
    query = "SELECT conversation FROM sessions WHERE conversation >= ? ORDER BY conversation LIMIT 1"
    return any(goldfish.stub_id(other) == name for (other,) in store.db.execute(query, (start,)))
