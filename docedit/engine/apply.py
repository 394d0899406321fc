"""Applies a reply that came from a chat window, a dry run or a failed run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from docedit.engine.job import Job
from docedit.engine.landing import land
from docedit.engine.logged import outcome_of
from docedit.engine.outcome import Outcome
from docedit.engine.process import approved, reporting_failure
from docedit.engine.review import leaving_out
from docedit.engine.run import Proposal, Run, addressed
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import decode_reply
from docedit.history.records import Entry, Session
from docedit.history.store import History
from docedit.markdown.tidy import removal
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.project.folder import find_project, real_path
from docedit.storage.files import check_writable, read_text
from docedit.text.changeset import ChangeSet


@reporting_failure
def apply(path: Path, text: str, job: Job, reply_file: Path | None = None) -> Outcome:
    current, history = read_text(path), History(find_project(path))
    if not job.dry_run:
        check_writable(path)
    known = history.find_reply(path, text)
    # An editor may have saved its stale buffer over the edit.
    if known and known.applied and current != known.base:
        raise DoceditError(f"This reply is already applied, as edit {known.id}. `docedit undo` takes it back.")
    if not known and reply_file and (owner := history.owner_of(reply_file)) and owner != real_path(path):
        raise DoceditError(f"This reply was made for {owner}. To use it here all the same, copy it elsewhere first.")
    prompted = None if known or job.unprompted else _last_prompt(history, path)
    if origin := (known.base, known.session) if known else prompted:
        # Its marker numbers and line ranges hold for the text that it was made for. Later typing is merged in.
        base, job = origin[0], _as_proposed(job, origin[1].outcome)
        run, proposal = _proposed(path, base, text, job, limited=not known)
        if proposal.merged.accepted or base == current or _instructions(run, base) != _instructions(run, current):
            return _land(run, proposal, current)
    return _land(*_proposed(path, current, text, job, limited=True), current)


@reporting_failure
def apply_saved(path: Path, id: int, job: Job) -> Outcome:
    """Apply the reply that session `id` saved."""
    entries = History(find_project(path)).log(path)
    run, proposal = saved_proposal(path, id, job)
    if later := _applied_through(entries, id, proposal.text):
        raise DoceditError(f"This reply is already applied, as edit {later}.")
    return _land(run, proposal, read_text(path))


def saved_proposal(path: Path, id: int, job: Job) -> tuple[Run, Proposal]:
    """What the reply that session `id` saved makes of the text that it was made for."""
    history = History(find_project(path))
    entry, text = history.get(id), history.saved_reply(id)
    if entry.path != real_path(path) or not entry.session or text is None:
        raise DoceditError(f"Entry {id} has no saved reply for {path}. Process the file again.")
    logged = entry.session.outcome
    job = replace(
        _as_proposed(job, logged),
        force=job.force or logged.get("force", False),
        partial=job.partial or logged.get("partial", False),
        dry_run=job.dry_run or (job.hold_small and logged.get("small", False)),
    )
    return _proposed(path, entry.before, text, job, limited=False)


def remedy_for(entry: Entry, entries: Sequence[Entry]) -> str | None:
    """How the reply that an entry saved may still be applied, if that could do any good."""
    outcome = outcome_of(entry, "")
    reply = None if entry.in_force else History(find_project(entry.path)).saved_reply(entry.id)
    if not outcome or not outcome.remedy or reply is None or _applied_through(entries, entry.id, reply):
        return None
    refused = {number for one in outcome.problems if outcome.remedy == "partial" for number in one.changes}
    with suppress(BadReply):
        if any(operation.number not in refused for operation in decode_reply(reply, limited=False).operations):
            return outcome.remedy
    return None


def _applied_through(entries: Sequence[Entry], id: int, reply: str) -> int | None:
    """The later session that put the reply which session `id` saved in the file, if it is still there."""
    later = (one for one in entries if one.id > id and one.in_force)
    return next((one.id for one in later if one.session and reply in one.session.replies), None)


def _land(run: Run, proposal: Proposal, current: str) -> Outcome:
    proposal = _clear_of_typing(run, proposal, current) if run.job.partial else proposal
    return land(run, approved(run, proposal), "apply")


def _last_prompt(history: History, path: Path) -> tuple[str, Session] | None:
    """The text and session of a `docedit prompt` that no edit has followed."""
    entry = next((one for one in history.log(path) if one.kind == "prompt" or one.state != "not written"), None)
    return (history.get(entry.id).before, entry.session) if entry and entry.session and entry.kind == "prompt" else None


def _instructions(run: Run, raw: str) -> list[str]:
    return [marker.instruction for marker in run.document.revised(raw).markers]


def _as_proposed(job: Job, logged: Mapping[str, Any]) -> Job:
    """The job with the instruction and options of the run that made the reply."""
    loose = (told.instruction for told in Outcome.from_data(logged).markers if told.line is None)
    return replace(
        job,
        instruction=next(loose, None),
        in_code=job.in_code or logged.get("in_code", False),
        flags={**job.flags, "scope": job.flags.get("scope") or logged.get("scope")},
    )


def _proposed(path: Path, raw: str, text: str, job: Job, limited: bool) -> tuple[Run, Proposal]:
    run = Run(path, raw, job)
    run.replies.append(text)
    reply = run.decode(text, limited)
    if isinstance(reply, Proposal):
        return run, reply
    if reply.general and not run.tasks:
        run.notes.append(f"The reply says: {' '.join((*reply.general.questions, reply.general.reply)).strip()}")
    return run, run.consider(text, addressed(reply, run.tasks), lenient=True)


def _clear_of_typing(run: Run, proposal: Proposal, current: str) -> Proposal:
    """Leave out the changes that clash with later typing, and keep their markers and any that were edited."""
    document = run.document
    typing = Rebase(document.source.raw, current)

    def clashes(changes: ChangeSet) -> bool:
        try:
            typing.carry(document.source.to_raw(changes))
        except TypingClashError:
            return True
        return False

    dropped = [landed for landed in proposal.merged.applied if clashes(landed.changes)]
    held = {number for landed in dropped for number in landed.tasks}
    held |= {marker.number for marker in document.markers if clashes(removal(document.text, [marker.span]))}
    run.notes += [f"Change {landed.operation.number} is left out: it clashes with your typing." for landed in dropped]
    if not held and not dropped:
        return proposal
    return leaving_out(run, proposal, [landed.operation for landed in dropped], frozenset(held))
