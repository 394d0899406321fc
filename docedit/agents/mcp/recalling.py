"""The tools with which an agent reads the memory, and proposes to add to it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from docedit.agents.mcp.paging import Data, abridged, page_of, page_of_text
from docedit.agents.wording import message
from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory.items import vault
from docedit.memory.items.model import category_name
from docedit.memory.learn import approval
from docedit.memory.learn.proposals import LONGEST_FACT
from docedit.memory.listings import FactListing
from docedit.memory.tiers.service import existing_snapshot, read_tier
from docedit.project.settings import Settings, load_settings

_MOST_RECALL_TOKENS = 6000

_Words = Annotated[str, Field(max_length=2000)]


class Recalling:
    def __init__(self, project: Path) -> None:
        self._project = project

    def recall(self, query: _Words, budget: Annotated[int, Field(gt=0, le=_MOST_RECALL_TOKENS)] | None = None) -> Data:
        usual = min(self._settings().memory_budget, _MOST_RECALL_TOKENS)
        recalled = ProjectMemory(self._project).edits.recall([query], budget or usual)
        return abridged({"memories": [note._asdict() for note in recalled.notes], "left_out": recalled.left_out})

    def list_memories(self, category: str = "", offset: NonNegativeInt = 0) -> Data:
        self._settings()
        items = ProjectMemory(self._project).read(vault.in_force)
        chosen = [FactListing.of(item).model_dump() for item in items if category_name(category) in ("", item.category)]
        return page_of("memories", chosen, offset)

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
        verdict, known = ProjectMemory(self._project).create(
            approval.add_from_agent, entry | {"confidence": confidence}, least
        )
        note = message(verdict.replace(" ", "_"), id=known, least=least, longest=LONGEST_FACT)
        if verdict not in ("queued", "already queued", "known"):
            raise DoceditError(note)
        return {"status": verdict, "memory": known or None, "note": note}

    def load_tier(
        self, tier: Literal["small", "medium", "large"] = "small", confirmed: bool = False, offset: NonNegativeInt = 0
    ) -> Data:
        self._settings()
        warnings: list[str] = []
        memory = ProjectMemory(self._project, warnings.append)
        is_withheld = tier == "large" and not confirmed
        result: Data = {"tier": tier}
        if is_withheld or not offset:
            history, manifest, _ = memory.read(existing_snapshot)
            result |= {"manifest": manifest, "notes": list(filter(None, (history.reminder, *warnings)))}
        if is_withheld:
            result["notes"].append(message("ask_first", tokens=manifest["tokens"][tier]))
            return result | {"text": None, "next_offset": None}
        return result | page_of_text(memory.read(read_tier, tier), offset)

    def _settings(self) -> Settings:
        settings = load_settings(self._project, {})
        if not settings.memory:
            raise DoceditError(message("switched_off"))
        return settings
