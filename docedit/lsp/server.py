"""Connects the protocol's messages to the parts of the server, over standard input and output."""

import gc
import os
import re
import sys
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from docedit.engine.workspace import Workspace
from docedit.job import Job
from docedit.lsp.actions import Actions
from docedit.lsp.analysis import Analysis
from docedit.lsp.commands import NAMES, Commands
from docedit.lsp.editor import Editor, path_of
from docedit.lsp.navigation import Navigation
from docedit.project.folder import editor_folders

# These may save by themselves, and do not say so.
_SAVE_UNANNOUNCED = ("helix", "zed")
# Checking a project writes its index, which must not cause another check.
_NO_PART_OF_A_SITE = re.compile(r"/(?:\.git|node_modules|\.docedit(?!/config\.toml))(?:/|$)")


class _Protocol(LanguageServerProtocol):
    _server: "Server"

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """In place of pygls's own, which counts lines otherwise than editors do."""
        self._server.editor.typed(params)
        self._server.analysis.refresh(params.text_document.uri)

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """In place of pygls's own, which does not tell a command that its request was cancelled."""
        return await self._server.commands.execute(params.command, params.arguments or ())


class Server(LanguageServer):
    def __init__(self, job: Job, on_save: bool) -> None:
        super().__init__("docedit", version("docedit"), protocol_cls=_Protocol)
        self.editor = Editor(self)
        workspace = Workspace(self.editor)
        self.analysis = Analysis(self.editor, workspace, job)
        self.commands = Commands(self.editor, workspace, self.analysis, job)
        self._follow_folders()
        self._follow_buffers(on_save)
        actions = Actions(self.editor, workspace, self.analysis, self.commands)
        self._answer_requests(actions, Navigation(self.editor, workspace, self.analysis, job))

    def report_server_error(self, error: Exception, source: object) -> None:
        """Only to the log: the fault may be that the editor has gone."""
        print(f"docedit: {error!r}", file=sys.stderr)

    def shutdown(self) -> NoReturn:
        """pygls would wait for the thread that reads standard input, and Python for any that lists a project."""
        self.commands.runner.stop()
        sys.stderr.flush()
        os._exit(0)

    def _follow_folders(self) -> None:
        @self.feature(types.INITIALIZE)
        def initialize(params: types.InitializeParams) -> None:
            self.editor.name = params.client_info.name.casefold() if params.client_info else ""
            self._refuse_settings(params.initialization_options)
            self._note_folders()

        @self.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
        def configured(params: types.DidChangeConfigurationParams) -> None:
            if isinstance(params.settings, Mapping):
                self._refuse_settings(params.settings.get("docedit"))

        @self.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
        def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
            self._note_folders()

        @self.feature(types.INITIALIZED)
        def initialized(params: types.InitializedParams) -> None:
            if self.editor.can("workspace.did_change_watched_files.dynamic_registration"):
                options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
                watching = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
                self.client_register_capability(types.RegistrationParams([watching]))

        @self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
        def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
            if any(not _NO_PART_OF_A_SITE.search(change.uri) for change in params.changes):
                self.analysis.files_changed()

    def _note_folders(self) -> None:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        editor_folders[:] = filter(None, map(path_of, uris))
        if len(editor_folders) > 1:
            self.editor.log("Several folders are open. Each file has its own project's history, memory and links.")
        self.analysis.files_changed()

    def _refuse_settings(self, settings: object) -> None:
        """The server cannot tell the user's editor settings from those of a workspace, which may be a stranger's."""
        if settings and isinstance(settings, Mapping):
            self.editor.say(
                f"The editor's settings ({', '.join(settings)}) are ignored, since they may be a workspace's. "
                "Give `docedit lsp` its flags, or use DOCEDIT_MODEL or your own config.toml.",
                types.MessageType.Warning,
            )

    def _follow_buffers(self, on_save: bool) -> None:
        saved_by_editor: set[str] = set()
        last_saved: dict[str, str] = {}

        @self.feature(types.TEXT_DOCUMENT_DID_OPEN)
        def opened(params: types.DidOpenTextDocumentParams) -> None:
            self.editor.opened(params.text_document)
            last_saved[params.text_document.uri] = params.text_document.text
            self.analysis.refresh(params.text_document.uri)

        @self.feature(types.TEXT_DOCUMENT_DID_CLOSE)
        def closed(params: types.DidCloseTextDocumentParams) -> None:
            if buffer := self.editor.buffer(params.text_document.uri):
                self.editor.closed(buffer.uri)
                self.analysis.closed(buffer)

        @self.feature(types.TEXT_DOCUMENT_WILL_SAVE)
        def saving(params: types.WillSaveTextDocumentParams) -> None:
            if params.reason != types.TextDocumentSaveReason.Manual:
                saved_by_editor.add(params.text_document.uri)

        @self.feature(types.TEXT_DOCUMENT_DID_SAVE)
        def saved(params: types.DidSaveTextDocumentParams) -> None:
            uri = params.text_document.uri
            self.analysis.files_changed()
            # An automatic save may come in the middle of an instruction.
            if on_save and (buffer := self.editor.buffer(uri)):
                # No editor saves the same text twice by itself.
                is_repeated = last_saved.get(uri) == buffer.text
                if uri not in saved_by_editor and (is_repeated or not self.editor.name.startswith(_SAVE_UNANNOUNCED)):
                    self.commands.process_on_save(buffer)
                last_saved[uri] = buffer.text
            saved_by_editor.discard(uri)

    def _answer_requests(self, actions: Actions, navigation: Navigation) -> None:
        for name in NAMES:
            # Only to have it listed among the server's capabilities.
            self.command(name)(lambda: None)
        questions: dict[str, Callable[..., object]] = {
            types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
            types.TEXT_DOCUMENT_CODE_LENS: actions.lenses,
            types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
            types.TEXT_DOCUMENT_REFERENCES: navigation.references,
            types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: navigation.symbols,
            types.TEXT_DOCUMENT_PREPARE_RENAME: navigation.title,
        }
        # pygls marks each handler with attributes, which a partial takes and a method does not.
        for method, question in questions.items():
            self.feature(method)(partial(self.analysis.about, question))
        # The editor asks once, at the `@`, and narrows the list by what is typed after it.
        complete = partial(self.analysis.about, actions.completions, even_if_stale=True)
        self.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[*"@#([/"]))(complete)
        self.feature(types.TEXT_DOCUMENT_RENAME)(partial(navigation.rename_heading))
        everything = types.FileOperationFilter(types.FileOperationPattern("**/*"), "file")
        moves = types.FileOperationRegistrationOptions([everything])
        self.feature(types.WORKSPACE_WILL_RENAME_FILES, moves)(partial(navigation.follow_moves))
        self.feature(types.WORKSPACE_DID_RENAME_FILES, moves)(lambda params: self.analysis.files_changed())


def serve(job: Job, on_save: bool) -> None:
    # The command line collects garbage rarely, for the sake of short runs. Here each keystroke leaves some.
    gc.freeze()
    gc.set_threshold(20_000)
    Server(job, on_save).start_io(*_protocol_streams())


def _protocol_streams() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, taken away from all other code: a library in C prints to the descriptor itself."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams
