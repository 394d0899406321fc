"""Saving a tab's typing or keeping it as a draft, its saved versions, and typing that another program took away."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from docedit.engine.workspace import Clash
from docedit.engine.workspace.history import Version
from docedit.errors import DoceditError
from docedit.storage.files import check_writable, create, read_text
from docedit.text.changeset import ChangeSet, ClashError, Edit
from docedit.text.diff import between
from docedit.text.source import BOM, Source
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.state import Draft
from docedit.web.tabs import Endings, Typed, Units, endings_of, written_like

routes = Routes()

_TAKEN = (
    "Another tab has restored this typing, and saves it from there. Go on in that tab, or save this text elsewhere."
)
RowId = Annotated[int, Field(ge=0, lt=2**63)]


class Synced(BaseModel):
    state: Literal["saved"] = "saved"
    revision: str
    # What else has changed.
    edits: list[Edit]
    endings: Endings
    read_only: bool
    # By id: the passages that another program has taken away.
    lost: dict[int, list[str]]
    # Why no version could be kept, if none could.
    warning: str | None


class Clashed(BaseModel):
    state: Literal["clash"] = "clash"
    pieces: list[str | Clash]
    text: str
    revision: str
    drafted: bool = False


class Unsaved(BaseModel):
    state: Literal["refused"] = "refused"
    message: str
    missing: bool = False
    # Where docedit has moved a file that is missing.
    moved_to: str | None = None
    # Another tab has taken over the draft.
    taken: bool = False
    drafted: bool = False


@routes.add("sync")
def sync(
    launch: Launch,
    file: str,
    owner: str,
    revision: str,
    edits: list[Edit],
    sent: int,
    heard: int,
    new: bool = False,
    base: str | None = None,
) -> Synced | Clashed | Unsaved | None:
    """Save a tab's typing, if any, and tell it what else has changed. What cannot be saved is kept as a draft.

    `sent` numbers the request, and `heard` is the last one that the tab knows to be saved.
    """
    if not (typed := launch.tabs.typed(revision, edits, base)):
        return None
    tab = launch.tabs.tab(owner)
    with tab.lock:
        if sent < tab.saved:
            raise DoceditError("A later save has overtaken this one.")
        if tab.drafted and typed.changes and not launch.state.has_draft(file, owner):
            # A tab in another browser, or of another launch, cannot know that this one is still open.
            return Unsaved(message=_TAKEN, taken=True)
        if heard < tab.saved:
            # A reply was lost, or the tab is closing and could not wait. What is saved must not go in twice.
            typed = Typed(tab.text, between(tab.text, typed.text), typed.text)
        reply = _save(launch, file, owner, typed, new)
        tab.drafted = reply.state != "saved" and launch.state.has_draft(file, owner)
        if reply.state == "saved" and typed.changes:
            tab.saved, tab.text = sent, typed.text
    return reply


@routes.add("discard")
def discard(launch: Launch, file: str, owner: str) -> None:
    with suppress(DoceditError):
        _retire_draft(launch, file, owner, None)
    launch.state.drop_draft(file, owner)


@routes.add("versions")
def versions(launch: Launch, file: str) -> list[Version]:
    return launch.versions.of(launch.name_of(launch.document(file)))


@routes.add("version")
def version(launch: Launch, file: str, id: RowId) -> str:
    return launch.versions.text(launch.name_of(launch.document(file)), id)


@routes.add("lost/compare")
def compare_lost(launch: Launch, file: str) -> tuple[str, str]:
    """The file as it is, and as it would be with the lost typing back in it."""
    path = launch.document(file)
    before = Source(read_text(path)).text
    return before, launch.versions.with_losses_put_back(launch.name_of(path), before)


@routes.add("lost/dismiss")
def dismiss_lost(launch: Launch, file: str, ids: list[RowId]) -> None:
    launch.versions.dismiss_losses(launch.name_of(launch.document(file)), ids)


def _save(launch: Launch, file: str, owner: str, typed: Typed, new: bool) -> Synced | Clashed | Unsaved:
    path = None
    reply: Synced | Clashed | Unsaved
    try:
        path = launch.document(file)
        reply = _write(launch, path, owner, typed, new)
    except DoceditError as error:
        missing = bool(path and not os.path.lexists(path))
        message = (
            f"{file} has been deleted or moved." if missing else str(error).replace(str(launch.project / file), file)
        )
        moved = launch.moved_to(file) if missing else None
        message = f"{file} has been moved to {moved}." if moved else message
        reply = Unsaved(message=message, missing=missing, moved_to=moved)
    if reply.state != "saved":
        reply.drafted = _drafted(launch, file, owner, typed)
    return reply


def _write(launch: Launch, path: Path, owner: str, typed: Typed, new: bool) -> Synced | Clashed:
    found, raw, text = "", typed.text, typed.text
    if new and not os.path.lexists(path):
        if text:
            create(path, text)
    else:
        found = raw = read_text(path)
        text, clashes = Source(found).text, None
        if typed.changes:
            text, clashes = launch.workspace.save_typing(path, *_raw_changes(launch, path, found, typed))
            raw = written_like(read_text(path), text)
        if clashes is not None:
            launch.tabs.tab(owner).raw = raw
            return Clashed(pieces=clashes, text=text, revision=launch.tabs.remember(text))
    launch.tabs.tab(owner).raw = raw
    file, lost, warning = launch.name_of(path), {}, None
    try:
        _retire_draft(launch, file, owner, typed.text)
        launch.versions.record(file, found, raw)
        lost = {id: typing.passages for id, typing in launch.versions.losses(file, text).items()}
    except DoceditError as error:
        warning = f"The file is saved, but no version of it is kept. {error}"
    return Synced(
        revision=launch.tabs.remember(text),
        edits=Units(typed.text).to_page(_news(launch, path, typed, text).edits) if text != typed.text else [],
        endings=endings_of(raw),
        read_only=_read_only(path),
        lost=lost,
        warning=warning,
    )


def _raw_changes(launch: Launch, path: Path, found: str, typed: Typed) -> tuple[str, ChangeSet]:
    """New lines end as the file's do. If it has no line ending left, they end as those of its versions did."""
    if "\n" in typed.text and "\n" not in typed.base and Source(found).text == typed.base:
        with suppress(DoceditError):
            text = written_like(launch.versions.last_with_lines(launch.name_of(path)), typed.text).removeprefix(BOM)
            return found, ChangeSet.of(found, [Edit(len(found) - len(typed.base), len(found), text)])
    return typed.base, typed.changes


