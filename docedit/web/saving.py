"""Saving a tab's typing, or keeping it where it cannot be saved."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from docedit.errors import DoceditError
from docedit.history.clashes import Clash, merge_around_clashes
from docedit.history.store import History
from docedit.merger.rebase import TypingClashError
from docedit.project.folder import find_project
from docedit.storage.files import check_writable, create, read_text
from docedit.text.changeset import Edit
from docedit.text.diff import between
from docedit.text.source import Source
from docedit.web.keeping import Draft
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.texts import Typed, Units

routes = Routes()

_TAKEN = (
    "Another tab has restored this typing, and saves it from there. Go on in that tab, or save this text elsewhere."
)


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
) -> dict[str, Any] | None:
    """Save a tab's typing, if any, and tell it what else has changed. What cannot be saved is kept as a draft.

    `sent` numbers the request, and `heard` is the last one that the tab knows to be saved.
    """
    if not (typed := site.texts.typed(revision, edits, base)):
        return None
    tab = site.texts.tab(owner)
    with tab.lock:
        if sent < tab.saved:
            raise DoceditError("A later save has overtaken this one.")
        if tab.drafted and typed.changes and not site.keeper.has_draft(file, owner):
            # A tab in another browser, or of another launch, cannot know that this one is still open.
            return {"state": "refused", "message": _TAKEN, "missing": False, "drafted": False, "taken": True}
        if heard < tab.saved:
            # A reply was lost, or the tab is closing and could not wait. What is saved must not go in twice.
            typed = Typed(tab.text, between(tab.text, typed.text), typed.text)
        reply = _save(site, file, owner, typed, new)
        tab.drafted = reply["state"] != "saved" and site.keeper.has_draft(file, owner)
        if reply["state"] == "saved" and typed.changes:
            tab.saved, tab.text = sent, typed.text
    return reply


@routes.add("discard")
def discard(site: Site, file: str, owner: str) -> None:
    site.keeper.drop_draft(file, owner)


def _save(site: Site, file: str, owner: str, typed: Typed, new: bool) -> dict[str, Any]:
    path = None
    try:
        path = site.document(file)
        text = _written(path, typed, new)
    except DoceditError as error:
        missing = bool(path and not os.path.lexists(path))
        message = (
            f"{file} has been deleted or moved." if missing else str(error).replace(str(site.project / file), file)
        )
        state = {"state": "refused", "message": message, "missing": missing}
        if path and isinstance(error, TypingClashError):
            state = _clash(site, path, typed)
        return state | {"drafted": _drafted(site, Draft(file=file, base=typed.base, text=typed.text), owner)}
    site.keeper.drop_draft(file, owner)
    news = Units(typed.text).to_page(between(typed.text, text).edits) if text != typed.text else []
    return {"state": "saved", "revision": site.texts.remember(text), "edits": news, "read_only": _read_only(path)}


def _written(path: Path, typed: Typed, new: bool) -> str:
    if new and not os.path.lexists(path):
        if typed.text:
            create(path, typed.text)
        return typed.text
    raw = History(find_project(path)).save_typing(path, typed.base, typed.changes) if typed.changes else read_text(path)
    return Source(raw).text


def _clash(site: Site, path: Path, typed: Typed) -> dict[str, Any]:
    text = Source(read_text(path)).text
    pieces = merge_around_clashes(typed.base, typed.text, text)
    shown = [piece._asdict() if isinstance(piece, Clash) else piece for piece in pieces]
    return {"state": "clash", "pieces": shown, "text": text, "revision": site.texts.remember(text)}


def _drafted(site: Site, draft: Draft, owner: str) -> bool:
    """Whether the tab can be closed without loss."""
    with suppress(DoceditError):
        if draft.text == draft.base:
            site.keeper.drop_draft(draft.file, owner)
        else:
            site.keeper.keep_draft(draft, owner)
        return True
    return False


def _read_only(path: Path) -> bool:
    with suppress(DoceditError):
        check_writable(path)
        return False
    return os.path.lexists(path)
