"""The server's commands. Each takes a buffer's URI, and then perhaps an object of Options."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pydantic import BaseModel, Field, ValidationError
from pygls.exceptions import JsonRpcInvalidParams

from docedit.engine.runner import Runner
from docedit.engine.watch import WatchedFile
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.diagnostics import PlacedFindings
from docedit.engine.workspace.suggestions import Decisions
from docedit.errors import DoceditError
from docedit.job import CancelToken, Job, Selection
from docedit.lsp.analysis import Analysis
from docedit.lsp.buffer import Buffer
from docedit.lsp.editor import Editor
from docedit.lsp.report import ProgressReport, show_outcome
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import Span

NAMES = [
    f"docedit.{name}"
    for name in ("process", "suggest", "remove", "accept", "reject", "undo", "apply", "dismiss", "cancel")
]


class _Position(BaseModel, frozen=True):
    line: int = Field(ge=0, lt=2**31)
    character: int = Field(ge=0, lt=2**31)


class _Range(BaseModel, frozen=True):
    start: _Position
    end: _Position


class CommandOptions(BaseModel, frozen=True, extra="forbid"):
    """Nothing here can choose a model, since a workspace's settings may bind a command to a key."""

    # The selection. Without it, a command is about the whole buffer.
    range: _Range | None = None
    # What stood in `range` when the command was offered. If typing has moved it, it must be the only such text.
    quote: str | None = None
    instruction: str | None = None
    # False to be answered at once, for an editor that blocks, or gives up, while it waits for a command.
    wait: bool = True


# An undo gives its report. None where a save found nothing to do.
Result = Outcome | dict[str, Any] | DoceditError | None


