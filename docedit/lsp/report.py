"""Tells the author how a command is getting on, and what became of it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from docedit.lsp.buffer import Buffer
from docedit.lsp.editor import Editor, as_text
from docedit.models.base import Progress
from docedit.proposals.outcome import TYPING_KEPT, Outcome

APPLY_KEPT = "Apply the kept proposal"
_SECONDS_BETWEEN_REPORTS = 0.2
_SECONDS_TO_ANSWER = 2
_LONGEST_MESSAGE = 1000


class ProgressReport:
    """It begins with the first event, so a command that calls no model shows none."""

    def __init__(self, editor: Editor, buffer: Buffer, notices: set[str], cancel: Callable[[], None]) -> None:
        self._server, self._editor, self._name, self._cancel = editor.server, editor, buffer.path.name, cancel
        # Those that have been given, by any command.
        self._notices = notices
        self._token: str | None = None
        self._last_report: float | None = None
        self._lock = threading.Lock()

    def show(self, event: Progress) -> None:
        with self._lock:
            if event.notice:
                if event.activity not in self._notices:
                    self._notices.add(event.activity)
                    self._editor.say(event.activity)
                return
            message = f"{event.activity} ({event.amount})" if event.done else event.activity
            if self._last_report is None:
                self._last_report = time.monotonic()
                self._begin(as_text(message))
            elif self._token and time.monotonic() - self._last_report > _SECONDS_BETWEEN_REPORTS:
                self._last_report = time.monotonic()
                report = types.WorkDoneProgressReport(cancellable=True, message=as_text(message))
                self._server.work_done_progress.report(self._token, report)

    def end(self) -> None:
        if self._token:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())

    def _begin(self, message: str) -> None:
        if not self._editor.can("window.work_done_progress"):
            return
        token, progress = uuid4().hex, self._server.work_done_progress
        with suppress(TimeoutError, CancelledError, JsonRpcException):
            params = types.WorkDoneProgressCreateParams(token)
            self._server.window_work_done_progress_create(params).result(_SECONDS_TO_ANSWER)
            title = as_text(f"docedit: {self._name}")
            progress.begin(token, types.WorkDoneProgressBegin(title, cancellable=True, message=message))
            progress.tokens[token].add_done_callback(lambda _: self._cancel())
            self._token = token


def show_outcome(editor: Editor, buffer: Buffer, outcome: Outcome, is_kept: bool) -> None:
    """One message, on one line. The editor's log gets the rest."""
    name = "Untitled" if buffer.is_untitled else buffer.path.name
    outcome = outcome.copy_with(written=bool(outcome.edits) and not outcome.error)
    parts = [f"{name}: {outcome.headline('the text is untouched')}."]
    if outcome.status == "nothing to do" and not outcome.markers and not outcome.edits:
        parts.append("There is no marker to carry out. Write one, /@puffin: like this @/.")
    if outcome.error and not outcome.cancelled:
        parts.append(outcome.error)
    # A marker that was already waiting has its diagnostic. It is news only where nothing else was to be done.
    unsaid = ("done", "skipped", "removed", "waiting") if outcome.calls else ("done", "skipped", "removed")
    for marker in outcome.markers:
        if marker.status not in unsaid and (marker.questions or marker.message):
            place = f"Line {marker.line}" if marker.line else "The instruction"
            parts.append(f"{place}, {marker.status}: {' '.join((marker.message, *marker.questions))}")
    parts += outcome.describe_problems()
    ending = []
    if is_kept:
        ending.append(f"The proposal is kept: choose the code action “{APPLY_KEPT}”.")
    elif outcome.reply_file:
        ending.append(f"The reply is kept in {outcome.reply_file}, for `docedit apply`.")
    if buffer.is_untitled and outcome.calls:
        ending.append("An untitled buffer has no history, so only the editor can undo this. Save it as a file first.")
    notes = (note for note in outcome.notes if note != TYPING_KEPT)
    message = " ".join(" ".join([*parts, *outcome.summary, *notes]).split())
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[:_LONGEST_MESSAGE]}… The server's log has the rest."
    type = types.MessageType.Warning if outcome.problems or outcome.exit_status else types.MessageType.Info
    if outcome.status == "failed":
        type = types.MessageType.Info if outcome.cancelled else types.MessageType.Error
    editor.say(" ".join([message, *ending]), type)
    cost = [outcome.cost] if outcome.calls else []
    editor.log("\n".join([*parts, *outcome.summary, *outcome.notes, *outcome.describe_request(), *cost]))
