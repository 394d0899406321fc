"""Memory as `--json`, the MCP tools and the page give it: facts, proposals, patterns and its status."""

from collections import Counter
from datetime import date
from operator import attrgetter
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from docedit.memory.db import index
from docedit.memory.db.store import Store
from docedit.memory.importers.ledger import count_unsorted
from docedit.memory.items import upkeep, vault
from docedit.memory.items.conflicts import conflicts_among
from docedit.memory.items.model import Item, iso_time
from docedit.memory.items.queries import ITEMS
from docedit.memory.learn import proposals
from docedit.memory.patterns.model import Status
from docedit.memory.patterns.service import pending
from docedit.memory.projects import project_at
from docedit.memory.sessions.queries import SESSIONS
from docedit.memory.tiers import service as tiers
from docedit.memory.tiers.small import TIERS
from docedit.project.settings import load_settings
from docedit.text.digest import digest

# Where memory's types have an empty value, JSON has null.
_OrNull = BeforeValidator(lambda value: value or None)
_OptionalText = Annotated[str | None, _OrNull]
Count = Annotated[int, BeforeValidator(len)]
_Time = Annotated[str, BeforeValidator(iso_time)]


class Listing(BaseModel):
    """One of memory's values as JSON."""

    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def of(cls, source: object, /, **given: object) -> Self:
        """A field that is not given is the source's attribute of that name, or the one that it is `taken_from`."""
        keys = (str(field.validation_alias or name) for name, field in cls.model_fields.items() if field.is_required())
        return cls.model_validate({key: given[key] if key in given else attrgetter(key)(source) for key in keys})


def taken_from(attribute: str) -> Any:
    return Field(validation_alias=attribute)


class ClaimListing(Listing):
    """A proposal, and what a fact has in common with one."""

    type: str = "proposal"
    text: str
    category: str
    tags: tuple[str, ...]
    confidence: float
    signal: _OptionalText
    valid_from: _OptionalText
    valid_until: _OptionalText
    session: _OptionalText
    quote: _OptionalText


class FactListing(ClaimListing):
    type: str = "item"
    id: str
    status: str = taken_from("state")
    superseded_by: _OptionalText
    source: str
    created: _Time
    stated: _Time
    uses: int
    reinforced: int
    file: str


class SightingListing(Listing):
    session: str
    quote: str


class PatternListing(Listing):
    type: str = "pattern"
    id: Annotated[int | None, _OrNull]
    kind: str
    subject: str
    status: Status
    count: Count = taken_from("sightings")
    sessions: list[SightingListing] = taken_from("sightings")
    suggestion: str = taken_from("offer")
    fact: str = taken_from("item.text")
    memory: _OptionalText


class MemoryStatus(BaseModel):
    enabled: bool
    items: int
    retired: int
    sessions: int
    inbox: int
    proposals: int
    conflicts: int
    skipped: int
    # The facts in force, by category.
    categories: dict[str, int]
    upkeep_due: list[str]
    project: str
    name: str
    vault: str | None
    vault_items: int
    patterns: int
    unsorted: int
    # By tier.
    tokens: dict[str, int]
    last_session: str | None


def status_of(store: Store, *, with_vault: bool = False) -> MemoryStatus:
    """Counts, and what waits for the user. `with_vault` counts the vault's facts among the project's."""
    project = project_at(store.project)
    history, manifest, _ = tiers.snapshot(store)
    every = vault.all_items(store)
    counted: list[Item] = every if with_vault else [item for item in every if not item.vault]
    categories = Counter(item.category for item in counted if item.in_force)
    return MemoryStatus(
        enabled=load_settings(store.project, {}).memory,
        items=categories.total(),
        retired=len(counted) - categories.total(),
        sessions=history.total,
        inbox=history.total_waiting,
        proposals=proposals.count(store),
        conflicts=len(conflicts_among(every)),
        skipped=len(index.skipped_files(store)),
        categories=categories,
        upkeep_due=upkeep.due(store),
        project=str(project.path),
        name=project.name,
        vault=project.vault or None,
        vault_items=sum(bool(item.vault) and item.in_force for item in every),
        patterns=len(pending(store)),
        unsorted=count_unsorted(),
        tokens=manifest["tokens"],
        last_session=history.latest[0].started if history.latest else None,
    )


def stamp_of(store: Store) -> str:
    """Differs once anything in the memory or its vault may have changed."""
    stamps = list(map(_stamp, store.with_vault()))
    # Facts expire at midnight.
    return digest(repr((date.today(), count_unsorted(), stamps))).hex()


def _stamp(store: Store) -> object:
    paths = [store.path("state.db"), *(store.path(f"{name}.md") for name in TIERS)]
    times = [path.stat().st_mtime_ns for path in paths if path.exists()]
    return ITEMS.stamp(store), SESSIONS.stamp(store), times
