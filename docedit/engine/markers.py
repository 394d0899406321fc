"""A file's markers and their states, and the proposals that need no model: clean, answer and append."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.registry import UNCLOSED_MARKERS, diagnose
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit, Texts
from docedit.history.records import EditKind
from docedit.job import Job, Selection
from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER, Marker
from docedit.markdown.thread import Speaker, add_follow_up, fill_answer
from docedit.markdown.tidy import removal
from docedit.merger.merge import merge
from docedit.merger.operations import Operation
from docedit.merger.rules import Rules
from docedit.project.folder import find_project, project_name
from docedit.project.settings import Scope
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import MarkerOutcome
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import ChangeSet, Span
from docedit.text.source import with_line_feeds

MarkerState = Literal["ready", "empty", "waiting", "locked", "skipped"]

_WHY_NOT_SENT = {
    "empty": "It holds no instruction.",
    "waiting": "Write under its reply to go on, or delete it.",
    "locked": "It stands in locked text.",
    "skipped": "Edit it to have it run again.",
}


class SpokenTurn(BaseModel, frozen=True, defer_build=True):
    speaker: Speaker
    text: str


class MarkerInfo(BaseModel, frozen=True, defer_build=True):
    """A marker as the terminal, MCP and the page list it."""

    number: int
    line: int
    # Over the text with plain line feeds and no BOM.
    span: Span = Field(exclude=True)
    instruction: str
    # All that stands between its opener and its closer.
    body: str = Field(exclude=True)
    # Only a marker that is ready goes to the model.
    state: MarkerState
    waiting: bool
    locked: bool
    questions: tuple[str, ...]
    thread: tuple[SpokenTurn, ...]

    def outcome(self) -> MarkerOutcome:
        """What becomes of it if no reply deals with it."""
        return MarkerOutcome(
            number=self.number,
            line=self.line,
            instruction=self.instruction,
            status="not done" if self.state == "ready" else self.state,
            questions=self.questions,
            message="" if self.questions else _WHY_NOT_SENT.get(self.state, ""),
        )


class Inspection(NamedTuple):
    """What stands in one text of a file."""

    path: Path
    document: Document
    markers: list[MarkerInfo]
    # Markers that are never closed.
    diagnostics: list[Diagnostic]

    @property
    def questions(self) -> list[str]:
        return [question for marker in self.markers for question in marker.questions]

    @property
    def replied(self) -> list[MarkerInfo]:
        """The markers that end in the model's reply, and so await a follow-up."""
        return [marker for marker in self.markers if marker.waiting and not marker.questions and not marker.locked]

    @property
    def instructions(self) -> dict[int, str]:
        return {marker.number: marker.instruction for marker in self.markers}

    def check(self) -> None:
        if self.diagnostics:
            raise DoceditError("\n".join(diagnostic.message for diagnostic in self.diagnostics))


def may_have_markers(path: Path, texts: Texts) -> bool:
    try:
        return bool(OPENER.search(texts.read(path)))
    except DoceditError:
        return True  # So that the run reports it.


def inspect(path: Path, document: Document, job: Job) -> Inspection:
    diagnostics = diagnose(document, checks=[UNCLOSED_MARKERS])
    return Inspection(path, document, [_info(document, marker, job) for marker in document.markers], diagnostics)


def _info(document: Document, marker: Marker, job: Job) -> MarkerInfo:
    body, waiting, locked = marker.body.of(document.text), marker.thread.waiting, document.is_locked(marker)
    state: MarkerState = "ready"
    if not marker.instruction:
        state = "empty"
    elif waiting:
        state = "waiting"
    elif locked:
        state = "locked"
    elif body in job.skip or (job.selection and (job.instruction or not job.selection.span.overlaps(marker.span))):
        state = "skipped"
    return MarkerInfo(
        number=marker.number,
        line=marker.line,
        span=marker.span,
        instruction=marker.instruction,
        body=body,
        state=state,
        waiting=waiting,
        locked=locked,
        questions=tuple(question.text for question, _ in marker.thread.open_questions),
        thread=tuple(SpokenTurn(speaker=turn.speaker, text=turn.text) for turn in marker.thread.turns),
    )


