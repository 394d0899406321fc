"""Gets a proposal from the model, by the route that suits the model and the document."""

from dataclasses import replace

from docedit.engine import memory, remembering
from docedit.engine.instalments import ask_whole
from docedit.engine.references import gather
from docedit.engine.run import Proposal, Run
from docedit.errors import DoceditError
from docedit.harness.briefing import Briefing, label
from docedit.harness.request import Request, estimate_tokens, prompt
from docedit.models.base import CutOffError

_LEAST_BUDGET = 200


def prepare(run: Run) -> None:
    """Read what goes to the model beside the document."""
    run.context = gather(run.project, run.path, run.settings.context, run.tasks, run.notes)
    remembering.recall_for(run)


def solve(run: Run) -> Proposal:
    assert run.model
    if run.model.small:
        proposal = _ask_small_model(run)
    else:
        briefing = memory.inviting_proposals(_briefing(run), run.settings)
        budget = _budget(run, briefing)
        if estimate_tokens(run.document.text) <= budget:
            proposal = ask_whole(run, briefing)
        else:
            from docedit.engine.long_documents import ask_in_parts

            proposal = ask_in_parts(run, briefing, budget)
    lenient = (run.job.force or run.job.partial) and proposal.reply.operations and not proposal.merged.accepted
    return run.consider(proposal.text, proposal.reply, lenient=True) if lenient else proposal


def chat_prompt(run: Run) -> str:
    """The request as one text, for a chat window."""
    briefing = _briefing(run)
    if estimate_tokens(run.document.text) > run.settings.budget:
        from docedit.engine.long_documents import excerpted

        briefing = excerpted(run, briefing, run.settings.budget, []).guided(prompt("excerpt-once.md"))
        run.notes.append(
            "The document is over the budget, so the prompt holds only an excerpt. For an instruction about all of it, "
            "raise --budget or use `docedit process`."
        )
    return briefing.request().as_text()


def _briefing(run: Run) -> Briefing:
    briefing = Briefing(run.document, run.path.name, run.tasks, run.context, run.memories)
    confined = run.settings.scope == "section" and any(task.marker for task in run.tasks)
    return briefing.guided(label("scope")) if confined else briefing


def _budget(run: Run, briefing: Briefing) -> int:
    """Tokens for the document. A known window must also hold the rest of the request, and a reply."""
    window = run.model.window() if run.model else None
    if window is None:
        return max(run.settings.budget, _LEAST_BUDGET)
    room = window * 3 // 4 - estimate_tokens(replace(briefing, parts=()).request().as_text())
    if room < _LEAST_BUDGET:
        raise DoceditError(
            f"The model's window of {window:,} tokens leaves no room for the document beside the instructions and "
            "context files. Send less context, or name a model with a larger window."
        )
    return max(min(run.settings.budget, room), _LEAST_BUDGET)


def _ask_small_model(run: Run) -> Proposal:
    from docedit.harness.small import small_reply
    from docedit.harness.small.job import Declined

    sent: list[str] = []

    def ask(request: Request) -> str:
        sent.append(request.messages[-1].text)
        try:
            return run.ask(request)
        except CutOffError:
            raise Declined("The small model's answer ran into its output limit.") from None

    text = small_reply(run.document, run.tasks, run.context, ask, [*run.memories.values()])
    # Some jobs need no model, or no notes, and the account names only what was read.
    run.memories = {id: note for id, note in run.memories.items() if any(note in message for message in sent)}
    run.replies.append(text)
    reply = run.decode(text)
    return reply if isinstance(reply, Proposal) else run.consider(text, reply)
