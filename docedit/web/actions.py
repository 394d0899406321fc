"""The page's buttons that change a document. Each hands its work to the engine, and may return notes to show."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from docedit.engine import chores, reversal
from docedit.engine import process as engine
from docedit.engine.apply import apply_saved
from docedit.engine.job import Job
from docedit.engine.logged import outcome_of
from docedit.engine.run import read_document, why_idle
from docedit.errors import DoceditError
from docedit.history.store import History
from docedit.project.folder import find_project
from docedit.storage.files import read_text
from docedit.web.choosing import chosen_job, plain_job
from docedit.web.history import is_appended
from docedit.web.reviews import begin_review, logged
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()


@routes.add("process")
def process(site: Site, file: str) -> None:
    path = site.document(file)
    _start(site, path, chosen_job(site, path))


@routes.add("cancel")
def cancel(site: Site, file: str) -> None:
    site.calls.cancel(file)


@routes.add("answer")
def answer(site: Site, file: str, questions: list[str], answers: list[str]) -> list[str]:
    """Write the answers to all the open `questions`, blank for none, and let the model carry on."""
    path = site.document(file)
    job = chosen_job(site, path)
    document = read_document(path, read_text(path), job)
    if questions != chores.open_questions(document):
        raise DoceditError("The questions in the file have changed. Look at them again, then submit.")
    written = logged(chores.fill_in(path, document, answers, job)).written
    document = read_document(path, read_text(path), job)
    if all(why_idle(document, marker, job) for marker in document.markers):
        return ["Written into the marker. It waits until its last question is answered."] * written
    _start(site, path, job, after_answers=written)
    return []


@routes.add("clean")
def clean(site: Site, file: str) -> list[str]:
    outcome = logged(chores.clean(site.document(file), plain_job(site)))
    locked = any(marker.status == "locked" for marker in outcome.markers)
    return ["Markers removed. Undo in the history brings them back."] * outcome.written + [
        "Markers in locked text stay."
    ] * locked


@routes.add("append")
def append(site: Site, file: str, entry: int, marker: int) -> None:
    path = site.document(file)
    history = History(find_project(path))
    outcome = outcome_of(history.get(entry), file)
    answers = (one for one in (outcome.markers if outcome else ()) if one.status == "answered")
    if not (answered := next((one for one in answers if one.number == marker), None)):
        raise DoceditError(f"Entry {entry} has no answer to marker {marker}. Reload the page.")
    if is_appended(answered, entry, history.log(path)):
        raise DoceditError("That answer has been appended already.")
    logged(chores.append_answer(path, answered, plain_job(site)))


@routes.add("apply")
def apply(site: Site, file: str, entry: int, how: Literal["force", "partial", "plain"]) -> None:
    path = site.document(file)
    job = replace(plain_job(site), force=how == "force", partial=how == "partial")
    begin_review(site, path, logged(apply_saved(path, entry, job)))


@routes.add("undo")
def undo(site: Site, file: str, entry: int) -> list[str]:
    return reversal.undo(site.document(file), entry, None)[1]


@routes.add("redo")
def redo(site: Site, file: str, entry: int) -> list[str]:
    return reversal.redo(site.document(file), entry)[1]


def _start(site: Site, path: Path, job: Job, after_answers: bool = False) -> None:
    site.calls.start(
        site.name_of(path), job, lambda job: begin_review(site, path, engine.process(path, job)), after_answers
    )
