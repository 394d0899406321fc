"""`lint`, a move and a small edit through each front end: python -m benchmarks.front_ends [PAGES…]

Each front end gets its own generated site, and one server for all its jobs. The first `lint` has no index, and includes
the server's start. The other figures are means over the rounds that follow. In a round, a sentence is added to a page
and the site is checked; a page with about ten links to it moves; and a model that answers at once mends a typo.

Elapsed time ends with the answer. CPU time is read from Linux's /proc. It includes child processes, and whatever a
server goes on to do before it falls idle.

The language server's `lint` is a save, up to the last diagnostics. It checks the open page and the site's own files,
not every page. Its move is written by the benchmark, as an editor would. MCP is given the edit, and calls no model.
"""

import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any

import httpx
from lsprotocol import types
from mcp import ClientSession, StdioServerParameters, stdio_client
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from benchmarks.links.speed import DOCEDIT, PAGE, fill
from benchmarks.lint import track
from benchmarks.measure import cost_of, cpu_of_children
from benchmarks.process import Model

ROUNDS = 5
_IDLE_SECONDS = 0.4


class Command:
    name = "command"

    def __init__(self, folder: Path, env: dict[str, str]) -> None:
        self.folder, self.env = folder, env
        # When the last diagnostics came, for a job that has no answer.
        self.told = 0.0

    async def start(self, stack: AsyncExitStack) -> None:
        """The command has no server."""

    async def lint(self) -> None:
        cost_of([DOCEDIT, "lint"], self.folder, self.env)

    async def move(self, old: str, new: str) -> None:
        cost_of([DOCEDIT, "move", old, new], self.folder, self.env)

    async def edit(self) -> None:
        cost_of([DOCEDIT, "process", PAGE], self.folder, self.env)

    def read(self) -> str:
        return (self.folder / PAGE).read_text()

    def write(self, text: str) -> None:
        (self.folder / PAGE).write_text(text)


class Page(Command):
    name = "page"

    async def start(self, stack: AsyncExitStack) -> None:
        command = [DOCEDIT, "edit", "--no-browser", PAGE]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        server = stack.enter_context(subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **streams))
        stack.callback(server.terminate)
        address = httpx.URL(server.stdout.readline().strip()).join("api/")
        self.client = stack.enter_context(httpx.Client(base_url=address, timeout=None, trust_env=False))

    def call(self, route: str, **arguments: object) -> Any:
        return self.client.post(route, json=arguments).raise_for_status().json()

    async def lint(self) -> None:
        self.call("lint")

    async def move(self, old: str, new: str) -> None:
        self.call("move", source=old, to=new, open_file=None)

    async def edit(self) -> None:
        self.call("process", file=PAGE)
        while self.call("pulse", file=PAGE)["calls"][PAGE]["running"]:
            await asyncio.sleep(0.02)


class LanguageServer(Command):
    name = "language server"

    async def start(self, stack: AsyncExitStack) -> None:
        self.client, self.uri, self.version = LanguageClient("benchmark", "1"), (self.folder / PAGE).as_uri(), 0
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda _: None)
        self.client.feature(types.WINDOW_LOG_MESSAGE)(lambda _: None)

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params: types.PublishDiagnosticsParams) -> None:
            self.told = time.perf_counter()

        @self.client.feature(types.WORKSPACE_APPLY_EDIT)
        def asked_to_edit(params: types.ApplyWorkspaceEditParams) -> types.ApplyWorkspaceEditResult:
            self.apply(params.edit)
            return types.ApplyWorkspaceEditResult(applied=True)

        await self.client.start_io(DOCEDIT, "lsp", cwd=self.folder, env=self.env)
        stack.push_async_callback(self.client.stop)
        stack.callback(self.client.exit, None)
        capabilities = types.ClientCapabilities(types.WorkspaceClientCapabilities(apply_edit=True))
        await self.client.initialize_async(types.InitializeParams(capabilities, root_uri=self.folder.as_uri()))
        document = types.TextDocumentItem(self.uri, "markdown", self.version, self.read())
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))

    async def lint(self) -> None:
        if self.version:
            self.client.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(self.uri)))

    async def move(self, old: str, new: str) -> None:
        params = types.RenameFilesParams([types.FileRename((self.folder / old).as_uri(), (self.folder / new).as_uri())])
        self.apply(await self.client.workspace_will_rename_files_async(params))
        (self.folder / old).rename(self.folder / new)
        self.client.workspace_did_rename_files(params)

    async def edit(self) -> None:
        await self.client.workspace_execute_command_async(types.ExecuteCommandParams("docedit.process", [self.uri]))

    def apply(self, edit: types.WorkspaceEdit) -> None:
        for change in edit.document_changes:
            document = TextDocument(change.text_document.uri)
            for own in reversed(change.edits):
                document.apply_change(types.TextDocumentContentChangePartial(own.range, own.new_text))
            if document.uri == self.uri:
                self.write(document.source)
            else:
                Path(to_fs_path(document.uri)).write_text(document.source)

    def write(self, text: str) -> None:
        super().write(text)
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        whole = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [whole]))


