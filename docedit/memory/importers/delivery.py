"""Moves entries from the ledger into a project, in transactions short enough for an edit to get in between."""

import os
import time
from collections import deque
from contextlib import closing
from datetime import datetime
from functools import lru_cache
from itertools import count
from pathlib import Path

from docedit.memory.db import index, refusals
from docedit.memory.db.store import IMPORT_RECEIPT, Store, open_store
from docedit.memory.importers import entries
from docedit.memory.importers.entries import ImportedTurn, Received, fact_in
from docedit.memory.importers.ledger import CACHE_KILOBYTES, Ledger, Staged
from docedit.memory.importers.other_tools import GOLDFISH, goldfish_id
from docedit.memory.items import service as item_service
from docedit.memory.projects import has_memory, memory_folder, project_at, register
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import ASSISTANT, CLAUDE_CODE, MOST_TYPED, REWOUND, USER, Action, SessionRecord
from docedit.memory.sessions.queries import SESSIONS
from docedit.memory.tiers import service as tiers
from docedit.models.base import OnProgress, Progress
from docedit.project.folder import real_path

_MOST_CHARACTERS = 200_000
_MOST_RECORDS = 2000
_LONGEST_SECONDS = 24 * 3600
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
            store.db.execute(f"PRAGMA cache.cache_size = -{CACHE_KILOBYTES}")
            until = time.monotonic() + _BATCH_SECONDS
            while left:
                name = left[0].name
                parts = _Parts(store, name, left[0].source, received)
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


def _is_outdone(store: Store, conversation: Staged) -> bool:
    """Goldfish's outline of a session gives way to the transcript, whichever is imported first."""
    name = conversation.name
    if conversation.source == CLAUDE_CODE:
        queries.delete(store, goldfish_id(name))
    if conversation.source != GOLDFISH:
        return False
    transcript = queries.first_conversation_from(store, name.removeprefix(goldfish_id("")))
    return bool(transcript) and goldfish_id(transcript) == name


class _Part:
    def __init__(self, session: SessionRecord, is_read: bool = False) -> None:
        self.session, self.is_read = session, is_read
        self.turns, self.actions, self.origins = list(session.turns), list(session.actions), dict(session.origins)
        self.typed = sum(len(text) for speaker, text in self.turns if speaker == USER)
        self.size = sum(len(text) for _, text in self.turns) + sum(len(action.target) for action in self.actions)
        self.changed = False

    def takes(self, entry: ImportedTurn) -> bool:
        if self.size + len(entry.text) > _MOST_CHARACTERS or len(self.origins) >= _MOST_RECORDS:
            return not self.turns and not self.actions
        if entry.kind == USER and self.turns:
            is_late = entry.time - self.session.started.timestamp() > _LONGEST_SECONDS
            if is_late or (self.typed and self.typed + len(entry.text) > MOST_TYPED):
                return False
        # The model that read it is not shown actions, so it has missed nothing.
        return not self.is_read or entry.kind in entries.ACTIONS


