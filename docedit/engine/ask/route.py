"""Gets a proposal from the model, by the route that suits the model and the document."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import groupby

from docedit.checks.losses import citable
from docedit.engine import memory
from docedit.engine.ask import context
from docedit.engine.ask.loop import Blank, Conversation, ask
from docedit.engine.file_proposal import FileProposal
from docedit.engine.job import Cancelled
from docedit.engine.outcome import CANCELLED
from docedit.engine.proposal import Proposal, Transcript
from docedit.errors import DoceditError, UsageError
from docedit.harness.briefing import Briefing, label
from docedit.harness.reply import Reply, encode_reply
from docedit.harness.request import Request, estimate_tokens, prompt
from docedit.harness.task import ContextFile
from docedit.history.edits import Texts
from docedit.models.base import Completion, CutOffError, Model, Progress
from docedit.project.folder import find_project, project_name

_LEAST_BUDGET = 200
_SMALL_MODEL_NOTICE = (
    "This small model suits small edits, and it errs often. "
    "For a stronger one, use --model, as in --model anthropic:claude-sonnet-5-6 or --model ollama:qwen3:8b."
)


def gather_material(conversation: Conversation[Blank], texts: Texts) -> None:
    """Read the files and the memories that go to the model beside the document."""
    blank, tasks = conversation.blank, conversation.blank.tasks
    path = blank.path
    project, settings = find_project(path), conversation.settings
    transcript: Transcript = conversation.transcript
    files: dict[str, ContextFile] = {}
    # A reference is looked for beside the file that its task stands in.
    for home, own in groupby(tasks, lambda task: project / task.file if task.file else path):
        found = context.gather(project, home, settings.context, list(own), texts, transcript.notes, conversation.job)
        files |= {file.name: file for file in found}
    conversation.context = list(files.values())
    small = bool(conversation.model and conversation.model.small)
    recalled: memory.Recall = memory.recall(project, path, [task.authors_words for task in tasks], settings, small)
    transcript.sent = [file.name for file in conversation.context]
    transcript.memories = recalled.memories
    transcript.notes += recalled.notes
    sources = [
        *(file.text for file in conversation.context),
        *recalled.memories.values(),
        *transcript.remarks,
    ]
    conversation.blank = blank.citing(citable("\n".join(sources)))
    for document in blank.documents if settings.suggest else ():
        document.check_suggestions()


def ask_model(conversation: Conversation[FileProposal]) -> Proposal:
    def get_reply(model: Model) -> FileProposal:
        return ask_small_model(conversation) if model.small else _ask_capable_model(conversation, model)

    return proposal_from(conversation, get_reply)


def proposal_from(conversation: Conversation[Blank], get_reply: Callable[[Model], Blank]) -> Proposal:
    model, job = conversation.model, conversation.job
    assert model
    conversation.transcript.model = model.name
    try:
        draft = get_reply(model)
    except UsageError:
        raise
    except DoceditError as error:
        return conversation.salvage().copy_with(error=str(error))
    except Cancelled:
        return conversation.salvage().copy_with(error=CANCELLED)
    return conversation.proposal(draft.with_rules(force=job.force, partial=job.partial))


def add_remark(conversation: Conversation[Blank], proposal: Proposal, numbers: Collection[int], remark: str) -> None:
    """Add what the author says of some changes to the tasks that those served, for the model to be asked again."""
    transcript = conversation.transcript
    changes = encode_reply(Reply(operations=tuple(op for op in proposal.reply.operations if op.number in numbers)))
    small = conversation.model and conversation.model.small
    addition = remark if small else prompt("remark.md").format(change=changes, remark=remark)
    served = {marker for change in proposal.changes if change.number in numbers for marker in change.markers}
    for number in served or {task.number for task in conversation.tasks}:
        transcript.additions[number] = f"{transcript.additions.get(number, '')}\n{addition}"
    transcript.remarks.append(remark)


def chat_prompt(conversation: Conversation[FileProposal]) -> str:
    """The request as one text, for a chat window."""
    briefing, budget = _briefing(conversation), conversation.settings.budget
    if estimate_tokens(briefing.document.text) > budget:
        from docedit.engine.ask import long_documents

        briefing = long_documents.with_excerpt(conversation, briefing, budget, []).guided(prompt("excerpt-once.md"))
        conversation.transcript.notes.append(
            "The document is over the budget, so the prompt holds only an excerpt. For an instruction about all of it, "
            "raise --budget or use `docedit process`."
        )
    return briefing.request().as_text()


def _briefing(conversation: Conversation[FileProposal]) -> Briefing:
    file, memories = conversation.blank, conversation.transcript.memories
    name = project_name(file.path, find_project(file.path))
    briefing = Briefing(file.document, name, tasks=conversation.tasks, context=conversation.context, memories=memories)
    briefing = briefing.about_suggestions([file.document], conversation.settings.suggest)
    return briefing if file.rules.scope is None or file.rules.selection else briefing.guided(label("scope"))


def _ask_capable_model(conversation: Conversation[FileProposal], model: Model) -> FileProposal:
    briefing = memory.inviting_proposals(_briefing(conversation), conversation.settings)
    budget = conversation.settings.budget
    # A known window must also hold the rest of the request, and a reply.
    if window := model.window(conversation.job.report):
        room = window * 3 // 4 - estimate_tokens(replace(briefing, parts=()).request().as_text())
        if room < _LEAST_BUDGET:
            raise DoceditError(
                f"The model's window of {window:,} tokens leaves no room for the document beside the instructions and "
                "context files. Send less context, or name a model with a larger window."
            )
        budget = min(budget, room)
    budget = max(budget, _LEAST_BUDGET)
    fits = estimate_tokens(briefing.document.text) <= budget
    if fits and not conversation.job.terms:
        return ask(conversation, briefing)
    from docedit.engine.ask import long_documents

    found = long_documents.passages_found(briefing.document, conversation.job.terms, budget)
    if fits and not found:
        return ask(conversation, briefing)
    return long_documents.ask_in_parts(conversation, briefing, budget, found)


def ask_small_model(conversation: Conversation[FileProposal]) -> FileProposal:
    from docedit.harness.small import small_reply
    from docedit.harness.small.assignment import Declined

    transcript, sent = conversation.transcript, list[str]()

    def call(request: Request) -> Completion:
        sent.extend(message.text for message in request.messages[-2:])
        try:
            return conversation.complete(request)
        except CutOffError:
            raise Declined("The small model's answer ran into its output limit.") from None

    conversation.job.report(Progress(_SMALL_MODEL_NOTICE, notice=True))
    document, notes = conversation.blank.document, transcript.memories
    text = small_reply(document, conversation.tasks, conversation.context, call, list(notes.values()))
    # Some jobs need no model, or no notes, and the outcome names only what was read.
    transcript.memories = {id: note for id, note in notes.items() if any(note in message for message in sent)}
    transcript.replies.append(text)
    return conversation.blank.with_text(text)
