"""The Memory view's routes, and the two that tell it how memory stands."""

from datetime import date
from pathlib import Path

from docedit.memory import catalog, vaults
from docedit.memory.capture import unsorted
from docedit.memory.conflicts import open_conflicts
from docedit.memory.index import skip_warnings, sync_items, sync_sessions
from docedit.memory.item import CATEGORIES, SIGNALS
from docedit.memory.status import status_of
from docedit.memory.store import has_memory, opened
from docedit.memory.tiers.files import TIERS, tier_path
from docedit.project.settings import load_settings
from docedit.text.digest import digest
from docedit.web import memory_facts, memory_reading, memory_waiting
from docedit.web.memory_common import Data
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes([*memory_facts.routes, *memory_waiting.routes, *memory_reading.routes])


@routes.add("memory/status")
def status(site: Site) -> Data:
    """Counts take in the vault, as the lists do. A memory that is switched off is not opened."""
    settings = load_settings(site.project, site.flags)
    if not settings.memory:
        return {"enabled": False, "origin": settings.origins["memory"], "exists": has_memory(site.project)}
    with opened(site.project) as store:
        fields = status_of(store)
        warnings = [*store.warnings, *skip_warnings(store)]
    if vault := vaults.vault_of(site.project):
        with opened(vault) as store:
            shared = catalog.everything(store)
            fields["categories"].update(item.category for item in shared if item.in_force)
            fields["items"] += fields["vault_items"]
            fields["retired"] += sum(not item.in_force for item in shared)
            fields["conflicts"] += len(open_conflicts(store))
            warnings += skip_warnings(store)
    return fields | {
        "exists": has_memory(site.project),
        "categories": fields["categories"].most_common(),
        "warnings": warnings,
        "known_categories": sorted({*CATEGORIES, *fields["categories"]}),
        "signals": SIGNALS,
    }


@routes.add("memory/stamp")
def stamp(site: Site) -> str:
    """Differs once anything that the view shows may have changed."""
    if not load_settings(site.project, site.flags).memory:
        return "off"
    states = [(holder, _state(holder)) for holder in vaults.holders(site.project) if has_memory(holder)]
    # Facts expire at midnight.
    return digest(repr((date.today(), unsorted.count(), states))).hex()


def _state(holder: Path) -> object:
    """Any change to items or sessions reaches the index, and every verdict reaches the state."""
    with opened(holder) as store:
        sync_items(store)
        sync_sessions(store)
        paths = [store.folder("state.db"), store.folder("index.db"), *(tier_path(store, name) for name in TIERS)]
    return [path.stat().st_mtime_ns for path in paths if path.exists()]
