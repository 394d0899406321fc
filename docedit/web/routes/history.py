"""The side panel's entries, the same that `docedit log` and `docedit show` give, and the changes under review."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from docedit.engine.diff import line_counts
from docedit.engine.log import LogEntry, PlacedChanges
from docedit.errors import DoceditError
from docedit.text.source import Source
from docedit.web.calls import describe_outcome
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.tabs import Units

routes = Routes()


@routes.add("history")
def entries(site: Site, file: str, count: int) -> dict[str, Any]:
    """The newest `count` entries, and whether there is anything to undo or redo."""
    path = site.document(file)
    log = site.workspace.log(path)
    return {
        "entries": [_describe(site, path, logged, log[index + 1 :]) for index, logged in enumerate(log[:count])],
        "more": len(log) > count,
        "undo": any(logged.entry.in_force and not logged.entry.target for logged in log),
        "redo": any(logged.entry.kind == "undo" and logged.is_redoable for logged in log[:count]),
    }


@routes.add("entry")
def entry(site: Site, file: str, id: int) -> dict[str, Any]:
    path = site.document(file)
    logged = site.workspace.entry(path, id)
    if path not in logged.entry.paths:
        raise DoceditError(f"Entry {id} is not one of {file}. Reload the page.")
    edit = logged.edit_of(path)
    before, after = (Source(text).text for text in ((edit.before, edit.after) if edit else ("", "")))
    return {"before": before, "after": after, "replies": logged.session.replies}


def under_review(site: Site, path: Path, text: str, units: Units) -> Iterator[dict[str, Any]]:
    reviews = site.state.choices().reviews.get(site.name_of(path), {})
    # A damaged history must not hide the markers too. The side panel reports it.
    with suppress(DoceditError):
        for logged in site.workspace.log(path) if reviews else ():
            entry = logged.entry
            if entry.id not in reviews or not (entry.in_force or logged.state == "proposed"):
                continue
            verdicts, proposed = reviews[entry.id], not entry.written
            # An accepted proposal is still to be written, so it stays in view.
            settled = {*entry.undone_changes, *(number for number, yes in verdicts.items() if yes != proposed)}
            changes = [
                {"numbers": numbers, "edits": units.to_page(edits), "accepted": numbers[0] in verdicts}
                for numbers, edits in _placed_changes(site, path, entry.id, entry.time).located_in(text).items()
                if numbers[0] not in settled
            ]
            if changes or proposed:
                yield {"entry": entry.id, "proposed": proposed, "changes": changes}


def _describe(site: Site, path: Path, logged: LogEntry, earlier: list[LogEntry]) -> dict[str, Any]:
    entry = logged.entry
    previous = earlier[0].entry if earlier else None
    after_answers = bool(previous and previous.kind == "answer" and previous.in_force and entry.kind == "process")
    return {
        "id": entry.id,
        "time": entry.time,
        "kind": entry.kind,
        "state": logged.state,
        "gist": logged.gist,
        "outcome": logged.outcome and describe_outcome(logged.outcome, after_answers),
        "appended": logged.appended,
        "answers": [exchange for exchange in logged.session.questions if exchange[1] and entry.kind != "append"],
        "has_reply": bool(logged.session.replies),
        "lines": _line_counts(site, path, entry.id, entry.time) if entry.written else None,
        "remedy": logged.remedy,
    }


# In these caches, `time` tells an entry from one of the same id in a history that was started anew.


@lru_cache(maxsize=8)
def _placed_changes(site: Site, path: Path, id: int, time: object) -> PlacedChanges:
    return site.workspace.entry(path, id).placed_changes(path)


@lru_cache(maxsize=1000)
def _line_counts(site: Site, path: Path, id: int, time: object) -> dict[str, int] | None:
    # A lost text must not hide the rest of the history.
    with suppress(DoceditError):
        if edit := site.workspace.entry(path, id).edit_of(path):
            return dict(zip(("added", "removed"), line_counts(edit), strict=True))
    return None
