"""An import from start to end: read, route, store."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from docedit.errors import DoceditError
from docedit.memory.capture import claude, delivery, queue, sources
from docedit.memory.capture.entries import HOME, Received, Report
from docedit.memory.capture.ledger import Conversation, Ledger, opened
from docedit.memory.capture.routing import Router
from docedit.memory.capture.staging import Staging
from docedit.models.base import OnProgress, Progress
from docedit.project.folder import real_path, user_folder
from docedit.project.settings import load_settings
from docedit.storage.files import explained


def silently(progress: Progress) -> None:
    pass


def capture_queued() -> None:
    """Import the queued transcripts only, unless another import is running. Raises DoceditError."""
    if queue.notes() and (problems := capture_usual(None, only_queued=True, wait=False).problems):
        raise DoceditError(" ".join(problems))


def capture_usual(
    current: Path | None,
    on_progress: OnProgress = silently,
    *,
    here: bool = False,
    wait: bool = True,
    only_queued: bool = False,
) -> Report:
    """Import from Claude Code's folder and the queue. `here` gives all that waits to the `current` project."""
    report = Report()
    with suppress(Timeout), locked(on_progress, wait=wait) as ledger:
        _reopen_lost(ledger)
        _stage_usual(ledger, report, only_queued, on_progress)
        chosen = {one.name: current for one in ledger.waiting() if here and current and one.state == "open"}
        distribute(ledger, Router(ledger, current), chosen, report, on_progress)
    return report


def _stage_usual(ledger: Ledger, report: Report, only_queued: bool, on_progress: OnProgress) -> None:
    with explained("look for transcripts"):
        notes = queue.notes()
        found = [] if only_queued else sources.transcripts_in(sources.usual_folder(), report.problems)
        found += [one for note in notes for one in sources.transcript_at(queue.named_in(note), report.problems)]
        Staging(ledger, report, None).read(found, on_progress)
        for note in notes:
            note.unlink(missing_ok=True)


def capture_path(path: Path, current: Path | None, on_progress: OnProgress, *, here: bool = False) -> Report:
    report = Report()
    with explained(f"read {path}"):
        found = sources.named(path, report.problems)
    paths = [source.path for source in found]
    with locked(on_progress) as ledger:
        _reopen_lost(ledger)
        if here:
            for name in ledger.fed_by(paths) - set(ledger.names_in("stored", current)):
                ledger.reopen(name, None)
        Staging(ledger, report, real_path(path)).read(found, on_progress)
        router, names = Router(ledger, current), ledger.fed_by(paths)
        named = [one for one in ledger.waiting() if one.name in names and one.state != "discarded"]
        if not here:
            named = _placeless(ledger, router, named)
        distribute(ledger, router, {one.name: current for one in named if current}, report, on_progress)
    return report


@contextmanager
def locked(on_progress: OnProgress = silently, *, wait: bool = True) -> Iterator[Ledger]:
    """One import runs at a time. Raises filelock's Timeout if there is another, and `wait` is not set."""
    folder = queue.capture_folder()
    lock = FileLock(folder / "lock")
    with explained(f"write in {folder}"):
        for one in (user_folder(), folder):
            one.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(Timeout):
            lock.acquire(blocking=False)
    if not lock.is_locked:
        on_progress(Progress("Waiting for another import to finish.", notice=True))
        lock.acquire(blocking=wait)
    try:
        with opened() as ledger:
            yield ledger
    finally:
        lock.release()


def distribute(
    ledger: Ledger, router: Router, chosen: dict[str, Path], report: Report, on_progress: OnProgress
) -> None:
    """Store what waits, each conversation where it was `chosen` to go or else where it belongs."""
    _store(ledger, router, chosen, report, on_progress)
    for project in ledger.unrefreshed():
        with _reported(report):
            report.warnings += delivery.refresh(ledger, project)
    report.unsorted = len(ledger.unsorted())


def _store(ledger: Ledger, router: Router, chosen: dict[str, Path], report: Report, on_progress: OnProgress) -> None:
    bound: defaultdict[Path | None, list[Conversation]] = defaultdict(list)
    for one in ledger.waiting():
        if one.state == "discarded":
            ledger.remove(one.name)
        else:
            bound[chosen.get(one.name) or _destination(router, one)].append(one)
    for project, conversations in bound.items():
        with _reported(report):
            if not _is_on(project or user_folder()):
                # What was unsorted before the user switched memory off may be the only copy, and stays.
                for one in (one for one in conversations if project or not one.judged):
                    report.switched_off += one.has_content
                    ledger.settle(one.name, "off", project or user_folder())
            elif not project:
                for one in conversations:
                    if (one.state, one.project, one.judged) != ("open", None, router.stamp):
                        ledger.settle(one.name, "open", judged=router.stamp)
            elif ready := [one for one in conversations if one.has_content or one.state == "stored"]:
                received = delivery.deliver(ledger, project, ready, on_progress)
                if received != Received():
                    report.projects[project] = received
        ledger.db.commit()


def _destination(router: Router, one: Conversation) -> Path | None:
    if one.project and one.state != "off" and router.accepts(one.project):
        return one.project
    return router.by_folder(one.name) or (None if one.judged == router.stamp else router.by_content(one.name))


def _placeless(ledger: Ledger, router: Router, named: list[Conversation]) -> list[Conversation]:
    """Those that say nothing of where they belong. In a tree of several projects, each has its own folder to go by."""
    homes = {entry.text for one in named for _, entry in ledger.entries(one.name, HOME, limit=1)}

    def is_placeless(one: Conversation) -> bool:
        if one.source == claude.SOURCE and (one.project or router.names_a_folder(one.name)):
            return False
        if len(homes) > 1 and any(ledger.entries(one.name, HOME, limit=1)):
            return False
        worked_in = router.by_files(one.name)
        return not router.by_folder(one.name) and not (worked_in and worked_in.is_candidate)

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
