"""The Memory view's routes for facts, and for what waits for a verdict: proposals, patterns and conflicts."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory import forget as forgetting
from docedit.memory.items import service, vault
from docedit.memory.items.conflicts import Keep
from docedit.memory.items.filter import Filter
from docedit.memory.items.model import Ref
from docedit.memory.learn import approval
from docedit.memory.listings import ClaimListing, Count, FactListing, Listing, PatternListing, taken_from
from docedit.memory.patterns import service as pattern_service
from docedit.web.launch import Launch
from docedit.web.memory.paging import Page, Paged, paged
from docedit.web.routing import Routes

routes = Routes()
# What to avoid, and what to write.
Terms = tuple[tuple[str, str], ...]
# A Ref as the page sends it back.
ShownRef = tuple[str, Annotated[str, Field(max_length=255)], str]
Ids = Annotated[list[str], BeforeValidator(lambda items: [item.id for item in items])]
# What was forgotten on the page, by project and number. It is held only here, so it ends with the server.
_forgotten: defaultdict[Path, dict[int, forgetting.Forgotten]] = defaultdict(dict)
_numbers = count(1)


class FactForm(BaseModel):
    text: str
    category: str
    signal: str
    tags: str
    until: date | None

    def to_draft(self) -> service.TypedFact:
        category = self.category.strip() or None
        return service.TypedFact(self.text, category, self.signal, self.tags.split(","), self.until)


class ChosenFact(Listing):
    """Enough to name a fact to the author, and to the server as it was shown."""

    id: str
    text: str
    vault: str
    ref: Ref


class FactRow(FactListing):
    ref: Ref
    vault: str
    topics: list[str] = taken_from("topic_tags")
    terms: Terms
    day: date = taken_from("day_added")
    restated: date | None = taken_from("day_restated")


class FactPage(Paged[FactRow]):
    categories: list[tuple[str, int]]


class SavedFact(Listing):
    id: str = taken_from("item.id")
    category: str = taken_from("item.category")
    is_new: bool
    contradicts: Ids
    repeats: Ids
    terms: Terms = taken_from("item.terms")


class AddedFact(SavedFact):
    # A secret in it was hidden.
    hidden: bool


class EditedFact(BaseModel):
    saved: SavedFact | None
    fact: FactRow
    hidden: bool


class ForgetResult(Listing):
    forgotten: Count = taken_from("items")
    changed: int
    copies: Ids
    problem: str


class ForgottenRow(Listing):
    number: int
    count: Count = taken_from("items")
    first: str
    in_transcripts: Annotated[bool, BeforeValidator(bool)] = taken_from("passages")
    elsewhere: list[str]


class ProposalRow(ClaimListing):
    id: int
    source: str
    withdrawn: bool
    terms: Terms
    contradicts: list[ChosenFact]
    repeats: list[ChosenFact]


class PatternRow(PatternListing):
    # When each of its sessions began, if that is still kept.
    started: dict[str, str]


class ConflictRow(Listing):
    old: FactRow
    new: FactRow


@routes.add("memory/facts")
def facts(launch: Launch, wanted: Filter, page: Page) -> FactPage:
    found = replace(wanted, category="").apply(ProjectMemory(launch.project).read(vault.all_items))
    categories = Counter(item.category for item in found)
    chosen = [item for item in found if wanted.category in ("", item.category)]
    return FactPage(**dict(paged(chosen, page, FactRow.of)), categories=sorted(categories.items()))


@routes.add("memory/refs")
def refs(launch: Launch, wanted: Filter) -> list[ChosenFact]:
    """Every match, to select more than a page."""
    return list(map(ChosenFact.of, wanted.apply(ProjectMemory(launch.project).read(vault.all_items))))


@routes.add("memory/add")
def add(launch: Launch, form: FactForm) -> AddedFact:
    draft = form.to_draft()
    return AddedFact.of(ProjectMemory(launch.project).create(service.add, draft.to_item()), hidden=draft.holds_secret)


@routes.add("memory/edit")
def edit(launch: Launch, ref: ShownRef, form: FactForm) -> EditedFact:
    """Saves nothing if the fact has changed since it was shown. Either way, returns it as it now is."""
    draft = form.to_draft()
    try:
        saved = ProjectMemory(launch.project).write(service.revise, Ref(*ref), draft)
    except service.ChangedError as error:
        return EditedFact(saved=None, fact=FactRow.of(error.item), hidden=False)
    return EditedFact(saved=SavedFact.of(saved), fact=FactRow.of(saved.item), hidden=draft.holds_secret)


@routes.add("memory/restore")
def restore(launch: Launch, ref: ShownRef) -> SavedFact:
    return SavedFact.of(ProjectMemory(launch.project).write(service.restore, Ref(*ref)))


@routes.add("memory/forget")
def forget(launch: Launch, refs: list[ShownRef]) -> ForgetResult:
    """Spares any that has changed since it was shown. `problem` says why it stopped, if it did."""
    forgotten = ProjectMemory(launch.project).write(forgetting.forget, [Ref(*ref) for ref in refs])
    if forgotten.items:
        _forgotten[launch.project][next(_numbers)] = forgotten
    return ForgetResult.of(forgotten)


@routes.add("memory/unforget")
def unforget(launch: Launch, number: int) -> int:
    """Returns how many facts came back."""
    if not (forgotten := _forgotten[launch.project].get(number)):
        raise DoceditError("Those facts were brought back already, or docedit has been stopped since.")
    restored = ProjectMemory(launch.project).write(forgetting.unforget, forgotten)
    _forgotten[launch.project].pop(number, None)
    return restored


def undoable(launch: Launch) -> list[ForgottenRow]:
    """The latest first."""
    latest = sorted(_forgotten[launch.project].items(), reverse=True)
    return [ForgottenRow.of(done, number=number, first=done.items[0].text) for number, done in latest]


@routes.add("memory/proposals")
def proposals(launch: Launch, page: Page) -> Paged[ProposalRow]:
    waiting = ProjectMemory(launch.project).read(approval.waiting)
    return paged(waiting, page, lambda proposal: ProposalRow.of(proposal.item, **proposal._asdict()))


@routes.add("memory/review")
def review(launch: Launch, id: int, approve: bool) -> SavedFact | None:
    memory = ProjectMemory(launch.project)
    if approve and (saved := memory.write(approval.approve, id)):
        return SavedFact.of(saved)
    if not approve and memory.write(approval.reject, id):
        return None
    raise _overtaken("proposal")


@routes.add("memory/patterns")
def patterns(launch: Launch, page: Page) -> Paged[PatternRow]:
    """Those that wait come first."""
    read = ProjectMemory(launch.project).read
    found = read(pattern_service.pending) + read(pattern_service.settled)
    return paged(found, page, lambda pattern: PatternRow.of(pattern, started=read(pattern_service.when_seen, pattern)))


@routes.add("memory/decide")
def decide(
    launch: Launch, kind: str, subject: str, status: Literal["active", "deferred", "dismissed"]
) -> SavedFact | None:
    memory = ProjectMemory(launch.project)
    for pattern in memory.read(pattern_service.pending):
        if (pattern.kind, pattern.subject) == (kind, subject):
            saved = memory.write(pattern_service.decide, pattern, status)
            return SavedFact.of(saved) if saved else None
    raise _overtaken("pattern")


@routes.add("memory/undismiss")
def undismiss(launch: Launch, id: int, subject: str) -> None:
    memory = ProjectMemory(launch.project)
    if not any((pattern.id, pattern.subject) == (id, subject) for pattern in memory.read(pattern_service.settled)):
        raise _overtaken("pattern")
    memory.write(pattern_service.restore, id)


@routes.add("memory/conflicts")
def conflicts(launch: Launch, page: Page) -> Paged[ConflictRow]:
    return paged(ProjectMemory(launch.project).read(service.conflicts), page, ConflictRow.of)


@routes.add("memory/settle")
def settle(launch: Launch, old: ShownRef, new: ShownRef, keep: Keep) -> service.Settled:
    try:
        return ProjectMemory(launch.project).write(service.settle, Ref(*old), Ref(*new), keep)
    except service.ChangedError as error:
        raise _overtaken("conflict") from error


def _overtaken(noun: str) -> DoceditError:
    return DoceditError(f"That {noun} was settled or changed elsewhere, so nothing was done. Look at the list again.")
