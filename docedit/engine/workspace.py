"""The one door to editing, for the command line, the page and the MCP server."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from docedit.engine import markers, memory, moving, saved
from docedit.engine.ask import route
from docedit.engine.ask.loop import Conversation
from docedit.engine.ask.question import NOT_FOUND, Answer, answer_question
from docedit.engine.ask.relevance import Relevance
from docedit.engine.broken_links import BrokenLink, broken_links, check_links
from docedit.engine.check import Finding, losses_over
from docedit.engine.commit import Committer
from docedit.engine.follow import Followed
from docedit.engine.job import Cancelled, Job, in_parallel, new_run
from docedit.engine.linking import with_links
from docedit.engine.log import LogEntry, Reversal
from docedit.engine.markers import Inspection
from docedit.engine.moving import Place
from docedit.engine.multifile.proposal import MultiFileProposal
from docedit.engine.multifile.start import blank_for
from docedit.engine.outcome import CANCELLED, Outcome
from docedit.engine.plan import Plan, plan_each, plan_together
from docedit.engine.proposal import Proposal, Transcript
from docedit.engine.suggestions import Decisions, Suggestion, propose_settling, rejected_edits, suggestions_in
from docedit.errors import DoceditError, UsageError
from docedit.harness.search import is_about_all
from docedit.history.clashes import Clash, merge_around_clashes
from docedit.history.edits import FileEdit, Texts
from docedit.history.records import Entry
from docedit.history.store import Committed, History, Pruned
from docedit.history.undo import redoable
from docedit.markdown.document import Document
from docedit.merger.rebase import TypingClashError
from docedit.models.base import Model, Options, Progress
from docedit.models.choose import choose_model
from docedit.project.files import markdown_files
from docedit.project.folder import find_project
from docedit.project.index import LinkIndex
from docedit.project.settings import Settings, load_settings
from docedit.storage.files import check_writable, real_path
from docedit.text.changeset import ChangeSet
from docedit.text.counting import plural
from docedit.text.source import Source

__all__ = ["NOT_FOUND", "Answer", "Approver", "FileEdit", "Texts", "Workspace"]

# Lets the author choose among a proposal's changes before it is committed.
Approver = Callable[[Proposal], Proposal]

# Revisions of a document share the sections that they parsed, and never drop one. So start afresh after this much.
_MOST_REVISED_CHARACTERS = 100_000_000
# While the author types, the project's files are listed again only this often.
_LISTING_SECONDS = 30


class Workspace:
    """Each file's project, with its settings and history, is found from the file's path. Safe for several threads.

    A method that returns an Outcome reports a failure in it, and raises only UsageError.
    """

    def __init__(self, texts: Texts | None = None, keeps_index: bool = True) -> None:
        """Unless it `keeps_index`, the link index is not saved for later runs."""
        self.texts, self._keeps_index = texts or Texts(), keeps_index
        self._models: dict[tuple[str, Options], Model] = {}
        self._choosing_model = threading.Lock()
        self._link_indexes: dict[Path, LinkIndex] = {}
        self._last_parsed: tuple[Path, Document, int] | None = None

    # Looking

    def inspect(self, path: Path, job: Job, text: str | None = None) -> Inspection:
        """The markers of a file, or of `text` in its place. A file's next text is parsed only where it differs."""
        if text is None:
            text = job.selection.text if job.selection else self.texts.read(path)
        last = self._last_parsed
        if last and (last[0], last[1].in_code) == (path, job.in_code) and last[2] < _MOST_REVISED_CHARACTERS:
            document, revised = last[1].revised(text), last[2] + len(text)
        else:
            document, revised = Document(text, path.suffix, job.in_code), 0
        self._last_parsed = path, document, revised
        return markers.inspect(path, document, job)

    def link_index(self, path: Path) -> LinkIndex:
        """That of the path's project. It is kept, so that a later look reads only the files that have changed."""
        project = find_project(path)
        return self._link_indexes.setdefault(project, LinkIndex(project, self._keeps_index))

    def broken_links(self, path: Path, text: str | None = None) -> list[BrokenLink]:
        """Those of a file, or of `text` in its place. Cheap enough to call as the author types."""
        document = Document(self.texts.read(path) if text is None else text, path.suffix)
        return list(broken_links(self.link_index(path).site(self.texts.buffers, _LISTING_SECONDS), path, document))

    def check_links(self, paths: Sequence[Path]) -> tuple[list[BrokenLink], list[str]]:
        """The broken links of these files as all are now, and why any of them could not be read."""
        return check_links(paths, self.link_index, self.texts)

    def settings(self, path: Path, job: Job) -> Settings:
        return load_settings(find_project(path), job.flags)

    def model(self, settings: Settings) -> Model:
        """One object per model, so that it loads once and a rate limit holds back every worker."""
        key = settings.model, Options(settings.think, settings.timeout, settings.max_output_tokens)
        with self._choosing_model:
            if key not in self._models:
                # The embedded model is large, so it stays loaded only until another is chosen.
                alike = (old for old in self._models if (old[0], old[1].think) == (settings.model, settings.think))
                self._models = {old: self._models[old] for old in alike} | {key: choose_model(*key)}
            return self._models[key]

    def ask(self, question: str, paths: Sequence[Path], job: Job) -> Answer:
        """An answer from these files and folders, with its citations checked. Nothing is changed or logged."""
        settings = self.settings(paths[0], job)
        return answer_question(question, paths, job, self.model(settings), settings, self.texts)

    # Proposing and committing

    def plan(self, paths: Sequence[Path], job: Job) -> Plan:
        """What a run over these files and folders would send. It may take one call, for the words to search by."""
        first = [*paths, *job.reach][0]
        if not job.reach:
            settings = self.settings(first, job)
            return plan_each(paths, job, self.model(settings) if job.instruction else None, settings, self.texts)
        conversation = self._about_pages(paths, job, Transcript())
        return (
            plan_together(paths, conversation, self.texts, self.link_index(first))
            if conversation.tasks
            else Plan(paths)
        )

    def propose_together(self, plan: Plan, job: Job) -> Proposal:
        """Have the model carry out the plan's tasks in all that is within `job.reach`, as one operation."""
        conversation = self._about_pages(
            plan.paths, job, Transcript(tokens=plan.search.tokens, calls=plan.search.calls)
        )
        blank = conversation.blank
        self._history(blank.path).recover()
        if not blank.tasks:
            return blank
        if job.since and not route.pages_to_send(conversation).paths:
            return blank.copy_with(notes=(f"No file has changed since {job.since}.",))
        conversation.transcript.notes += plan.notes
        route.gather_material(conversation, self.texts)
        with self._logging_interruption(conversation.salvage, job):
            return route.ask_model_about_pages(conversation, self.link_index(blank.path), plan.relevance)

    def process_together(self, paths: Sequence[Path], job: Job, approve: Approver | None = None) -> Outcome:
        """Plan, have a large cost confirmed, propose and commit."""

        def propose() -> Proposal:
            plan = self.plan(paths, job)
            if plan.estimate.is_large:
                for note in plan.notes:
                    job.report(Progress(note, notice=True))
                job.approve_cost(plan.estimate)
            return self.propose_together(plan, job)

        return self._carry_out([*paths, *job.reach][0], propose, job, approve)

    def with_links(self, proposal: Proposal) -> Proposal:
        """To show. `commit` has the links follow by itself."""
        return with_links(proposal, self.link_index(proposal.path), self.texts)

    def propose(self, path: Path, job: Job) -> Proposal:
        """Have the model carry out the file's markers. If the call fails, the proposal's `error` says why."""
        self._history(path).recover()
        settings = self.settings(path, job)
        blank = markers.blank_proposal(self.inspect(path, job), job.instruction, settings.scope)
        if job.selection and job.instruction:
            blank = markers.with_selection(blank, job.selection.in_clean_text(blank.document))
        if not blank.tasks:
            return Proposal(kind="process", files=(blank,))
        self._check_writable(path, job)
        conversation = Conversation(blank, Transcript(), self.model(settings), settings, job)
        route.gather_material(conversation, self.texts)
        with self._logging_interruption(conversation.salvage, job):
            return route.ask_model(conversation)

    def revise(self, proposal: Proposal, numbers: Collection[int], remark: str, job: Job) -> Proposal:
        """Send some changes back to the model with a remark. It answers all the tasks afresh."""
        settings, transcript = self.settings(proposal.path, job), proposal.transcript or Transcript()
        if isinstance(proposal, MultiFileProposal):
            together = Conversation(proposal, transcript, self.model(settings), settings, job)
            route.gather_material(together, self.texts)
            route.add_remark(together, proposal, numbers, remark)
            return route.ask_model_about_pages(
                together, self.link_index(proposal.path), Relevance(again=proposal.shown)
            )
        conversation = Conversation(proposal.files[0], transcript, self.model(settings), settings, job)
        route.gather_material(conversation, self.texts)
        route.add_remark(conversation, proposal, numbers, remark)
        return route.ask_model(conversation)

    def commit(self, proposal: Proposal, job: Job) -> Outcome:
        """Write the proposal as one operation, beside whatever was typed meanwhile, and log the run."""
        return self._committer(proposal.path, job).commit(proposal)

    def process(self, path: Path, job: Job, approve: Approver | None = None) -> Outcome:
        return self._carry_out(path, lambda: self.propose(path, job), job, approve)

    def process_all(self, plan: Plan, job: Job, jobs: int, approve: Approver | None = None) -> None:
        """One run, of one operation per file. Each file's Outcome is an event. It ends early at the token cap."""
        paths, job, finished = plan.files, replace(job, run=new_run()), []
        for folder in {path.parent for path in paths}:
            self._history(folder).recover()

        def process(path: Path) -> None:
            if job.allowance.is_spent:
                return
            if job.instruction or markers.may_have_markers(path, self.texts):
                job.on_event(self.process(path, plan.job_for(path, job), approve))
            else:
                job.on_event(Outcome(file=str(path), status="nothing to do"))
            finished.append(path)
            job.on_event(Progress("files", len(finished), len(paths), "steps", overall=True))

        for _ in in_parallel(process, paths, jobs, job.cancel_token):
            pass

    def prompt(self, path: Path, job: Job) -> tuple[str | None, Outcome]:
        """The request as text for a chat window, or None if there is nothing to ask, and what went into it."""
        settings = self.settings(path, job)
        blank = markers.blank_proposal(self.inspect(path, job), job.instruction, settings.scope)
        if not blank.tasks:
            return None, Proposal(kind="prompt", files=(blank,)).outcome()
        conversation = Conversation(blank, Transcript(), None, settings, job)
        route.gather_material(conversation, self.texts)
        text = route.chat_prompt(conversation)
        # The stored proposal lets `apply` number the markers as they were, and know what the model saw.
        proposal = Proposal(
            kind="prompt", files=(conversation.blank,), suggest=settings.suggest, transcript=conversation.transcript
        )
        return text, self._committer(path, job).record(proposal, proposal.outcome(), save=False)

    def prompt_together(self, paths: Sequence[Path], job: Job) -> tuple[str | None, Outcome]:
        """As `prompt`, for all that is within `job.reach`."""
        settings = self.settings([*paths, *job.reach][0], job)
        blank = blank_for(paths, job, self.texts, settings.scope)
        if not blank.tasks:
            return None, blank.outcome()
        conversation = Conversation(blank, Transcript(), None, settings, job)
        route.gather_material(conversation, self.texts)
        is_for_all = job.all_files or (blank.path.is_dir() and is_about_all(job.instruction or ""))
        relevance = Relevance("" if is_for_all else None)
        text = route.about_pages(conversation, self.link_index(blank.path), relevance).chat_prompt()
        proposal = conversation.blank.copy_with(
            kind="prompt", suggest=settings.suggest, transcript=conversation.transcript
        )
        return text, self._committer(blank.path, job).record(proposal, proposal.outcome(), save=False)

    def apply(
        self, path: Path, reply: str, job: Job, reply_file: Path | None = None, approve: Approver | None = None
    ) -> Outcome:
        """Apply a reply that came from a chat window, an agent, a dry run or a failed run."""

        def propose() -> Proposal:
            history = self._history(path)
            history.recover()
            current = self.texts.read(path)
            self._check_writable(path, job)
            return saved.propose_reply(history, path, current, reply, job, reply_file)

        return self._carry_out(path, propose, job, approve)

    def apply_together(
        self,
        paths: Sequence[Path],
        reply: str,
        job: Job,
        reply_file: Path | None = None,
        approve: Approver | None = None,
    ) -> Outcome:
        """As `apply`, for all that is within `job.reach`."""
        first = [*paths, *job.reach][0]

        def propose() -> Proposal:
            history = self._history(first)
            history.recover()
            return saved.propose_reply_with(history, paths, reply, job, reply_file)

        return self._carry_out(first, propose, job, approve)

    def is_renumbered(self, path: Path, reply: str, listed: Mapping[int, str]) -> bool:
        """Whether a marker that the reply names is no longer the one that was `listed` under that number."""
        meant = {(number, listed[number]) for number in saved.markers_named(reply) if number in listed}
        return bool(meant) and not meant <= self.inspect(path, Job()).instructions.items()

    def saved_proposal(self, path: Path, id: int, job: Job) -> Proposal:
        """The proposal of entry `id`, which wrote nothing, ready to be committed."""
        return saved.propose_saved(self._history(path), path, id, job)

    # Edits that need no model

    def clean(self, path: Path, job: Job) -> Outcome:
        return self._carry_out(path, lambda: markers.propose_cleaning(self.inspect(path, job), job.selection), job)

    def answer(self, found: Inspection, answers: Sequence[str], job: Job) -> Outcome:
        """Write the answers to `found.questions`, in order. The outcome lists those that are still open."""
        outcome = self._carry_out(found.path, lambda: markers.propose_answers(found, answers), job)
        if outcome.error:
            return outcome
        waiting = tuple(marker.outcome() for marker in self.inspect(found.path, job).markers if marker.questions)
        return outcome.copy_with(markers=waiting, status="asking" if waiting else outcome.status)

    def append_answer(self, path: Path, id: int, marker: int, job: Job) -> Outcome:
        """Put the answer that entry `id` gave to a marker at the end of the file."""
        entry = self.entry(path, id)
        answers = [answer for answer in entry.outcome.markers if answer.status == "answered"] if entry.outcome else []
        answered = next((answer for answer in answers if answer.number == marker), None)
        if answered is None:
            raise UsageError(f"Entry {id} has no answer to marker {marker}.")
        if marker in entry.appended:
            raise UsageError("That answer has been appended already.")
        return self._carry_out(path, lambda: markers.propose_appending(self.inspect(path, job), answered), job)

    def suggestions(self, found: Inspection) -> list[Suggestion]:
        return suggestions_in(found.document)

    def settle(self, decisions: Sequence[Decisions], job: Job) -> list[Outcome]:
        """Accept and reject suggestions, as one operation in each project. Memory hears of those that are rejected."""
        by_project: dict[Path, list[Decisions]] = {}
        for decided in decisions:
            if decided.accepted:
                by_project.setdefault(find_project(decided.path), []).append(decided)
        outcomes = []
        for project, files in by_project.items():
            history = self._history(files[0].path)
            history.recover()
            outcome = self._carry_out(files[0].path, partial(propose_settling, files, self.texts), job)
            for decided in files if outcome.written else ():
                for id, numbers in rejected_edits(history, decided).items():
                    detail = f"{plural(len(numbers), 'suggestion')} rejected"
                    outcome = outcome.with_notes(*memory.record_reversal(project, [id], "undone", detail))
            outcomes.append(outcome)
        return outcomes

    def move_page(self, path: Path, destination: Path, job: Job) -> Outcome:
        """Links follow within `job.reach`, or else in the whole project. So they do for the next two."""
        return self._carry_out(path, lambda: moving.propose_page_move(path, destination, job, self.texts), job)

    def move_section(self, path: Path, heading: str, place: Place, job: Job) -> Outcome:
        """`heading` is the heading's words, or its id."""
        return self._carry_out(path, lambda: moving.propose_section_move(path, heading, place, job, self.texts), job)

    def rename_heading(self, path: Path, line: int, title: str, job: Job) -> Outcome:
        """With `job.dry_run`, the outcome's `edits` are all that an editor needs to make the change itself."""
        return self._carry_out(path, lambda: moving.propose_renaming(path, line, title, job, self.texts), job)

    def follow_moves(self, moves: Mapping[Path, Path]) -> Followed:
        """What must change in links before another program moves these files and folders. Nothing is written."""
        return moving.follow_moves(moves, self.link_index, self.texts)

    def save_typing(self, path: Path, base: str, changes: ChangeSet) -> tuple[str, list[str | Clash] | None]:
        """Save the author's own `changes` to the plain text `base`, unlogged. Returns the file's plain text.

        If they clash with what was saved meanwhile, nothing is written, and the two are returned side by side too.
        """
        try:
            return Source(self._history(path).save_typing(FileEdit.of(path, base, changes))).text, None
        except TypingClashError:
            text = Source(self.texts.read(path)).text
            return text, merge_around_clashes(base, changes.apply(base), text)

    # History

    def undo(
        self, path: Path, id: int | None = None, changes: Sequence[int] = (), partial: bool = False
    ) -> tuple[list[Reversal], list[str]]:
        """Take back edit `id`, or only its `changes`. By default a file's last edit, or a folder's last run.

        With `partial`, a run's edits that cannot be taken back stay. Returns what was done, and notes for the author.
        """
        histories = self._with_latest_run(path, id, lambda entries: [e for e in entries if e.in_force and not e.target])
        run, refusals = new_run(), dict[int, str]()
        done, notes = self._reverse(
            path,
            histories,
            lambda history: history.undo(path, run, id, changes, refusals if partial else None),
            "undone",
        )
        notes += [f"Edit {edit} stays. {reason}" for edit, reason in refusals.items()]
        if not done:
            raise DoceditError("\n".join(notes))
        return done, notes

    def has_edit_in_force(self, path: Path) -> bool:
        return any(entry.in_force and not entry.target for entry in self._history(path).entries(path))

    def last_edit_present(self, path: Path) -> int | None:
        """The id of the file's last edit, passing over those that the editor's own undo has taken back."""
        real, text = real_path(path), self.texts.read(path)
        for logged in self.log(path):
            edit = logged.edit_of(real) if logged.entry.in_force and not logged.entry.target else None
            if edit and (edit.old_path != edit.new_path or not edit.is_absent_from(text)):
                return logged.entry.id
        return None

    def reject(self, path: Path, id: int, changes: Sequence[int]) -> tuple[list[Reversal], list[str]]:
        """Undo changes of a written edit. With its last ones it goes whole, unless the model spoke in a marker."""
        logged = self.entry(path, id)
        spoke = logged.outcome and any(marker.status in ("asked", "answered") for marker in logged.outcome.markers)
        whole = not spoke and {*changes, *logged.entry.undone_changes} >= set(logged.entry.changes)
        return self.undo(path, id, () if whole else changes)

    def redo(self, path: Path, id: int | None = None) -> tuple[list[Reversal], list[str]]:
        """Put back all that is undone of edit `id`. By default reverse the last undo."""
        histories, run = self._with_latest_run(path, id, redoable), new_run()
        return self._reverse(path, histories, lambda history: history.redo(path, run, id), "redone")

    def log(self, path: Path) -> list[LogEntry]:
        """The entries of a file, or of the files in a folder, newest first."""
        found = []
        for history in self._histories(path):
            entries = history.entries(path)
            found += [LogEntry(entry, history, entries) for entry in reversed(entries)]
        return sorted(found, key=lambda logged: logged.entry.time, reverse=True) if path.is_dir() else found

    def entry(self, path: Path, id: int | None) -> LogEntry:
        """An entry of the project that `path` is in, by default the latest."""
        history = self._history(path)
        with history.read() as log:
            id = log.latest_id() if id is None else id
            if id is None:
                raise DoceditError(
                    "This project has no history yet. From another folder, name one of its files with --file."
                )
            entry = log.find_entry(id)
            if entry is None:
                raise UsageError(f"The history has no entry {id}. `docedit log FILE` lists a file's entries.")
            return LogEntry(entry, history, log.entries(entry.paths[0]))

    def losses(self, path: Path, first: int | None, last: int | None) -> list[Finding]:
        """What the logged edits of a file or a folder dropped, from id `first` through `last`, and is still gone."""
        entries = [
            logged
            for logged in reversed(self.log(path))
            if (first or 0) <= logged.entry.id <= (last or logged.entry.id)
        ]
        texts = {edit.new_path: edit.after for logged in entries for edit in logged.edits if edit.new_path}
        if last is None:
            texts = {file: self.texts.read(file) for file in texts if file.is_file()}
        return list(losses_over(entries, [Document(text, file.suffix) for file, text in texts.items()]))

    def prune(self, path: Path, older_than_days: float | None, keep: int | None) -> Pruned:
        return self._history(path).prune(older_than_days, keep)

    def history_file(self, path: Path) -> Path:
        """It changes whenever the log of `path` may have."""
        return self._history(path).file

    def _carry_out(
        self, path: Path, propose: Callable[[], Proposal], job: Job, approve: Approver | None = None
    ) -> Outcome:
        try:
            proposal = propose()
            if approve and proposal.numbers and not proposal.error and not job.dry_run:
                with self._logging_interruption(lambda: proposal, job):
                    proposal = approve(proposal)
        except UsageError:
            raise
        except DoceditError as error:
            return Outcome(file=str(path), status="failed", error=str(error))
        return self.commit(proposal, job)

    @contextmanager
    def _logging_interruption(self, so_far: Callable[[], Proposal], job: Job) -> Iterator[None]:
        """Log a run that Ctrl-C or a fault of docedit's own ends, and save what it had."""
        try:
            yield
        except DoceditError:
            raise
        except BaseException as error:
            reason = CANCELLED
            if not isinstance(error, KeyboardInterrupt | Cancelled):
                reason = f"docedit met a fault of its own ({type(error).__name__}). Its terminal has the details."
            self.commit(so_far().copy_with(error=reason), job)
            raise

    def _about_pages(self, paths: Sequence[Path], job: Job, transcript: Transcript) -> Conversation[MultiFileProposal]:
        settings = self.settings([*paths, *job.reach][0], job)
        blank = blank_for(paths, job, self.texts, settings.scope)
        return Conversation(blank, transcript, self.model(settings) if blank.tasks else None, settings, job)

    def _committer(self, path: Path, job: Job) -> Committer:
        return Committer(self._history(path), self.texts, self.link_index(path), job)

    def _check_writable(self, path: Path, job: Job) -> None:
        if not job.dry_run and not self.texts.is_open(path):
            check_writable(path)

    def _history(self, path: Path) -> History:
        return History(find_project(path), self.texts)

    def _histories(self, path: Path) -> list[History]:
        """That of the path's project first. A folder may hold further projects."""
        folders = dict.fromkeys(file.parent for file in markdown_files(path)) if path.is_dir() else {}
        return [History(project, self.texts) for project in dict.fromkeys(map(find_project, (path, *folders)))]

    def _with_latest_run(self, path: Path, id: int | None, pick: Callable[[list[Entry]], list[Entry]]) -> list[History]:
        """The histories whose last picked entry belongs to the latest run among them all."""
        histories = self._histories(path)
        if id is not None or len(histories) == 1:
            return histories[:1]
        last = {history: picked[-1] for history in histories if (picked := pick(history.entries(path)))}
        latest = max(last.values(), key=lambda entry: entry.time, default=None)
        return [history for history, entry in last.items() if latest and entry.run == latest.run] or histories[:1]

    def _reverse(
        self,
        path: Path,
        histories: Sequence[History],
        reverse: Callable[[History], list[Committed]],
        status: Literal["undone", "redone"],
    ) -> tuple[list[Reversal], list[str]]:
        reversals, notes = [], []
        for history in histories:
            done = []
            for id, entry in reverse(history):
                assert entry.target
                file = self.entry(history.project, entry.target).entry.paths[0] if path.is_dir() else path
                done.append(Reversal(str(file), status, id, entry.target, entry.changes, entry.edits, entry.is_unsaved))
            if ids := [reversal.target for reversal in done if reversal.session]:
                changes = done[0].changes
                detail = f"change {', '.join(map(str, changes))}" if changes else "the whole edit"
                notes += memory.record_reversal(history.project, ids, status, detail)
            reversals += done
        return reversals, notes
