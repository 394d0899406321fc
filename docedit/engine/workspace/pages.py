"""`Workspace.pages`: runs over several files."""

from collections.abc import Collection, Sequence
from pathlib import Path

from docedit.engine import moving, saved
from docedit.engine.ask import across_pages, route
from docedit.engine.ask.loop import Conversation
from docedit.engine.ask.question import NOT_FOUND, Answer, answer_question
from docedit.engine.ask.relevance import Relevance
from docedit.engine.job import Job
from docedit.engine.multifile.proposal import MultiFileProposal
from docedit.engine.multifile.start import blank_for
from docedit.engine.outcome import Outcome
from docedit.engine.plan import Plan, plan_each, plan_together
from docedit.engine.proposal import Proposal, Transcript
from docedit.engine.workspace.projects import Approver, Projects
from docedit.harness.search import is_about_all
from docedit.models.base import Progress

__all__ = ["NOT_FOUND", "Answer", "PageRuns"]


class PageRuns:
    """Except for `plan` and `ask`, each method makes one operation of all that is within `job.reach`."""

    def __init__(self, projects: Projects) -> None:
        self._projects = projects

    def plan(self, paths: Sequence[Path], job: Job) -> Plan:
        """What a run over these files and folders would send. It may take one call, for the words to search by."""
        first = [*paths, *job.reach][0]
        if not job.reach:
            settings = self._projects.settings(first, job)
            return plan_each(
                paths, job, self._projects.model(settings) if job.instruction else None, settings, self._projects.texts
            )
        conversation = self._about_pages(paths, job, Transcript())
        return (
            plan_together(paths, conversation, self._projects.texts, self._projects.link_index(first))
            if conversation.tasks
            else Plan(paths)
        )

    def propose(self, plan: Plan, job: Job) -> Proposal:
        """Have the model carry out the plan's tasks in all that is within `job.reach`, as one operation."""
        conversation = self._about_pages(
            plan.paths, job, Transcript(tokens=plan.search.tokens, calls=plan.search.calls)
        )
        blank = conversation.blank
        self._projects.history(blank.path).recover()
        if not blank.tasks:
            return blank
        if job.since and not across_pages.pages_to_send(conversation).paths:
            return blank.copy_with(notes=(f"No file has changed since {job.since}.",))
        conversation.transcript.notes += plan.notes
        route.gather_material(conversation, self._projects.texts)
        with self._projects.logging_interruption(conversation.salvage, job):
            return across_pages.ask_model_about_pages(
                conversation, self._projects.link_index(blank.path), plan.relevance
            )

    def process(self, paths: Sequence[Path], job: Job, approve: Approver | None = None) -> Outcome:
        """Plan, have a large cost confirmed, propose and commit."""

        def propose() -> Proposal:
            plan = self.plan(paths, job)
            if plan.estimate.is_large:
                for note in plan.notes:
                    job.report(Progress(note, notice=True))
                job.approve_cost(plan.estimate)
            return self.propose(plan, job)

        return self._projects.carry_out([*paths, *job.reach][0], propose, job, approve)

    def revise(self, proposal: MultiFileProposal, numbers: Collection[int], remark: str, job: Job) -> Proposal:
        settings, transcript = self._projects.settings(proposal.path, job), proposal.transcript or Transcript()
        conversation = Conversation(proposal, transcript, self._projects.model(settings), settings, job)
        route.gather_material(conversation, self._projects.texts)
        route.add_remark(conversation, proposal, numbers, remark)
        return across_pages.ask_model_about_pages(
            conversation, self._projects.link_index(proposal.path), Relevance(again=proposal.shown)
        )

    def prompt(self, paths: Sequence[Path], job: Job) -> tuple[str | None, Outcome]:
        """As `Workspace.prompt`."""
        settings = self._projects.settings([*paths, *job.reach][0], job)
        blank = blank_for(paths, job, self._projects.texts, settings.scope)
        if not blank.tasks:
            return None, blank.outcome()
        conversation = Conversation(blank, Transcript(), None, settings, job)
        route.gather_material(conversation, self._projects.texts)
        is_for_all = job.all_files or (blank.path.is_dir() and is_about_all(job.instruction or ""))
        relevance = Relevance("" if is_for_all else None)
        text = across_pages.about_pages(conversation, self._projects.link_index(blank.path), relevance).chat_prompt()
        proposal = conversation.blank.copy_with(
            kind="prompt", suggest=settings.suggest, transcript=conversation.transcript
        )
        return text, self._projects.committer(blank.path, job).record(proposal, proposal.outcome(), save=False)

    def apply(
        self,
        paths: Sequence[Path],
        reply: str,
        job: Job,
        reply_file: Path | None = None,
        approve: Approver | None = None,
    ) -> Outcome:
        """As `Workspace.apply`."""
        first = [*paths, *job.reach][0]

        def propose() -> Proposal:
            history = self._projects.history(first)
            history.recover()
            return saved.propose_reply_with(history, paths, reply, job, reply_file)

        return self._projects.carry_out(first, propose, job, approve)

    def move(self, path: Path, heading: str, place: moving.Place, job: Job) -> Outcome:
        """An agent's move of a section or, with no `heading`, of the page. Like a reply, it follows the settings."""

        def propose() -> Proposal:
            texts, settings = self._projects.texts, self._projects.settings(path, job)
            if heading:
                proposal = moving.propose_section_move(path, heading, place, job, texts)
            else:
                proposal = moving.propose_page_move(path, place.file, job, texts)
            return proposal.copy_with(suggest=settings.suggest, strict=settings.strict)

        return self._projects.carry_out(path, propose, job)

    def ask(self, question: str, paths: Sequence[Path], job: Job) -> Answer:
        """An answer from these files and folders, with its citations checked. Nothing is changed or logged."""
        settings = self._projects.settings(paths[0], job)
        return answer_question(question, paths, job, self._projects.model(settings), settings, self._projects.texts)

    def _about_pages(self, paths: Sequence[Path], job: Job, transcript: Transcript) -> Conversation[MultiFileProposal]:
        settings = self._projects.settings([*paths, *job.reach][0], job)
        blank = blank_for(paths, job, self._projects.texts, settings.scope)
        return Conversation(blank, transcript, self._projects.model(settings) if blank.tasks else None, settings, job)
