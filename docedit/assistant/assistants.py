"""The interface that the engine asks for a proposal, whichever harness suits the model."""

from collections.abc import Collection

from docedit.assistant.capable import ask_capable_model
from docedit.assistant.conversation import Conversation
from docedit.assistant.material import Material, estimate_of
from docedit.assistant.relevance import Relevance, find_relevance, is_about_all
from docedit.assistant.repair import with_repairs
from docedit.errors import DoceditError, UsageError
from docedit.job import Cancelled, Estimate
from docedit.proposals.outcome import CANCELLED
from docedit.proposals.proposal import Proposal


class Assistant:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        conversation.gather()

    def plan(self, may_search: bool) -> tuple[Relevance, Estimate]:
        """Which pages the run concerns, and what sending those will cost. A search takes one call."""
        conversation, job, tasks = self.conversation, self.conversation.job, self.conversation.tasks
        if conversation.is_small:
            return Relevance(), Estimate(0, 0)
        relevance = Relevance(is_everything=job.all_files)
        if may_search and job.instruction:
            budget = conversation.settings.budget
            relevance = find_relevance(conversation, job.instruction, conversation.context, conversation.pages, budget)
        material = Material(conversation, relevance)
        return relevance, estimate_of(material.batches(material.chosen(tasks), tasks))

    def propose(self, relevance: Relevance) -> Proposal:
        """If a call fails, the proposal's `error` says why, and it holds whatever was finished."""
        conversation, job = self.conversation, self.conversation.job
        try:
            if conversation.is_small:
                from docedit.assistant.small import ask_small_model

                proposal = ask_small_model(conversation)
            else:
                proposal = with_repairs(ask_capable_model(Material(conversation, relevance)), conversation)
            proposal = proposal.with_leniency(job.force, job.partial)
        except UsageError:
            raise
        except DoceditError as error:
            return conversation.salvage().copy_with(error=str(error))
        except Cancelled:
            return conversation.salvage().copy_with(error=CANCELLED)
        needs_review = conversation.is_small and bool(proposal.changes)
        return proposal.copy_with(kind="process", needs_review=needs_review, transcript=conversation.transcript)

    def revise(self, proposal: Proposal, numbers: Collection[int], remark: str) -> Proposal:
        """The model answers all the tasks afresh."""
        self.conversation.add_remark(proposal, numbers, remark)
        return self.propose(Relevance(again=proposal.shown))

    def chat_prompt(self) -> str:
        conversation, words = self.conversation, self.conversation.job.instruction or ""
        is_broad = conversation.empty.path.is_dir() and is_about_all(words) and not conversation.pages.named_in(words)
        material = Material(conversation, Relevance(is_everything=conversation.job.all_files or is_broad))
        view, briefing, source = material.for_chat()
        conversation.showing(view, material.site_map, source)
        return briefing.request().as_text()
