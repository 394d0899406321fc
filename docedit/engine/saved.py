"""Finds the proposal, and so the text and the rules, that a reply belongs to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from docedit.engine.markers import inspect, with_scope, with_selection, with_tasks
from docedit.engine.stored import load_proposal, within
from docedit.engine.tasks import empty_proposal, folder_of, reach_of
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply, encode_reply
from docedit.history.records import Entry
from docedit.history.store import History
from docedit.job import Job, Selection
from docedit.project.folder import project_name
from docedit.project.reach import Reach
from docedit.project.settings import Scope, load_settings
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal, Transcript
from docedit.storage.files import real_path
from docedit.text.diff import between
from docedit.text.source import Source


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


def follow_up(history: History, id: int, path: Path, answers: Sequence[str], job: Job) -> tuple[list[Path], Job]:
    """The paths and the job that give the instruction of entry `id` again, with answers to the model's questions."""
    earlier = load_proposal(history, id, path)
    asked = next((task for task in earlier.markers if task.questions and not task.line), None)
    if asked is None or len(answers) != len(asked.questions):
        raise DoceditError(f"These are not the questions of entry {id}. Look at it again.")
    exchanges = (f"\nQ: {question}\nA: {answer}" for question, answer in zip(asked.questions, answers, strict=True))
    flags = {**job.flags, "suggest": earlier.suggest or None}
    job, file = replace(job, instruction=asked.instruction + "".join(exchanges), flags=flags), earlier.files[0]
    if earlier.reach:
        return [], replace(job, reach=[history.project / place for place in earlier.reach.places])
    now = file.document.revised(history.texts.read(file.path))
    if selected := file.rules.selection:
        span = now.span_from_clean(between(file.document.clean, now.clean).map_inner(selected))
        job = replace(job, selection=Selection(now.source.raw, span))
    return [file.path], replace(job, skip=frozenset(marker.body.of(now.text) for marker in now.markers))


def propose_reply(history: History, paths: Sequence[Path], text: str, job: Job, reply_file: Path | None) -> Proposal:
    """What a reply makes of the files: under the rules of the run that asked for it, if that is known.

    The reach is the one given now, not that of the earlier run.
    """
    reach = reach_of(paths, job) if job.reach else Reach(history.project, ())
    path = paths[0] if paths else folder_of(reach, job)
    entry, is_known = _find_origin(history, path, text, job, reply_file)
    # Without `--with`, a run in which the file was only one of several says nothing of its tasks.
    if entry and not job.reach and entry.paths[0] != real_path(path):
        entry = None
    # An editor may have saved its stale buffer over the edit.
    if entry and entry.in_force and not _is_as_before(history, entry):
        raise DoceditError(f"This reply is already applied, as edit {entry.id}. `docedit undo` takes it back.")
    saved = load_proposal(history, entry.id, path) if entry else None
    if saved and (saved.reach or not path.is_dir()):
        proposal = within(saved, reach, path) if saved.reach or job.reach else saved
    else:
        scope = load_settings(history.project, job.flags).scope
        proposal = empty_proposal(paths, job, history.texts, scope).with_leniency(job.force, job.partial)
    if Source(text).text.strip() != encode_reply(proposal.reply) or not proposal.changes:
        folder = project_name(job.root, history.project) if job.root else "."
        proposal = proposal.with_text(text, limited=not is_known, folder=folder)
    if proposal.refused and saved and proposal.reply.operations:
        proposal = _for_present_texts(proposal, job) or proposal
    return _for_applying(proposal.copy_with(needs_review=False), text, job)


def _is_as_before(history: History, entry: Entry) -> bool:
    with history.read() as log:
        edits = [edit for edit in log.edits(entry.id) if edit]
    return all(edit.old_path and edit.path.is_file() and history.texts.read(edit.path) == edit.base for edit in edits)


def _for_present_texts(proposal: Proposal, job: Job) -> Proposal | None:
    """The author may have corrected a file, so that the reply now fits."""
    files, shown = [], proposal.shown and dict(proposal.shown)
    for file in proposal.files[: proposal.task_files]:
        now = file if file.path.is_dir() else _for_text(file, proposal.texts.read(file.path), job)
        if now is None:
            return None
        files.append(now)
        if shown and (lines := shown.get(file.name)):
            old, new = file.document, now.document
            typed = between(old.text, new.text)
            shown[file.name] = tuple(new.lines.range(typed.map_inner(old.lines.span(*part))) for part in lines)
    if [file.edit.base for file in files] == [file.edit.base for file in proposal.files]:
        return None
    again = proposal.copy_with(shown=shown).with_files(files)
    # A single file's faults are best told of the text that it has now.
    return None if again.refused and proposal.reach else again


def markers_named(text: str) -> set[int]:
    reply = _decoded(text)
    return {*reply.verdicts, *(operation.marker for operation in reply.operations if operation.marker)}


def _decoded(text: str) -> Reply:
    """Empty if it cannot be read, which is reported when it is merged."""
    try:
        return decode_reply(text)
    except BadReply:
        return Reply()


def _for_applying(proposal: Proposal, text: str, job: Job) -> Proposal:
    proposal = proposal.with_leniency(proposal.force or job.force, proposal.partial or job.partial)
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
        prompted = log.ids_with_reply(str(_decoded(text).request))
    if named := [entry for entry in entries if entry.id in prompted and entry.kind == "prompt"]:
        return named[-1], False
    # A reply that does not name its prompt answers the last one, unless the file has been edited since.
    last = next((entry for entry in reversed(entries) if entry.written or _is_prompt_for(entry, path)), None)
    return (last if last and last.kind == "prompt" and not job.unprompted else None), False


def _is_prompt_for(entry: Entry, path: Path) -> bool:
    """Not if the file was only shown beside another, whose markers the tasks are."""
    home = entry.paths[0]
    return entry.kind == "prompt" and (home == real_path(path) or home.is_dir() or path.is_dir())


def _for_text(file: FileProposal, text: str, job: Job) -> FileProposal | None:
    """The same tasks and rules over a later text, if its markers are the same."""
    old, new = file.document, file.document.revised(text)
    if [marker.instruction for marker in old.markers] != [marker.instruction for marker in new.markers]:
        return None
    instruction = next((task.instruction for task in file.tasks if not task.marker), None)
    now = with_tasks(inspect(file.path, new, job), instruction, "document" if file.rules.scope is None else "section")
    if selection := file.rules.selection:
        return with_selection(
            now.with_rules(tasks=file.rules.tasks), between(old.clean, new.clean).map_inner(selection)
        )
    return now
