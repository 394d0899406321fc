"""The Memory view's routes for what waits for a verdict: proposals, patterns and conflicts."""

from pathlib import Path
from typing import Literal

from docedit.errors import DoceditError
from docedit.memory import keeping, proposals, vaults
from docedit.memory.conflicts import Conflict, Keep, open_conflicts, rivals, settle
from docedit.memory.conversations import conversations
from docedit.memory.facts import proposal_data
from docedit.memory.index import sync_items
from docedit.memory.item import Item
from docedit.memory.patterns import ledger
from docedit.memory.patterns.verdicts import decide
from docedit.memory.shelf import tended
from docedit.memory.store import Store, opened
from docedit.memory.tiers.refresh import refresh_tiers
from docedit.web.memory_common import Data, Page, Ref, fact_data, holder_named, is_as_shown, kept_data, paged
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()


@routes.add("memory/proposals")
def waiting_proposals(site: Site, page: Page) -> Data:
    with opened(site.project) as store:
        sync_items(store)
        return paged(list(proposals.waiting(store).items()), page, lambda pair: _proposal(store, *pair))


@routes.add("memory/review")
def review(site: Site, place: int, text: str, approve: bool) -> Data | None:
    with tended(site.project) as store:
        item = proposals.waiting(store).get(place)
        if item is None or item.text != text:
            raise _overtaken("proposal")
        if not approve:
            keeping.reject(store, place)
            return None
        kept = keeping.approve(store, place)
    return kept_data(kept) if kept else None


@routes.add("memory/patterns")
def patterns(site: Site, page: Page) -> Data:
    """Those that wait come first."""
    with opened(site.project) as store:
        refresh_tiers(store)
        entries = sorted(ledger.entries(store), key=lambda entry: entry.status != "pending")
        started = {one.id: one.started for one in conversations(store)}
    return paged(entries, page, lambda entry: _pattern(entry, started))


@routes.add("memory/decide")
def decide_pattern(
    site: Site, kind: str, subject: str, status: Literal["active", "deferred", "dismissed"]
) -> Data | None:
    """Goes by kind and subject, since the ledger gives its ids out again."""
    with tended(site.project) as store:
        for entry in ledger.pending(store):
            if (entry.pattern.kind, entry.pattern.subject) == (kind, subject):
                kept = decide(store, entry, status)
                return kept_data(kept) if kept else None
    raise _overtaken("pattern")


@routes.add("memory/conflicts")
def conflicts(site: Site, page: Page) -> Data:
    found = []
    for holder in vaults.holders(site.project):
        with opened(holder) as store:
            sync_items(store)
            found += [(holder, conflict) for conflict in open_conflicts(store)]
    return paged(found, page, lambda pair: _sides(site.project, *pair))


@routes.add("memory/settle")
def settle_conflict(site: Site, old: Ref, new: Ref, keep: Keep) -> None:
    with tended(holder_named(site.project, new.vault)) as store:
        for conflict in open_conflicts(store):
            if is_as_shown(conflict.old, old) and is_as_shown(conflict.new, new):
                settle(store, conflict, keep)
                return
    raise _overtaken("conflict")


def _proposal(store: Store, place: int, item: Item) -> Data:
    contradicted = [{"id": old.id, "text": old.text} for old in rivals(store, item)]
    return proposal_data(item) | {"place": place, "source": item.source, "rivals": contradicted}


def _pattern(entry: ledger.Entry, started: dict[str, str]) -> Data:
    seen = [sighting._asdict() | {"started": started.get(sighting.session)} for sighting in entry.pattern.sightings]
    return ledger.pattern_data(entry) | {"sessions": seen}


def _sides(project: Path, holder: Path, conflict: Conflict) -> Data:
    return {side: fact_data(project, holder, item) for side, item in conflict._asdict().items()}


def _overtaken(noun: str) -> DoceditError:
    return DoceditError(f"That {noun} was settled or changed elsewhere, so nothing was done. Look at the list again.")
