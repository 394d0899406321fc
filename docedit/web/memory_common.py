"""What the Memory view's routes share: pages of rows, and facts as they are shown."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import Field

from docedit.errors import DoceditError
from docedit.memory import authoring, keeping, vaults
from docedit.memory.catalog import DAY
from docedit.memory.facts import item_data
from docedit.memory.item import Item
from docedit.memory.search import has_semantic_extra
from docedit.text.digest import digest

if TYPE_CHECKING:
    from docedit.memory.semantic import Encoder

_PAGE = 50
Row = TypeVar("Row")
Data = dict[str, Any]
Page = Annotated[int, Field(ge=0)]
Query = Annotated[str, Field(max_length=500)]


@dataclass(frozen=True)
class Ref:
    """A fact as the page showed it."""

    # Empty for the project's own.
    vault: str
    file: Annotated[str, Field(max_length=255)]
    seal: str


def paged(rows: Sequence[Row], page: int, shown: Callable[[Row], Data]) -> Data:
    """Past the end, as when rows have gone, it gives the last page."""
    pages = max(1, math.ceil(len(rows) / _PAGE))
    page = min(page, pages - 1)
    some = rows[page * _PAGE : (page + 1) * _PAGE]
    return {"rows": list(map(shown, some)), "total": len(rows), "page": page, "pages": pages}


def fact_data(project: Path, holder: Path, item: Item) -> Data:
    more = {"ref": ref_of(project, holder, item), "topics": authoring.topics(item), "day": day_added(item)}
    return item_data(vaults.shared(holder, item)) | more


def kept_data(kept: keeping.Kept) -> Data:
    item = kept.item
    return {"id": item.id, "category": item.category, "is_new": kept.is_new, "conflicts": item.conflicts_with}


def holder_named(project: Path, vault: str) -> Path:
    if not vault:
        return project
    if (folder := vaults.vault_of(project)) and folder.name == vault:
        return folder
    raise DoceditError(f"This project is no longer in the vault {vault}, so nothing was changed.")


def is_as_shown(item: Item, ref: Ref) -> bool:
    return item.file == ref.file and _seal(item) == ref.seal


def encoder() -> "Encoder | None":
    """The page never waits for a download."""
    if not has_semantic_extra():
        return None
    from docedit.memory.encoder import cached

    return cached()


def day_added(item: Item) -> date:
    """By this machine's clock. A file that gives only a day is read as midnight UTC, and keeps that day."""
    return datetime.fromtimestamp(item.created, None if item.created % DAY else UTC).date()


def ref_of(project: Path, holder: Path, item: Item) -> Ref:
    return Ref("" if holder == project else holder.name, item.file, _seal(item))


def _seal(item: Item) -> str:
    """Of what a person judges it by. Being recalled or reinforced does not change it."""
    said = (item.text, item.category, item.signal, item.tags, item.status, item.valid_from, item.valid_until)
    return digest(repr(said)).hex()[:16]
