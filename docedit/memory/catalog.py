"""Looks items up in the index, which the caller has brought up to date."""

import json
from collections.abc import Iterable
from datetime import date
from typing import Any

from docedit.errors import DoceditError
from docedit.memory.item import GENERAL, STYLE, Item
from docedit.memory.likeness import fingerprint
from docedit.memory.store import Store
from docedit.memory.terms import any_of, stem, stems

DAY = 86_400
HALF_LIFE_DAYS = 30
_CANDIDATES = 50
_UNEXPIRED = "status = 'active' AND (valid_until = '' OR valid_until >= :today)"
_CURRENT = f"{_UNEXPIRED} AND valid_from <= :today"
_CONFIDENCE = "min(1, confidence + 0.05 * ifnull(reinforced + promoted, 0))"
_AGE = f"max(0, :now - max(created, ifnull(confirmed, 0))) / {DAY}"
_DECAY = f"CASE WHEN standing THEN 1 ELSE 1 / (1 + {_AGE} / {HALF_LIFE_DAYS}) END"
_USE = "(1 + 0.02 * min(10, ifnull(uses, 0)))"


def everything(store: Store) -> list[Item]:
    return _select(store, "1", "number, file")


def strongest(store: Store, category: str, limit: int) -> list[Item]:
    """The current items of a category that weigh most."""
    return _select(store, f"category = :category AND {_CURRENT}", limit=limit, category=category)


def decisions(store: Store, limit: int) -> list[Item]:
    """The current ones that weigh most, in any category."""
    signal = f"json_extract(item, '$[{Item._fields.index('signal')}]')"
    return _select(store, f"{signal} = 'decision' AND {_CURRENT}", limit=limit)


def standing_rules(store: Store, limit: int) -> list[Item]:
    """What goes with every edit: writing style, and preferences that no category ties to a subject."""
    where = f"category IN (:style, :general) AND standing AND {_CURRENT}"
    return _select(store, where, limit=limit, style=STYLE, general=GENERAL)


def copies_of(store: Store, item: Item) -> list[Item]:
    """The archived duplicates that upkeep merged into it."""
    same = _select(store, "fingerprint = :print", print=fingerprint(item.text))
    return [copy for copy in same if copy.superseded_by == item.id]


def current(store: Store) -> list[Item]:
    return _select(store, _CURRENT)


def categories(store: Store) -> dict[str, int]:
    """How many current items each has."""
    query = f"SELECT category, count(*) FROM items WHERE {_CURRENT} GROUP BY category"
    return dict(store.db.execute(query, {"today": date.today().isoformat()}))


def category_names(store: Store) -> list[str]:
    return [name for (name,) in store.db.execute("SELECT DISTINCT category FROM items ORDER BY category")]


def with_id(store: Store, item_id: str) -> list[Item]:
    """Several, where files share the number."""
    where, values = _named(item_id)
    return _select(store, where, "created, file", **values)


def one(store: Store, item_id: str) -> Item:
    found = with_id(store, item_id.encode("utf-8", "replace").decode())
    if not found:
        raise DoceditError(f"There is no memory {item_id}. `docedit memory list --all` shows the ids.")
    if len(found) > 1:
        raise DoceditError(f"Several memories have the id {item_id}. Name one: {', '.join(one.id for one in found)}.")
    return found[0]


def duplicate_of(store: Store, item: Item) -> Item | None:
    """The item in force that says the same, for a period that is no shorter."""
    same = _select(store, f"fingerprint = :print AND {_UNEXPIRED}", print=fingerprint(item.text))
    return next((old for old in same if lasts_through(old, item)), None)


def lasts_through(old: Item, new: Item) -> bool:
    return old.valid_from <= new.valid_from and (not old.valid_until or "" < new.valid_until <= old.valid_until)


def matching(store: Store, wanted: list[str], *, retired: bool = False) -> list[tuple[float, Item]]:
    """Items that hold any of the terms, each with its relevance from 0 to 1, the most relevant first."""
    rows = store.db.execute(
        f"""SELECT id, file, score FROM (
            SELECT rowid AS found, bm25(item_terms, 1, 0.5) AS score FROM item_terms WHERE item_terms MATCH :query
            ORDER BY score, rowid DESC LIMIT {_CANDIDATES * 10}
        ) JOIN items ON id = found WHERE :retired OR {_CURRENT} ORDER BY score LIMIT {_CANDIDATES}""",
        {"query": any_of(wanted), "retired": retired, "today": date.today().isoformat()},
    ).fetchall()
    scores = {file: score / rows[0][2] for _, file, score in rows}
    asked = set(map(stem, wanted))
    items = _select(store, f"items.id IN ({', '.join(str(int(row[0])) for row in rows)})")
    # BM25 gives no weight to a word that half the items hold, which is common while there are few.
    found = [((scores[item.file] + len(asked & stems(item.text)) / len(asked)) / 2, item) for item in items]
    return sorted(found, key=lambda pair: -pair[0])


def note_use(store: Store, item_ids: Iterable[str]) -> None:
    for item_id in item_ids:
        where, values = _named(item_id)
        store.db.execute(
            f"""INSERT INTO usage (file, uses, used) SELECT file, 1, :now FROM items WHERE {where}
            ON CONFLICT (file) DO UPDATE SET uses = uses + 1, used = :now""",
            {"now": store.now, **values},
        )


def reinforce(store: Store, item: Item) -> None:
    _update_usage(store, item, "reinforced = reinforced + 1, confirmed = :now")


def promote(store: Store, item: Item) -> None:
    _update_usage(store, item, "promoted = promoted + 1")


def decode(fields: Iterable[Any]) -> Item:
    return Item._make(tuple(value) if isinstance(value, list) else value for value in fields)


def _named(item_id: str) -> tuple[str, dict[str, Any]]:
    if item_id.isdecimal() and len(item_id) < 16:
        return "number = :number", {"number": int(item_id)}
    return "lower(file) IN (lower(:name), lower(:name || '.md'))", {"name": item_id}


def _update_usage(store: Store, item: Item, change: str) -> None:
    store.db.execute("INSERT OR IGNORE INTO usage (file) VALUES (?)", (item.file,))
    store.db.execute(f"UPDATE usage SET {change} WHERE file = :file", {"now": store.now, "file": item.file})


def _select(
    store: Store, where: str, order: str = "weight DESC, number DESC", limit: int = -1, **values: object
) -> list[Item]:
    rows = store.db.execute(
        f"""SELECT (SELECT item FROM items WHERE id = chosen.id),
            (SELECT count(*) FROM items AS twins WHERE twins.number = chosen.number),
            trust, uses, reinforced, touched, weight
        FROM (
            SELECT id, number, file, created, {_CONFIDENCE} AS trust, ifnull(uses, 0) AS uses,
                ifnull(reinforced, 0) AS reinforced, max(modified, ifnull(max(used, confirmed), 0)) AS touched,
                {_CONFIDENCE} * {_DECAY} * {_USE} AS weight
            FROM items LEFT JOIN usage USING (file) WHERE {where} ORDER BY {order} LIMIT {limit}
        ) AS chosen ORDER BY {order}""",
        {"now": store.now, "today": date.today().isoformat(), **values},
    )
    items = []
    for fields, twins, trust, uses, reinforced, touched, weight in rows:
        item = decode(json.loads(fields))
        name = str(item.number) if twins == 1 else item.file[: -len(".md")]
        items.append(
            item._replace(
                id=name, confidence=round(trust, 2), uses=uses, reinforced=reinforced, touched=touched, weight=weight
            )
        )
    return items
