"""The editor as the engine sees it: texts to read, and to change by `workspace/applyEdit`."""

import re
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from urllib.parse import quote, unquote

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from docedit.engine.workspace import FileEdit, Texts
from docedit.errors import DoceditError
from docedit.lsp.buffer import Buffer
from docedit.project.folder import real_path
from docedit.storage.files import FileChangedError, check_text

_SECONDS_TO_ANSWER = 30
# How long the editor may take to report the change that an edit made, or the typing that stood in its way.
# Neovim gets longer, since only that report tells whether it has applied the edit.
_SECONDS_TO_REPORT, _SECONDS_FOR_NEOVIM = 1, 10
# An edit waits for a pause in the typing, and for a longer one once typing has come in its way, but not for ever.
_PAUSE_SECONDS, _LONG_PAUSE_SECONDS, _SECONDS_FOR_PAUSE = 0.5, 1.5, 15
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

DocumentChange = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def as_text(message: str) -> str:
    """VS Code makes a link of `[words](command:…)` in a message, and a terminal obeys control characters."""
    return _UNSAFE.sub("\ufffd", message).replace("](", "] (")


def path_of(uri: str) -> Path | None:
    name = to_fs_path(uri)
    return real_path(Path(name)) if name else None


class Editor(Texts):
    """Buffers change only on the event loop. `apply` and `wait_for_pause` block, so they belong on other threads."""

    def __init__(self, server: LanguageServer) -> None:
        super().__init__()
        self.server = server
        # By URI, without its escapes, on which editors differ.
        self._open: dict[str, Buffer] = {}
        self._changed = threading.Condition()
        self._last_typed = float("-inf")
        # As the editor gives it, in lower case.
        self.name = ""

    @property
    def open_buffers(self) -> list[Buffer]:
        return list(self._open.values())

    def can(self, capability: str) -> bool:
        return bool(get_capability(self.server.client_capabilities, capability))

    def say(self, message: str, type: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(type, as_text(f"docedit: {message}")))

    def log(self, message: str) -> None:
        self.server.window_log_message(types.LogMessageParams(types.MessageType.Info, as_text(message)))

    def publish(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None = None) -> None:
        self.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    def buffer(self, uri: str) -> Buffer | None:
        return self._open.get(unquote(uri))

    def buffer_of(self, path: Path, text: str) -> Buffer:
        """The open one, or else one that holds `text`."""
        real, unopened = real_path(path), Buffer(path.as_uri(), path, text, None, self._encoding)
        return next((buffer for buffer in self.open_buffers if buffer.path == real), unopened)

    def opened(self, document: types.TextDocumentItem) -> None:
        path = path_of(document.uri)
        is_untitled = False
        # Neovim calls a buffer without a name `file://`.
        if path is None or path.is_dir():
            path, is_untitled = Path.cwd() / f"{quote(unquote(document.uri), safe='')[-100:]}.md", True
        self._store(Buffer(document.uri, path, document.text, document.version, self._encoding, is_untitled))

    def typed(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self.buffer(params.text_document.uri):
            for change in params.content_changes:
                buffer = buffer.changed(change, params.text_document.version)
            self._last_typed = time.monotonic()
            self._store(buffer)

    def closed(self, uri: str) -> None:
        self._open.pop(unquote(uri), None)
        self._announce()

    def read(self, path: Path) -> str:
        text = super().read(path)
        if self.is_open(path):
            check_text(path, text)
        return text

    def wait_for_pause(self, seconds: float = _PAUSE_SECONDS) -> None:
        deadline = time.monotonic() + _SECONDS_FOR_PAUSE
        while (left := min(self._last_typed + seconds, deadline) - time.monotonic()) > 0:
            time.sleep(left)

    def workspace_edit(self, edits: Sequence[FileEdit]) -> types.WorkspaceEdit:
        """Versioned, if the editor can check that. Raises FileChangedError if a buffer is not as its edit expects."""
        changes = [change for edit in edits for change in self._document_changes(edit)]
        texts = [change for change in changes if isinstance(change, types.TextDocumentEdit)]
        if len(texts) < len(changes) and not self.can("workspace.workspace_edit.resource_operations"):
            raise DoceditError("This editor cannot move or delete an open file. Close the file, and try again.")
        # An editor that says nothing of its edits is still sent their versions, or it could not refuse a stale one.
        if get_capability(self.server.client_capabilities, "workspace.workspace_edit.document_changes") is False:
            plain = {
                change.text_document.uri: [edit for edit in change.edits if isinstance(edit, types.TextEdit)]
                for change in texts
            }
            return types.WorkspaceEdit(changes=plain)
        return types.WorkspaceEdit(document_changes=changes)

    def apply(self, edits: Sequence[FileEdit]) -> None:
        try:
            self._send(edits)
        except FileChangedError:
            # The history rebases the edits and tries again at once, and it has few tries.
            self.wait_for_pause(_LONG_PAUSE_SECONDS)
            raise

    def _send(self, edits: Sequence[FileEdit]) -> None:
        params = types.ApplyWorkspaceEditParams(self.workspace_edit(edits), "docedit")
        try:
            answer = self.server.workspace_apply_edit(params).result(_SECONDS_TO_ANSWER)
        except (TimeoutError, CancelledError, JsonRpcException) as error:
            if any(self.buffers.get(edit.path) == edit.after for edit in edits):
                return
            raise DoceditError(f"The editor did not take the edit: {str(error) or 'it gave no answer'}.") from None
        seconds = _SECONDS_FOR_NEOVIM if self.name == "neovim" else _SECONDS_TO_REPORT
        with self._changed:
            self._changed.wait_for(lambda: any(self.buffers.get(edit.path) != edit.before for edit in edits), seconds)
        is_missing = answer.applied and any(self._lacks(edit) for edit in edits)
        # Neovim passes over an edit for an older version, and still says that it was applied. Another editor may have
        # put it in the wrong place, and a second try would then double it.
        if is_missing and self.name != "neovim":
            raise DoceditError(
                "The editor took the edit, but the text does not show it. Check the text, or undo there."
            )
        if is_missing or not answer.applied:
            reason = f" ({answer.failure_reason})" if answer.failure_reason else ""
            raise FileChangedError(f"The editor rejected the edit{reason}.")

    def _lacks(self, edit: FileEdit) -> bool:
        """Whether the buffer has moved on without the edit."""
        text = self.buffers.get(real_path(edit.path), edit.after)
        return edit.old_path == edit.new_path and text != edit.before and edit.is_absent_from(text)

    def _document_changes(self, edit: FileEdit) -> list[DocumentChange]:
        buffer = self.buffer_of(edit.path, edit.before)
        if buffer.text != edit.before:
            raise FileChangedError("The text kept changing while the edit was being sent.")
        if edit.new_path is None:
            return [types.DeleteFile(buffer.uri)]
        changes: list[DocumentChange] = []
        if edit.before != edit.after:
            # Neovim would apply an edit for version 0 to any later text. Its next version is above 1.
            version = 1 if self.name == "neovim" and buffer.version == 0 else buffer.version
            document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, version)
            changes.append(types.TextDocumentEdit(document, buffer.text_edits(edit.changes)))
        if edit.new_path != edit.path:
            changes.append(types.RenameFile(buffer.uri, edit.new_path.as_uri()))
        return changes

    @property
    def _encoding(self) -> str:
        return types.PositionEncodingKind(self.server.workspace.position_encoding).value

    def _store(self, buffer: Buffer) -> None:
        self._open[unquote(buffer.uri)] = buffer
        self._announce()

    def _announce(self) -> None:
        with self._changed:
            # A new dict, since other threads may be going through the old one.
            self.buffers = {buffer.path: buffer.text for buffer in reversed(self.open_buffers)}
            self._changed.notify_all()
