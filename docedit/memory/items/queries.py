"""Looks items up in the index, and keeps count of their use."""

import json
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from sqlite3 import Cursor

from docedit.memory.db import index
from docedit.memory.db.store import Store
from docedit.memory.items.model import DAY, REPOSITORY, STYLE, Item, item_from_fields
from docedit.memory.terms import any_of, coverage, identity, index_terms, without_surrogates

_LARGEST_FILE = 64_000
_HALF_LIFE_DAYS = 30
_CANDIDATES = 50
_IN_FORCE = "status = 'active' AND (valid_until = '' OR valid_until >= :today)"
_CURRENT = f"{_IN_FORCE} AND valid_from <= :today"
_CONFIDENCE = "min(1, confidence + 0.05 * ifnull(reinforced + promoted, 0))"
_AGE = f"max(0, :now - max(created, ifnull(confirmed, 0))) / {DAY}"
_DECAY = f"CASE WHEN standing THEN 1 ELSE 1 / (1 + {_AGE} / {_HALF_LIFE_DAYS}) END"
_USE = "(1 + 0.02 * min(10, ifnull(uses, 0)))"
_BY_WEIGHT = "weight DESC, number DESC"


# Indexing


def _add(store: Store, row: int, path: Path) -> None:
    # These are slow to load, and an edit needs them only if a file has changed.
    from docedit.memory.items.claims import topic_of
    from docedit.memory.items.format import parse

    status = path.stat()
    if status.st_size > _LARGEST_FILE:
        raise ValueError(f"it is over {_LARGEST_FILE // 1000} KB, and an item is one short fact")
    item = parse(path.read_bytes().decode("utf-8"), path.name, status.st_mtime)
    item = item._replace(topic=topic_of(item.text))
    has_verdicts = bool(item.conflicts_with or item.agrees_with)
    filing = (item.file, item.number, item.category, item.signal, item.status, item.standing)
    strength = (item.valid_from, item.valid_until, item.confidence, item.created, status.st_mtime)
    fields = json.dumps(item.changed_fields())
    store.put("items", (row, *filing, *strength, identity(item.text), item.topic, has_verdicts, fields))
    # A text that was changed by hand, or by a pull, was stated when its file was written.
    store.db.execute(
        """INSERT INTO usage (file, text_seen) VALUES (:file, :text) ON CONFLICT (file) DO UPDATE
        SET stated = iif(text_seen = '', 0, :modified), approved = 0, text_seen = :text WHERE text_seen != :text""",
        {"file": item.file, "text": identity(item.text), "modified": status.st_mtime},
    )
    terms = (index_terms(item.text), index_terms(" ".join(item.topic_tags)))
    store.db.execute("INSERT INTO item_terms (rowid, text, labels) VALUES (?, ?, ?)", (row, *terms))


def _drop(store: Store, row: int) -> None:
    store.db.execute("DELETE FROM items WHERE id = ?", (row,))
    store.db.execute("DELETE FROM item_terms WHERE rowid = ?", (row,))


ITEMS = index.Folder("items", ".md", _add, _drop)


# Items. "Current" ones are in force and have begun.


def all_items(store: Store) -> list[Item]:
    return list(_select(store, "1", "number, file"))


def current(store: Store) -> Iterator[Item]:
    """In the order of `rank`. Each group is sorted, and each item read, only when it is reached."""
    for group in (f"category = '{STYLE}'", f"standing AND category != '{STYLE}'", "NOT standing"):
        yield from _select(store, f"{group} AND {_CURRENT}")


def rank(item: Item) -> tuple[bool, bool, float]:
    """Sorts standing rules first, those on writing before the others, and then by weight."""
    return not item.standing, item.category != STYLE, -item.weight


def strongest(store: Store, category: str, limit: int) -> list[Item]:
    """The current items of a category that weigh most."""
    return list(_select(store, f"category = :category AND {_CURRENT}", limit=limit, category=category))


