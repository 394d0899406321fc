"""A project's items and its vault's, taken together."""

from collections.abc import Iterable, Iterator

from docedit.errors import DoceditError, UsageError
from docedit.memory.db.store import Store
from docedit.memory.items import queries
from docedit.memory.items.model import Item
from docedit.memory.terms import identity


def all_items(store: Store) -> list[Item]:
    """Whatever their state, the project's first."""
    return as_seen_here(store, (item for memory in store.with_vault() for item in queries.all_items(memory)))


def in_force(store: Store) -> list[Item]:
    return [item for item in all_items(store) if item.in_force]


def with_terms(store: Store) -> list[Item]:
    facts = (fact for memory in store.with_vault() for fact in queries.quoting(memory) if fact.terms)
    return sorted(not_overridden(store, facts), key=lambda fact: (not fact.vault, fact.stated))


def in_files(store: Store, vault_name: str, files: Iterable[str]) -> list[Item]:
    return as_seen_here(store, queries.in_files(store.holder(vault_name), files))


def with_id(store: Store, item_id: str) -> list[Item]:
    name, _, local_id = item_id.rpartition(":")
    named = [memory for memory in store.with_vault() if memory.vault_name == name.casefold()]
    return queries.with_id(named[0], local_id) if named else []


def get(store: Store, item_id: str) -> Item:
    found = with_id(store, item_id)
    if len(found) > 1:
        raise DoceditError(f"Several memories have the id {item_id}. Name one: {', '.join(item.id for item in found)}.")
    if not found and ":" in item_id:
        raise UsageError(f"There is no memory {item_id} in this project's vault. `docedit memory list` shows the ids.")
    if not found:
        raise DoceditError(f"There is no memory {item_id}. `docedit memory list --all` shows the ids.")
    return as_seen_here(store, found)[0]


def in_force_with_text(store: Store, *texts: str) -> list[Item]:
    return [item for memory in store.with_vault() for item in queries.with_text(memory, *texts) if item.in_force]


def not_overridden(store: Store, items: Iterable[Item]) -> Iterator[Item]:
    """Leaves out the vault's copies of facts that the project has itself, or has superseded."""
    overriding = queries.overriding_identities(store) if store.vault else set()
    return (item for item in items if not item.vault or identity(item.text) not in overriding)


def as_seen_here(store: Store, items: Iterable[Item]) -> list[Item]:
    """A vault's fact that this project has superseded is superseded here, though the vault's other projects keep it."""
    winners = {identity(item.text): item.superseded_by for item in queries.superseded(store)} if store.vault else {}
    seen = []
    for item in items:
        if item.vault and item.status == "active" and identity(item.text) in winners:
            item = item._replace(status="superseded", superseded_by=winners[identity(item.text)])
        seen.append(item)
    return seen


def count_current(store: Store) -> int:
    """Of those that are not overridden."""
    count = sum(queries.category_counts(store).values())
    if store.vault:
        overriding = queries.overriding_identities(store)
        count += sum(shared not in overriding for shared in queries.current_identities(store.vault))
    return count
