"""What waits for the user's approval, and the reading of sessions that finds it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from docedit.memory.api.access import Access
from docedit.memory.db import state
from docedit.memory.items import service
from docedit.memory.items.model import Item
from docedit.memory.learn import proposals
from docedit.memory.learn.extractor import Extraction, ReadingCost, extract, make_plan
from docedit.memory.sessions import queries as session_queries

if TYPE_CHECKING:
    from docedit.models.base import Model, OnProgress
    from docedit.project.settings import Settings


class ProposedFact(NamedTuple):
    id: int
    item: Item
    # The facts that it may contradict, or may only repeat, by its wording or a model's verdict.
    contradicts: list[Item]
    repeats: list[Item]
    # Whether the user took back every edit in which they said it.
    withdrawn: bool


class Proposals:
    def __init__(self, access: Access) -> None:
        self._access = access

    def count(self) -> int:
        with self._access.read() as store:
            return state.count_proposals(store)

    def waiting(self) -> list[ProposedFact]:
        """The oldest first."""
        with self._access.read() as store:
            said = session_queries.statements(store)
            withdrawn = {statement.proposal for statement in said if statement.withdrawn}
            withdrawn -= {statement.proposal for statement in said if not statement.withdrawn}
            found = []
            for number, item in proposals.waiting(store).items():
                related = service.contradicted_by(store, item), service.repeated_by(store, item)
                found.append(ProposedFact(number, item, *related, withdrawn=number in withdrawn))
            return found

    def approve(self, proposal_id: int) -> service.Saved | None:
        """None if it was dealt with meanwhile. Ids are never given out twice."""
        with self._access.write() as store:
            item = proposals.take(store, proposal_id)
            return service.add(store, item) if item else None

    def reject(self, proposal_id: int) -> bool:
        """False if it was dealt with meanwhile."""
        with self._access.write() as store:
            if item := proposals.take(store, proposal_id):
                proposals.refuse(store, item)
            return item is not None

    def add_from_agent(self, entry: dict[str, object], confidence: float) -> tuple[proposals.Verdict, str]:
        with self._access.write(create=True) as store:
            return proposals.propose_for_agent(store, entry, confidence)

    def plan_reading(self, model: "Model", settings: "Settings", *, retry: bool = False) -> ReadingCost:
        small = model.small
        with self._access.read() as store:
            return make_plan(store, small, None if retry else _attempt(model, settings))

    def read_sessions(
        self, plan: ReadingCost, model: "Model", settings: "Settings", on_progress: "OnProgress"
    ) -> Iterator[tuple[str, Extraction]]:
        """Yields each session's id as it is done."""
        project, attempt = self._access.project, _attempt(model, settings)
        try:
            for session_id, others in plan.sessions.items():
                ids = [session_id, *others]
                yield session_id, extract(project, ids, model, attempt, settings.memory_confidence, on_progress)
        finally:
            # The tiers are written once for all, also if a call fails.
            with self._access.write():
                pass


def _attempt(model: "Model", settings: "Settings") -> str:
    """All that decides whether a reply is cut off."""
    return f"{model.name} {settings.think} {settings.max_output_tokens}"
