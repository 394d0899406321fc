"""Sessions as a person counts them: the parts of one conversation are one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from docedit.memory.db.store import Store
from docedit.memory.sessions import queries
from docedit.memory.sessions.outline import Outline
from docedit.memory.sessions.queries import Part

_WEEK = 7 * 86_400
_MOST_LATEST = 200
_MOST_WAITING = 1000
_MOST_NAMED = 6
_WORTH_A_REMINDER = 3


class Conversation(NamedTuple):
    id: str
    # The ids of its sessions, the oldest first.
    parts: list[str]
    # When its latest part began.
    time: float
    messages: int
    waiting: bool
    withdrawn: bool
    outline: Outline

    @property
    def started(self) -> str:
        return f"{datetime.fromtimestamp(max(self.time, 0)):%Y-%m-%d %H:%M}"

    @property
    def title(self) -> str:
        if self.outline.subject:
            return self.outline.subject
        return f"Edited {', '.join(self.outline.edited)}" if self.outline.edited else "Untitled session"


@dataclass
class Activity:
    """Figures over all conversations, with only the latest held in full."""

    total: int = 0
    this_week: int = 0
    messages: int = 0
    total_waiting: int = 0
    topics: Counter[str] = field(default_factory=Counter)
    # The latest first, in both.
    latest: list[Conversation] = field(default_factory=list)
    waiting: list[Conversation] = field(default_factory=list)
    earliest: Conversation | None = None

    @property
    def reminder(self) -> str:
        return save_reminder(self.total_waiting)

    @property
    def status(self) -> str:
        """How the work stands."""
        standing = (conversation for conversation in self.latest if not conversation.withdrawn)
        return next(filter(None, (conversation.outline.result for conversation in standing)), "")


def conversations(store: Store, within: str | None = None) -> Iterator[Conversation]:
    """The latest first. `within` picks the one with that id, or with a part of that id."""
    for name, parts in groupby(queries.parts(store, within), attrgetter("conversation")):
        yield _joined(name, list(parts))


def history_of(store: Store) -> Activity:
    history = Activity()
    for conversation in conversations(store):
        history.total += 1
        history.messages += conversation.messages
        history.topics.update(conversation.outline.topics)
        history.earliest = conversation
        if store.now - conversation.time <= _WEEK:
            history.this_week += 1
        if len(history.latest) < _MOST_LATEST:
            history.latest.append(conversation)
        if conversation.waiting:
            history.total_waiting += 1
            if len(history.waiting) < _MOST_WAITING:
                history.waiting.append(conversation)
    return history


def save_reminder(waiting: int) -> str:
    return f"{waiting:,} sessions wait to be read. Run: docedit memory save" if waiting >= _WORTH_A_REMINDER else ""


def topic_counts(some: Iterable[Conversation]) -> Counter[str]:
    return Counter(topic for conversation in some for topic in conversation.outline.topics)


def commonest(counts: Counter[str], most: int) -> list[str]:
    return [name for name, _ in counts.most_common(most)]


def _joined(name: str, parts: list[Part]) -> Conversation:
    outlines = [part.outline for part in parts]
    outline = outlines[0]
    if len(outlines) > 1:
        outline = Outline(
            next((outline.subject for outline in outlines if outline.subject), ""),
            next((outline.result for outline in reversed(outlines) if outline.result), ""),
            commonest(Counter(topic for outline in outlines for topic in outline.topics), _MOST_NAMED),
            commonest(Counter(file for outline in outlines for file in outline.edited), _MOST_NAMED),
        )
    return Conversation(
        id=name,
        parts=[part.id for part in parts],
        time=parts[-1].time,
        messages=sum(part.messages for part in parts),
        waiting=any(part.unread for part in parts),
        withdrawn=all(part.withdrawn for part in parts),
        outline=outline,
    )
