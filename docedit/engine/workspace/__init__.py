"""The one door to editing, for the command line, the page, the MCP server and the language server.

Editing one file is most runs, and loading code is most of their time. So all else is imported on first use.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.assistant.assistants import Assistant
from docedit.assistant.conversation import Conversation
from docedit.assistant.relevance import Relevance
from docedit.engine import markers
from docedit.engine.markers import Inspection, MarkerInfo
from docedit.engine.tasks import empty_proposal
from docedit.engine.workspace.projects import Approver, Projects, recover
from docedit.errors import UsageError
from docedit.harness.request import prompt
from docedit.history.clashes import Clash, merge_around_clashes
from docedit.history.edits import FileEdit, Texts
from docedit.job import Job, in_parallel, new_run
from docedit.markdown.document import Document
from docedit.merger.rebase import TypingClashError
from docedit.models.base import Model, Progress
from docedit.project.settings import Settings
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Proposal, Transcript
from docedit.storage.files import check_writable
from docedit.text.changeset import ChangeSet
from docedit.text.digest import digest
from docedit.text.source import Source

if TYPE_CHECKING:
    from docedit.assistant.question import Answer
    from docedit.engine.audit import Audit, Auditor
    from docedit.engine.plan import Plan
    from docedit.engine.workspace.browsing import Browsing
    from docedit.engine.workspace.history import Histories
    from docedit.engine.workspace.links import Links
    from docedit.engine.workspace.lint import Lint
    from docedit.engine.workspace.suggestions import Suggestions

# What the front ends may name. `Answer`, `Audit`, `Auditor` and `Plan` are for annotations only.
__all__ = [
    "Answer",
    "Approver",
    "Audit",
    "Auditor",
    "Clash",
    "FileEdit",
    "Inspection",
    "MarkerInfo",
    "Plan",
    "Texts",
    "Workspace",
    "recover",
]

# Revisions of a document share the sections that they parsed, and never drop one. So start afresh after this much.
_MOST_REVISED_CHARACTERS = 100_000_000


class Workspace:
    """Each file's project, with its settings and history, is found from the file's path. Safe for several threads.

    A method that returns an Outcome reports a failure in it, and raises only UsageError.
    """

    def __init__(self, texts: Texts | None = None, keeps_index: bool = True) -> None:
        """Unless it `keeps_index`, the link index is not saved for later runs."""
        self.texts = texts or Texts()
        self._projects = Projects(self.texts, keeps_index)
        self._last_parsed: tuple[Path, Document, int] | None = None

    @cached_property
    def history(self) -> "Histories":
        from docedit.engine.workspace.history import Histories

        return Histories(self._projects)

    @cached_property
    def links(self) -> "Links":
        from docedit.engine.workspace.links import Links

        return Links(self._projects)

    @cached_property
    def lint(self) -> "Lint":
        from docedit.engine.workspace.lint import Lint

        return Lint(self._projects)

    @cached_property
    def browsing(self) -> "Browsing":
        from docedit.engine.workspace.browsing import Browsing

        return Browsing(self.texts, self.links)

    @cached_property
    def suggestions(self) -> "Suggestions":
        from docedit.engine.workspace.suggestions import Suggestions

        return Suggestions(self._projects)

    def settings(self, path: Path, job: Job) -> Settings:
        return self._projects.settings(path, job)

    def model(self, settings: Settings) -> Model:
        return self._projects.model(settings)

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

    def plan(self, paths: Sequence[Path], job: Job) -> "Plan":
        """What a run over these files and folders would send. It may take one call, for the words to search by."""
        from docedit.engine.plan import Plan, plan_each, plan_together

        settings = self.settings(_first(paths, job), job)
        if not job.reach:
            return plan_each(paths, job, self.model(settings) if job.instruction else None, settings, self.texts)
        empty = empty_proposal(paths, job, self.texts, settings.scope)
        return plan_together(paths, self._assistant(empty, Transcript(), job)) if empty.tasks else Plan(paths)

    def propose(self, paths: Sequence[Path], job: Job, plan: "Plan | None" = None) -> Proposal:
        """Have the model carry out one file's markers or, with `job.reach`, those of several, as one operation.

        Without a `plan`, a large cost is confirmed first. If a call fails, the proposal's `error` says why.
        """
        self._projects.history(_first(paths, job)).recover()
        empty = empty_proposal(paths, job, self.texts, self.settings(_first(paths, job), job).scope)
        if not empty.tasks:
            return empty
        self._check_writable(paths, job)
        spent = Transcript(tokens=plan.search.tokens, calls=plan.search.calls) if plan else Transcript()
        assistant = self._assistant(empty, spent, job)
        if job.since and not assistant.conversation.pages.paths:
            return empty.copy_with(notes=(f"No file has changed since {job.since}.",))
        if job.reach and not plan:
            from docedit.engine.plan import plan_together

            plan = plan_together(paths, assistant)
            for note in plan.notes if plan.estimate.is_large else ():
                job.report(Progress(note, notice=True))
            job.approve_cost(plan.estimate)
        spent.notes[:0] = plan.notes if plan else ()
        with self._projects.logging_interruption(assistant.conversation.salvage, job):
            return assistant.propose(plan.relevance if plan else Relevance())

    def revise(self, proposal: Proposal, numbers: Collection[int], remark: str, job: Job) -> Proposal:
        """Send some changes back to the model with a remark."""
        return self._assistant(proposal, proposal.transcript or Transcript(), job).revise(proposal, numbers, remark)

    def commit(self, proposal: Proposal, job: Job, approve: Approver | None = None) -> Outcome:
        """Write the proposal as one operation, beside whatever was typed meanwhile, and log the run."""
        return self._projects.carry_out(proposal.path, lambda: proposal, job, approve)

    def process(self, paths: Sequence[Path], job: Job, approve: Approver | None = None) -> Outcome:
        return self._projects.carry_out(_first(paths, job), lambda: self.propose(paths, job), job, approve)

    def process_all(
        self, plan: "Plan", job: Job, jobs: int, on_outcome: Callable[[Outcome], None], approve: Approver | None = None
    ) -> None:
        """One run, of one operation per file. It ends early at the token cap."""
        paths, job, finished = plan.files, replace(job, run=new_run()), []
        for folder in {path.parent for path in paths}:
            self._projects.history(folder).recover()

        def process(path: Path) -> None:
            if job.allowance.is_spent:
                return
            if job.instruction or markers.may_have_markers(path, self.texts):
                on_outcome(self.process([path], plan.job_for(path, job), approve))
            else:
                on_outcome(Outcome(file=str(path), status="nothing to do"))
            finished.append(path)
            job.on_event(Progress("files", len(finished), len(paths), "steps", overall=True))

        for _ in in_parallel(process, paths, jobs, job.cancel_token):
            pass

    def prompt(self, paths: Sequence[Path], job: Job) -> tuple[str | None, Outcome]:
        """The request as text for a chat window, or None if there is nothing to ask, and what went into it."""
        settings = self.settings(_first(paths, job), job)
        empty = empty_proposal(paths, job, self.texts, settings.scope)
        if not empty.tasks:
            return None, empty.outcome()
        conversation = self._conversation(empty, Transcript(), None, job)
        text = Assistant(conversation).chat_prompt()
        # The stored proposal lets `apply` number the markers as they were, and know what the model saw.
        proposal = conversation.empty.copy_with(
            kind="prompt", suggest=settings.suggest, transcript=conversation.transcript
        )
        outcome = self._projects.committer(empty.path, job).record(proposal, proposal.outcome(), save=False)
        request_id = digest(text).hex()[:8]
        if outcome.session:
            self._projects.history(empty.path).note_request(outcome.session, request_id)
        return f"{text}\n{prompt('request-id.md').format(id=request_id)}\n", outcome

    def apply(
        self,
        paths: Sequence[Path],
        reply: str,
        job: Job,
        reply_file: Path | None = None,
        approve: Approver | None = None,
    ) -> Outcome:
        """Apply a reply that came from a chat window, an agent, a dry run or a failed run."""
        from docedit.engine import saved

        def propose() -> Proposal:
            history = self._projects.history(_first(paths, job))
            history.recover()
            self._check_writable(paths, job)
            return saved.propose_reply(history, paths, reply, job, reply_file)

        return self._projects.carry_out(_first(paths, job), propose, job, approve)

    def ask(self, question: str, paths: Sequence[Path], job: Job) -> "Answer":
        """An answer from these files and folders, with its citations checked. Nothing is changed or logged."""
        from docedit.assistant.question import answer_question

        settings = self.settings(paths[0], job)
        return answer_question(question, paths, job, self.model(settings), settings, self.texts)

    def audit(self, paths: Sequence[Path], job: Job) -> "Auditor":
        """It makes no call: show its `estimate`, then `run` it, and `commit` the proposal of the fixes if wanted."""
        from docedit.engine.audit import Auditor, audit_task

        # Here `since` does not narrow what may be read.
        whole = replace(job, since=None)
        empty, model = audit_task(paths, whole, self.texts), self.model(self.settings(paths[0], job))
        return Auditor(self._conversation(empty, Transcript(), model, whole), job.since)

    def is_renumbered(self, path: Path, reply: str, listed: Mapping[int, str]) -> bool:
        """Whether a marker that the reply names is no longer the one that was `listed` under that number."""
        from docedit.engine import saved

        meant = {(number, listed[number]) for number in saved.markers_named(reply) if number in listed}
        return bool(meant) and not meant <= self.inspect(path, Job()).instructions.items()

    def saved_proposal(self, path: Path, id: int, job: Job) -> Proposal:
        """The proposal of entry `id`, which wrote nothing, ready to be committed."""
        from docedit.engine import saved

        return saved.propose_saved(self._projects.history(path), path, id, job)

    # Edits that need no model

    def clean(self, path: Path, job: Job) -> Outcome:
        return self._projects.carry_out(
            path, lambda: markers.propose_cleaning(self.inspect(path, job), job.selection), job
        )

    def answer(self, found: Inspection, answers: Sequence[str], job: Job) -> Outcome:
        """Write the answers to `found.questions`, in order. The outcome lists those that are still open."""
        outcome = self._projects.carry_out(found.path, lambda: markers.propose_answers(found, answers), job)
        if outcome.error:
            return outcome
        waiting = tuple(marker.outcome() for marker in self.inspect(found.path, job).markers if marker.questions)
        return outcome.copy_with(markers=waiting, status="asking" if waiting else outcome.status)

    def append_answer(self, path: Path, id: int, marker: int, job: Job) -> Outcome:
        """Put the answer that entry `id` gave to a marker at the end of the file."""
        entry = self.history.entry(path, id)
        answers = [answer for answer in entry.outcome.markers if answer.status == "answered"] if entry.outcome else []
        answered = next((answer for answer in answers if answer.number == marker), None)
        if answered is None:
            raise UsageError(f"Entry {id} has no answer to marker {marker}.")
        if marker in entry.appended:
            raise UsageError("That answer has been appended already.")
        return self._projects.carry_out(path, lambda: markers.propose_appending(self.inspect(path, job), answered), job)

    def save_typing(self, path: Path, base: str, changes: ChangeSet) -> tuple[str, list[str | Clash] | None]:
        """Save the author's own `changes` to the plain text `base`, unlogged. Returns the file's plain text.

        If they clash with what was saved meanwhile, nothing is written, and the two are returned side by side too.
        """
        try:
            return Source(self._projects.history(path).save_typing(FileEdit.of(path, base, changes))).text, None
        except TypingClashError:
            text = Source(self.texts.read(path)).text
            return text, merge_around_clashes(base, changes.apply(base), text)

    def _assistant(self, proposal: Proposal, transcript: Transcript, job: Job) -> Assistant:
        model = self.model(self.settings(proposal.path, job))
        return Assistant(self._conversation(proposal, transcript, model, job))

    def _conversation(self, proposal: Proposal, transcript: Transcript, model: Model | None, job: Job) -> Conversation:
        index = partial(self._projects.link_index, proposal.path)
        return Conversation(proposal, transcript, model, self.settings(proposal.path, job), job, index)

    def _check_writable(self, paths: Sequence[Path], job: Job) -> None:
        """Before a call is paid for. Of several files, it is not yet known which will change."""
        if not job.reach and not job.dry_run and not self.texts.is_open(paths[0]) and paths[0].exists():
            check_writable(paths[0])


def _first(paths: Sequence[Path], job: Job) -> Path:
    """It says which project the run is in."""
    return [*paths, *job.reach][0]
