"""What `docedit process` costs beyond the model: python -m benchmarks.process"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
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


class Model(BaseHTTPRequestHandler):
    seconds = 0.0
    calls = 0

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        Model.calls += 1
        time.sleep(self.seconds)
        reply = json.dumps({"changes": [{"op": "replace", "find": "tpyo", "content": "typo"}]})
        chunk = json.dumps({"choices": [{"delta": {"content": reply}, "finish_reason": "stop"}]})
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


def many_files(folder: Path, env: dict[str, str], count: int, text: str, jobs: int) -> Cost:
    shutil.rmtree(folder / "docs", ignore_errors=True)
    (folder / "docs").mkdir()
    for number in range(count):
        (folder / "docs" / f"{number}.md").write_text(text, encoding="utf-8")
    Model.calls = 0
    return cost_of([DOCEDIT, "process", "docs", "--jobs", str(jobs)], folder, env)


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as name:
        server.socket.listen(32)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder, address = Path(name), f"http://127.0.0.1:{server.server_port}/v1"
        env = {"PATH": os.defpath, "HOME": name, "OPENAI_BASE_URL": address, "DOCEDIT_MODEL": "openai:instant"}
        one_file(folder, env)
        plain = many_files(folder, env, 5000, specification(5000), jobs=8)
        print(f"5,000 files without markers: {plain.wall:.1f} s, {Model.calls} calls")
        Model.seconds = 1
        one, eight = (many_files(folder, env, 16, MARKED + specification(5000), jobs).wall for jobs in (1, 8))
        print(
            f"16 files at 1 s each: {one:.1f} s with one job, {eight:.1f} s with eight, {one / eight:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
