"""Lets the author go through a proposal's changes before any is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from docedit.engine.run import Proposal, Run
from docedit.engine.solve import solve
from docedit.harness.reply import Reply, encode_reply
from docedit.harness.request import prompt
from docedit.merger.operations import FIELDS, Operation
from docedit.merger.result import AppliedChange
from docedit.models.base import ModelError
from docedit.text.source import with_line_feeds


@dataclass(frozen=True)
class Step:
    """Changes that stand or fall together, as the document's text without and with them."""

    position: int
    total: int
    changes: Sequence[AppliedChange]
    before: str
    after: str
    # The new text that the author may edit, if the step has exactly one.
    editable: str | None
    can_send_back: bool
    # Why the author's last edit of this step, or the model's answer to their remark, could not be used.
    trouble: str = ""


class Decision(NamedTuple):
    action: Literal["accept", "reject", "edit", "send back"]
    text: str = ""


Reviewer = Callable[[Step], Decision]


def review(run: Run, proposal: Proposal, reviewer: Reviewer) -> Proposal:
    """The proposal as the author left it. Decisions carry over to equal changes of a later round."""
    decided: dict[frozenset[Operation], bool] = {}
    trouble = ""
    while proposal.merged.accepted:
        groups = _groups(proposal)
        pending = [group for group in groups if _identity(group) not in decided]
        if not pending:
            return _without(run, proposal, [group for group in groups if not decided[_identity(group)]])
        group, text = pending[0], run.document.text
        position, after = groups.index(group) + 1, group[0].changes.apply(text)
        decision = reviewer(Step(position, len(groups), group, text, after, _editable(group), bool(run.model), trouble))
        trouble = ""
        if decision.action == "send back":
            try:
                revised = _sent_back(run, group, decision.text)
                trouble = _faults(revised)
            except ModelError as error:
                revised, trouble = proposal, str(error)
            proposal = proposal if trouble else revised
        elif decision.action == "edit":
            edited = _edited(run, proposal, group[0].operation, decision.text)
            trouble = _faults(edited)
            proposal = proposal if trouble else edited
        else:
            decided[_identity(group)] = decision.action == "accept"
    return proposal


def _faults(proposal: Proposal) -> str:
    return "" if proposal.merged.accepted else "\n".join(map(str, proposal.merged.problems))


def _groups(proposal: Proposal) -> list[list[AppliedChange]]:
    groups: dict[frozenset[int], list[AppliedChange]] = {}
    for landed in sorted(proposal.merged.applied, key=lambda landed: landed.line):
        groups.setdefault(landed.group, []).append(landed)
    return list(groups.values())


def _identity(group: list[AppliedChange]) -> frozenset[Operation]:
    return frozenset(replace(landed.operation, number=0) for landed in group)


def _editable(group: list[AppliedChange]) -> str | None:
    operation = group[0].operation
    if len(group) > 1:
        return None
    return (
        operation.content if "content" in FIELDS[operation.op] else operation.find if operation.op == "delete" else None
    )


def _edited(run: Run, proposal: Proposal, operation: Operation, text: str) -> Proposal:
    old = operation.content or operation.find
    text = with_line_feeds(text)
    # Editors add a final newline of their own.
    text = text if old.endswith("\n") else text.removesuffix("\n")
    new = replace(operation, op="replace" if operation.op == "delete" else operation.op, content=text)
    operations = tuple(new if one == operation else one for one in proposal.reply.operations)
    reply = replace(proposal.reply, operations=operations)
    return run.consider(encode_reply(reply), reply, lenient=True)


def _sent_back(run: Run, group: list[AppliedChange], remark: str) -> Proposal:
    change = encode_reply(Reply(tuple(landed.operation for landed in group)))
    addition = remark if run.model and run.model.small else prompt("remark.md").format(change=change, remark=remark)
    concerned = {number for landed in group for number in landed.tasks} or {task.number for task in run.tasks}
    run.remarks.append(remark)
    run.tasks = [
        replace(task, instruction=f"{task.instruction}\n{addition}") if task.number in concerned else task
        for task in run.tasks
    ]
    return solve(run)


def _without(run: Run, proposal: Proposal, groups: list[list[AppliedChange]]) -> Proposal:
    if not groups:
        return proposal
    tasks = frozenset(number for group in groups for landed in group for number in landed.tasks)
    dropped = [landed.operation for group in groups for landed in group]
    run.notes.append(f"You rejected change{'s' * (len(dropped) > 1)} {', '.join(str(one.number) for one in dropped)}.")
    return replace(leaving_out(run, proposal, dropped, tasks), rejected=tasks)


def leaving_out(run: Run, proposal: Proposal, dropped: Sequence[Operation], held: frozenset[int]) -> Proposal:
    """The proposal without some changes, or their repeats. The summary goes, since it would claim them."""
    gone = {replace(operation, number=0) for operation in dropped}
    kept = tuple(one for one in proposal.reply.operations if replace(one, number=0) not in gone)
    reply = replace(proposal.reply, operations=kept, summary=() if dropped else proposal.reply.summary)
    return run.consider(encode_reply(reply) if kept else proposal.text, reply, lenient=True, held=held)
