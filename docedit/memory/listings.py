"""Facts, proposals and patterns as `--json`, the MCP tools and the page give them."""

from typing import Any, Self

from pydantic import BaseModel

from docedit.memory.items.model import Item, iso_time
from docedit.memory.patterns.model import KINDS
from docedit.memory.patterns.service import ListedPattern, Status


class ClaimListing(BaseModel):
    """A proposal, and what a fact has in common with one."""

    type: str = "proposal"
    text: str
    category: str
    tags: tuple[str, ...]
    confidence: float
    signal: str | None
    valid_from: str | None
    valid_until: str | None
    session: str | None
    quote: str | None

    @classmethod
    def of(cls, item: Item, **more: Any) -> Self:
        """`more` holds the fields of a subclass."""
        return cls(
            text=item.text,
            category=item.category,
            tags=item.tags,
            confidence=item.confidence,
            signal=item.signal or None,
            valid_from=item.valid_from or None,
            valid_until=item.valid_until or None,
            session=item.session or None,
            quote=item.quote or None,
            **more,
        )


class FactListing(ClaimListing):
    type: str = "item"
    id: str
    status: str
    superseded_by: str | None
    source: str
    created: str
    stated: str
    uses: int
    reinforced: int
    file: str

    @classmethod
    def of(cls, item: Item, **more: Any) -> Self:
        return super().of(
            item,
            id=item.id,
            status=item.state,
            superseded_by=item.superseded_by or None,
            source=item.source,
            created=item.created_iso,
            stated=iso_time(item.stated),
            uses=item.uses,
            reinforced=item.reinforced,
            file=item.file,
            **more,
        )


class SightingListing(BaseModel):
    session: str
    quote: str


class PatternListing(BaseModel):
    type: str = "pattern"
    id: int | None
    kind: str
    subject: str
    status: Status
    count: int
    sessions: list[SightingListing]
    suggestion: str
    fact: str
    memory: str | None

    @classmethod
    def of(cls, entry: ListedPattern, **more: Any) -> Self:
        pattern = entry.pattern
        return cls(
            id=entry.id or None,
            kind=pattern.kind,
            subject=pattern.subject,
            status=entry.status,
            count=len(pattern.sightings),
            sessions=[SightingListing(session=session, quote=quote) for session, quote in pattern.sightings],
            suggestion=KINDS[pattern.kind].offer,
            fact=pattern.item.text,
            memory=entry.item or None,
            **more,
        )
