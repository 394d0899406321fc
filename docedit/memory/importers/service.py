"""An import from start to end: read, route, store. One import serves all the user's projects."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.importers import delivery, queue, reading
from docedit.memory.importers.entries import FOLDER, HOME, Received, Report
from docedit.memory.importers.ledger import ImportRunningError, Ledger, Staged, lock_ledger
from docedit.memory.importers.routing import Router
from docedit.memory.sessions.model import CLAUDE_CODE
from docedit.models.base import OnProgress, Progress
from docedit.project.folder import real_path, user_folder
from docedit.project.settings import load_settings
from docedit.storage.files import explained


def silently(progress: Progress) -> None:
    pass


def import_usual(
    current: Path | None,
    on_progress: OnProgress = silently,
    *,
    here: bool = False,
    wait: bool = True,
    only_queued: bool = False,
) -> Report:
    """Import from Claude Code's folder and the queue. `here` gives all that waits to the `current` project."""
    report = Report()
    with suppress(ImportRunningError), lock_ledger(on_progress, wait=wait) as ledger:
        _reopen_lost(ledger)
        with explained("look for transcripts"):
            notes = queue.notes()
            found = [] if only_queued else reading.transcripts_in(queue.usual_folder(), report.problems)
            for note in notes:
                found += reading.transcript_at(queue.named_in(note), report.problems)
            reading.Staging(ledger, report, None).read(found, on_progress)
            for note in notes:
                note.unlink(missing_ok=True)
        chosen = {staged.name: current for staged in ledger.waiting() if here and current and staged.state == "open"}
        _distribute(ledger, Router(ledger, current), chosen, report, on_progress)
    return report


def import_queued() -> None:
    """Import the queued transcripts only, unless another import is running. Raises DoceditError."""
    if queue.notes() and (problems := import_usual(None, only_queued=True, wait=False).problems):
        raise DoceditError(" ".join(problems))


def import_path(path: Path, current: Path | None, on_progress: OnProgress = silently, *, here: bool = False) -> Report:
    report = Report()
    with explained(f"read {path}"):
        found = reading.named(path, report.problems)
    with lock_ledger(on_progress) as ledger:
        _reopen_lost(ledger)
        if here:
            for name in ledger.fed_by(source.path for source in found) - set(ledger.names_in("stored", current)):
                ledger.reopen(name, None)
        reading.Staging(ledger, report, real_path(path)).read(found, on_progress)
        router, names = Router(ledger, current), ledger.fed_by(source.path for source in found)
        named = [staged for staged in ledger.waiting() if staged.name in names and staged.state != "discarded"]
        if not here:
            named = _placeless(ledger, router, named)
        _distribute(ledger, router, {staged.name: current for staged in named if current}, report, on_progress)
    return report


def assign(wanted: tuple[str, ...], project: Path, on_progress: OnProgress = silently) -> Report:
    """Give conversations to a project, also those that another has. Without any `wanted`, all the unsorted."""
    report = Report()
    with lock_ledger(on_progress) as ledger:
        selected = ledger.select(wanted)
        for name, holder in selected.items():
            if holder and holder != project:
                delivery.copy(ledger, name, holder, project, report.projects.setdefault(project, Received()))
                delivery.take_out(ledger, name, holder)
        _distribute(ledger, Router(ledger, None), dict.fromkeys(selected, project), report, on_progress)
    return report


def discard(wanted: tuple[str, ...], on_progress: OnProgress = silently) -> list[str]:
    """Returns their ids. What is added to them later is passed over too."""
    with lock_ledger(on_progress) as ledger:
        selected = ledger.select(wanted)
        for name, holder in selected.items():
            if holder:
                delivery.take_out(ledger, name, holder)
            ledger.settle(name, "discarded")
    return list(selected)


def _distribute(
    ledger: Ledger, router: Router, chosen: dict[str, Path], report: Report, on_progress: OnProgress
) -> None:
    """Store what waits, each conversation where it was `chosen` to go or else where it belongs."""
    bound: defaultdict[Path | None, list[Staged]] = defaultdict(list)
    for staged in ledger.waiting():
        if staged.state == "discarded":
            ledger.remove(staged.name)
        else:
            bound[chosen.get(staged.name) or _destination(router, staged)].append(staged)
    for project, conversations in bound.items():
        with _reported(report):
            if not _is_on(project or user_folder()):
                # What was unsorted before the user switched memory off may be the only copy, and stays.
                for staged in conversations:
                    if project or not staged.judged:
                        report.switched_off += staged.has_content
                        ledger.settle(staged.name, "off", project or user_folder())
            elif not project:
                for staged in conversations:
                    if (staged.state, staged.project, staged.judged) != ("open", None, router.stamp):
                        ledger.settle(staged.name, "open", judged=router.stamp)
            elif ready := [staged for staged in conversations if staged.has_content or staged.state == "stored"]:
                received = delivery.deliver(ledger, project, ready, on_progress)
                if received != Received():
                    report.projects[project] = received
        ledger.commit()
    for project in ledger.unrefreshed():
        with _reported(report):
            report.warnings += delivery.refresh(ledger, project)
    report.unsorted = ledger.count_unsorted()


def _destination(router: Router, staged: Staged) -> Path | None:
    if staged.project and staged.state != "off" and router.accepts(staged.project):
        return staged.project
    return router.by_folder(staged.name) or (None if staged.judged == router.stamp else router.by_content(staged.name))


def _placeless(ledger: Ledger, router: Router, named: list[Staged]) -> list[Staged]:
    """Those that say nothing of where they belong. In a tree of several projects, each has its own folder to go by."""
    homes = {entry.text for staged in named if (entry := ledger.first(staged.name, HOME))}

    def is_placeless(staged: Staged) -> bool:
        if staged.source == CLAUDE_CODE and (staged.project or ledger.first(staged.name, FOLDER)):
            return False
        if len(homes) > 1 and ledger.first(staged.name, HOME):
            return False
        worked_in = router.by_files(staged.name)
        return not router.by_folder(staged.name) and not (worked_in and worked_in.is_candidate)

    return list(filter(is_placeless, named))


def _reopen_lost(ledger: Ledger) -> None:
    """Read again for a project whose sessions were deleted, or whose memory has been switched on."""
    for state, project in ledger.settled():
        # A fault in the settings is reported when there is something to store.
        with suppress(DoceditError, OSError):
            if project.is_dir() and (state == "off" or not delivery.has_received(project)) and _is_on(project):
                for name in ledger.names_in(state, project):
                    ledger.reopen(name, project if state == "stored" else None)


def _is_on(project: Path) -> bool:
    return load_settings(project, {}).memory


@contextmanager
def _reported(report: Report) -> Iterator[None]:
    """A fault in one project does not hold up the others. Its entries stay in the ledger."""
    try:
        yield
    except DoceditError as error:
        report.problems.append(str(error))
