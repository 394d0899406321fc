"""What a project's conventions add to a plain edit: python -m benchmarks.conventions

One edit of a 20 KB page, by a server that answers at once, in three repositories of 500 files. Each figure is the
median CPU time of the command. The runs take turns, so that a busy machine weighs on all alike.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from benchmarks.documents import specification
from benchmarks.measure import cost_of
from benchmarks.process import Model

ROUNDS = 31
PAGE = f"A sentence with a tpyo, {'and many more words, ' * 12}in it. /@puffin: fix the typo @/\n\n"
PROJECTS = {
    "switched off": {".docedit/config.toml": "guides = []\nlayout = false\n"},
    "nothing declared": {},
    "guides, prettier, .editorconfig and terms": {
        "STYLE.md": specification(6000),
        "AGENTS.md": "## Documentation\n\nBe brief.\n\n" + specification(4000),
        ".prettierrc": '{"overrides": [{"files": "*.md", "options": {"proseWrap": "always"}}]}',
        ".prettierignore": "CHANGELOG.md\nbuild\n",
        ".editorconfig": "root = true\n\n[*.md]\nmax_line_length = 100\n",
        ".docedit/config.toml": "[terms]\n"
        + "".join(f'"avoided{n}" = "written{n}"\n' for n in range(20))
        + '"a sentence" = "one sentence"\n',
    },
}


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {"PATH": os.defpath, "HOME": home, "PYTHONPATH": str(Path(__file__).parents[1])}
        env |= {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1", "DOCEDIT_MODEL": "openai:instant"}
        folders = {name: Path(home, str(number)) for number, name in enumerate(PROJECTS)}
        for name, files in PROJECTS.items():
            for file, text in (files | {f"src/{number}.py": "" for number in range(500)}).items():
                (folders[name] / file).parent.mkdir(parents=True, exist_ok=True)
                (folders[name] / file).write_text(text)
            subprocess.run("git init -q && git add --all", shell=True, cwd=folders[name], check=True)
        seconds: dict[str, list[float]] = {name: [] for name in PROJECTS}
        for _ in range(ROUNDS):
            for name, folder in folders.items():
                (folder / "spec.md").write_text(PAGE + specification(20_000))
                seconds[name].append(cost_of([sys.executable, "-m", "docedit", "process", "spec.md"], folder, env).cpu)
    for name, own in seconds.items():
        ratio = statistics.median(ours / off for ours, off in zip(own, seconds["switched off"], strict=True))
        print(f"{name}: {statistics.median(own):.3f} s CPU, {ratio:.3f} times")


if __name__ == "__main__":
    main()
