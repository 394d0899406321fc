"""The sessions that wait for the user to say where they belong."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.memory.importers import ledger
from docedit.memory.importers.entries import FACT, FOLDER, HOME, TITLE
from docedit.memory.sessions.model import ASSISTANT, USER
from docedit.memory.terms import abridged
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
    with ledger.open_ledger() as opened:
        return len(opened.unsorted())


def listed() -> list[Unsorted]:
    """The oldest first."""
    if not ledger.exists():
        return []
    with ledger.open_ledger() as opened:
        return _listed(opened)


def _listed(opened: ledger.Ledger) -> list[Unsorted]:
    found = []
    for session in opened.unsorted():
        folder, title, asked, first = (
            next((entry for _, entry in opened.entries(session.name, *kinds, limit=1)), None)
            for kinds in ((FOLDER, HOME), (TITLE,), (USER,), (USER, ASSISTANT, FACT))
        )
        if first:
            started, subject = datetime.fromtimestamp(first.time).astimezone(), (title or asked or first).text
            found.append(
                Unsorted(session.name, session.source, started, folder.text if folder else "", abridged(subject, 80))
            )
    return sorted(found, key=lambda session: session.started)


def select(opened: ledger.Ledger, wanted: tuple[str, ...]) -> dict[str, Path | None]:
    """The conversations that `wanted` names, each with the project that holds it, if any does."""
    waiting = _listed(opened)
    names: dict[str, Path | None] = {} if wanted else dict.fromkeys(session.id for session in waiting)
    for word in wanted:
        starting = (session.id for session in waiting if session.id.lower().startswith(word.lower()))
        by_id: dict[str, Path | None] = {**opened.stored_under(word), **dict.fromkeys(starting)} if word else {}
        by_id = {word: by_id[word]} if word in by_id else by_id
        by_folder = [session.id for session in waiting if word and session.folder in (word, str(real_path(Path(word))))]
        if len(by_id) > 1:
            raise DoceditError(f"{len(by_id)} sessions start with {word}. Give more of the id.")
        if not by_id and not by_folder:
            raise DoceditError(f"No session has the id or folder {word}. `docedit memory sort` lists the unsorted.")
        names |= by_id or dict.fromkeys(by_folder)
    return names
