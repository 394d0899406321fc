"""What a tab asks again and again: whether anything has changed, and what stands where in its text."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from docedit.engine.run import why_idle
from docedit.errors import DoceditError
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER
from docedit.project.folder import find_project
from docedit.text.changeset import Edit, Span
from docedit.web.choosing import plain_job
from docedit.web.reviews import under_review
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.texts import Units

routes = Routes()


@routes.add("pulse")
def pulse(site: Site, file: str | None, live: tuple[str, ...] = ()) -> dict[str, Any]:
    """Polled, because a browser gives a host six connections, and six tabs with a stream each could save nothing."""
    # The calls first, so that one which is seen to have ended has its effects in the stamps.
    news: dict[str, Any] = {"calls": site.calls.status(), "choices": _stamp(site.keeper.choices_file)}
    with suppress(DoceditError):
        if file is not None:
            path = site.document(file)
            news |= {"file": _stamp(path), "history": _stamp(History(find_project(path)).file)}
            news["drafts"] = len(site.keeper.free_drafts(file, live))
    return news


@routes.add("survey")
def survey(site: Site, file: str, revision: str, edits: list[Edit], base: str | None = None) -> dict[str, Any] | None:
    """The markers, as the engine finds them, and the changes under review, in a tab's text."""
    if not (typed := site.texts.typed(revision, edits, base)):
        return None
    path, text, units = site.document(file), typed.text, Units(typed.text)
    markers = _markers(site, site.texts.document(path, text, site.in_code), units) if OPENER.search(text) else ()
    return {"markers": list(markers), "reviews": list(under_review(site, path, text, units))}


def _markers(site: Site, document: Document, units: Units) -> Iterator[dict[str, Any]]:
    job = plain_job(site)
    for marker in document.markers:
        yield {
            "from": units.of(marker.span.start),
            "to": units.of(marker.span.end),
            "state": why_idle(document, marker, job) or "ready",
            "instruction": marker.instruction,
            "questions": marker.thread.unanswered,
        }
    for unclosed in document.unclosed:
        line = document.lines.span(unclosed.line, unclosed.line)
        openers = (Span(*opener.span()) for opener in OPENER.finditer(document.text, *line))
        span = next((opener for opener in openers if not document.markers_near(opener)), line)
        place = {"from": units.of(span.start), "to": units.of(span.end)}
        yield place | {"state": "unclosed", "instruction": str(unclosed), "questions": []}


def _stamp(path: Path) -> str | None:
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_mode}"
    return None
