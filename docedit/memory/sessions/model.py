"""A session: what was said and done in one run of docedit, or in an imported conversation.

Its file is one line of JSON, then one line for each later event.
"""

import json
import re
from collections.abc import Callable
from datetime import datetime
from functools import cache
from hashlib import sha256
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter

from docedit.memory.terms import without_surrogates
from docedit.text.regex import lazy_regex

USER, ASSISTANT = "user", "assistant"
# Text that the user pasted into a message, and turns that they took back after an import had stored them.
PASTED, REWOUND = "pasted", "rewound"
CLAUDE_CODE = "claude-code"
# Claude Code opens a session with this, in the user's name, before a plan that the agent wrote.
PLAN_OPENING = lazy_regex(r"Implement the following plan:\s+#")
# The user's words in one part of a conversation should fit in the one call that reads it.
MOST_TYPED = 16_000

EventKind = Literal["undone", "redone", "rejected"]
_SqliteInteger = Annotated[int, Field(ge=0, lt=2**63)]
FORMAT_VERSION = 3


class Action(NamedTuple):
    """One use of a tool by a coding agent."""

    # How many turns had been taken by then.
    turn: int
    # "command", "edit", "read" or "other".
    kind: str
    tool: str
    # The command line or the file, if it had one.
    target: str = ""
    # The most telling line of its output, if it failed.
    error: str = ""

    @property
    def text(self) -> str:
        return f"{self.target}\n{self.error}".strip()


class SessionFile(NamedTuple):
    """One file's part of a run. Edits that were given the same instruction share its turn."""

    # Its id in the history.
    id: _SqliteInteger
    file: str
    turns: tuple[_SqliteInteger, ...]


class Event(NamedTuple):
    """What the user did with some edits afterwards."""

    event: str
    detail: str
    # In ISO 8601.
    time: str = ""
    # Their ids.
    edits: tuple[int, ...] = ()


class SessionRecord(NamedTuple):
    id: str
    started: datetime
    # Each is (speaker, text).
    turns: tuple[tuple[str, str], ...]
    # The document that an editing session began with.
    file: str = ""
    # The ids of the memories that the model was given.
    recalled: tuple[str, ...] = ()
    # The tool that it was imported from.
    source: str = ""
    # A long or resumed conversation is stored in parts, which share this. They count as one session.
    conversation: str = ""
    title: str = ""
    actions: tuple[Action, ...] = ()
    # Each is (digest, place): an imported record, and the number of the turn or action that it became.
    origins: tuple[tuple[_SqliteInteger, _SqliteInteger], ...] = ()
    # Names the docedit command that made the edits.
    run: str = ""
    edits: tuple[SessionFile, ...] = ()
    events: tuple[Event, ...] = ()

    def user_texts(self) -> list[str]:
        return [text for speaker, text in self.turns if speaker == USER]

    def texts(self) -> list[str]:
        """All its free text."""
        texts = [self.title, *(text for _, text in self.turns), *(event.detail for event in self.events)]
        return texts + [text for action in self.actions for text in (action.target, action.error)]

    def map_texts(self, change: Callable[[str], str]) -> "SessionRecord":
        """With `change` applied to all its free text, the turns first."""
        return self._replace(
            turns=tuple((speaker, change(text)) for speaker, text in self.turns),
            title=change(self.title),
            events=tuple(event._replace(detail=change(event.detail)) for event in self.events),
            actions=tuple(
                action._replace(target=change(action.target), error=change(action.error)) for action in self.actions
            ),
        )

    def withdrawn_edits(self) -> dict[int, Event]:
        """The ids of the edits that the user has taken back, each with the event that did so."""
        latest = {edit_id: event for event in self.events for edit_id in event.edits}
        return {edit_id: event for edit_id, event in latest.items() if event.event != "redone"}

    def withdrawn_turns(self) -> dict[int, Event]:
        """The turns whose edits the user has all taken back, each with an event that did so."""
        latest = self.withdrawn_edits()
        withdrawn: dict[int, Event] = {}
        standing: set[int] = set()
        for edit in self.edits:
            if edit.id in latest:
                withdrawn |= dict.fromkeys(edit.turns, latest[edit.id])
            else:
                standing.update(edit.turns)
        return {turn: event for turn, event in withdrawn.items() if turn not in standing and turn < len(self.turns)}


def file_name(session_id: str) -> str:
    # The digest keeps ids apart that differ only in what a file name cannot hold.
    digest = sha256(session_id.encode("utf-8", "replace")).hexdigest()[:12]
    readable = re.sub(r"[^a-z0-9]", "-", session_id.lower())[:48]
    return f"{readable}-{digest}.jsonl"


def render(session: SessionRecord) -> str:
    fields = {"version": FORMAT_VERSION, **session._asdict(), "started": session.started.isoformat()}
    del fields["events"]
    lines = [fields, *(event._asdict() for event in session.events)]
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def parse(text: str) -> SessionRecord:
    """Raises ValueError, saying what is wrong."""
    try:
        fields, *events = (_json(line) for line in text.removeprefix("\ufeff").split("\n") if line.strip())
        if fields["version"] <= FORMAT_VERSION:
            started = datetime.fromisoformat(fields["started"])
            session = validated({**fields, "started": started, "events": events})
            return _migrated(session, fields)
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError("it is not a session record") from None
    raise ValueError("a newer docedit wrote it, so upgrade docedit")


def validated(fields: dict[str, Any]) -> SessionRecord:
    """Raises ValueError. Other keys are passed over."""
    return _validator().validate_python({key: fields[key] for key in SessionRecord._fields if key in fields})


@cache
def _validator() -> TypeAdapter[SessionRecord]:
    """Slow to build, and most edits read no session."""
    return TypeAdapter(SessionRecord)


def _json(line: str) -> Any:
    value = json.loads(line)
    if "\\ud" in line:
        return json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))
    return value


def _migrated(session: SessionRecord, fields: dict[str, Any]) -> SessionRecord:
    """All that is known of formats 1 and 2. Format 3 may hold their events, if it added to such a session."""
    if fields["version"] < FORMAT_VERSION:
        if named := re.fullmatch(r"edit-\d+-\d+-(\d{1,15})", session.id):
            # Each edit was a session named after it, and the edits of one instruction shared a batch.
            edit = SessionFile(int(named[1]), session.file, tuple(range(len(session.turns))))
            batch = fields.get("batch")
            session = session._replace(edits=(edit,), conversation=f"edit-{batch}" if batch else "")
        elif session.source == CLAUDE_CODE:
            # A plan was taken for the user's words.
            turns = [(ASSISTANT if PLAN_OPENING.match(text) else speaker, text) for speaker, text in session.turns]
            session = session._replace(turns=tuple(turns))
    # An event named no edit, since its session had only one.
    edit_ids = tuple(edit.id for edit in session.edits)
    return session._replace(events=tuple(event._replace(edits=event.edits or edit_ids) for event in session.events))
