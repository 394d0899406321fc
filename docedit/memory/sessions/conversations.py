"""Sessions as a person counts them: the parts of one conversation are one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from docedit.errors import DoceditError
from docedit.memory.db.store import Store
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.sessions.outline import Outline
from docedit.memory.sessions.queries import SavedConversation, save_reminder
from docedit.memory.terms import has_phrase, without_surrogates, words

_WEEK = 7 * 86_400
_MOST_LATEST = 200
_MOST_WAITING = 1000
_MOST_NAMED = 6


@dataclass
class Activity:
    """Figures over all conversations, with only the latest held in full."""

    total: int = 0
    this_week: int = 0
    messages: int = 0
    total_waiting: int = 0
    topics: Counter[str] = field(default_factory=Counter)
    # The latest first, in both.
    latest: list[SavedConversation] = field(default_factory=list)
    waiting: list[SavedConversation] = field(default_factory=list)
    earliest: SavedConversation | None = None

    @property
    def reminder(self) -> str:
        return save_reminder(self.total_waiting)

    @property
    def status(self) -> str:
        """How the work stands."""
        standing = (conversation for conversation in self.latest if not conversation.withdrawn)
        return next(filter(None, (conversation.outline.result for conversation in standing)), "")


def conversations(store: Store, within: str | None = None) -> Iterator[SavedConversation]:
    """The latest first. `within` picks the one with that id, or with a part of that id."""
    for _, parts in groupby(queries.parts(store, within), attrgetter("id")):
        yield _joined(list(parts))


def all_conversations(store: Store) -> list[SavedConversation]:
    return list(conversations(store))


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


def open_part(store: Store, name: str, quote: str = "") -> tuple[SavedConversation, SessionRecord]:
    """A conversation, by its id or a part's, and one part: that which holds the quote, or else the one named."""
    whole = next(conversations(store, without_surrogates(name)), None)
    if whole is None:
        raise DoceditError(f"The session {name} is not on this machine. Sessions are not committed with facts.")
    named = name if name in whole.parts else whole.parts[0]
    for part_id in dict.fromkeys([named, *reversed(whole.parts)]) if quote else ():
        part = queries.load(store, part_id)
        if any(has_phrase(words(text), words(quote)) for text in part.texts()):
            return whole, part
    return whole, queries.load(store, named)


def topic_counts(some: Iterable[SavedConversation]) -> Counter[str]:
    return Counter(topic for conversation in some for topic in conversation.outline.topics)


def commonest(counts: Counter[str], most: int) -> list[str]:
    return [name for name, _ in counts.most_common(most)]


def _joined(parts: list[SavedConversation]) -> SavedConversation:
    if len(parts) == 1:
        return parts[0]
    outlines = [part.outline for part in parts]
    return parts[-1]._replace(
        parts=[name for part in parts for name in part.parts],
        messages=sum(part.messages for part in parts),
        waiting=any(part.waiting for part in parts),
        withdrawn=all(part.withdrawn for part in parts),
        outline=Outline(
            next((outline.subject for outline in outlines if outline.subject), ""),
            next((outline.result for outline in reversed(outlines) if outline.result), ""),
            commonest(Counter(topic for outline in outlines for topic in outline.topics), _MOST_NAMED),
            commonest(Counter(file for outline in outlines for file in outline.edited), _MOST_NAMED),
        ),
    )
