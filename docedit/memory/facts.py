"""Items as data, for `--json`, agents and the page."""

from datetime import UTC, datetime
from typing import Any

from docedit.memory.item import Item


def created(item: Item) -> str:
    return datetime.fromtimestamp(int(item.created), UTC).isoformat()


def proposal_data(item: Item) -> dict[str, Any]:
    optional = ("signal", "valid_from", "valid_until", "session", "quote")
    always = {key: getattr(item, key) for key in ("text", "category", "tags", "confidence")}
    return {"type": "proposal", **always, **{key: getattr(item, key) or None for key in optional}}


def item_data(item: Item) -> dict[str, Any]:
    return proposal_data(item) | {
        "type": "item",
        "id": item.id,
        "status": item.state,
        "superseded_by": item.superseded_by or None,
        "source": item.source,
        "created": created(item),
        "uses": item.uses,
        "reinforced": item.reinforced,
        "file": item.file,
    }
