"""Adds entries to the stored parts of a conversation."""

import os
from datetime import datetime
from functools import lru_cache
from itertools import count
from pathlib import Path

from docedit.memory.db.store import Store
from docedit.memory.importers import entries
from docedit.memory.importers.entries import ImportedTurn, Received
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import ASSISTANT, MOST_TYPED, REWOUND, USER, Action, SessionRecord
from docedit.project.folder import real_path

_MOST_CHARACTERS = 200_000
_MOST_RECORDS = 2000
_LONGEST_SECONDS = 24 * 3600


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


class Parts:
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
                part.session = part.session._replace(file=self._relative(entry.text))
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
        target = entry.text if entry.kind == "command" else self._relative(entry.text)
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
        started = datetime.fromtimestamp(entry.time).astimezone()
        session = SessionRecord(
            id=session_id,
            started=started,
            turns=(),
            file=file,
            source=self._source,
            conversation=self._name,
            title=title,
        )
        self._ids.append(session_id)
        self._open[session_id], self._reply = _Part(session), ""
        return self._open[session_id]

    def _relative(self, target: str) -> str:
        return _within(self._store.project, target)


@lru_cache(10_000)
def _within(project: Path, target: str) -> str:
    if os.path.isabs(target):  # noqa: PTH117
        for path in (Path(os.path.normpath(target)), real_path(Path(target))):
            if path.is_relative_to(project):
                return path.relative_to(project).as_posix()
    return target