def with_tasks(found: Inspection, instruction: str | None, scope: Scope) -> FileProposal:
    """The file's tasks and the rules for a reply, with no reply yet."""
    found.check()
    document = found.document
    markers = [marker.outcome() for marker in found.markers]
    if instruction:
        markers.append(MarkerOutcome(number=len(markers) + 1, line=None, instruction=instruction, status="not done"))
    tasks = frozenset(marker.number for marker in markers if marker.status == "not done")
    rules = Rules(tasks, name=project_name(found.path, find_project(found.path)))
    edit = FileEdit.of(found.path, document.source.raw)
    file = FileProposal(edit=edit, document=document, in_code=document.in_code, rules=rules, markers=tuple(markers))
    return with_scope(file, scope)


def with_scope(file: FileProposal, scope: Scope) -> FileProposal:
    markers = [task.marker for task in file.tasks if task.marker]
    if file.rules.selection:
        return file
    if scope == "document" or not markers:
        return file.with_rules(scope=None)
    sections = {file.document.section_of(marker).span for marker in markers}
    outermost: list[Span] = []
    for span in sorted(sections, key=lambda span: (span.start, -span.end)):
        if not outermost or not outermost[-1].holds(span):
            outermost.append(span)
    return file.with_rules(scope=tuple(outermost))


def with_selection(file: FileProposal, selection: Span) -> FileProposal:
    """`selection` is over the clean text. The white space around it may change too, as when a sentence goes."""
    text = file.document.clean
    scope = Span(len(text[: selection.start].rstrip()), len(text) - len(text[selection.end :].lstrip()))
    return file.with_rules(scope=(scope,), selection=selection)


def propose_cleaning(found: Inspection, selection: Selection | None = None) -> Proposal:
    chosen = [marker for marker in found.markers if not selection or selection.span.overlaps(marker.span)]
    markers = [_outcome(marker, "locked" if marker.locked else "removed") for marker in chosen]
    changes = removal(found.document.text, (marker.span for marker in chosen if not marker.locked))
    return _proposal("clean", found, changes, markers)


def propose_answers(found: Inspection, answers: Sequence[str]) -> Proposal:
    """Answer the open questions in order, and then follow up the replies. A blank answer passes over one."""
    document = found.document
    blanks = [(marker.layout, *exchange) for marker in document.markers for exchange in marker.thread.open_questions]
    given = [(*blank, answer) for blank, answer in zip(blanks, answers, strict=False) if answer.strip()]
    edits = [fill_answer(document.text, *answer) for answer in given]
    for replied, words in zip(found.replied, answers[len(blanks) :], strict=False):
        if words.strip():
            marker = document.markers[replied.number - 1]
            edits.append(add_follow_up(document.text, marker.body, marker.layout, words))
    changes = ChangeSet.of(document.text, edits)
    exchanges = tuple((question.text, answer) for _, question, _, answer in given)
    return _proposal("answer", found, changes, []).copy_with(answers=exchanges)


def propose_appending(found: Inspection, answered: MarkerOutcome) -> Proposal:
    """Put the model's answer at the end of the file. Its marker goes, unless the author has written on in it."""
    alike = [marker for marker in found.replied if marker.instruction == answered.instruction]
    marker = min(alike, key=lambda marker: abs(marker.line - (answered.line or 0)), default=None)
    content = with_line_feeds(answered.message)
    operation = Operation(number=1, op="append", content=content, marker=marker.number if marker else None)
    merged = merge(found.document, [operation], Rules(frozenset([marker.number] if marker else [])))
    if not merged.accepted:
        raise DoceditError("\n".join(["The answer cannot be appended as it is.", *map(str, merged.problems)]))
    proposal = _proposal("append", found, merged.changes, [_outcome(marker, "removed")] if marker else [])
    return proposal.copy_with(answers=((answered.instruction, answered.message),))


def _outcome(marker: MarkerInfo, status: Literal["locked", "removed"]) -> MarkerOutcome:
    return MarkerOutcome(number=marker.number, line=marker.line, instruction=marker.instruction, status=status)


def _proposal(kind: EditKind, found: Inspection, changes: ChangeSet, markers: list[MarkerOutcome]) -> Proposal:
    found.check()
    source = found.document.source
    edit = FileEdit.of(found.path, source.raw, source.to_raw(changes))
    return Proposal(kind=kind, files=(FileProposal(edit=edit, document=found.document, markers=tuple(markers)),))
