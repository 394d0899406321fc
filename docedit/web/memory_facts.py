"""The Memory view's routes for facts: browse, search, add, edit and forget."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from docedit.errors import DoceditError
from docedit.memory import authoring, catalog, keeping, vaults
from docedit.memory.index import sync_items
from docedit.memory.item import Item
from docedit.memory.projects import enrol, project_at
from docedit.memory.search import search_items
from docedit.memory.shelf import tended
from docedit.memory.store import Store, opened
from docedit.web.memory_common import (
    Data,
    Page,
    Query,
    Ref,
    day_added,
    encoder,
    fact_data,
    holder_named,
    is_as_shown,
    kept_data,
    paged,
    ref_of,
)
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()
# Forgetting searches the sessions for each fact, and other processes wait meanwhile.
_MOST_FORGOTTEN_AT_ONCE = 100


@dataclass(frozen=True)
class Filter:
    query: Query = ""
    category: str = ""
    # The days on which it was added, both included.
    since: date = date.min
    until: date = date.max
    state: Literal["in force", "retired", "all"] = "in force"
    oldest_first: bool = False


@dataclass(frozen=True)
class Form:
    text: str
    category: str
    signal: str
    tags: str
    until: date | None

    def drafted(self, old: Item | None = None) -> Item:
        return authoring.drafted(
            self.text, self.category.strip() or None, self.signal, self.tags.split(","), self.until, old
        )


@routes.add("memory/facts")
def facts(site: Site, wanted: Filter, page: Page) -> Data:
    found = _found(site.project, wanted)
    categories = Counter(item.category for _, item in found)
    chosen = _of_category(found, wanted.category)
    return paged(chosen, page, lambda pair: fact_data(site.project, *pair)) | {"categories": sorted(categories.items())}


@routes.add("memory/refs")
def refs(site: Site, wanted: Filter) -> list[Data]:
    """Every match, to select more than a page."""
    return [
        {"ref": ref_of(site.project, holder, item), "id": vaults.shared(holder, item).id, "text": item.text}
        for holder, item in _of_category(_found(site.project, wanted), wanted.category)
    ]


@routes.add("memory/add")
def add(site: Site, form: Form) -> Data:
    draft = form.drafted()
    with tended(site.project, create=True) as store:
        kept = authoring.add(store, draft)
    enrol(project_at(site.project))
    return kept_data(kept) | {"hidden": authoring.holds_secret(form.text)}


@routes.add("memory/edit")
def edit(site: Site, ref: Ref, form: Form) -> Data:
    """Saves nothing if the fact has changed since it was shown. Either way, returns it as it now is."""
    holder = holder_named(site.project, ref.vault)
    with tended(holder) as store:
        item = _filed(store, ref.file)
        if saved := is_as_shown(item, ref):
            authoring.revise(store, item, form.drafted(item))
            sync_items(store)
            item = _filed(store, ref.file)
    return {"saved": saved, "fact": fact_data(site.project, holder, item), "hidden": authoring.holds_secret(form.text)}


@routes.add("memory/forget")
def forget(site: Site, refs: Annotated[list[Ref], Field(max_length=_MOST_FORGOTTEN_AT_ONCE)]) -> Data:
    """Spares any that has changed since it was shown. `copies` are the ids of others that say the same."""
    shown = defaultdict(list)
    for ref in refs:
        shown[holder_named(site.project, ref.vault)].append(ref)
    gone: list[Item] = []
    changed = 0
    for holder, some in shown.items():
        with tended(holder) as store:
            present = [(item, ref) for ref in some for item in _in_file(store, ref.file)]
            items = [item for item, ref in present if is_as_shown(item, ref)]
            keeping.forget(store, items)
        gone += items
        changed += len(present) - len(items)
    copies = [copy.id for copy in authoring.still_recalled(site.project, gone)]
    return {"forgotten": len(gone), "changed": changed, "copies": copies}


def _found(project: Path, wanted: Filter) -> list[tuple[Path, Item]]:
    """In any category. What search ranks comes first, then the rest by date."""
    typed = _folded(wanted.query).split()
    by_meaning = encoder() if typed else None
    ranked, others = [], []
    for holder in vaults.holders(project):
        with opened(holder) as store:
            sync_items(store)
            hits = search_items(store, wanted.query, by_meaning, retired=wanted.state != "in force") if typed else []
            items = catalog.everything(store)
        files = {hit.file for hit in hits}
        ranked += [(holder, hit) for hit in hits]
        others += [(holder, item) for item in items if item.file not in files and _holds(holder, item, typed)]
    others.sort(key=lambda pair: (pair[1].created, pair[1].number), reverse=not wanted.oldest_first)
    return [
        (holder, item)
        for holder, item in (*ranked, *others)
        if wanted.state in ("all", "in force" if item.in_force else "retired")
        if wanted.since <= day_added(item) <= wanted.until
    ]


def _holds(holder: Path, item: Item, typed: list[str]) -> bool:
    """Search ranks a limited number of facts, by whole words. This adds the rest, a half-typed word, and an id."""
    if not typed:
        return True
    text = _folded(" ".join([item.text, *item.tags]))
    return all(piece in text for piece in typed) or typed == [vaults.shared(holder, item).id]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _of_category(found: list[tuple[Path, Item]], category: str) -> list[tuple[Path, Item]]:
    return [(holder, item) for holder, item in found if category in ("", item.category)]


def _in_file(store: Store, file: str) -> list[Item]:
    return [item for item in catalog.with_id(store, file) if item.file == file]


def _filed(store: Store, file: str) -> Item:
    if not (found := _in_file(store, file)):
        raise DoceditError("This memory was forgotten or moved meanwhile. To keep your text, add it as a new one.")
    return found[0]
