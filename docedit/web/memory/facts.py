"""The Memory view's routes for facts: browse, search, add, edit, restore and forget."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory import forget as forgetting
from docedit.memory.forget import Forgotten
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.items.filter import Filter
from docedit.memory.items.model import Ref
from docedit.memory.items.service import ChangedError, TypedFact
from docedit.web.launch import Launch
from docedit.web.memory.common import (
    FactRow,
    Page,
    Paged,
    SavedFact,
    ShownRef,
    fact_row,
    paged,
    saved_fact,
)
from docedit.web.routing import Routes

routes = Routes()
# What was forgotten on the page, by project and number. It is held only here, so it ends with the server.
_forgotten: defaultdict[Path, dict[int, Forgotten]] = defaultdict(dict)
_numbers = count(1)


class FactForm(BaseModel):
    text: str
    category: str
    signal: str
    tags: str
    until: date | None

    def to_draft(self) -> TypedFact:
        return TypedFact(self.text, self.category.strip() or None, self.signal, self.tags.split(","), self.until)


class FactPage(Paged[FactRow]):
    categories: list[tuple[str, int]]


class ChosenFact(BaseModel):
    """Enough to name a fact to the author, and to the server as it was shown."""

    id: str
    text: str
    vault: str
    ref: Ref


class AddedFact(SavedFact):
    # A secret in it was hidden.
    hidden: bool


class EditedFact(BaseModel):
    saved: SavedFact | None
    fact: FactRow
    hidden: bool


class ForgetResult(BaseModel):
    forgotten: int
    changed: int
    copies: list[str]
    problem: str


class ForgottenRow(BaseModel):
    number: int
    count: int
    first: str
    in_transcripts: bool
    elsewhere: list[str]


@routes.add("memory/facts")
def facts(launch: Launch, wanted: Filter, page: Page) -> FactPage:
    found = replace(wanted, category="").apply(ProjectMemory(launch.project).read(vault.all_items))
    categories = Counter(item.category for item in found)
    chosen = [item for item in found if wanted.category in ("", item.category)]
    return FactPage(**dict(paged(chosen, page, fact_row)), categories=sorted(categories.items()))


@routes.add("memory/refs")
def refs(launch: Launch, wanted: Filter) -> list[ChosenFact]:
    """Every match, to select more than a page."""
    found = wanted.apply(ProjectMemory(launch.project).read(vault.all_items))
    return [ChosenFact(id=item.id, text=item.text, vault=item.vault, ref=item.ref) for item in found]


@routes.add("memory/add")
def add(launch: Launch, form: FactForm) -> AddedFact:
    draft = form.to_draft()
    return AddedFact(
        **dict(saved_fact(ProjectMemory(launch.project).create(item_service.add, draft.to_item()))),
        hidden=draft.holds_secret,
    )


@routes.add("memory/edit")
def edit(launch: Launch, ref: ShownRef, form: FactForm) -> EditedFact:
    """Saves nothing if the fact has changed since it was shown. Either way, returns it as it now is."""
    draft = form.to_draft()
    try:
        saved = ProjectMemory(launch.project).write(item_service.revise, Ref(*ref), draft)
    except ChangedError as error:
        return EditedFact(saved=None, fact=fact_row(error.item), hidden=False)
    return EditedFact(saved=saved_fact(saved), fact=fact_row(saved.item), hidden=draft.holds_secret)


@routes.add("memory/restore")
def restore(launch: Launch, ref: ShownRef) -> SavedFact:
    return saved_fact(ProjectMemory(launch.project).write(item_service.restore, Ref(*ref)))


@routes.add("memory/forget")
def forget(launch: Launch, refs: list[ShownRef]) -> ForgetResult:
    """Spares any that has changed since it was shown. `problem` says why it stopped, if it did."""
    forgotten = ProjectMemory(launch.project).write(forgetting.forget, [Ref(*ref) for ref in refs])
    if forgotten.items:
        _forgotten[launch.project][next(_numbers)] = forgotten
    return ForgetResult(
        forgotten=len(forgotten.items),
        changed=forgotten.changed,
        copies=[item.id for item in forgotten.copies],
        problem=forgotten.problem,
    )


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
    return [
        ForgottenRow(
            number=number,
            count=len(forgotten.items),
            first=forgotten.items[0].text,
            in_transcripts=bool(forgotten.passages),
            elsewhere=forgotten.elsewhere,
        )
        for number, forgotten in sorted(_forgotten[launch.project].items(), reverse=True)
    ]