class Commands:
    """One command at a time runs on a buffer, on a thread of its own."""

    def __init__(self, editor: Editor, workspace: Workspace, analysis: Analysis, job: Job):
        self._editor, self._workspace, self._analysis, self._job = editor, workspace, analysis, job
        self.runner = Runner[Result](log="The server's log")
        # The history's id of a proposal that could not be written, but may yet be.
        self.kept: dict[Path, int] = {}
        self._watched: dict[Path, WatchedFile] = {}
        self._notices: set[str] = set()

    async def execute(self, name: str, arguments: Sequence[Any]) -> Any:
        """The result is what `--json` would print, or None if nothing ran."""
        uri, options = _parsed(name, arguments)
        buffer = self._editor.buffer(uri)
        if buffer is None:
            return self._editor.say(f"{uri} is not open. Open it, and try again.", types.MessageType.Error)
        if name == "docedit.cancel":
            return self.runner.cancel_soon(buffer.path)
        if name == "docedit.dismiss":
            self._analysis.losses.pop(buffer.path, None)
            return self._analysis.refresh(uri)
        if self.runner.is_running(buffer.path):
            return self._editor.say(f"It is still working on {buffer.path.name}. Wait, or cancel that.")
        done = self._start(buffer, lambda job: self._carry_out(name, buffer, options, job))
        try:
            return await asyncio.shield(asyncio.wrap_future(done)) if options.wait else None
        except asyncio.CancelledError:
            self.runner.cancel_soon(buffer.path)
            raise

    def process_on_save(self, buffer: Buffer) -> None:
        if not self.runner.is_running(buffer.path):
            self._start(buffer, self._watching(buffer).check)

    def _start(self, buffer: Buffer, work: Callable[[Job], Result]) -> Future[Any]:
        done, token = Future[Any](), CancelToken()
        cancel = partial(self.runner.cancel_soon, buffer.path)
        progress = ProgressReport(self._editor, buffer, self._notices, cancel)
        job = replace(self._job, on_event=progress.show, cancel_token=token, keep_history=not buffer.is_untitled)

        def on_end(result: Result) -> None:
            report = None
            try:
                # First, since Helix clears its last message when a progress ends.
                progress.end()
                report = self._show(buffer, result)
            finally:
                done.set_result(report)

        self.runner.start(buffer.path, job, work, on_end)
        return done

    def _carry_out(self, name: str, buffer: Buffer, options: CommandOptions, job: Job) -> Result:
        workspace, path = self._workspace, buffer.path
        self._editor.read(path)  # Refuses a text that is over the limit.
        instruction = (options.instruction or "").strip() or None
        job = replace(job, selection=_selection(buffer, options), instruction=instruction)
        if name == "docedit.undo":
            return self._undo(buffer)
        if name == "docedit.remove":
            return workspace.clean(path, job)
        if name in ("docedit.accept", "docedit.reject"):
            return self._settle(buffer, job, accept=name == "docedit.accept")
        if name == "docedit.apply":
            if path not in self.kept:
                raise DoceditError(f"No proposal is kept for {path.name}. `docedit log` lists the earlier ones.")
            job = replace(job, partial=True)
            return workspace.commit(workspace.saved_proposal(path, self.kept[path], job), job)
        if name == "docedit.suggest":
            job = replace(job, flags={**job.flags, "suggest": True})
        outcome = workspace.process([path], job, self._after_pause)
        self._watching(buffer).note(outcome)
        return outcome

    def _after_pause(self, proposal: Proposal) -> Proposal:
        self._editor.wait_for_pause()
        return proposal

    def _watching(self, buffer: Buffer) -> WatchedFile:
        watched = WatchedFile(self._workspace, buffer.path, self._job, self._after_pause)
        return self._watched.setdefault(buffer.path, watched)

    def _settle(self, buffer: Buffer, job: Job, accept: bool) -> Outcome:
        found = self._workspace.inspect(buffer.path, job)
        chosen = {
            suggestion.number: accept
            for suggestion in self._workspace.suggestions.of(found)
            if not job.selection or any(job.selection.span.overlaps(mark.span) for mark in suggestion.marks)
        }
        if not chosen:
            raise DoceditError(f"There is no suggestion {'here' if job.selection else f'in {buffer.path.name}'}.")
        return self._workspace.suggestions.settle([Decisions(buffer.path, found.document, chosen)], job)[0]

    def _undo(self, buffer: Buffer) -> dict[str, Any]:
        if buffer.is_untitled:
            raise DoceditError("An untitled buffer has no history. Use the editor's own undo.")
        history = self._workspace.history
        (reversal, *_), notes = history.undo(buffer.path, history.last_edit_present(buffer.path))
        self._editor.say(" ".join([f"{buffer.path.name}: {reversal.headline}.", *notes]))
        return reversal.to_report()

    def _show(self, buffer: Buffer, outcome: Result) -> Any:
        if isinstance(outcome, DoceditError):
            return self._editor.say(str(outcome), types.MessageType.Error)
        if not isinstance(outcome, Outcome):
            return outcome
        path = buffer.path
        if outcome.session and outcome.reply_file and outcome.remedy in ("plain", "partial"):
            self.kept[path] = outcome.session
        elif outcome.written:
            self.kept.pop(path, None)
        if outcome.edits and not outcome.error:
            self._analysis.losses[path] = self._analysis.losses.get(path, PlacedFindings()).after(outcome, path)
            self._analysis.refresh(buffer.uri)
        show_outcome(self._editor, buffer, outcome, is_kept=path in self.kept and self.kept[path] == outcome.session)
        return outcome.to_report()


def _parsed(name: str, arguments: Sequence[Any]) -> tuple[str, CommandOptions]:
    if name not in NAMES:
        raise JsonRpcInvalidParams(f"There is no command {name}. The commands are {', '.join(NAMES)}.")
    if not 0 < len(arguments) <= 2 or not isinstance(arguments[0], str):
        raise JsonRpcInvalidParams(f"{name} takes a document's URI, and then perhaps an object of options.")
    try:
        return arguments[0], CommandOptions.model_validate(arguments[1] or {} if len(arguments) == 2 else {})
    except ValidationError as error:
        fault = error.errors()[0]
        raise JsonRpcInvalidParams(f"{name}: option {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


def _selection(buffer: Buffer, options: CommandOptions) -> Selection | None:
    if options.range is None:
        return None
    ends = (types.Position(end.line, end.character) for end in (options.range.start, options.range.end))
    span, quote = buffer.span(types.Range(*ends)), options.quote
    if quote and span.of(text := buffer.source.text) != quote:
        if text.count(quote) != 1:
            raise DoceditError("That text has changed since the action was offered. Choose the action again.")
        span = Span(start := text.index(quote), start + len(quote))
    return Selection(buffer.text, span)
