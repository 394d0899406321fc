"""A session: what was said and done in one run of docedit, or in an imported conversation."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from docedit.text.regex import lazy_regex

USER, ASSISTANT = "user", "assistant"
# Text that the user pasted into a message, and turns that they took back after an import had stored them.
PASTED, REWOUND = "pasted", "rewound"
# Claude Code opens a session with this, in the user's name, before a plan that the agent wrote.
PLAN_OPENING = lazy_regex(r"Implement the following plan:\s+#")
# The user's words in one part of a conversation should fit in the one call that reads it.
MOST_TYPED = 16_000

EventKind = Literal["undone", "redone", "rejected"]
_SqliteInteger = Annotated[int, Field(ge=0, lt=2**63)]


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


class SessionRecord(BaseModel):
    model_config = ConfigDict(frozen=True)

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

    def replace(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def user_texts(self) -> list[str]:
        return [text for speaker, text in self.turns if speaker == USER]

    def texts(self) -> list[str]:
        """All its free text."""
        texts = [self.title, *(text for _, text in self.turns), *(event.detail for event in self.events)]
        return texts + [text for action in self.actions for text in (action.target, action.error)]

    def map_texts(self, change: Callable[[str], str]) -> Self:
        """With `change` applied to all its free text, the turns first."""
        return self.replace(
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
