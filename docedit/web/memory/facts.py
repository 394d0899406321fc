"""The Memory view's routes for facts: browse, search, add, edit, restore and forget."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date
from itertools import count
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory import Memory
from docedit.memory.forget import Forgotten
from docedit.memory.items.filter import Filter
from docedit.memory.items.model import Ref
from docedit.memory.items.service import ChangedError, TypedFact
from docedit.web.memory.common import Data, Page, ShownRef, fact_data, paged, saved_data
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()
# What was forgotten on the page, by project and number. It is held only here, so it ends with the server.
_forgotten: defaultdict[Path, dict[int, Forgotten]] = defaultdict(dict)
_numbers = count(1)


@dataclass(frozen=True)
class Form:
    text: str
    category: str
    signal: str
    tags: str
    until: date | None

    def to_draft(self) -> TypedFact:
        return TypedFact(self.text, self.category.strip() or None, self.signal, self.tags.split(","), self.until)


@routes.add("memory/facts")
def facts(site: Site, wanted: Filter, page: Page) -> Data:
    found = replace(wanted, category="").apply(Memory(site.project).items.all())
    categories = Counter(item.category for item in found)
    chosen = [item for item in found if wanted.category in ("", item.category)]
    return paged(chosen, page, fact_data) | {"categories": sorted(categories.items())}


@routes.add("memory/refs")
def refs(site: Site, wanted: Filter) -> list[Data]:
    """Every match, to select more than a page."""
    found = wanted.apply(Memory(site.project).items.all())
    return [{"ref": item.ref, "id": item.id, "vault": item.vault, "text": item.text} for item in found]


@routes.add("memory/add")
def add(site: Site, form: Form) -> Data:
    draft = form.to_draft()
    return saved_data(Memory(site.project).items.add(draft)) | {"hidden": draft.holds_secret}


@routes.add("memory/edit")
def edit(site: Site, ref: ShownRef, form: Form) -> Data:
    """Saves nothing if the fact has changed since it was shown. Either way, returns it as it now is."""
    draft = form.to_draft()
    try:
        saved = Memory(site.project).items.revise(Ref(*ref), draft)
    except ChangedError as error:
        return {"saved": None, "fact": fact_data(error.item), "hidden": False}
    return {"saved": saved_data(saved), "fact": fact_data(saved.item), "hidden": draft.holds_secret}


@routes.add("memory/restore")
def restore(site: Site, ref: ShownRef) -> Data:
    return saved_data(Memory(site.project).items.restore(Ref(*ref)))


@routes.add("memory/forget")
def forget(site: Site, refs: list[ShownRef]) -> Data:
    """Spares any that has changed since it was shown. `problem` says why it stopped, if it did."""
    forgotten = Memory(site.project).forgetting.forget([Ref(*ref) for ref in refs])
    if forgotten.items:
        _forgotten[site.project][next(_numbers)] = forgotten
    return {
        "forgotten": len(forgotten.items),
        "changed": forgotten.changed,
        "copies": [item.id for item in forgotten.copies],
        "problem": forgotten.problem,
    }


@routes.add("memory/unforget")
def unforget(site: Site, number: int) -> int:
    """Returns how many facts came back."""
    if not (forgotten := _forgotten[site.project].get(number)):
        raise DoceditError("Those facts were brought back already, or docedit has been stopped since.")
    restored = Memory(site.project).forgetting.unforget(forgotten)
    _forgotten[site.project].pop(number, None)
    return restored


def undoable(site: Site) -> list[Data]:
    """The latest first."""
    return [
        {
            "number": number,
            "count": len(forgotten.items),
            "first": forgotten.items[0].text,
            "in_transcripts": bool(forgotten.passages),
            "elsewhere": forgotten.elsewhere,
        }
        for number, forgotten in sorted(_forgotten[site.project].items(), reverse=True)
    ]
