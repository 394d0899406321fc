"""What the Memory view's routes share: pages of rows, and facts as they are shown."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field

from docedit.memory.items.model import Item, Ref
from docedit.memory.items.service import Saved
from docedit.memory.listings import FactListing

ROWS_PER_PAGE = 50
Row = TypeVar("Row")
Shown = TypeVar("Shown")
Page = Annotated[int, Field(ge=0)]
Query = Annotated[str, Field(max_length=500)]
# What to avoid, and what to write.
Terms = tuple[tuple[str, str], ...]
# A Ref as the page sends it back.
ShownRef = tuple[str, Annotated[str, Field(max_length=255)], str]


class Paged(BaseModel, Generic[Shown]):
    rows: list[Shown]
    total: int
    page: int
    pages: int


class FactRow(FactListing):
    ref: Ref
    vault: str
    topics: list[str]
    terms: Terms
    day: date
    # The day on which its text was last edited or said again, if that is a later one.
    restated: date | None


class SavedFact(BaseModel):
    id: str
    category: str
    is_new: bool
    contradicts: list[str]
    repeats: list[str]
    terms: Terms


def paged(rows: Sequence[Row], page: int, show: Callable[[Row], Shown]) -> Paged[Shown]:
    """Past the end, as when rows have gone, it gives the last page."""
    pages = count_pages(len(rows))
    page = min(page, pages - 1)
    start = page * ROWS_PER_PAGE
    return Paged(rows=list(map(show, rows[start : start + ROWS_PER_PAGE])), total=len(rows), page=page, pages=pages)


def count_pages(rows: int) -> int:
    return max(1, math.ceil(rows / ROWS_PER_PAGE))


def fact_row(item: Item) -> FactRow:
    stated = date.fromtimestamp(item.stated)
    restated = stated if item.stated > item.created and stated > item.day_added else None
    return FactRow.of(
        item,
        ref=item.ref,
        vault=item.vault,
        topics=item.topic_tags,
        terms=item.terms,
        day=item.day_added,
        restated=restated,
    )


def saved_fact(saved: Saved) -> SavedFact:
    return SavedFact(
        id=saved.item.id,
        category=saved.item.category,
        is_new=saved.is_new,
        terms=saved.item.terms,
        contradicts=[item.id for item in saved.contradicts],
        repeats=[item.id for item in saved.repeats],
    )
