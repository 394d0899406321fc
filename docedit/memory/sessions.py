"""A session's file: one line of JSON, which only an import extends, then one line for each later event."""

import json
import re
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from docedit.memory.redaction import own_keys_redactor, redact_own_keys
from docedit.memory.store import Store
from docedit.storage.files import write_private

FORMAT_VERSION = 2
USER = "user"


class Action(NamedTuple):
    """One use of a tool by a coding agent."""

    # How many turns had been taken by then.
    turn: int
    # "command", "edit", "read" or "other".
    kind: str
    tool: str
    # The command line or the file, if it had one.
    target: str = ""
    # The telling line of its output, if it failed.
    error: str = ""


class Session(NamedTuple):
    id: str
    started: datetime
    # Each is (speaker, text).
    turns: tuple[tuple[str, str], ...]
    file: str = ""
    # The ids of the memories that the model was given.
    recalled: tuple[str, ...] = ()
    # Each is (event, detail).
    events: tuple[tuple[str, str], ...] = ()
    # The tool that it was imported from.
    source: str = ""
    # A long or resumed conversation is stored in parts, which share this. They count as one session.
    conversation: str = ""
    title: str = ""
    actions: tuple[Action, ...] = ()
    # Each is (digest, place): an imported record, and the number of the turn or action that it became.
    origins: tuple[tuple[int, int], ...] = ()
    # Shared by the edits of one command that gave several files the same instruction.
    batch: str = ""

    @property
    def withdrawn(self) -> bool:
        """Whether the user's last word on the edit was against it."""
        return bool(self.events) and self.events[-1][0] != "redone"


def file_name(session_id: str) -> str:
    # The digest keeps ids apart that differ only in what a file name cannot hold.
    digest = sha256(session_id.encode("utf-8", "replace")).hexdigest()[:12]
    readable = re.sub(r"[^a-z0-9]", "-", session_id.lower())[:48]
    return f"{readable}-{digest}.jsonl"


def record(store: Store, session: Session) -> Session:
    """Store the session without its secrets, and return it as stored. Raises ValueError if the id is another's."""
    redact = own_keys_redactor()
    session = session._replace(
        turns=tuple((redact(speaker), redact(text)) for speaker, text in session.turns),
        file=redact(session.file),
        title=redact(session.title),
        actions=tuple(Action(turn, *map(redact, texts)) for turn, *texts in session.actions),
    )
    if not is_stored(store, session.id):
        write_redacted(store, session)
    elif load(store, session.id).turns != session.turns:
        raise ValueError(f"Session {session.id!r} is already stored, and a session never changes. Use a new id.")
    return session


def is_stored(store: Store, session_id: str) -> bool:
    return (store.folder("sessions") / file_name(session_id)).exists()


def write_redacted(store: Store, session: Session) -> Path:
    """Create or replace the file of a session that has no events, and whose secrets are hidden already."""
    fields = {"version": FORMAT_VERSION, **session._asdict(), "started": session.started.isoformat()}
    del fields["events"]
    path = store.made_folder("sessions") / file_name(session.id)
    write_private(path, _line(fields))
    return path


def append_event(store: Store, name: str, event: str, detail: str) -> None:
    path = store.folder("sessions") / name
    fields = {"event": event, "time": datetime.now().astimezone().isoformat(), "detail": redact_own_keys(detail)}
    write_private(path, _read(store, name).rstrip("\n") + "\n" + _line(fields))


def load(store: Store, session_id: str) -> Session:
    return parse(_read(store, file_name(session_id)))


def parse(text: str) -> Session:
    """Raises ValueError, saying what is wrong."""
    try:
        first, *events = (json.loads(line) for line in text.removeprefix("\ufeff").split("\n") if line.strip())
        if first["version"] <= FORMAT_VERSION:
            return Session(
                _text(first["id"]),
                datetime.fromisoformat(first["started"]),
                tuple((_text(speaker), _text(said)) for speaker, said in first["turns"]),
                _text(first["file"]),
                tuple(map(_text, first["recalled"])),
                tuple((_text(event["event"]), _text(event["detail"])) for event in events),
                _text(first.get("source", "")),
                _text(first.get("conversation", "")),
                _text(first.get("title", "")),
                tuple(Action(int(turn), *map(_text, rest)) for turn, *rest in first.get("actions", ())),
                tuple((int(digest) % 2**63, int(place) % 2**63) for digest, place in first.get("origins", ())),
                _text(first.get("batch", "")),
            )
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise ValueError("it is not a session record") from None
    raise ValueError("a newer docedit wrote it, so upgrade docedit")


def _read(store: Store, name: str) -> str:
    path = store.folder("sessions") / name
    if path.is_symlink():
        raise ValueError(f"{path} is a symbolic link. Remove it.")
    return path.read_text(encoding="utf-8")


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value if value.isascii() else value.encode("utf-8", "replace").decode()


def _line(fields: dict[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False) + "\n"
