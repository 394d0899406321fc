"""What a tab sends again and again: its typing to save, and its questions about what has changed."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from docedit.errors import DoceditError
from docedit.storage.files import check_writable, create, read_text
from docedit.text.changeset import Edit, Span
from docedit.text.diff import between
from docedit.text.source import Source
from docedit.web.routes.history import under_review
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.state import Draft
from docedit.web.tabs import Typed, Units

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
    if not (typed := site.tabs.typed(revision, edits, base)):
        return None
    tab = site.tabs.tab(owner)
    with tab.lock:
        if sent < tab.saved:
            raise DoceditError("A later save has overtaken this one.")
        if tab.drafted and typed.changes and not site.state.has_draft(file, owner):
            # A tab in another browser, or of another launch, cannot know that this one is still open.
            return {"state": "refused", "message": _TAKEN, "missing": False, "drafted": False, "taken": True}
        if heard < tab.saved:
            # A reply was lost, or the tab is closing and could not wait. What is saved must not go in twice.
            typed = Typed(tab.text, between(tab.text, typed.text), typed.text)
        reply = _save(site, file, owner, typed, new)
        tab.drafted = reply["state"] != "saved" and site.state.has_draft(file, owner)
        if reply["state"] == "saved" and typed.changes:
            tab.saved, tab.text = sent, typed.text
    return reply


@routes.add("discard")
def discard(site: Site, file: str, owner: str) -> None:
    site.state.drop_draft(file, owner)


@routes.add("pulse")
def pulse(site: Site, file: str | None, live: tuple[str, ...] = ()) -> dict[str, Any]:
    """Polled, because a browser gives a host six connections, and six tabs with a stream each could save nothing."""
    # The calls first, so that one which is seen to have ended has its effects in the stamps.
    news: dict[str, Any] = {"calls": site.calls.status(), "choices": _stamp(site.state.choices_file)}
    with suppress(DoceditError):
        if file is not None:
            path = site.document(file)
            news |= {"file": _stamp(path), "history": _stamp(site.workspace.history_file(path))}
            news["drafts"] = len(site.state.free_drafts(file, live))
    return news


@routes.add("survey")
def survey(site: Site, file: str, revision: str, edits: list[Edit], base: str | None = None) -> dict[str, Any] | None:
    """The markers, as the engine finds them, and the changes under review, in a tab's text."""
    if not (typed := site.tabs.typed(revision, edits, base)):
        return None
    path, units = site.document(file), Units(typed.text)
    found = site.workspace.inspect(path, site.job(), typed.text)
    places: list[tuple[Span, str, str, tuple[str, ...]]] = [
        (marker.span, marker.state, marker.instruction, marker.questions) for marker in found.markers
    ]
    places += [(unclosed.span, "unclosed", unclosed.message, ()) for unclosed in found.diagnostics]
    markers = [
        {
            "from": units.of(span.start),
            "to": units.of(span.end),
            "state": state,
            "instruction": words,
            "questions": asked,
        }
        for span, state, words, asked in places
    ]
    return {"markers": markers, "reviews": list(under_review(site, path, typed.text, units))}


def _stamp(path: Path) -> str | None:
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_mode}"
    return None


def _save(site: Site, file: str, owner: str, typed: Typed, new: bool) -> dict[str, Any]:
    path = None
    try:
        path = site.document(file)
        state = _write(site, path, typed, new)
    except DoceditError as error:
        missing = bool(path and not os.path.lexists(path))
        message = str(error).replace(str(site.project / file), file)
        state = {
            "state": "refused",
            "message": f"{file} has been deleted or moved." if missing else message,
            "missing": missing,
        }
    if state["state"] != "saved":
        return state | {"drafted": _drafted(site, Draft(file=file, base=typed.base, text=typed.text), owner)}
    site.state.drop_draft(file, owner)
    return state


def _write(site: Site, path: Path, typed: Typed, new: bool) -> dict[str, Any]:
    text, clashes = typed.text, None
    if new and not os.path.lexists(path):
        if text:
            create(path, text)
    elif typed.changes:
        text, clashes = site.workspace.save_typing(path, typed.base, typed.changes)
    else:
        text = Source(read_text(path)).text
    revision = site.tabs.remember(text)
    if clashes is not None:
        pieces = [piece if isinstance(piece, str) else piece._asdict() for piece in clashes]
        return {"state": "clash", "pieces": pieces, "text": text, "revision": revision}
    news = Units(typed.text).to_page(between(typed.text, text).edits) if text != typed.text else []
    return {"state": "saved", "revision": revision, "edits": news, "read_only": _read_only(path)}


def _drafted(site: Site, draft: Draft, owner: str) -> bool:
    """Whether the tab can be closed without loss."""
    with suppress(DoceditError):
        if draft.text == draft.base:
            site.state.drop_draft(draft.file, owner)
        else:
            site.state.keep_draft(draft, owner)
        return True
    return False


def _read_only(path: Path) -> bool:
    with suppress(DoceditError):
        check_writable(path)
        return False
    return os.path.lexists(path)
