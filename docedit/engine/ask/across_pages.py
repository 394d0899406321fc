"""Gets a proposal for several files from the model."""

from functools import partial

from docedit.engine.ask.loop import Conversation
from docedit.engine.ask.pages import Pages
from docedit.engine.ask.relevance import Relevance
from docedit.engine.ask.route import ask_small_model, proposal_from
from docedit.engine.ask.several_files import PagesConversation
from docedit.engine.multifile.proposal import MultiFileProposal
from docedit.engine.proposal import Proposal
from docedit.errors import UsageError
from docedit.harness.reply import Reply, Verdict
from docedit.merger.operations import Operation
from docedit.models.base import Model
from docedit.project.git import changed_since
from docedit.project.index import LinkIndex


def ask_model_about_pages(
    conversation: Conversation[MultiFileProposal], index: LinkIndex, relevance: Relevance
) -> Proposal:
    def get_reply(model: Model) -> MultiFileProposal:
        if model.small:
            return _ask_small_model_in_turn(conversation)
        return about_pages(conversation, index, relevance).ask()

    return proposal_from(conversation, get_reply)


def pages_to_send(conversation: Conversation[MultiFileProposal]) -> Pages:
    blank, job = conversation.blank, conversation.job
    paths = {name: blank.reach.project / name for name in blank.reach.pages}
    if job.since:
        changed = set(changed_since(job.since, paths.values()))
        paths = {name: path for name, path in paths.items() if path in changed}
    homes = {file.rules.name: file.path for file in blank.files[: blank.homes] if not file.path.is_dir()}
    return Pages(paths | homes, blank.texts, job.in_code)


def about_pages(
    conversation: Conversation[MultiFileProposal], index: LinkIndex, relevance: Relevance
) -> PagesConversation:
    return PagesConversation(conversation, pages_to_send(conversation), index, relevance)


def _ask_small_model_in_turn(conversation: Conversation[MultiFileProposal]) -> MultiFileProposal:
    """It edits each file that has tasks, and no other. Links still follow in all that is within reach."""
    blank, transcript = conversation.blank, conversation.transcript
    if blank.path.is_dir() and blank.files[0].tasks:
        raise UsageError(
            "A small model edits one file at a time. Name the file, leave out --with, or name a stronger --model."
        )
    operations, verdicts = list[Operation](), list[Verdict]()
    for index, file in enumerate(blank.files[: blank.homes]):
        if not file.tasks:
            continue
        own = Conversation(file, transcript, conversation.model, conversation.settings, conversation.job)
        own.context = conversation.context
        reply, overall = ask_small_model(own).reply, partial(blank.numbering.overall, index)
        for change in reply.operations:
            marker = change.marker and overall(change.marker)
            operations.append(change.copy_with(number=len(operations) + 1, file=file.rules.name, marker=marker))
        verdicts += [verdict.model_copy(update={"marker": overall(verdict.marker)}) for verdict in reply.markers]
    transcript.notes.append("A small model reads and edits only the file that a task stands in.")
    return blank.with_reply(Reply().copy_with(operations=tuple(operations), markers=tuple(verdicts)))
