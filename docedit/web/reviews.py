"""Which edits await the author's verdict, and what a verdict does."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from docedit.engine import in_place
from docedit.engine.logged import state_of
from docedit.engine.outcome import Outcome
from docedit.errors import DoceditError
from docedit.history.store import History
from docedit.project.folder import find_project
from docedit.web.choosing import plain_job
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.texts import Units

routes = Routes()

# Each open review costs a comparison at every save.
_MOST_OPEN = 8


def begin_review(site: Site, path: Path, outcome: Outcome) -> Outcome:
    """An earlier proposal was for the same markers, so it gives way."""
    if outcome.session and outcome.changes:
        proposals = {entry.id for entry in History(find_project(path)).log(path) if state_of(entry) == "proposed"}
        with site.keeper.changing() as kept:
            name = site.name_of(path)
            earlier = [(id, verdicts) for id, verdicts in kept.reviews.get(name, {}).items() if id not in proposals]
            kept.reviews[name] = dict([*earlier, (outcome.session, {})][-_MOST_OPEN:])
    return outcome


def under_review(site: Site, path: Path, text: str, units: Units) -> Iterator[dict[str, Any]]:
    reviews = site.keeper.choices().reviews.get(site.name_of(path), {})
    # A damaged history must not hide the markers too. The side panel reports it.
    with suppress(DoceditError):
        for entry in History(find_project(path)).log(path) if reviews else ():
            proposed = state_of(entry) == "proposed"
            if entry.id not in reviews or not (proposed or entry.in_force):
                continue
            verdicts = reviews[entry.id]
            # An accepted proposal is still to be written, so it stays in view.
            settled = {*entry.undone_changes, *(number for number, yes in verdicts.items() if yes != proposed)}
            changes = [
                {"numbers": numbers, "edits": units.to_page(edits), "accepted": numbers[0] in verdicts}
                for numbers, edits in _changes(site, path, entry.id, entry.time, proposed).placed_in(text).items()
                if numbers[0] not in settled
            ]
            if changes or proposed:
                yield {"entry": entry.id, "proposed": proposed, "changes": changes}


@lru_cache(maxsize=_MOST_OPEN)
def _changes(site: Site, path: Path, id: int, time: datetime, proposed: bool) -> in_place.Changes:
    """`time` tells the entry from one of the same id in a history that was started anew."""
    return in_place.proposed_changes(path, id, plain_job(site)) if proposed else in_place.written_changes(path, id)


@routes.add("decide")
def decide(site: Site, file: str, entry: int, numbers: list[int], accept: bool, last: bool) -> list[str]:
    """`last` says that the page shows no other undecided change. Returns notes for the author."""
    path = site.document(file)
    file, notes = site.name_of(path), []
    verdicts = site.keeper.choices().reviews.get(file, {}).get(entry)
    if verdicts is None:
        raise DoceditError(f"Edit {entry} is no longer under review. The history shows what became of it.")
    given = dict.fromkeys(numbers, accept)
    if state_of(History(find_project(path)).get(entry)) == "proposed":
        if last:
            accepted = [number for number, yes in (verdicts | given).items() if yes]
            logged(in_place.write_accepted(path, entry, accepted, plain_job(site)))
    elif numbers and not accept:
        # The history knows of these, and of their being redone.
        notes, given = in_place.reject_written(path, entry, numbers), {}
    with site.keeper.changing() as kept:
        reviews = kept.reviews.pop(file, {})
        if (verdicts := reviews.pop(entry, None)) is not None and not last:
            reviews[entry] = verdicts | given
        if reviews:
            kept.reviews[file] = dict(sorted(reviews.items()))
    return notes


def logged(outcome: Outcome) -> Outcome:
    """Raise a failure that did not get into the history, where the page would have shown it."""
    if outcome.error and not outcome.session:
        raise DoceditError(outcome.error)
    return outcome
