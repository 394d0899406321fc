"""What a project's memory holds, and what waits for the user."""

from collections import Counter
from typing import Any

from docedit.memory import catalog, proposals, upkeep
from docedit.memory.capture import unsorted
from docedit.memory.conflicts import open_conflicts
from docedit.memory.conversations import conversations
from docedit.memory.index import skipped_files
from docedit.memory.patterns.ledger import pending
from docedit.memory.projects import project_at
from docedit.memory.store import Store, has_memory
from docedit.memory.tiers.manifest import manifest_of
from docedit.memory.tiers.refresh import refresh_tiers
from docedit.memory.vaults import shared_items
from docedit.project.settings import load_settings


def status_of(store: Store) -> dict[str, Any]:
    refresh_tiers(store)
    project, items, history = project_at(store.project), catalog.everything(store), conversations(store)
    categories = Counter(item.category for item in items if item.in_force)
    manifest = manifest_of(store, history)
    return {
        "enabled": load_settings(store.project, {}).memory,
        "items": categories.total(),
        "retired": len(items) - categories.total(),
        "sessions": manifest["sessions"]["total"],
        "inbox": manifest["sessions"]["pending_inbox"],
        "proposals": proposals.count_waiting(store),
        "conflicts": len(open_conflicts(store)),
        "skipped": len(skipped_files(store)),
        "categories": categories,
        "upkeep_due": upkeep.due(store) if has_memory(store.project) else [],
        "project": str(project.path),
        "name": project.name,
        "vault": project.vault or None,
        "vault_items": len(shared_items(store.project)),
        "patterns": len(pending(store)),
        "unsorted": unsorted.count(),
        "tokens": manifest["tokens"],
        "last_session": history[0].started if history else None,
    }
