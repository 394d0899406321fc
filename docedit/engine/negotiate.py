"""Asks for a reply, and for repairs until it merges."""

from collections.abc import Callable

from docedit.engine.run import Proposal, Run, addressed
from docedit.harness.briefing import continued, repair_note
from docedit.harness.reply import Reply
from docedit.harness.request import Request
from docedit.harness.task import Task
from docedit.merger.problems import Problem
from docedit.models.base import ModelError

MOST_REPAIRS = 2


def negotiate(
    run: Run, request: Request, tasks: list[Task], prepare: Callable[[Reply], Reply] = lambda reply: reply
) -> Proposal:
    """The first proposal that merges; else the last one with changes in it, refused."""
    fallback: Proposal | None = None
    for _ in range(1 + MOST_REPAIRS):
        try:
            text = run.ask(request, repairing=fallback is not None)
        except ModelError as error:
            if fallback is None:
                raise
            run.notes.append(f"A repair round failed: {error}")
            break
        proposal = _judge(run, text, tasks, prepare, repairing=fallback is not None)
        if proposal.merged.accepted:
            return proposal
        if fallback is None or proposal.reply.operations or not fallback.reply.operations:
            fallback = proposal
        request = continued(request, text, repair_note(proposal.merged.problems))
    assert fallback
    return fallback


def _judge(run: Run, text: str, tasks: list[Task], prepare: Callable[[Reply], Reply], repairing: bool) -> Proposal:
    reply = run.decode(text)
    if isinstance(reply, Proposal):
        return reply
    if repairing and reply.general and reply.general.status == "answered" and not reply.operations:
        # An apology is no answer to the author, and must not hide that the edit failed.
        run.notes.append(f"Asked for a repair, the model said: {reply.general.reply}")
        return run.refuse(text, Problem("bad reply", "the reply is prose, not the corrected changes"))
    return run.consider(text, prepare(addressed(reply, tasks)))
