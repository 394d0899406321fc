"""Sessions as a person counts them: the parts of one conversation are one."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from docedit.memory.outline import Outline
from docedit.memory.store import Store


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


class _Part(NamedTuple):
    name: str
    time: float
    messages: int
    withdrawn: bool
    waiting: bool
    holds_forgotten: bool
    outline: str
    summary: str | None
    topics: str | None


def conversations(store: Store) -> list[Conversation]:
    """The latest first. The caller has brought the index up to date."""
    rows = store.db.execute(
        """SELECT conversation, name, time, messages, withdrawn, name NOT IN (SELECT session FROM extracted),
            name IN (SELECT session FROM cited WHERE end = 0), outline, summary, topics
        FROM sessions LEFT JOIN digests ON session = name ORDER BY time, length(name), name"""
    )
    groups = defaultdict(list)
    for conversation, *part in rows:
        groups[conversation].append(_Part._make(part))
    return sorted((_joined(*group) for group in groups.items()), key=lambda one: (one.time, one.id), reverse=True)


def leading_topics(some: Iterable[Conversation], most: int) -> list[str]:
    return _commonest((topic for one in some for topic in one.outline.topics), most)


def latest_result(history: Iterable[Conversation]) -> str:
    """How the work stands."""
    return next((one.outline.result for one in history if one.outline.result and not one.withdrawn), "")


def _joined(name: str, parts: list[_Part]) -> Conversation:
    outlines = [_outline(part) for part in parts]
    outline = Outline(
        next((one.subject for one in outlines if one.subject), ""),
        next((one.result for one in reversed(outlines) if one.result), ""),
        _commonest((topic for one in outlines for topic in one.topics), 6),
        _commonest((file for one in outlines for file in one.edited), 6),
    )
    return Conversation(
        name,
        [part.name for part in parts],
        parts[-1].time,
        sum(part.messages for part in parts),
        any(part.waiting for part in parts),
        bool(parts[-1].withdrawn),
        outline,
    )


def _outline(part: _Part) -> Outline:
    outline = Outline._make(json.loads(part.outline))
    if part.holds_forgotten:
        return Outline("", "", [], outline.edited)
    topics = json.loads(part.topics or "[]")
    return outline._replace(result=part.summary or outline.result, topics=topics or outline.topics)


def _commonest(names: Iterable[str], most: int) -> list[str]:
    return [name for name, _ in Counter(names).most_common(most)]