class _Parts:
    """One conversation, within one transaction of the store. Call `save` at the end."""

    def __init__(self, store: Store, name: str, source: str, received: Received) -> None:
        self._store, self._name, self._source, self._received = store, name, source, received
        self._ids = queries.imported_ids_in(store, name)
        self._open: dict[str, _Part] = {}
        self._reply = ""
        self.changed = False

    def add(self, entry: ImportedTurn) -> None:
        """An entry that the project has had before is passed over."""
        if entry.kind in (entries.FOLDER, entries.HOME) or self._find(entry.key):
            return
        if entry.kind in (entries.FAILED, entries.REFUSED):
            self._note_outcome(entry)
            return
        if entry.link < 0 and self._rewind(-entry.link):
            entry = entry._replace(link=-entry.link)
        if entry.kind in (entries.TITLE, entries.DOCUMENT):
            part, place = self._last() or self._begin(entry), 0
            if entry.kind == entries.TITLE:
                part.session = part.session._replace(title=entry.text)
            else:
                part.session = part.session._replace(file=_within(self._store.project, entry.text))
        else:
            part = last if (last := self._last()) and last.takes(entry) else self._begin(entry)
            if not part.turns or entry.time < part.session.started.timestamp():
                part.session = part.session._replace(started=datetime.fromtimestamp(entry.time).astimezone())
            if entry.link > 0:
                part.origins[entry.link] = len(part.turns)
            place = self._add_action(part, entry) if entry.kind in entries.ACTIONS else self._add_turn(part, entry)
            part.size += len(entry.text)
            self.changed = True
        part.origins[entry.key], part.changed = place, True

    def is_blank(self) -> bool:
        """Whether it holds only a title so far, which `save` would lose."""
        return any(not part.turns and not part.actions for part in self._open.values())

    def save(self) -> None:
        for part in self._open.values():
            if part.changed and (part.turns or part.actions):
                turns, actions, origins = tuple(part.turns), tuple(part.actions), tuple(part.origins.items())
                queries.save(self._store, part.session._replace(turns=turns, actions=actions, origins=origins))
        self._open = {}

    def _add_turn(self, part: _Part, entry: ImportedTurn) -> int:
        if entry.kind == ASSISTANT and entry.label and entry.label == self._reply and part.turns:
            part.turns[-1] = ASSISTANT, f"{part.turns[-1][1]}\n\n{entry.text}"
        else:
            part.turns.append((entry.kind, entry.text))
            self._received.messages += 1
        if entry.kind == USER:
            part.typed += len(entry.text)
        self._reply = entry.label
        return len(part.turns) - 1

    def _add_action(self, part: _Part, entry: ImportedTurn) -> int:
        target = entry.text if entry.kind == "command" else _within(self._store.project, entry.text)
        part.actions.append(Action(len(part.turns), entry.kind, entry.label, target))
        self._received.actions += 1
        self._reply = ""
        return len(part.actions) - 1

    def _note_outcome(self, entry: ImportedTurn) -> None:
        if (found := self._find(entry.link)) and found[0] in self._ids:
            part, place = self._part(found[0]), found[1]
            if place < len(part.actions):
                # What the user refused was neither run nor edited.
                action = part.actions[place]
                is_refusal = entry.kind == entries.REFUSED
                part.actions[place] = action._replace(kind="other") if is_refusal else action._replace(error=entry.text)
                part.origins[entry.key], part.changed = place, True

    def _rewind(self, fork: int) -> bool:
        """Whether stored turns were taken back. They keep their numbers, and only lose their speaker."""
        if not (found := self._find(fork)) or found[0] not in self._ids:
            return False
        for session_id in self._ids[self._ids.index(found[0]) :]:
            part, first = self._part(session_id), found[1] if session_id == found[0] else 0
            part.turns[first:] = [(REWOUND, text) for _, text in part.turns[first:]]
            part.origins.pop(fork, None)
            part.changed = True
        return True

    def _find(self, key: int) -> tuple[str, int] | None:
        """The session and the place at which a record is stored."""
        for session_id, part in self._open.items():
            if key in part.origins:
                return session_id, part.origins[key]
        return queries.find_origin(self._store, key)

    def _last(self) -> _Part | None:
        return self._part(self._ids[-1]) if self._ids else None

    def _part(self, session_id: str) -> _Part:
        if session_id not in self._open:
            session = queries.load(self._store, session_id)
            self._open[session_id] = _Part(session, queries.is_read(self._store, session_id))
        return self._open[session_id]

    def _begin(self, entry: ImportedTurn) -> _Part:
        title, file = (last.session.title, last.session.file) if (last := self._last()) else ("", "")
        self.save()
        names = (self._name if number == 1 else f"{self._name}-part{number}" for number in count(len(self._ids) + 1))
        session_id = next(name for name in names if not queries.exists(self._store, name))
        # A part whose file was deleted may have had this id.
        queries.clear_session(self._store, session_id)
        began = datetime.fromtimestamp(entry.time).astimezone()
        session = SessionRecord(session_id, began, (), file, source=self._source, conversation=self._name, title=title)
        self._ids.append(session_id)
        self._open[session_id], self._reply = _Part(session), ""
        return self._open[session_id]


def _take(ledger: Ledger, store: Store, name: str, parts: _Parts, received: Received, until: float) -> bool:
    """Returns whether the conversation was finished in time."""
    last, finished = 0, True
    with closing(ledger.entries(name)) as waiting:
        for last, entry in waiting:  # noqa: B007
            if entry.kind == entries.FACT:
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


@lru_cache(10_000)
def _within(project: Path, target: str) -> str:
    if os.path.isabs(target):  # noqa: PTH117
        for path in (Path(os.path.normpath(target)), real_path(Path(target))):
            if path.is_relative_to(project):
                return path.relative_to(project).as_posix()
    return target
