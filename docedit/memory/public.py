"""Private module. Import these names from `docedit`."""

import warnings
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory.recall.search import find_turns, load_encoder
from docedit.memory.sessions.model import validated
from docedit.memory.sessions.queries import add_session
from docedit.memory.terms import without_surrogates

if TYPE_CHECKING:
    from docedit.memory.recall.semantic import Encoder


@dataclass(frozen=True)
class Hit:
    """A turn of a session. Turns are counted from 0."""

    session_id: str
    turn: int


class Memory:
    """The memory of the project in a folder."""

    def __init__(self, project: Path) -> None:
        self._memory = ProjectMemory(Path(project).absolute())

    def add_session(self, session_id: str, started: datetime, turns: list[tuple[str, str]]) -> None:
        """Store (speaker, text) turns, without their secrets. Raises ValueError if the id holds other turns."""
        fields = {"id": without_surrogates(session_id), "started": started, "turns": tuple(turns)}
        add_session(self._memory.project, validated(fields))

    def search_sessions(self, query: str, limit: int = 10) -> list[Hit]:
        """The turns that bear most on the query, the best first."""
        if limit <= 0 or not self._memory.exists:
            return []
        return [Hit(turn.session, turn.number) for turn in self._memory.read(find_turns, query, self._encoder)[:limit]]

    @cached_property
    def _encoder(self) -> "Encoder | None":
        try:
            return load_encoder(lambda _: None)
        except DoceditError as error:
            warnings.warn(f"Searching by words only. {error}", stacklevel=4)
            return None
