"""What the Memory view's routes share: pages of rows, and facts as they are shown."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import Field

from docedit.memory.items.model import Item
from docedit.memory.items.service import Saved

ROWS_PER_PAGE = 50
Row = TypeVar("Row")
Data = dict[str, Any]
Page = Annotated[int, Field(ge=0)]
Query = Annotated[str, Field(max_length=500)]
# A Ref as the page sends it back.
ShownRef = tuple[str, Annotated[str, Field(max_length=255)], str]


def paged(rows: Sequence[Row], page: int, shown: Callable[[Row], Data]) -> Data:
    place = place_in(len(rows), page)
    start = place["page"] * ROWS_PER_PAGE
    return place | {"rows": list(map(shown, rows[start : start + ROWS_PER_PAGE]))}


def place_in(total: int, page: int) -> Data:
    """Past the end, as when rows have gone, it gives the last page."""
    pages = max(1, math.ceil(total / ROWS_PER_PAGE))
    return {"total": total, "page": min(page, pages - 1), "pages": pages}


def fact_data(item: Item) -> Data:
    stated = date.fromtimestamp(item.stated)
    days = {"day": item.day_added, "restated": stated if item.stated > item.created and stated > item.day_added else ""}
    return item.to_json() | {"ref": item.ref, "vault": item.vault, "topics": item.topic_tags} | days


def saved_data(saved: Saved) -> Data:
    return {
        "id": saved.item.id,
        "category": saved.item.category,
        "is_new": saved.is_new,
        "contradicts": [item.id for item in saved.contradicts],
        "repeats": [item.id for item in saved.repeats],
    }
