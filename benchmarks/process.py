"""What `docedit process` costs beyond the model: python -m benchmarks.process"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.documents import specification
from benchmarks.measure import Cost, cost_of

ROUNDS = 15
DOCEDIT = str(Path(sys.executable).with_name("docedit"))
MARKED = "A sentence with a tpyo. /@puffin: fix the typo @/\n\n"
BARE = """
import os, sqlite3
import diff_match_patch, httpx, marko, pydantic
text = open("spec.md", encoding="utf-8").read()
marko.parse(text)
httpx.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json={"messages": [{"content": text}]}).read()
"""
# One operation over every file in docs/, with no model.
COMMIT = """
import gc
gc.set_threshold(200_000)
from pathlib import Path
from docedit.job import Job
from docedit.proposals.proposal import FileProposal, Proposal
from docedit.engine.workspace import Workspace
from docedit.history.edits import FileEdit
from docedit.text.changeset import ChangeSet, Edit
workspace, files = Workspace(), []
for path in Path("docs").iterdir():
    text = workspace.texts.read(path)
    files.append(FileProposal.of(FileEdit.of(path, text, ChangeSet.of(text, [Edit(0, 1, "One")]))))
assert workspace.commit(Proposal(kind="apply", files=tuple(files)), Job()).written
gc.freeze()
"""


class Model(BaseHTTPRequestHandler):
    seconds = 0.0
    calls = 0
    reply = json.dumps({"changes": [{"op": "replace", "find": "tpyo", "content": "typo"}]})

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        Model.calls += 1
        time.sleep(self.seconds)
        chunk = json.dumps({"choices": [{"delta": {"content": self.reply}, "finish_reason": "stop"}]})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def one_file(folder: Path, env: dict[str, str]) -> None:
    costs: dict[str, list[Cost]] = {"bare script": [], "docedit process": []}
    for _ in range(ROUNDS):
        (folder / "spec.md").write_text(MARKED + specification(20_000), encoding="utf-8")
        costs["bare script"].append(cost_of([sys.executable, "-c", BARE], folder, env))
        costs["docedit process"].append(cost_of([DOCEDIT, "process", "spec.md"], folder, env))
    cpu = {name: statistics.median(cost.cpu for cost in runs) for name, runs in costs.items()}
    for name, runs in costs.items():
        memory = max(cost.megabytes for cost in runs)
        print(f"20 KB, {name}: {cpu[name]:.3f} s CPU, {cpu[name] / cpu['bare script']:.2f} times, {memory:.0f} MB")


def fill(folder: Path, count: int, text: str) -> None:
    for name in ("docs", ".docedit"):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "docs").mkdir()
    for number in range(count):
        (folder / "docs" / f"{number}.md").write_text(text, encoding="utf-8")


def one_and_a_hundred(folder: Path, env: dict[str, str]) -> None:
    undo = [DOCEDIT, "undo", "docs"]
    commands = {
        "one operation committed": [sys.executable, "-c", COMMIT],
        "that operation undone": undo,
        "a folder run, with a call per file": [DOCEDIT, "process", "docs"],
        "that run undone": undo,
    }
    costs: dict[tuple[str, int], list[Cost]] = defaultdict(list)
    for count in (1, 100) * 5:
        fill(folder, count, MARKED + specification(5000))
        for name, command in commands.items():
            costs[name, count].append(cost_of(command, folder, env))
    for name in commands:
        one, hundred = (Cost(*map(statistics.median, zip(*costs[name, count], strict=True))) for count in (1, 100))
        ratios = f"{hundred.cpu / one.cpu:.2f} times one file's CPU, {hundred.wall / one.wall:.2f} times its time"
        print(f"100 files, {name}: {hundred.cpu:.2f} s CPU, {ratios}")


def many_files(folder: Path, env: dict[str, str], count: int, text: str, jobs: int) -> Cost:
    fill(folder, count, text)
    Model.calls = 0
    return cost_of([DOCEDIT, "process", "docs", "--jobs", str(jobs)], folder, env)


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as name:
        server.socket.listen(32)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder, address = Path(name), f"http://127.0.0.1:{server.server_port}/v1"
        env = {"PATH": os.defpath, "HOME": name, "OPENAI_BASE_URL": address, "DOCEDIT_MODEL": "openai:instant"}
        one_file(folder, env)
        one_and_a_hundred(folder, env)
        plain = many_files(folder, env, 5000, specification(5000), jobs=8)
        print(f"5,000 files without markers: {plain.wall:.1f} s, {Model.calls} calls")
        Model.seconds = 1
        one, eight = (many_files(folder, env, 16, MARKED + specification(5000), jobs).wall for jobs in (1, 8))
        print(
            f"16 files at 1 s each: {one:.1f} s with one job, {eight:.1f} s with eight, {one / eight:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
