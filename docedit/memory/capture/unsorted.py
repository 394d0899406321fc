"""The sessions that wait for the user to say where they belong."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.memory.capture import delivery, ledger
from docedit.memory.capture.entries import ASSISTANT, FACT, FOLDER, HOME, TITLE, Received, Report
from docedit.memory.capture.routing import Router
from docedit.memory.capture.run import distribute, locked
from docedit.memory.outline import abridged
from docedit.memory.sessions import USER
from docedit.models.base import OnProgress
from docedit.project.folder import real_path


class Unsorted(NamedTuple):
    id: str
    source: str
    started: datetime
    folder: str
    subject: str


def count() -> int:
    if not ledger.exists():
        return 0
    with ledger.opened() as opened:
        return len(opened.unsorted())


def listed() -> list[Unsorted]:
    """The oldest first."""
    if not ledger.exists():
        return []
    with ledger.opened() as opened:
        return _listed(opened)


def assign(wanted: tuple[str, ...], project: Path, on_progress: OnProgress) -> Report:
    """Each of `wanted` is the start of an id, or a folder as listed. Without any, all the unsorted are meant."""
    report = Report()
    with locked(on_progress) as opened:
        selected = _selected(opened, wanted)
        for name, holder in selected.items():
            if holder and holder != project:
                delivery.copy(opened, name, holder, project, report.projects.setdefault(project, Received()))
                delivery.take_out(opened, name, holder)
        distribute(opened, Router(opened, None), dict.fromkeys(selected, project), report, on_progress)
    return report


def discard(wanted: tuple[str, ...], on_progress: OnProgress) -> list[str]:
    """What is added to them later is passed over too."""
    with locked(on_progress) as opened:
        selected = _selected(opened, wanted)
        for name, holder in selected.items():
            if holder:
                delivery.take_out(opened, name, holder)
            opened.settle(name, "discarded")
    return list(selected)


def _listed(opened: ledger.Ledger) -> list[Unsorted]:
    found = []
    for one in opened.unsorted():
        # One statement each, since an import may be taking the entries away meanwhile.
        folder, title, asked, first = (
            next((entry for _, entry in opened.entries(one.name, *kinds, limit=1)), None)
            for kinds in ((FOLDER, HOME), (TITLE,), (USER,), (USER, ASSISTANT, FACT))
        )
        if first:
            started, subject = datetime.fromtimestamp(first.time).astimezone(), (title or asked or first).text
            found.append(Unsorted(one.name, one.source, started, folder.text if folder else "", abridged(subject, 80)))
    return sorted(found, key=lambda one: one.started)


def _selected(opened: ledger.Ledger, wanted: tuple[str, ...]) -> dict[str, Path | None]:
    """Each with the project that holds it, if any does."""
    waiting = _listed(opened)
    names: dict[str, Path | None] = {} if wanted else dict.fromkeys(one.id for one in waiting)
    for word in wanted:
        starting = (one.id for one in waiting if one.id.lower().startswith(word.lower()))
        by_id: dict[str, Path | None] = {**opened.stored_under(word), **dict.fromkeys(starting)} if word else {}
        by_id = {word: by_id[word]} if word in by_id else by_id
        by_folder = [one.id for one in waiting if word and one.folder in (word, str(real_path(Path(word))))]
        if len(by_id) > 1:
            raise DoceditError(f"{len(by_id)} sessions start with {word}. Give more of the id.")
        if not by_id and not by_folder:
            raise DoceditError(f"No session has the id or folder {word}. `docedit memory sort` lists the unsorted.")
        names |= by_id or dict.fromkeys(by_folder)
    return names
