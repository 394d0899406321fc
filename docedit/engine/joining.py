"""Makes one reply of several, so that they land, and are undone, as one edit."""

from collections.abc import Sequence
from dataclasses import replace

from docedit.engine.run import Proposal, Run
from docedit.harness.reply import Reply, Verdict, encode_reply
from docedit.merger.operations import Operation


def joined(replies: Sequence[Reply]) -> Reply:
    """A later status of a task replaces an earlier one."""
    operations: list[Operation] = []
    at_marker: dict[int | None, int] = {}
    for reply in replies:
        for operation in reply.operations:
            if operation.op == "insert_at_marker" and operation.marker in at_marker:
                first = operations[at_marker[operation.marker]]
                content = first.content.rstrip("\n") + "\n\n" + operation.content.lstrip("\n")
                operations[first.number - 1] = replace(first, content=content)
                continue
            if operation.op == "insert_at_marker":
                at_marker[operation.marker] = len(operations)
            operations.append(replace(operation, number=len(operations) + 1))
    return Reply(
        tuple(operations),
        tuple(dict.fromkeys(line for reply in replies for line in reply.summary)),
        {number: verdict for reply in replies for number, verdict in reply.verdicts.items()},
        remember=tuple(proposal for reply in replies for proposal in reply.remember),
    )


def united(run: Run, proposals: Sequence[Proposal]) -> Proposal:
    """One unreadable reply fails them all; a refused change stays in, so that the whole is refused for it."""
    unreadable = (one for one in proposals if not one.merged.accepted and not one.reply.operations)
    reply = joined([_named(proposal) for proposal in proposals])
    return next(unreadable, None) or run.consider(encode_reply(reply), reply)


def salvaged(run: Run) -> Proposal | None:
    """The finished parts of a run that failed, as a reply that leaves every marker in place."""
    reply = joined([_named(proposal) for proposal in run.finished if proposal.merged.accepted])
    if not reply.operations:
        return None
    run.notes.append("The saved reply holds only the parts that were finished.")
    reply = replace(reply, verdicts={task.number: Verdict("declined", reply="It is unfinished.") for task in run.tasks})
    return run.consider(encode_reply(reply), reply)


def _named(proposal: Proposal) -> Reply:
    """Each change names its task, since what implied it in one request no longer does among several."""
    tasks = {landed.operation.number: min(landed.tasks) for landed in proposal.merged.applied if landed.tasks}
    operations = (replace(one, marker=one.marker or tasks.get(one.number)) for one in proposal.reply.operations)
    return replace(proposal.reply, operations=tuple(operations))


def for_tasks(reply: Reply, numbers: Sequence[int]) -> Reply:
    """Confine a reply to the tasks of its own request."""
    only = numbers[0] if len(numbers) == 1 else None
    operations = tuple(replace(one, marker=one.marker if one.marker in numbers else only) for one in reply.operations)
    verdicts = {number: verdict for number, verdict in reply.verdicts.items() if number in numbers}
    return replace(reply, operations=operations, verdicts=verdicts)
