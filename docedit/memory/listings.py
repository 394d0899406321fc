"""Facts, proposals and patterns as `--json`, the MCP tools and the page give them."""

from operator import attrgetter
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from docedit.memory.items.model import iso_time
from docedit.memory.patterns.model import Status

# Where memory's types have an empty value, JSON has null.
_OrNull = BeforeValidator(lambda value: value or None)
OptionalText = Annotated[str | None, _OrNull]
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
    signal: OptionalText
    valid_from: OptionalText
    valid_until: OptionalText
    session: OptionalText
    quote: OptionalText


class FactListing(ClaimListing):
    type: str = "item"
    id: str
    status: str = taken_from("state")
    superseded_by: OptionalText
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
    count: Annotated[int, BeforeValidator(len)] = taken_from("sightings")
    sessions: list[SightingListing] = taken_from("sightings")
    suggestion: str = taken_from("offer")
    fact: str = taken_from("item.text")
    memory: OptionalText
