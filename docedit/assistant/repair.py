"""Sends an edit's warnings back to the model once, with only the passages at fault. A repair never harms the edit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from docedit.assistant.conversation import Conversation
from docedit.assistant.reading import read_again, rewrites_among
from docedit.checks.diagnostic import LOSS_KINDS, Diagnostic
from docedit.checks.losses.edited import EditedPassage
from docedit.conventions.wording import wording_of
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply, encode_reply, join_replies
from docedit.merger.operations import Operation
from docedit.project.folder import find_project
from docedit.proposals.breaches import breaches_of
from docedit.proposals.changes import ChangeGroup
from docedit.proposals.file import FileProposal
from docedit.proposals.losses import losses_of, passages_of
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import Span

# In characters: the blank line that a change takes or brings with a whole block.
_BLANK_LINE = 2


class _Fault(NamedTuple):
    file: FileProposal
    passage: EditedPassage
    warnings: list[Diagnostic]


def with_repairs(proposal: Proposal, conversation: Conversation) -> Proposal:
    """First of what the checks find, and then, in a rewrite, of what a second reading finds in the result."""
    if proposal.refused:
        return proposal
    proposal = proposal.copy_with(transcript=conversation.transcript, findings=None)
    with conversation.keeping([proposal]):
        proposal = _repaired(proposal, conversation, _warnings(proposal, conversation))
        passages = [passage for _, passage in passages_of(proposal)] if conversation.settings.second_reading else []
        has_context = bool(conversation.context or conversation.source)
        if not (rewrites := list(rewrites_among(passages, proposal.citable, has_context))):
            return proposal
        told = _warnings(proposal, conversation)
        proposal = proposal.copy_with(findings=read_again(rewrites, conversation, conversation.settings.budget))
        return _repaired(proposal, conversation, [one for one in _warnings(proposal, conversation) if one not in told])


def _warnings(proposal: Proposal, conversation: Conversation) -> list[Diagnostic]:
    """All that may go back, of any check. Those that are not certain cost no call by themselves.

    Each names its `changes`. Within those, a loss is placed by its `span`, and any other by its `subject`, if the new
    text holds that.
    """
    breaches = breaches_of(proposal, wording_of(find_project(proposal.path), conversation.settings))
    return [*losses_of(proposal), *(breach for breach in breaches if breach.subject)]


def _repaired(proposal: Proposal, conversation: Conversation, warnings: Sequence[Diagnostic]) -> Proposal:
    """The proposal as it was, unless the model's corrections merge and draw no more warnings."""
    if not any(warning.is_certain for warning in warnings) or not (faults := _faults(proposal, warnings)):
        return proposal
    from docedit.harness.short_calls import Correction, decode_list, repair_request

    notes = conversation.transcript.notes
    request = repair_request([fault.passage for fault in faults], [fault.warnings for fault in faults])
    try:
        text = conversation.complete(request, is_repair=True).text
        if (corrections := decode_list(text, "passages", Correction)) is not None:
            reply = _with_corrections(proposal.reply, faults, {one.number: one.text for one in corrections})
            reasons = [correction.reason for correction in corrections if not correction.text]
        else:
            reply = _with_resent(proposal.reply, warnings, resent := decode_reply(text))
            reasons = [verdict.reply for verdict in resent.markers if verdict.status == "done"]
    except (DoceditError, BadReply) as error:
        notes.append(f"The model could not be asked about the warnings: {error}")
        return proposal
    notes += (f"Asked about the warnings, the model says: {reason}" for reason in reasons if reason)
    draft = proposal.with_reply(reply)
    # Giving a task up, with a reason, loses nothing either.
    gives_up = any(verdict.status in ("declined", "asked") for verdict in reply.markers)
    is_sound = not draft.refused and (draft.changes or gives_up)
    if is_sound and len(_warnings(draft, conversation)) <= len(_warnings(proposal, conversation)):
        return draft
    return proposal


def _faults(proposal: Proposal, warnings: Sequence[Diagnostic]) -> list[_Fault]:
    found = []
    for file, passage in passages_of(proposal):
        is_whole_file = not file.groups
        numbers = {number for group in _groups(file, passage) for number in group.numbers}
        own = [
            warning
            for warning in warnings
            if (warning.file or proposal.files[0].name) == file.name
            and (is_whole_file or not numbers.isdisjoint(warning.changes))
            and _is_in(warning, passage)
        ]
        if own:
            found.append(_Fault(file, passage, own))
    return found


def _is_in(warning: Diagnostic, passage: EditedPassage) -> bool:
    if warning.kind in LOSS_KINDS:
        return passage.span.start <= warning.span.start <= passage.span.end + _BLANK_LINE
    return " ".join(warning.subject.casefold().split()) in " ".join(passage.new.casefold().split())


def _around(passage: EditedPassage) -> Span:
    return Span(passage.span.start - _BLANK_LINE, passage.span.end + _BLANK_LINE)


def _groups(file: FileProposal, passage: EditedPassage) -> list[ChangeGroup]:
    """Those that have a part in the passage."""
    span = passage.span if passage.old else _around(passage)
    return [group for group in file.groups if group.edits.indexes_near(span)]


def _with_corrections(reply: Reply, faults: Sequence[_Fault], texts: Mapping[int, str]) -> Reply:
    operations = list(reply.operations)
    for number, (file, passage, _) in enumerate(faults, 1):
        operations = _corrected(operations, file, passage, texts.get(number) or passage.new)
    # Decoding checks and numbers the changes, as it does those of any reply.
    checked = decode_reply(encode_reply(Reply(operations=tuple(operations))), limited=False)
    return reply.copy_with(operations=checked.operations)


def _corrected(operations: list[Operation], file: FileProposal, passage: EditedPassage, text: str) -> list[Operation]:
    """With `text` in the passage's place: inside the change that wrote all of it, or instead of those inside it."""
    groups = _groups(file, passage)
    numbers = {number for group in groups for number in group.numbers} or set(file.edit.reverts)
    own = [operation for operation in operations if operation.number in numbers]
    if not own or text == passage.new:
        return operations
    if passage.new and (writer := next((one for one in own if one.content.count(passage.new) == 1), None)):
        corrected = writer.copy_with(content=writer.content.replace(passage.new, text))
        return [corrected if operation is writer else operation for operation in operations]
    if not passage.old or not all(_around(passage).holds(edit.span) for one in groups for edit in one.edits.edits):
        return operations
    whole = own[0].copy_with(op="replace", find=passage.old, until="", content=text)
    return [whole if operation is own[0] else operation for operation in operations if operation not in own[1:]]


def _with_resent(reply: Reply, warnings: Sequence[Diagnostic], resent: Reply) -> Reply:
    """An ordinary reply is accepted here too. Its changes take the place of those at fault."""
    if not resent.operations and not resent.markers:
        raise BadReply("its reply holds no passages")
    faulty = {number for warning in warnings for number in warning.changes}
    new = {operation.unnumbered(): operation for operation in resent.operations}
    kept = tuple(one for one in reply.operations if new.pop(one.unnumbered(), None) or one.number not in faulty)
    return join_replies([reply.copy_with(operations=kept), resent.copy_with(operations=(*new.values(),), remember=())])
