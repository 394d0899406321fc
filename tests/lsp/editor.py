"""An editor on pytest-lsp's client. It counts positions by itself, and reports each change as a range."""

import asyncio
import os
import re

from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import LanguageClient, client_capabilities

PATIENCE = 60
WIDTHS = {
    "utf-8": lambda character: len(character.encode()),
    "utf-16": lambda character: 1 + (ord(character) > 0xFFFF),
    "utf-32": lambda character: 1,
}


def converter():
    """lsprotocol takes a code action that has a command for a command itself."""
    converter = default_converter()
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda action, _: converter.structure(action, types.CodeAction)
    )
    return converter


class Editor:
    def __init__(self, folder, encoding="utf-16"):
        self.folder, self.encoding = folder, encoding
        self.texts, self.versions, self.published = {}, {}, {}
        self.messages, self.edits, self.progress, self.registered = [], [], [], []
        # Each is called in place of applying one edit, and gives the answer.
        self.instead = []
        self.client = client = LanguageClient(converter_factory=converter)
        client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message))
        client.feature(types.WINDOW_LOG_MESSAGE)(lambda params: None)
        client.feature(types.WINDOW_WORK_DONE_PROGRESS_CREATE)(lambda params: None)
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: self.registered.extend(params.registrations))
        client.feature(types.PROGRESS)(lambda params: self.progress.append(params))
        client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self._published(params))
        client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._asked_to_apply(params.edit))

    async def start(self, command, env, folders=None, options=None, client="test"):
        await self.client.start_io(*command, cwd=self.folder, env=os.environ | env)
        capabilities = client_capabilities("visual-studio-code")
        capabilities.general.position_encodings = [self.encoding]
        folders = [types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders or [self.folder]]
        params = types.InitializeParams(capabilities, workspace_folders=folders, initialization_options=options)
        params.client_info = types.ClientInfo(client)
        self.capabilities = (await self.client.initialize_session(params)).capabilities

    async def stop(self):
        await asyncio.wait_for(self.client.shutdown_session(), PATIENCE)
        await self.client.stop()

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def text(self, name="spec.md"):
        return self.texts[self.uri(name)]

    def open(self, text, name="spec.md"):
        uri = self.uri(name)
        self.texts[uri], self.versions[uri] = text, 1
        self.published.pop(uri, None)
        self.client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "markdown", 1, text))
        )

    def close(self, name="spec.md"):
        del self.texts[self.uri(name)]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def type(self, old, new, name="spec.md"):
        self._change(self.uri(name), [types.TextEdit(self.range(old, name), new)])

    def save(self, name="spec.md", reason=types.TextDocumentSaveReason.Manual):
        self.client.text_document_will_save(types.WillSaveTextDocumentParams(self.document(name), reason))
        (self.folder / name).write_bytes(self.text(name).encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def document(self, name="spec.md"):
        return types.TextDocumentIdentifier(self.uri(name))

    def range(self, words, name="spec.md"):
        text = self.text(name)
        start = text.index(words)
        return types.Range(self._position(text[:start]), self._position(text[:start] + words))

    def words(self, range, name="spec.md"):
        text = self.text(name)
        return text[self._offset(text, range.start) : self._offset(text, range.end)]

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await asyncio.sleep(0.01)

    async def diagnostics(self, name="spec.md"):
        """The code of each, and the words that it underlines."""
        uri = self.uri(name)
        await self.until(lambda: uri in self.published and self.published[uri].version == self.versions[uri])
        return [(one.code, self.words(one.range, name)) for one in self.published[uri].diagnostics]

    def diagnostic_messages(self, name="spec.md"):
        return "\n".join(one.message for one in self.published[self.uri(name)].diagnostics)

    async def command(self, command, *options, name="spec.md"):
        params = types.ExecuteCommandParams(f"docedit.{command}", arguments=[self.uri(name), *options])
        return await asyncio.wait_for(self.client.workspace_execute_command_async(params), PATIENCE)

    async def actions(self, words, name="spec.md", select=False):
        range = self.range(words, name)
        range = range if select else types.Range(range.start, range.start)
        params = types.CodeActionParams(self.document(name), range, types.CodeActionContext([]))
        return {action.title: action for action in await self.client.text_document_code_action_async(params) or ()}

    async def choose(self, action):
        """Returns when the server has said what became of it."""
        if getattr(action, "edit", None):
            return self.apply(action.edit)
        said, command = len(self.messages), action.command
        params = types.ExecuteCommandParams(command.command, arguments=command.arguments)
        await self.client.workspace_execute_command_async(params)
        return await self.until(lambda: len(self.messages) > said)

    async def completions(self, after, name="spec.md"):
        params = types.CompletionParams(self.document(name), self.range(after, name).end)
        return (await self.client.text_document_completion_async(params)).items

    def apply(self, edit):
        """A file that is not open is changed on the disk."""
        for change in edit.document_changes:
            uri = change.text_document.uri
            if uri in self.texts:
                self._change(uri, change.edits)
            else:
                file = next(file for file in self.folder.rglob("*") if file.as_uri() == uri)
                file.write_bytes(self.edited(file.read_bytes().decode("utf-8-sig"), change.edits).encode())

    def _published(self, params):
        self.published[params.uri] = params

    def _asked_to_apply(self, edit):
        self.edits.append(edit)
        if self.instead:
            return types.ApplyWorkspaceEditResult(self.instead.pop(0)())
        documents = [change.text_document for change in edit.document_changes]
        is_current = all(document.version == self.versions[document.uri] for document in documents)
        if is_current:
            self.apply(edit)
        return types.ApplyWorkspaceEditResult(is_current)

    def _change(self, uri, edits):
        self.texts[uri] = self.edited(self.texts[uri], edits)
        self.versions[uri] += 1
        changes = [types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in reversed(edits)]
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def edited(self, text, edits):
        for edit in reversed(edits):
            start, end = self._offset(text, edit.range.start), self._offset(text, edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        return text

    def _position(self, before):
        lines = re.split(r"\r\n|\r|\n", before)
        return types.Position(len(lines) - 1, sum(map(WIDTHS[self.encoding], lines[-1])))

    def _offset(self, text, position):
        offset = [0, *(ending.end() for ending in re.finditer(r"\r\n|\r|\n", text))][position.line]
        left = position.character
        while left:
            left -= WIDTHS[self.encoding](text[offset])
            offset += 1
            assert left >= 0, "The position is in the middle of a character."
        return offset
