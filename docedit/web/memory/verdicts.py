"""The Memory view's routes for what waits for a verdict: proposals, patterns and conflicts."""

from typing import Literal

from docedit.errors import DoceditError
from docedit.memory import Memory
from docedit.memory.items.conflicts import Keep
from docedit.memory.items.model import Ref
from docedit.memory.items.service import ChangedError
from docedit.memory.learn.service import ProposedFact
from docedit.memory.patterns.service import ListedPattern
from docedit.web.memory.common import Data, Page, ShownRef, fact_data, paged, saved_data
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()


@routes.add("memory/proposals")
def proposals(site: Site, page: Page) -> Data:
    return paged(Memory(site.project).proposals.waiting(), page, _proposal_data)


@routes.add("memory/review")
def review(site: Site, id: int, approve: bool) -> Data | None:
    waiting = Memory(site.project).proposals
    if approve and (saved := waiting.approve(id)):
        return saved_data(saved)
    if not approve and waiting.reject(id):
        return None
    raise _overtaken("proposal")


@routes.add("memory/patterns")
def patterns(site: Site, page: Page) -> Data:
    """Those that wait come first."""
    found = Memory(site.project).patterns

    def shown(entry: ListedPattern) -> Data:
        started = found.when_seen(entry.pattern)
        seen = [sighting._asdict() | {"started": started.get(sighting.session)} for sighting in entry.pattern.sightings]
        return entry.to_json() | {"sessions": seen}

    return paged([*found.pending(), *found.settled()], page, shown)


@routes.add("memory/decide")
def decide(site: Site, kind: str, subject: str, status: Literal["active", "deferred", "dismissed"]) -> Data | None:
    found = Memory(site.project).patterns
    for entry in found.pending():
        if (entry.pattern.kind, entry.pattern.subject) == (kind, subject):
            saved = found.decide(entry.pattern, status)
            return saved_data(saved) if saved else None
    raise _overtaken("pattern")


@routes.add("memory/undismiss")
def undismiss(site: Site, id: int, subject: str) -> None:
    found = Memory(site.project).patterns
    if not any((entry.id, entry.pattern.subject) == (id, subject) for entry in found.settled()):
        raise _overtaken("pattern")
    found.restore(id)


@routes.add("memory/conflicts")
def conflicts(site: Site, page: Page) -> Data:
    found = Memory(site.project).items.conflicts()
    return paged(found, page, lambda conflict: {"old": fact_data(conflict.old), "new": fact_data(conflict.new)})


@routes.add("memory/settle")
def settle(site: Site, old: ShownRef, new: ShownRef, keep: Keep) -> Data:
    try:
        superseded, notes = Memory(site.project).items.settle(Ref(*old), Ref(*new), keep)
    except ChangedError as error:
        raise _overtaken("conflict") from error
    return {"superseded": superseded.id if superseded else None, "notes": notes}


def _proposal_data(proposal: ProposedFact) -> Data:
    return proposal.item.to_proposal_json() | {
        "id": proposal.id,
        "source": proposal.item.source,
        "withdrawn": proposal.withdrawn,
        "contradicts": [{"id": item.id, "text": item.text} for item in proposal.contradicts],
        "repeats": [{"id": item.id, "text": item.text} for item in proposal.repeats],
    }


def _overtaken(noun: str) -> DoceditError:
    return DoceditError(f"That {noun} was settled or changed elsewhere, so nothing was done. Look at the list again.")
