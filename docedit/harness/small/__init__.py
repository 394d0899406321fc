"""The harness for models too weak to write JSON changes. The model reads each task; the program keeps the rest safe."""

import json
from collections.abc import Sequence
from typing import Any

from docedit.harness.extract import BadReply
from docedit.harness.reply import decode_reply
from docedit.harness.small.assignment import Assignment, Declined, Operation, Result, Unclear
from docedit.harness.small.free_text import answer, write
from docedit.harness.small.intent import Intent
from docedit.harness.small.proofread import proofread
from docedit.harness.small.reorder import move, sort
from docedit.harness.small.rewrite import remove, rewrite
from docedit.harness.small.substitute import given, rename
from docedit.markdown.document import Document
from docedit.merger.merge import merge
from docedit.merger.rules import Rules

_CONTEXT_UNUSED = " This did not use the context files."


def small_reply(assignments: Sequence[Assignment]) -> str:
    """For the tasks of one document, as a capable model would write it. Whatever `ask` raises passes through.

    A task that fails a check is declined, and the others go ahead.
    """
    rules = Rules(frozenset(assignment.task.number for assignment in assignments))
    summary, changes, statuses = list[str](), list[Operation](), []
    for assignment in assignments:
        status: dict[str, Any] = {"status": "done", "marker": assignment.task.number}
        try:
            result = _carry_out(assignment)
            if own := [operation | {"marker": assignment.task.number} for operation in result.operations]:
                _check_merges(assignment.document, rules, changes, own)
                changes += own
                is_unread = assignment.context and not result.read_context
                summary.append(result.message + (_CONTEXT_UNUSED if is_unread else ""))
            else:
                status |= {"status": "answered", "reply": result.message}
        except Declined as reason:
            status |= {"status": "declined", "reply": str(reason)}
        except Unclear as question:
            status |= {"status": "asked", "questions": [str(question)]}
        statuses.append(status)
    return json.dumps({"summary": summary, "changes": changes, "markers": statuses}, ensure_ascii=False)


def _carry_out(assignment: Assignment) -> Result:
    if not assignment.instruction.strip():
        raise Declined("The marker holds no instruction. Write one into it.")
    intent = Intent(assignment)
    if intent.action == "answer":
        return answer(assignment)
    # An instruction for a whole folder may meet an empty page.
    is_blank = not assignment.text.strip() and (assignment.task.marker or intent.action in ("add", "unclear"))
    if is_blank or (intent.action == "write" and not assignment.inline):
        return write(assignment)
    is_local = intent.extent != "everywhere" and assignment.position is not None
    if intent.action == "change" and not is_local:
        return rename(assignment, intent)
    if intent.action in ("change", "proofread", "style", "unclear") and (result := given(assignment, intent, is_local)):
        return result
    match intent.action:
        case "unclear":
            raise Unclear("What should change here?")
        case "several":
            raise Declined("A small model does one thing per marker. Split the instruction.")
        case "proofread":
            return proofread(assignment, intent)
        case "sort":
            return sort(assignment, intent)
        case "move":
            return move(assignment, intent)
        case "remove":
            return remove(assignment, intent)
    return rewrite(assignment, intent)


def _check_merges(document: Document, rules: Rules, earlier: list[Operation], own: list[Operation]) -> None:
    """A small model cannot act on the merger's errors, and one bad change would make the whole reply fail."""
    for operations in (own, earlier + own) if earlier else (own,):
        try:
            merged = merge(document, decode_reply(json.dumps({"changes": operations})).operations, rules)
        except BadReply as error:
            raise Declined(f"The edit cannot be written: {error}.") from None
        if not merged.accepted and operations is own:
            raise Declined(f"The edit cannot be written: {merged.problems[0].message.removesuffix('.')}.")
        if not merged.accepted:
            raise Declined("Another marker changes the same text. Run again to carry this one out.")