def strongest_decisions(store: Store, limit: int) -> list[Item]:
    return list(_select(store, f"signal = 'decision' AND {_CURRENT}", limit=limit))


def with_id(store: Store, local_id: str) -> list[Item]:
    """By its number, or the name of its file. Several, where files share the number."""
    where, value = _id_condition(local_id)
    return list(_select(store, where, "created, file", id=value))


def in_files(store: Store, files: Iterable[str]) -> list[Item]:
    where = "items.id IN (SELECT files.id FROM json_each(:files) CROSS JOIN files ON folder = 'items' AND name = value)"
    return list(_select(store, where, "number, file", files=json.dumps(list(files))))


def with_text(store: Store, *texts: str) -> list[Item]:
    """Those with the same `identity` as any of the texts, whatever their state."""
    where = "identity IN (SELECT value FROM json_each(:identities))"
    return list(_select(store, where, identities=json.dumps(list(map(identity, texts)))))


def on_topic(store: Store, topic: str) -> list[Item]:
    return list(_select(store, f"topic = :topic AND {_IN_FORCE}", topic=topic))


def naming(store: Store, item: Item) -> list[Item]:
    """Those whose `conflicts_with` or `agrees_with` names the item."""
    found = _select(store, "has_verdicts")
    return [other for other in found if item.names.intersection(other.conflicts_with + other.agrees_with)]


def superseded(store: Store) -> list[Item]:
    return list(_select(store, "status = 'superseded'", "number, file"))


def files_with(store: Store, term: str) -> set[str]:
    query = "SELECT file FROM item_terms JOIN items ON id = item_terms.rowid WHERE item_terms MATCH :query"
    return {file for (file,) in _query(store, query, query=any_of([term]))}


def with_quotes(store: Store) -> list[Item]:
    return list(_select(store, "items.id IN (SELECT id FROM items WHERE json_extract(item, '$.quote') != '')"))


def quoting(store: Store) -> list[Item]:
    """The current items whose text has a quotation mark."""
    return list(_select(store, f"json_extract(item, '$.text') GLOB :marks AND {_CURRENT}", marks="*[\"'“„«‘]*"))


def matching(store: Store, wanted: list[str], *, retired: bool = False) -> list[tuple[float, Item]]:
    """Items that hold any of the terms, each with its relevance from 0 to 1, the most relevant first."""
    rows = _query(
        store,
        f"""SELECT file, score FROM (
            SELECT rowid AS found, bm25(item_terms, 1, 0.5) AS score FROM item_terms WHERE item_terms MATCH :query
            ORDER BY score, rowid DESC LIMIT {_CANDIDATES * 10}
        ) JOIN items ON id = found WHERE :retired OR {_CURRENT} ORDER BY score LIMIT {_CANDIDATES}""",
        query=any_of(wanted),
        retired=retired,
    ).fetchall()
    scores = {file: score / rows[0][1] for file, score in rows}
    # BM25 gives no weight to a word that half the items hold, which is common while there are few.
    found = [((scores[item.file] + coverage(wanted, item.text)) / 2, item) for item in in_files(store, scores)]
    return sorted(found, key=lambda pair: (-pair[0], -pair[1].weight, -pair[1].number))


def category_counts(store: Store) -> dict[str, int]:
    """How many current items each has."""
    return dict(_query(store, f"SELECT category, count(*) FROM items WHERE {_CURRENT} GROUP BY category"))


def current_identities(store: Store) -> list[str]:
    return [found for (found,) in _query(store, f"SELECT identity FROM items WHERE {_CURRENT}")]


def highest_number(store: Store) -> int:
    return int(_query(store, "SELECT ifnull(max(number), 0) FROM items").fetchone()[0])


def overriding_identities(store: Store) -> set[str]:
    """A vault's copy of such a fact is not used: the project has its own, or has replaced it."""
    query = f"SELECT identity FROM items WHERE status = 'superseded' OR {_CURRENT}"
    return {found for (found,) in _query(store, query)}


