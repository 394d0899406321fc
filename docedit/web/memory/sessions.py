"""The Memory view's routes for sessions."""

import re
from typing import Annotated

from pydantic import BaseModel, Field

from docedit.memory import ProjectMemory
from docedit.memory import forget as forgetting
from docedit.memory.listings import Listing, taken_from
from docedit.memory.recall.search import find_actions, find_turns, load_encoder
from docedit.memory.sessions.conversations import all_conversations, open_part
from docedit.memory.sessions.hidden import HiddenPassage
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.sessions.queries import IndexedTurn
from docedit.memory.terms import abridged, has_phrase, stems, words
from docedit.web.launch import Launch
from docedit.web.memory.paging import Page, Paged, paged
from docedit.web.routing import Routes

routes = Routes()
_EXCERPT = 300


class ConversationRow(Listing):
    id: str
    title: str
    started: str
    messages: int
    waiting: bool
    withdrawn: bool
    result: str = taken_from("outline.result")
    edited: list[str] = taken_from("outline.edited")


class TurnRow(Listing):
    session: str
    # With `is_action`, it counts the uses of tools.
    turn: int = taken_from("number")
    is_action: bool
    speaker: str
    text: str
    day: str
    withdrawn: bool


class SessionLine(BaseModel):
    speaker: str
    text: str
    is_action: bool
    marked: bool


class SessionPart(ConversationRow):
    source: str
    part: int
    parts: list[str]
    lines: list[SessionLine]


@routes.add("memory/sessions")
def list_sessions(launch: Launch, page: Page) -> Paged[ConversationRow]:
    return paged(ProjectMemory(launch.project).read(all_conversations), page, ConversationRow.of)


@routes.add("memory/turns")
def search_turns(launch: Launch, query: Annotated[str, Field(max_length=500)], page: Page) -> Paged[TurnRow]:
    # The page never waits for the encoder's download.
    memory = ProjectMemory(launch.project)
    said = _without_neighbours(memory.read(find_turns, query, load_encoder(None)), query)
    found = [(turn, False) for turn in said] + [(action, True) for action in memory.read(find_actions, query)]
    # What holds all the words comes first.
    asked = stems(query)
    found.sort(key=lambda hit: not (hit[1] or asked <= stems(hit[0].text)))
    return paged(found, page, lambda hit: _turn_row(*hit, query))


@routes.add("memory/session")
def read_session(
    launch: Launch, name: str, quote: str = "", turn: int | None = None, is_action: bool = False
) -> SessionPart:
    """One part of a conversation, with the turn or the quote marked. `name` is the part's id, or the whole's."""
    whole, part = ProjectMemory(launch.project).read(open_part, name, quote)
    lines = _lines(part, quote, (turn, is_action))
    return SessionPart.of(whole, source=part.source, part=whole.parts.index(part.id), lines=lines)


@routes.add("memory/passages")
def forgotten_passages(launch: Launch) -> list[HiddenPassage]:
    return ProjectMemory(launch.project).read(forgetting.passages_to_erase)


@routes.add("memory/erase")
def erase(launch: Launch, passages: list[HiddenPassage]) -> int:
    """Only those that were shown, and still state a forgotten fact. Returns how many."""
    memory = ProjectMemory(launch.project)
    chosen = list(set(passages).intersection(memory.read(forgetting.passages_to_erase)))
    memory.write(forgetting.erase, chosen)
    return len(chosen)


def _without_neighbours(found: list[IndexedTurn], query: str) -> list[IndexedTurn]:
    """Search also finds the turns around one that holds the words. Here, opening that one shows them."""
    asked = stems(query)
    holding = {(turn.session, turn.number) for turn in found if asked & stems(turn.text)}
    around = {(session, number + step) for session, number in holding for step in (-2, -1, 1, 2)} - holding
    return [turn for turn in found if (turn.session, turn.number) not in around]


def _turn_row(turn: IndexedTurn, is_action: bool, query: str) -> TurnRow:
    """A long turn is shown from just before the first word that was sought."""
    # A stem may end in a letter that its word lacks, as "polici" does.
    starts = (stem.removesuffix("i") or stem for stem in sorted(stems(query)))
    found = re.search("|".join(map(re.escape, starts)), turn.text, re.IGNORECASE)
    start = max(0, found.start() - _EXCERPT // 4) if found and len(turn.text) > _EXCERPT else 0
    excerpt = ("…" if start else "") + abridged(turn.text[start:], _EXCERPT)
    return TurnRow.of(turn, is_action=is_action, text=excerpt, day=turn.started[:10])


def _lines(session: SessionRecord, quote: str, hit: tuple[int | None, bool]) -> list[SessionLine]:
    """Its turns, with each use of a tool where it happened."""
    said = [(number, False, number, speaker, text) for number, (speaker, text) in enumerate(session.turns)]
    done = [(action.turn - 1, True, at, action.tool, action.text) for at, action in enumerate(session.actions)]
    return [
        SessionLine(
            speaker=speaker,
            text=text,
            is_action=is_action,
            marked=has_phrase(words(text), words(quote)) if quote else (number, is_action) == hit,
        )
        for _, is_action, number, speaker, text in sorted([*said, *done])
    ]
