"""Finds the proposal, and so the text and the rules, that a reply belongs to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from docedit.engine.file_proposal import FileProposal
from docedit.engine.job import Job
from docedit.engine.markers import blank_proposal, inspect, with_scope, with_selection
from docedit.engine.multifile.proposal import MultiFileProposal
from docedit.engine.multifile.start import blank_for, folder_of, reach_of
from docedit.engine.proposal import Proposal, Transcript
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import decode_reply, encode_reply
from docedit.history.records import Entry
from docedit.history.store import History
from docedit.markdown.document import Document
from docedit.project.files import is_markdown
from docedit.project.reach import Reach
from docedit.project.settings import Scope, load_settings
from docedit.storage.files import real_path
from docedit.text.changeset import Span
from docedit.text.diff import between
from docedit.text.source import Source


def load_proposal(history: History, id: int, path: Path) -> Proposal:
    """The proposal that entry `id` stored. `path` is one of its files, as the user named it."""
    with history.read() as log:
        session, edits = log.session(id), log.edits(id)
    if not session or not (session.proposal or session.outcome):
        raise DoceditError(f"Entry {id} has no saved reply for {path}. Process the file again.")
    edits = [
        replace(edit, old_path=path, new_path=path) if edit.old_path == edit.new_path == real_path(path) else edit
        for edit in edits
    ]
    if session.proposal and "places" in session.proposal:
        stored = session.proposal
        places = (history.project / place for place in stored["places"])
        present = [place for place in places if place.exists() or is_markdown(place.name)]
        reach = Reach.of(history.project, present, stored["protected"])
        return MultiFileProposal.load(stored | {"reach": reach, "texts": history.texts}, edits).within(reach, path)
    if session.proposal:
        return Proposal.load(session.proposal, edits)
    # History format 1 kept the reply in a file, and its rules among the outcome's keys.
    stored = session.outcome
    document = Document(edits[0].base, path.suffix, stored.get("in_code", False))
    instruction = next((marker["instruction"] for marker in stored["markers"] if marker["line"] is None), None)
    file = blank_proposal(inspect(path, document, Job()), instruction, stored.get("scope", "document"))
    file = file.with_rules(force=stored.get("force", False), partial=stored.get("partial", False))
    if stored.get("seen"):
        file = file.with_seen([document.lines.span(first, last) for first, last in stored["seen"]])
    if reply := history.saved_reply(id):
        file = file.with_text(reply, limited=False)
    return Proposal(kind="apply", files=(file,), needs_review=stored.get("small", False))


def propose_saved(history: History, path: Path, id: int, job: Job) -> Proposal:
    """The proposal of a run that wrote nothing, to be applied now."""
    entries, reply = history.entries(path), history.saved_reply(id)
    if reply is None or not any(entry.id == id for entry in entries):
        raise DoceditError(f"Entry {id} has no saved reply for {path}. Process the file again.")
    with history.read() as log:
        same_reply = log.ids_with_reply(reply)
    if applied := [entry.id for entry in entries if entry.id > id and entry.id in same_reply and entry.in_force]:
        raise DoceditError(f"This reply is already applied, as edit {applied[-1]}.")
    return _for_applying(load_proposal(history, id, path), reply, job)


def propose_reply(history: History, path: Path, current: str, text: str, job: Job, reply_file: Path | None) -> Proposal:
    """What a reply makes of the file: under the rules of the run that asked for it, if that is known."""
    entry, known = _find_origin(history, path, text, job, reply_file)
    scope = load_settings(history.project, job.flags).scope
    if entry and _is_multifile(history, entry):
        # Without `--with` the file is all the reach. The earlier run still says what the tasks were, and what was seen.
        if entry.paths[0] == real_path(path):
            return propose_reply_with(history, [path], text, job, reply_file, alone=True)
        entry = None
    if entry is None:
        found = inspect(path, Document(current, path.suffix, job.in_code), job)
        file = blank_proposal(found, None, scope).with_rules(force=job.force, partial=job.partial)
        return _for_applying(Proposal(kind="apply", files=(file.with_text(text),)), text, job)
    saved = load_proposal(history, entry.id, path)
    file, *others = saved.files
    # An editor may have saved its stale buffer over the edit.
    if entry.in_force and current != file.edit.base:
        raise _already_applied(entry)
    is_as_saved = Source(text).text.strip() == encode_reply(file.reply)
    if not is_as_saved or not file.groups:
        file = file.with_text(text, limited=not known)
    if file.refused and current != file.edit.base:
        # The author may have corrected the file, so that the reply now fits.
        file = _for_text(file, current, job) or file
    return _for_applying(saved.copy_with(files=(file, *others), needs_review=False), text, job)


def propose_reply_with(
    history: History, paths: Sequence[Path], text: str, job: Job, file: Path | None, alone: bool = False
) -> Proposal:
    """As `propose_reply`, for a run with `--with`. The reach is the one given now, not that of the earlier run."""
    scope = load_settings(history.project, job.flags).scope
    reach = Reach(history.project, ()) if alone else reach_of(paths, job)
    path = paths[0] if paths else folder_of(reach, job)
    entry, known = _find_origin(history, path, text, job, file)
    if entry and entry.in_force and not _is_as_before(history, entry):
        raise _already_applied(entry)
    saved = entry and load_proposal(history, entry.id, path)
    if isinstance(saved, MultiFileProposal):
        proposal = saved.within(reach, path)
    else:
        proposal = blank_for(paths, job, history.texts, scope)
        if saved and not path.is_dir():
            proposal = proposal.copy_with(files=saved.files[:1])
    if Source(text).text.strip() != encode_reply(proposal.reply) or not proposal.changes:
        proposal = proposal.with_text(text, limited=not known, root=job.root)
    if proposal.refused and saved and proposal.reply.operations:
        proposal = _for_present_texts(proposal, job) or proposal
    return _for_applying(proposal.copy_with(needs_review=False), text, job)


def _already_applied(entry: Entry) -> DoceditError:
    return DoceditError(f"This reply is already applied, as edit {entry.id}. `docedit undo` takes it back.")


def _is_multifile(history: History, entry: Entry) -> bool:
    with history.read() as log:
        session = log.session(entry.id)
    return bool(session and session.proposal and "places" in session.proposal)


def _is_as_before(history: History, entry: Entry) -> bool:
    with history.read() as log:
        edits = [edit for edit in log.edits(entry.id) if edit]
    return all(edit.old_path and edit.path.is_file() and history.texts.read(edit.path) == edit.base for edit in edits)


def _for_present_texts(proposal: MultiFileProposal, job: Job) -> MultiFileProposal | None:
    """The author may have corrected a file, so that the reply now fits."""
    homes = []
    for file in proposal.files[: proposal.homes]:
        home = file if file.path.is_dir() else _blank_for_text(file, proposal.texts.read(file.path), job)
        if home is None:
            return None
        homes.append(home)
    again = proposal.with_files(homes)
    return None if again.refused else again


def markers_named(text: str) -> set[int]:
    try:
        reply = decode_reply(text)
    except BadReply:
        return set()
    return {*reply.verdicts, *(operation.marker for operation in reply.operations if operation.marker)}


def _for_applying(proposal: Proposal, text: str, job: Job) -> Proposal:
    proposal = proposal.with_rules(**{name: True for name in ("force", "partial") if getattr(job, name)})
    if given := job.flags.get("scope"):
        scope: Scope = "section" if given == "section" else "document"
        proposal = proposal.with_files([with_scope(file, scope) for file in proposal.files])
    transcript, reply = Transcript(replies=[text]), proposal.reply
    if (reply.read or reply.search) and not reply.operations:
        wanted = ", ".join((*reply.read, *reply.search))
        transcript.notes.append(f"The model asks to see {wanted}. Name that in the instruction, and prompt again.")
    if general := reply.general:
        transcript.notes.append(f"The reply says: {' '.join((*general.questions, general.reply)).strip()}")
    return proposal.copy_with(kind="apply", transcript=transcript)


def _find_origin(
    history: History, path: Path, text: str, job: Job, reply_file: Path | None
) -> tuple[Entry | None, bool]:
    """The entry that the reply belongs to, and whether that entry holds this very reply."""
    entries = history.entries(path)
    id = history.id_of_reply_file(reply_file) if reply_file else None
    with history.read() as log:
        same_reply = log.ids_with_reply(text)
        known = [entry for entry in entries if entry.id in same_reply]
        for entry in sorted(known, key=lambda entry: (entry.in_force, entry.id == id, entry.id), reverse=True):
            # An `apply` only passes a reply on. It counts where it alone knows what the model saw.
            session = log.session(entry.id)
            if entry.in_force or entry.id == id or entry.kind != "apply" or (session and session.outcome.get("seen")):
                return entry, True
        if id is not None and (owner := log.find_entry(id)):
            if not any(entry.id == id for entry in entries):
                advice = "To use it here all the same, copy it elsewhere first."
                raise DoceditError(f"This reply was made for {owner.paths[0]}. {advice}")
            return owner, False
    last = next((entry for entry in reversed(entries) if entry.written or _is_prompt_for(entry, path)), None)
    return (last if last and last.kind == "prompt" and not job.unprompted else None), False


def _is_prompt_for(entry: Entry, path: Path) -> bool:
    """Not if the file was only shown beside another, whose markers the tasks are."""
    home = entry.paths[0]
    return entry.kind == "prompt" and (home == real_path(path) or home.is_dir() or path.is_dir())


def _for_text(file: FileProposal, text: str, job: Job) -> FileProposal | None:
    blank = _blank_for_text(file, text, job)
    return blank.with_reply(file.reply) if blank and file.reply.operations else None


def _blank_for_text(file: FileProposal, text: str, job: Job) -> FileProposal | None:
    """The same tasks and rules over a later text, if its markers are the same."""
    old, new = file.document, file.document.revised(text)
    if [marker.instruction for marker in old.markers] != [marker.instruction for marker in new.markers]:
        return None
    instruction = next((task.instruction for task in file.tasks if not task.marker), None)
    scope: Scope = "document" if file.rules.scope is None else "section"
    blank = blank_proposal(inspect(file.edit.path, new, job), instruction, scope)
    if selection := file.rules.selection:
        typed = between(old.clean, new.clean)
        selection = Span(typed.map_position(selection.start, "after"), typed.map_position(selection.end, "before"))
        blank = with_selection(blank.with_rules(tasks=file.rules.tasks), selection)
    shown = file.rules.shown
    if shown is not None:
        typed = between(old.clean, new.clean)
        shown = tuple(
            Span(typed.map_position(start, "after"), typed.map_position(end, "before")) for start, end in shown
        )
    blank = blank.copy_with(seen=file.seen, citable=file.citable)
    return blank.with_rules(shown=shown, force=file.rules.force, partial=file.rules.partial)
