"""Pages of rows, for the Memory view's lists."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field

_ROWS_PER_PAGE = 50
Row = TypeVar("Row")
Shown = TypeVar("Shown")
Page = Annotated[int, Field(ge=0)]


class Paged(BaseModel, Generic[Shown]):
    rows: list[Shown]
    total: int
    page: int
    pages: int


def paged(rows: Sequence[Row], page: int, show: Callable[[Row], Shown]) -> Paged[Shown]:
    """Past the end, as when rows have gone, it gives the last page."""
    pages = max(1, math.ceil(len(rows) / _ROWS_PER_PAGE))
    page = min(page, pages - 1)
    start = page * _ROWS_PER_PAGE
    return Paged(rows=list(map(show, rows[start : start + _ROWS_PER_PAGE])), total=len(rows), page=page, pages=pages)