def _news(launch: Launch, path: Path, typed: Typed, text: str) -> ChangeSet:
    """A verdict's own edits are exact. A comparison could take one suggestion's brackets for the next one's."""
    with suppress(DoceditError, ClashError):
        logged = launch.workspace.history.entry(path, None)
        edit = logged.edit_of(path) if logged.entry.kind in ("accept", "reject") else None
        if edit and Source(edit.before).text in (typed.base, typed.text):
            news = Source(edit.before).to_plain(edit.changes)
            if Source(edit.before).text != typed.text:
                news = news.map_over(typed.changes)
            if news.apply(typed.text) == text:
                return news
    return between(typed.text, text)


def _retire_draft(launch: Launch, file: str, owner: str, saved: str | None) -> None:
    """Unless the draft is the text that was `saved`, it becomes a version. If that fails, it stays."""
    if draft := launch.state.draft(file, owner):
        if draft.text != saved:
            launch.versions.keep_unsaved(file, written_like(draft.base, draft.text))
        launch.state.drop_draft(file, owner)


def _drafted(launch: Launch, file: str, owner: str, typed: Typed) -> bool:
    """Whether the tab can be closed without loss."""
    with suppress(DoceditError):
        if typed.text == typed.base:
            launch.state.drop_draft(file, owner)
        else:
            base = written_like(launch.tabs.tab(owner).raw, typed.base)
            launch.state.keep_draft(Draft(file=file, base=base, text=typed.text), owner)
        return True
    return False


def _read_only(path: Path) -> bool:
    with suppress(DoceditError):
        check_writable(path)
        return False
    return os.path.lexists(path)
