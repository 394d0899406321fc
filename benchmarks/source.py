"""What choosing the code and the passages costs among 10,000 source files: python -m benchmarks.source

The repository is made up: 10,000 files of about 4 KB, 100 pages that name their settings, and an uncommitted change to
20 files. The model answers at once. Each command is compared with a plain edit of one page there, in the same run.
"""

import json
import os
import random
import statistics
import subprocess
import tempfile
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from benchmarks.measure import cost_of
from benchmarks.process import DOCEDIT, Model

FILES, PAGES, CHANGED, ROUNDS = 10_000, 100, 20, 5
EDIT = ["process", "docs/0.md", "-i", "give the default of limit_0_3", "--dry-run"]
COMMANDS = [
    EDIT,
    [*EDIT, "--source", "src"],
    ["audit", "docs", "--source", ".", "--since", "HEAD"],
    ["audit", "docs/0.md", "--source", "src"],
    ["lint", "docs", "--source", ".", "--since", "HEAD"],
]


def make_repository(folder: Path) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(3, 9))) for _ in range(5000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]

    def write(name: str, text: str) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")

    for file in range(FILES):
        some = iter(chance.choices(words, weights, k=400))
        body = "def {}_{}({}, limit_{file}_{part}=30):\n" + "    {} = {}.{}({}, {})  # {} {}\n" * 5 + "\n\n"
        parts = (body.format(*(next(some) for _ in range(38)), file=file, part=part) for part in range(10))
        write(f"src/{file // 100}/{file}.py", "".join(parts))
    for page in range(PAGES):
        prose = (" ".join(chance.choices(words, weights, k=80)) for _ in range(10))
        sections = (f"## Part {part}\n\n`limit_{page}_{part}` is 30. {text}\n\n" for part, text in enumerate(prose))
        write(f"docs/{page}.md", "".join(sections))
    for command in ("init -q", "add .", "-c user.name=A -c user.email=a@example.com -c gc.auto=0 commit -qm Start"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
    for file in range(CHANGED):
        name = f"src/0/{file}.py"
        write(name, (folder / name).read_text(encoding="utf-8").replace(f"limit_{file}_3=30", "bound=60"))


def main() -> None:
    Model.reply = json.dumps({"changes": []})
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as name:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder, address = Path(name, "project"), f"http://127.0.0.1:{server.server_port}/v1"
        env = {"PATH": os.defpath, "HOME": name, "OPENAI_BASE_URL": address, "DOCEDIT_MODEL": "openai:instant"}
        make_repository(folder)
        rounds = [[cost_of([DOCEDIT, *command], folder, env, (0, 1)) for command in COMMANDS] for _ in range(ROUNDS)]
    plain = statistics.median(costs[0].cpu for costs in rounds)
    for command, costs in zip(COMMANDS, zip(*rounds, strict=True), strict=True):
        cpu, megabytes = statistics.median(cost.cpu for cost in costs), max(cost.megabytes for cost in costs)
        print(f"{cpu:.2f} s of CPU, {cpu / plain:.1f} times the first, {megabytes:.0f} MB: {' '.join(command)}")


if __name__ == "__main__":
    main()