# Use


def note_use(store: Store, local_ids: Iterable[str]) -> None:
    for local_id in local_ids:
        where, value = _id_condition(local_id)
        _query(
            store,
            f"""INSERT INTO usage (file, uses, used) SELECT file, 1, :now FROM items WHERE {where}
            ON CONFLICT (file) DO UPDATE SET uses = uses + 1, used = :now""",
            id=value,
        )


def reinforce(store: Store, item: Item) -> None:
    _update_usage(store, item, "reinforced = reinforced + 1, confirmed = :now")


def note_approval(store: Store, item: Item, stated: float) -> None:
    """The user gave or approved the text that its file now holds."""
    change = "text_seen = :text, stated = max(stated, :stated), approved = 1"
    _update_usage(store, item, change, text=identity(item.text), stated=stated)


def promote(store: Store, item: Item) -> None:
    _update_usage(store, item, "promoted = promoted + 1")


def move_usage(store: Store, old_file: str, new_file: str) -> None:
    store.db.execute("UPDATE OR REPLACE usage SET file = ? WHERE file = ?", (new_file, old_file))


def _update_usage(store: Store, item: Item, change: str, **values: object) -> None:
    store.db.execute("INSERT OR IGNORE INTO usage (file) VALUES (?)", (item.file,))
    store.db.execute(f"UPDATE usage SET {change} WHERE file = :file", {"now": store.now, "file": item.file, **values})


def _id_condition(local_id: str) -> tuple[str, int | str]:
    if local_id.isdecimal() and len(local_id) < 16:
        return "number = :id", int(local_id)
    return "lower(file) IN (lower(:id), lower(:id || '.md'))", without_surrogates(local_id)


def _select(store: Store, where: str, order: str = _BY_WEIGHT, limit: int = -1, **values: object) -> Iterator[Item]:
    rows = _query(
        store,
        f"""SELECT id, {_CONFIDENCE}, ifnull(uses, 0), ifnull(reinforced, 0), ifnull(stated, 0), approved,
            max(modified, ifnull(max(used, confirmed), 0)), {_CONFIDENCE} * {_DECAY} * {_USE} AS weight
        FROM items LEFT JOIN usage USING (file) WHERE {where} ORDER BY {order} LIMIT {limit}""",
        **values,
    )
    prefix = f"{store.vault_name}:" if store.vault_name else ""
    # The text is fetched apart, so that sorting moves only small rows.
    fetch = "SELECT item, (SELECT count(*) FROM items AS twins WHERE number = items.number) FROM items WHERE id = ?"
    for row, confidence, uses, reinforced, stated, approved, touched, weight in rows:
        stored, twins = store.db.execute(fetch, (row,)).fetchone()
        fields = json.loads(stored)
        fields["id"] = prefix + (str(fields.get("number", 0)) if twins == 1 else fields["file"][: -len(".md")])
        fields.update(confidence=round(confidence, 2), uses=uses, reinforced=reinforced, touched=touched, weight=weight)
        fields["stated"] = max(fields["stated"], stated)
        if not approved and store.is_committed(fields["file"]):
            fields["source"] = REPOSITORY
        item = item_from_fields(fields)
        yield _in_vault(item, store.vault_name) if prefix else item


def _in_vault(item: Item, vault: str) -> Item:
    """A vault's files name each other by number, and a project knows them as `work:3`."""
    return item._replace(
        vault=vault,
        conflicts_with=tuple(f"{vault}:{other}" for other in item.conflicts_with),
        agrees_with=tuple(f"{vault}:{other}" for other in item.agrees_with),
        superseded_by=item.superseded_by and f"{vault}:{item.superseded_by}",
    )


def _query(store: Store, sql: str, **values: object) -> Cursor:
    ITEMS.sync(store)
    return store.db.execute(sql, {"now": store.now, "today": date.today().isoformat(), **values})
