"""The tools with which an agent reads the memory, and proposes to add to it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from docedit.agents.paging import Data, abridged, page_of, page_of_text
from docedit.agents.wording import message
from docedit.errors import DoceditError
from docedit.memory import catalog, editing, proposals
from docedit.memory.facts import item_data
from docedit.memory.item import category_name
from docedit.memory.shelf import tended
from docedit.memory.store import has_memory
from docedit.memory.tiers.loading import read_tier, survey
from docedit.memory.vaults import shared_items
from docedit.project.settings import Settings, load_settings

_MOST_RECALL_TOKENS = 6000

_Words = Annotated[str, Field(max_length=2000)]


class Recalling:
    def __init__(self, project: Path) -> None:
        self._project = project

    def recall(self, query: _Words, budget: Annotated[int, Field(gt=0, le=_MOST_RECALL_TOKENS)] | None = None) -> Data:
        usual = min(self._settings().memory_budget, _MOST_RECALL_TOKENS)
        recalled = editing.recall(self._project, [query], budget or usual)
        return abridged({"memories": [one._asdict() for one in recalled]})

    def list_memories(self, category: str = "", offset: NonNegativeInt = 0) -> Data:
        self._settings()
        with tended(self._project) as store:
            own = [item for item in catalog.everything(store) if item.in_force]
        items = [*own, *shared_items(self._project)]
        chosen = [item for item in items if category_name(category) in ("", item.category)]
        return page_of("memories", list(map(item_data, chosen)), offset)

    def propose(
        self,
        fact: _Words,
        signal: Literal["preference", "correction", "decision", "context", "pattern"] = "context",
        category: _Words = "",
        tags: Annotated[tuple[_Words, ...], Field(max_length=20)] = (),
        valid_until: _Words = "",
        confidence: Annotated[float, Field(ge=0, le=1)] = 0.8,
    ) -> Data:
        least = self._settings().memory_confidence
        entry = {"fact": fact, "signal": signal, "category": category, "tags": list(tags), "valid_until": valid_until}
        shared = shared_items(self._project)
        with tended(self._project, create=True) as store:
            fate, known = proposals.propose_for_agent(store, entry | {"confidence": confidence}, least, shared)
        note = message(fate.replace(" ", "_"), id=known, least=least, longest=proposals.LONGEST_FACT)
        if fate not in ("queued", "already queued", "known"):
            raise DoceditError(note)
        return {"status": fate, "memory": known or None, "note": note}

    def load_tier(
        self, tier: Literal["small", "medium", "large"] = "small", confirmed: bool = False, offset: NonNegativeInt = 0
    ) -> Data:
        self._settings()
        withheld = tier == "large" and not confirmed
        facts: Data = {"tier": tier}
        # A survey rewrites the files, which would move the text under a later page's offset.
        if withheld or not offset or not has_memory(self._project):
            found = survey(self._project)
            facts |= {"manifest": found.manifest, "notes": list(filter(None, (found.reminder, *found.warnings)))}
        if withheld:
            facts["notes"].append(message("ask_first", tokens=found.manifest["tokens"][tier]))
            return facts | {"text": None, "next_offset": None}
        return facts | page_of_text(read_tier(self._project, tier), offset)

    def _settings(self) -> Settings:
        settings = load_settings(self._project, {})
        if not settings.memory:
            raise DoceditError(message("switched_off"))
        return settings
