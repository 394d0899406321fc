"""What typing costs the language server: python -m benchmarks.lsp [PAGE.md]

The real `docedit lsp` is timed, by the CPU time that Linux reports for its process. Without a PAGE, one is made up.
"""

import asyncio
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import marko
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.documents import specification

SIZE, KEYSTROKES, BURST = 100_000, 40, 500


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder, self.uri = folder, (folder / "page.md").as_uri()
        self.version, self.published = 0, list[types.PublishDiagnosticsParams]()
        self.client = LanguageClient("benchmark", "1")
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.append(params))

    async def open(self, text: str) -> None:
        env = {"PATH": os.defpath, "HOME": str(self.folder), "DOCEDIT_HOME": str(self.folder / ".home")}
        await self.client.start_io(str(Path(sys.executable).parent / "docedit"), "lsp", cwd=self.folder, env=env)
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        document = types.TextDocumentItem(self.uri, "markdown", 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))
        # The one broken link is found once the project has been listed.
        while not any("gone.md" in one.message for params in self.published[-1:] for one in params.diagnostics):
            await asyncio.sleep(0.1)

    async def type(self, count: int) -> None:
        """Returns when the diagnostics for the last keystroke have come."""
        for _ in range(count):
            self.version += 1
            place = types.Position(0, 0)
            change = types.TextDocumentContentChangePartial(types.Range(place, place), "a")
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        while self.published[-1].version != self.version:
            await asyncio.sleep(0.01)

    def status(self, name: str) -> str:
        return Path(f"/proc/{self.client._server.pid}/{name}").read_text()

    def cpu(self) -> float:
        return sum(map(int, self.status("stat").split()[13:15])) / os.sysconf("SC_CLK_TCK")


def parse_seconds(text: str) -> float:
    started = time.process_time()
    marko.parse(text)
    return time.process_time() - started


async def measure(folder: Path, page: str, pages: int) -> str:
    (folder / ".git").mkdir()
    for number in range(pages - 1):
        file = folder / f"part{number % 9}" / f"page{number}.md"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"# Page {number}\n\n[Back](../page.md)\n\n{specification(3000 + number % 50)}")
    links = " ".join(f"[a page](part{number % 9}/page{number % 9}.md#page-{number % 9})" for number in range(100))
    text = f"Typed here. /@puffin: tighten @/\n\n{links} [none](gone.md)\n\n{page}"[:SIZE]
    session = Session(folder)
    await session.open(text)
    await session.type(1)
    parses, started = [], session.cpu()
    for _ in range(KEYSTROKES):
        await session.type(1)
        parses.append(parse_seconds(text))
    keystroke, parse = (session.cpu() - started) / KEYSTROKES, statistics.median(parses)
    before = len(session.published)
    await session.type(BURST)
    looks = len(session.published) - before
    megabytes = int(re.findall(r"VmHWM:\s*(\d+)", session.status("status"))[0]) / 1000
    await session.client.shutdown_async(None)
    session.client.exit(None)
    await session.client.stop()
    figures = f"{keystroke * 1000:.0f} | {parse * 1000:.0f} | {keystroke / parse:.2f} | {looks} | {megabytes:.0f}"
    return f"| {pages:,} | {figures} |"


def main() -> None:
    page = Path(sys.argv[1]).read_text(encoding="utf-8") if sys.argv[1:] else specification(SIZE)
    print(f"| Pages | CPU ms a keystroke | marko, ms | Ratio | Checks for {BURST} keystrokes at once | Peak MB |")
    print("|---|---|---|---|---|---|")
    for pages in (10, 5000):
        with tempfile.TemporaryDirectory() as folder:
            print(asyncio.run(measure(Path(folder).resolve(), page, pages)), flush=True)


if __name__ == "__main__":
    main()
