"""The harness for models too weak to write JSON changes. The model reads each task; the program keeps the rest safe."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from docedit.harness.extract import BadReply
from docedit.harness.reply import decode_reply
from docedit.harness.request import Request
from docedit.harness.small.assignment import Assignment, Declined, ModelReply, Operation, Result, Unclear
from docedit.harness.small.dictionary import Vocabulary
from docedit.harness.small.free_text import answer, write
from docedit.harness.small.intent import Intent
from docedit.harness.small.proofread import proofread
from docedit.harness.small.reorder import move, sort
from docedit.harness.small.rewrite import remove, rewrite
from docedit.harness.small.substitute import given, rename
from docedit.harness.task import ContextFile, Task
from docedit.markdown.document import Document
from docedit.merger.merge import merge
from docedit.merger.rules import Rules

_CONTEXT_UNUSED = " This did not use the context files."


def small_reply(
    document: Document,
    tasks: Sequence[Task],
    context: Sequence[ContextFile],
    ask: Callable[[Request], ModelReply],
    memories: Sequence[str],
    vocabulary: Callable[[], Vocabulary],
    on_progress: Callable[[int, int], None],
) -> tuple[str, list[str]]:
    """The reply, and notes for the report. Whatever `ask` raises passes through.

    A task that fails a check is declined, and the others go ahead.
    """
    notes: list[str] = []
    summary: list[str] = []
    changes: list[Operation] = []
    statuses: list[dict[str, Any]] = []
    for task in tasks:
        status: dict[str, Any] = {"status": "done", "marker": task.number}
        try:
            result = _carry_out(Assignment(document, task, context, ask, vocabulary, on_progress, notes, memories))
            own = [operation | {"marker": task.number} for operation in result.operations]
            _check_merges(document, tasks, changes, own)
        except Declined as reason:
            status |= {"status": "declined", "reply": str(reason)}
        except Unclear as question:
            status |= {"status": "asked", "questions": [str(question)]}
        else:
            if own:
                changes += own
                summary.append(result.message + (_CONTEXT_UNUSED if context and not result.read_context else ""))
            else:
                status |= {"status": "answered", "reply": result.message}
        statuses.append(status)
    return json.dumps({"summary": summary, "changes": changes, "markers": statuses}, ensure_ascii=False), notes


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


def _check_merges(document: Document, tasks: Sequence[Task], earlier: list[Operation], own: list[Operation]) -> None:
    """A small model cannot act on the merger's errors, and one bad change would make the whole reply fail."""
    if not own:
        return
    rules = Rules(frozenset(task.number for task in tasks))
    for operations in (own, earlier + own) if earlier else (own,):
        try:
            merged = merge(document, decode_reply(json.dumps({"changes": operations})).operations, rules)
        except BadReply as error:
            raise Declined(f"The edit cannot be written: {error}.") from None
        if not merged.accepted and operations is own:
            raise Declined(f"The edit cannot be written: {merged.problems[0].message.removesuffix('.')}.")
        if not merged.accepted:
            raise Declined("Another marker changes the same text. Run again to carry this one out.")
