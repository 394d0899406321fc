"""The Memory view's routes for what waits for a verdict: proposals, patterns and conflicts."""

from typing import Literal

from pydantic import BaseModel

from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory.items import service as item_service
from docedit.memory.items.conflicts import Keep
from docedit.memory.items.model import Ref
from docedit.memory.items.service import ChangedError
from docedit.memory.learn import approval
from docedit.memory.learn.approval import ProposedFact
from docedit.memory.listings import ClaimListing, PatternListing
from docedit.memory.patterns import service as pattern_service
from docedit.web.launch import Launch
from docedit.web.memory.common import (
    FactRow,
    Page,
    Paged,
    SavedFact,
    ShownRef,
    Terms,
    fact_row,
    paged,
    saved_fact,
)
from docedit.web.routing import Routes

routes = Routes()


class RelatedFact(BaseModel):
    id: str
    text: str


class ProposalRow(ClaimListing):
    id: int
    source: str
    withdrawn: bool
    terms: Terms
    contradicts: list[RelatedFact]
    repeats: list[RelatedFact]


class PatternRow(PatternListing):
    # When each of its sessions began, if that is still kept.
    started: dict[str, str]


class ConflictRow(BaseModel):
    old: FactRow
    new: FactRow


class SettledConflict(BaseModel):
    superseded: str | None
    notes: list[str]


@routes.add("memory/proposals")
def proposals(launch: Launch, page: Page) -> Paged[ProposalRow]:
    return paged(ProjectMemory(launch.project).read(approval.waiting), page, _proposal_row)


@routes.add("memory/review")
def review(launch: Launch, id: int, approve: bool) -> SavedFact | None:
    memory = ProjectMemory(launch.project)
    if approve and (saved := memory.write(approval.approve, id)):
        return saved_fact(saved)
    if not approve and memory.write(approval.reject, id):
        return None
    raise _overtaken("proposal")


@routes.add("memory/patterns")
def patterns(launch: Launch, page: Page) -> Paged[PatternRow]:
    """Those that wait come first."""
    memory = ProjectMemory(launch.project)
    entries = [*memory.read(pattern_service.pending), *memory.read(pattern_service.settled)]
    return paged(
        entries, page, lambda entry: PatternRow.of(entry, started=memory.read(pattern_service.when_seen, entry.pattern))
    )


@routes.add("memory/decide")
def decide(
    launch: Launch, kind: str, subject: str, status: Literal["active", "deferred", "dismissed"]
) -> SavedFact | None:
    memory = ProjectMemory(launch.project)
    for entry in memory.read(pattern_service.pending):
        if (entry.pattern.kind, entry.pattern.subject) == (kind, subject):
            saved = memory.write(pattern_service.decide, entry.pattern, status)
            return saved_fact(saved) if saved else None
    raise _overtaken("pattern")


@routes.add("memory/undismiss")
def undismiss(launch: Launch, id: int, subject: str) -> None:
    memory = ProjectMemory(launch.project)
    if not any((entry.id, entry.pattern.subject) == (id, subject) for entry in memory.read(pattern_service.settled)):
        raise _overtaken("pattern")
    memory.write(pattern_service.restore, id)


@routes.add("memory/conflicts")
def conflicts(launch: Launch, page: Page) -> Paged[ConflictRow]:
    found = ProjectMemory(launch.project).read(item_service.conflicts)
    return paged(found, page, lambda conflict: ConflictRow(old=fact_row(conflict.old), new=fact_row(conflict.new)))


@routes.add("memory/settle")
def settle(launch: Launch, old: ShownRef, new: ShownRef, keep: Keep) -> SettledConflict:
    try:
        superseded, notes = ProjectMemory(launch.project).write(item_service.settle, Ref(*old), Ref(*new), keep)
    except ChangedError as error:
        raise _overtaken("conflict") from error
    return SettledConflict(superseded=superseded.id if superseded else None, notes=notes)


def _proposal_row(proposal: ProposedFact) -> ProposalRow:
    return ProposalRow.of(
        proposal.item,
        id=proposal.id,
        source=proposal.item.source,
        terms=proposal.item.terms,
        withdrawn=proposal.withdrawn,
        contradicts=[RelatedFact(id=item.id, text=item.text) for item in proposal.contradicts],
        repeats=[RelatedFact(id=item.id, text=item.text) for item in proposal.repeats],
    )


def _overtaken(noun: str) -> DoceditError:
    return DoceditError(f"That {noun} was settled or changed elsewhere, so nothing was done. Look at the list again.")
