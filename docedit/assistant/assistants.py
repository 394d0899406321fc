"""The interface that the engine asks for a proposal, whichever harness suits the model."""

from collections.abc import Collection
from functools import partial

from docedit.assistant.capable import CapableHarness
from docedit.assistant.conversation import Conversation
from docedit.assistant.relevance import Relevance, find_relevance
from docedit.assistant.repair import with_repairs
from docedit.errors import DoceditError, UsageError
from docedit.harness.reply import Reply, decode_reply, join_replies
from docedit.harness.request import Request, prompt
from docedit.harness.search import is_about_all
from docedit.job import Cancelled, Estimate
from docedit.models.base import Completion, CutOffError, Progress
from docedit.proposals.outcome import CANCELLED
from docedit.proposals.proposal import Proposal

_SMALL_MODEL_NOTICE = (
    "This small model suits small edits, and it errs often. "
    "For a stronger one, use --model, as in --model anthropic:claude-sonnet-5-6 or --model ollama:qwen3:8b."
)


def assistant_for(conversation: Conversation) -> "Assistant":
    return SmallAssistant(conversation) if conversation.model and conversation.model.small else Assistant(conversation)


class Assistant:
    """For a capable model, or a chat window."""

    _is_small = False

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        conversation.gather(self._is_small)

    def plan(self, may_search: bool) -> tuple[Relevance, Estimate]:
        """Which pages the run concerns, and what sending those will cost. A search takes one call."""
        conversation, job = self.conversation, self.conversation.job
        relevance = Relevance(is_everything=job.all_files)
        if may_search and job.instruction:
            budget = conversation.settings.budget
            relevance = find_relevance(conversation, job.instruction, conversation.context, conversation.pages, budget)
        return relevance, CapableHarness(conversation, relevance).estimate()

    def propose(self, relevance: Relevance) -> Proposal:
        """If a call fails, the proposal's `error` says why, and it holds whatever was finished."""
        conversation, job = self.conversation, self.conversation.job
        assert conversation.model
        conversation.transcript.model = conversation.model.name
        try:
            proposal = self._get_reply(relevance).with_leniency(job.force, job.partial)
        except UsageError:
            raise
        except DoceditError as error:
            return conversation.salvage().copy_with(error=str(error))
        except Cancelled:
            return conversation.salvage().copy_with(error=CANCELLED)
        needs_review = self._is_small and bool(proposal.changes)
        return proposal.copy_with(kind="process", needs_review=needs_review, transcript=conversation.transcript)

    def revise(self, proposal: Proposal, numbers: Collection[int], remark: str) -> Proposal:
        """The model answers all the tasks afresh."""
        self.conversation.add_remark(proposal, numbers, remark, "{remark}" if self._is_small else prompt("remark.md"))
        return self.propose(Relevance(again=proposal.shown))

    def chat_prompt(self) -> str:
        conversation, job = self.conversation, self.conversation.job
        words = job.instruction or ""
        is_broad = conversation.empty.path.is_dir() and is_about_all(words) and not conversation.pages.named_in(words)
        is_for_all = job.all_files or is_broad
        return CapableHarness(conversation, Relevance(is_everything=is_for_all)).chat_prompt()

    def _get_reply(self, relevance: Relevance) -> Proposal:
        return with_repairs(CapableHarness(self.conversation, relevance).ask(), self.conversation)


class SmallAssistant(Assistant):
    """It edits each file that has tasks, and no other. Links still follow in all that is within reach."""

    _is_small = True

    def plan(self, may_search: bool) -> tuple[Relevance, Estimate]:
        return Relevance(), Estimate(0, 0)

    def _get_reply(self, relevance: Relevance) -> Proposal:
        from docedit.assistant.vocabulary import vocabulary_for
        from docedit.harness.small import small_reply
        from docedit.harness.small.assignment import Declined

        conversation, empty, transcript = self.conversation, self.conversation.empty, self.conversation.transcript
        if empty.path.is_dir() and empty.files[0].tasks:
            raise UsageError(
                "A small model edits one file at a time. Name the file, leave out --with, or name a stronger --model."
            )
        sent, replies, memories = list[str](), list[Reply](), transcript.memories

        def call(request: Request) -> Completion:
            sent.extend(message.text for message in request.messages[-2:])
            try:
                return conversation.complete(request)
            except CutOffError:
                raise Declined("The small model's answer ran into its output limit.") from None

        conversation.job.report(Progress(_SMALL_MODEL_NOTICE, notice=True))
        for name, file in conversation.task_files.items():
            if tasks := [task for task in conversation.tasks if task.file == name]:
                vocabulary = partial(vocabulary_for, conversation, file, tasks)
                remembered = list(memories.values())
                text, notes = small_reply(
                    file.document, tasks, conversation.context, call, remembered, vocabulary, self._report
                )
                transcript.notes += notes
                transcript.replies.append(text)
                reply = decode_reply(text, limited=False)
                named = (operation.copy_with(file=name if empty.reach else "") for operation in reply.operations)
                replies.append(reply.copy_with(operations=tuple(named)))
        # Some jobs need no model, or no notes, and the outcome names only what was read.
        transcript.memories = {id: note for id, note in memories.items() if any(note in message for message in sent)}
        if empty.reach:
            transcript.notes.append("A small model reads and edits only the file that a task stands in.")
        return empty.with_reply(join_replies(replies))

    def _report(self, done: int, total: int) -> None:
        # A run over a folder counts its files.
        if not self.conversation.job.run:
            self.conversation.job.report(Progress("sentences", done, total, "steps", overall=True))
