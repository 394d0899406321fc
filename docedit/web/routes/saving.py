"""Saving a tab's typing, or keeping it as a draft."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from docedit.engine.workspace import Clash
from docedit.errors import DoceditError
from docedit.storage.files import check_writable, create, read_text
from docedit.text.changeset import ChangeSet, ClashError, Edit
from docedit.text.diff import between
from docedit.text.source import BOM, Source
from docedit.web.endings import Endings, endings_of, written_like
from docedit.web.routes.moving import moved_to
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.state import Draft
from docedit.web.tabs import Typed, Units

routes = Routes()

_TAKEN = (
    "Another tab has restored this typing, and saves it from there. Go on in that tab, or save this text elsewhere."
)


class LostTyping(BaseModel):
    id: int
    passages: list[str]


class Synced(BaseModel):
    state: Literal["saved"] = "saved"
    revision: str
    # What else has changed.
    edits: list[Edit]
    endings: Endings
    read_only: bool
    lost: list[LostTyping]
    # Why no version could be kept, if none could.
    warning: str | None


class Clashed(BaseModel):
    state: Literal["clash"] = "clash"
    pieces: list[str | Clash]
    text: str
    revision: str
    drafted: bool = False


class Refused(BaseModel):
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
    site: Site,
    file: str,
    owner: str,
    revision: str,
    edits: list[Edit],
    sent: int,
    heard: int,
    new: bool = False,
    base: str | None = None,
) -> Synced | Clashed | Refused | None:
    """Save a tab's typing, if any, and tell it what else has changed. What cannot be saved is kept as a draft.

    `sent` numbers the request, and `heard` is the last one that the tab knows to be saved.
    """
    if not (typed := site.tabs.typed(revision, edits, base)):
        return None
    tab = site.tabs.tab(owner)
    with tab.lock:
        if sent < tab.saved:
            raise DoceditError("A later save has overtaken this one.")
        if tab.drafted and typed.changes and not site.state.has_draft(file, owner):
            # A tab in another browser, or of another launch, cannot know that this one is still open.
            return Refused(message=_TAKEN, taken=True)
        if heard < tab.saved:
            # A reply was lost, or the tab is closing and could not wait. What is saved must not go in twice.
            typed = Typed(tab.text, between(tab.text, typed.text), typed.text)
        reply = _save(site, file, owner, typed, new)
        tab.drafted = reply.state != "saved" and site.state.has_draft(file, owner)
        if reply.state == "saved" and typed.changes:
            tab.saved, tab.text = sent, typed.text
    return reply


@routes.add("discard")
def discard(site: Site, file: str, owner: str) -> None:
    with suppress(DoceditError):
        _retire_draft(site, file, owner, None)
    site.state.drop_draft(file, owner)


def _save(site: Site, file: str, owner: str, typed: Typed, new: bool) -> Synced | Clashed | Refused:
    path = None
    reply: Synced | Clashed | Refused
    try:
        path = site.document(file)
        reply = _write(site, path, owner, typed, new)
    except DoceditError as error:
        missing = bool(path and not os.path.lexists(path))
        message = (
            f"{file} has been deleted or moved." if missing else str(error).replace(str(site.project / file), file)
        )
        moved = moved_to(site, path) if path and missing else None
        message = f"{file} has been moved to {moved}." if moved else message
        reply = Refused(message=message, missing=missing, moved_to=moved)
    if reply.state != "saved":
        reply.drafted = _drafted(site, file, owner, typed)
    return reply


def _write(site: Site, path: Path, owner: str, typed: Typed, new: bool) -> Synced | Clashed:
    found, raw, text = "", typed.text, typed.text
    if new and not os.path.lexists(path):
        if text:
            create(path, text)
    else:
        found = raw = read_text(path)
        text, clashes = Source(found).text, None
        if typed.changes:
            text, clashes = site.workspace.save_typing(path, *_raw_changes(site, path, found, typed))
            raw = written_like(read_text(path), text)
        if clashes is not None:
            site.tabs.tab(owner).raw = raw
            return Clashed(pieces=clashes, text=text, revision=site.tabs.remember(text))
    site.tabs.tab(owner).raw = raw
    file, lost, warning = site.name_of(path), [], None
    try:
        _retire_draft(site, file, owner, typed.text)
        site.versions.record(file, found, raw)
        lost = [LostTyping(id=id, passages=typing.passages) for id, typing in site.versions.losses(file, text).items()]
    except DoceditError as error:
        warning = f"The file is saved, but no version of it is kept. {error}"
    return Synced(
        revision=site.tabs.remember(text),
        edits=Units(typed.text).to_page(_news(site, path, typed, text).edits) if text != typed.text else [],
        endings=endings_of(raw),
        read_only=_read_only(path),
        lost=lost,
        warning=warning,
    )


def _raw_changes(site: Site, path: Path, found: str, typed: Typed) -> tuple[str, ChangeSet]:
    """New lines end as the file's do. If it has no line ending left, they end as those of its versions did."""
    if "\n" in typed.text and "\n" not in typed.base and Source(found).text == typed.base:
        with suppress(DoceditError):
            text = written_like(site.versions.last_with_lines(site.name_of(path)), typed.text).removeprefix(BOM)
            return found, ChangeSet.of(found, [Edit(len(found) - len(typed.base), len(found), text)])
    return typed.base, typed.changes


def _news(site: Site, path: Path, typed: Typed, text: str) -> ChangeSet:
    """A verdict's own edits are exact. A comparison could take one suggestion's brackets for the next one's."""
    with suppress(DoceditError, ClashError):
        logged = site.workspace.history.entry(path, None)
        edit = logged.edit_of(path) if logged.entry.kind in ("accept", "reject") else None
        if edit and Source(edit.before).text in (typed.base, typed.text):
            news = Source(edit.before).to_plain(edit.changes)
            if Source(edit.before).text != typed.text:
                news = news.map_over(typed.changes)
            if news.apply(typed.text) == text:
                return news
    return between(typed.text, text)


def _retire_draft(site: Site, file: str, owner: str, saved: str | None) -> None:
    """Unless the draft is the text that was `saved`, it becomes a version. If that fails, it stays."""
    if draft := site.state.draft(file, owner):
        if draft.text != saved:
            site.versions.keep_unsaved(file, written_like(draft.base, draft.text))
        site.state.drop_draft(file, owner)


def _drafted(site: Site, file: str, owner: str, typed: Typed) -> bool:
    """Whether the tab can be closed without loss."""
    with suppress(DoceditError):
        if typed.text == typed.base:
            site.state.drop_draft(file, owner)
        else:
            base = written_like(site.tabs.tab(owner).raw, typed.base)
            site.state.keep_draft(Draft(file=file, base=base, text=typed.text), owner)
        return True
    return False


def _read_only(path: Path) -> bool:
    with suppress(DoceditError):
        check_writable(path)
        return False
    return os.path.lexists(path)