class Mcp(Command):
    name = "MCP"

    async def start(self, stack: AsyncExitStack) -> None:
        server = StdioServerParameters(command=DOCEDIT, args=["mcp"], cwd=self.folder, env=self.env)
        streams = await stack.enter_async_context(stdio_client(server))
        self.session = await stack.enter_async_context(ClientSession(*streams))
        await self.session.initialize()

    async def call(self, tool: str, **arguments: object) -> None:
        if (result := await self.session.call_tool(tool, arguments)).is_error:
            raise SystemExit(f"{tool} failed: {result.content}")

    async def lint(self) -> None:
        await self.call("lint")

    async def move(self, old: str, new: str) -> None:
        await self.call("move", file=old, to_file=new)

    async def edit(self) -> None:
        # A reply that it has seen before would be refused.
        await self.call("apply", file=PAGE, reply=json.loads(Model.reply) | {"summary": [str(time.time())]})


async def cpu_when_idle() -> float:
    earlier = -1.0
    while (cpu := cpu_of_children()) != earlier:
        earlier = cpu
        await asyncio.sleep(_IDLE_SECONDS)
    return cpu


async def measure(front: Command) -> dict[str, tuple[float, float]]:
    """The CPU and elapsed seconds of each job."""
    costs = defaultdict(list)

    async def timed(job: str, *steps: Awaitable[None]) -> None:
        before, started = cpu_of_children(), time.perf_counter()
        for step in steps:
            await step
        answered, cpu = time.perf_counter(), await cpu_when_idle() - before
        costs[job].append((cpu, (max(answered, front.told) if "lint" in job else answered) - started))

    async with AsyncExitStack() as stack:
        await timed("first lint", front.start(stack), front.lint())
        for number in range(1, ROUNDS + 1):
            front.write(f"{front.read()}\nOne more sentence.\n")
            await timed("lint", front.lint())
            await timed("move", front.move(f"docs/0/page-{number}.md", f"docs/0/moved-{number}.md"))
            await timed("lint after the move", front.lint())
            front.write(re.sub("It has a t..o", "/@puffin: fix the typo @/ It has a tpyo", front.read()))
            # The language server would wait for a pause in the typing.
            await asyncio.sleep(1)
            await timed("small edit", front.edit())
            if "tpyo" in front.read():
                raise SystemExit(f"The {front.name} did not make the edit.")
    # This fails if a link did not follow.
    cost_of([DOCEDIT, "links", "docs"], front.folder, front.env)
    return {job: tuple(map(statistics.mean, zip(*own, strict=True))) for job, own in costs.items()}


def compare(home: Path, pages: int, env: dict[str, str]) -> None:
    costs, folder = {}, home / "site"
    for kind in (Command, Page, LanguageServer, Mcp):
        fill(folder, pages)
        track(folder)
        costs[kind.name] = asyncio.run(measure(kind(folder, env)))
    for job, (commands_cpu, commands_wall) in costs[Command.name].items():
        for name, (cpu, wall) in ((name, own[job]) for name, own in costs.items()):
            figures = f"{cpu:.2f} | {cpu / commands_cpu:.2f} | {wall:.2f} | {wall / commands_wall:.2f}"
            print(f"| {pages:,} | {job} | {name} | {figures} |", flush=True)


def main() -> None:
    print("| Pages | Job | Through | CPU seconds | Ratio | Seconds | Ratio |\n|---|---|---|---|---|---|---|")
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as name:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/v1"
        env = {"PATH": os.defpath, "HOME": name, "OPENAI_BASE_URL": address, "DOCEDIT_MODEL": "openai:instant"}
        for pages in map(int, sys.argv[1:] or (10, 5000)):
            compare(Path(name).resolve(), pages, env)


if __name__ == "__main__":
    main()
