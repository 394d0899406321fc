"""What ten times the text costs each command: python -m benchmarks.scaling [SHAPE or JOB…]

The method is in benchmarks/README.md. It fails if a command takes over twelve times the CPU.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import cost_of
from benchmarks.memory import importing

DOCEDIT = str(Path(sys.executable).with_name("docedit"))
MOST_GROWTH = 12
TRANSCRIPT_BYTES = 1_000_000
MARKER = "/@puffin: fix the typo @/"
WAITING = "/@puffin: give the hour\nQ: Which day?\nA:\n@/"

# Stands in a job for what the author types between two commands.
TYPING = "typing"


class Shape(NamedTuple):
    """A project of `count` pieces. Each piece holds the word "widget", and `{n}` stands for its number."""

    count: int
    piece: str
    # What stands above the pieces.
    head: str = ""
    # Whether each piece is a file of its own, and not part of main.md.
    in_files: bool = False
    # If a reply is to change each piece on its own: what it quotes of one.
    quote: str = ""
    # The commands that docedit refuses for it.
    refused: tuple[str, ...] = ()


SHAPES = {
    "changelog": Shape(
        500,
        "### 1.{n}.0\n\n- Fix the widget in `part_{n}` ([#{n}](https://example.org/widget/pull/{n}))\n"
        "- Do not wait {n} seconds, see <https://example.org/widget/issues/{n}>\n\n",
    ),
    "table": Shape(500, "| `key_{n}` | The widget takes {n} ms | [more](#end) |\n", "| A | B | C |\n|---|---|---|\n"),
    "list": Shape(500, "{n}. Turn the *widget* by {n} degrees\n"),
    "headings": Shape(500, "### Notes\n\nThe widget is as it was.\n\n"),
    "paragraph": Shape(500, "Line {n} says that the **widget** is `so`,\n"),
    "references": Shape(300, "A widget[^{n}] and [its page][p{n}].\n\n[^{n}]: Note {n}.\n\n[p{n}]: /page/{n}\n\n"),
    "suggestions": Shape(
        500,
        "The widget is {{~~old {n}~>new {n}~~}}{{>>Newer<<}} today.\n\n",
        refused=("apply, deleting half", "move, a section"),
    ),
    "code": Shape(500, "Step {n}:\n\n```sh\nwidget --part {n}\n```\n\n"),
    "line": Shape(500, "The **widget** takes {n} ms in `part_{n}`. "),
    "markers": Shape(200, "### Part {n}\n\nThe widget. /@puffin: check {n}\nQ: How?\nA:\n@/\n\n"),
    "tasks": Shape(
        99, "### Part {n}\n\nThe widget takes {n} ms. /@puffin: rename it @/\n\n", quote="widget takes {n} ms"
    ),
    "marked": Shape(20, f"# Page {{n}}\n\nThe widget has a tpyo. {MARKER}\n", in_files=True),
    "files": Shape(50, "# Page {n}\n\nThe widget takes {n} ms.\n", in_files=True),
    "inbound": Shape(50, "# Page {n}\n\nSee [the widget](main.md#bulk), and [the top](main.md).\n", in_files=True),
}

# Each job starts from a fresh copy of the project. A command without a name only prepares the next.
JOBS = {
    "read": [
        ("markers", "markers docs"),
        ("links", "links docs"),
        ("prompt", "prompt docs/main.md --with docs"),
        ("ask", "ask 'What does the widget take?' docs --model 'command:cat ../answer.json'"),
        ("clean", "clean docs/main.md"),
    ],
    "check": [("check", "check ../old.md docs/main.md"), ("check --since", "check --since HEAD docs")],
    "process": [
        ("process", "process docs --model 'command:cat ../typo.json'"),
        ("answer", "answer docs/main.md Monday --model 'command:cat ../hour.json'"),
    ],
    "with": [
        (
            "process --with",
            "process docs --with docs --all-files --budget 9000000 --yes --model 'command:cat ../rename.json'",
        )
    ],
    "delete": [("apply, deleting half", "apply docs/main.md ../delete.json --with docs")],
    "rename": [
        ("apply, renaming a word", "apply docs/main.md ../rename.json --with docs"),
        ("undo", "undo docs"),
        ("redo", "redo docs"),
        ("log", "log docs"),
        ("show", "show"),
    ],
    "typing": [
        ("", "prompt docs/main.md --with docs --all-files --budget 9000000"),
        ("", TYPING),
        ("apply, after typing", "apply docs/main.md ../rename.json --with docs"),
        ("", TYPING),
        ("undo, after typing", "undo docs"),
    ],
    "suggest": [
        ("apply --suggest", "apply docs/main.md ../rename.json --with docs --suggest"),
        ("suggestions", "suggestions docs"),
        ("accept --all", "accept docs --all"),
        ("", "undo docs"),
        ("reject --all", "reject docs --all"),
    ],
    "move": [
        ("move, a page", "move docs/main.md docs/moved/main.md"),
        ("move, a section", "move docs/moved/main.md#Bulk docs/other.md"),
    ],
}
MEMORY_JOB = [
    ("memory import", "memory import ../transcripts --here"),
    ("memory search", "memory search --deep pytest"),
]


def pages(shape: Shape, count: int, word: str) -> dict[str, str]:
    pieces = [shape.piece.format(n=number + 1).replace("widget", word) for number in range(count)]
    files = {f"docs/page-{number}.md": piece for number, piece in enumerate(pieces) if shape.in_files}
    first, second = ([], []) if shape.in_files else (pieces[: count // 2], pieces[count // 2 :])
    blocks = [
        f"# Main\n\nIt has a tpyo. {MARKER}\n\nIt opens early. {WAITING}\n\n## Bulk\n\nThe first half of the {word}.",
        shape.head + "".join(first).rstrip(),
        "The second half.",
        shape.head + "".join(second).rstrip(),
        "## End\n\nThat is all.\n",
    ]
    return files | {"docs/main.md": "\n\n".join(filter(None, blocks)), "docs/other.md": "# Other\n\nSome text.\n"}


def replies(shape: Shape, count: int) -> dict[str, str]:
    """The scripted model's, by file name."""
    others = [f"docs/page-{number}.md" for number in range(count) if shape.in_files]
    quotes = [shape.quote.format(n=number + 1) for number in range(count) if shape.quote]
    one_by_one = [{"op": "replace", "find": quote, "content": quote.replace("widget", "gadget")} for quote in quotes]
    rename = {"op": "replace_all", "find": "widget", "content": "gadget"}
    half = {"op": "delete", "find": "The first half", "until": "The second half."}
    changes = {
        "typo": [{"op": "replace", "find": "tpyo", "content": "typo", "marker": 1}],
        "hour": [{"op": "replace", "find": "opens early", "content": "opens at dawn"}],
        "rename": [change | {"file": "docs/main.md"} for change in one_by_one]
        or [rename | {"file": name} for name in ("docs/main.md", *others)],
        "delete": [half, *({"op": "delete_file", "file": name} for name in others[::2])],
    }
    answer = {"answer": "Time.", "found": True, "citations": [{"file": "docs/main.md", "line": 1, "quote": "Main"}]}
    files = {f"{name}.json": json.dumps({"changes": own}) for name, own in changes.items()}
    return files | {"answer.json": json.dumps(answer)}


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def environment(home: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home)}


def make_documents(shape: Shape, home: Path, scale: int) -> None:
    """A repository in which a word, and with it every address that holds it, has changed since the last commit."""
    project, count = home / "project", shape.count * scale
    old, new = pages(shape, count, "gizmo"), pages(shape, count, "widget")
    write(project, old)
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm old"):
        subprocess.run(["git", *command.split()], cwd=project, env=environment(home), check=True)
    write(project, new)
    write(home, replies(shape, count) | {"old.md": old["docs/main.md"]})


def make_transcripts(home: Path, scale: int) -> None:
    (home / "project/.docedit").mkdir(parents=True)
    (home / "transcripts").mkdir()
    importing.generate(home / "transcripts", home / "project", "many-files", TRANSCRIPT_BYTES * scale)


def measure(make: Callable[[Path, int], None], jobs: list[list[tuple[str, str]]]) -> Iterator[tuple[str, float, float]]:
    """Each command's CPU seconds at both sizes."""
    with tempfile.TemporaryDirectory() as scratch:
        homes = {scale: Path(scratch, f"home-{scale}") for scale in (1, 10)}
        for scale, home in homes.items():
            make(home, scale)
            (home / "project").rename(home / "fresh")
        for job in jobs:
            for home in homes.values():
                shutil.rmtree(home / "project", ignore_errors=True)
                shutil.copytree(home / "fresh", home / "project")
            for name, command in job:
                small, large = (run(command, home) for home in homes.values())
                if name:
                    yield name, small, large


def run(command: str, home: Path) -> float:
    if command == TYPING:
        page = home / "project/docs/main.md"
        page.write_text(page.read_text(encoding="utf-8").replace("# Main\n", "# Main\n\nTyped.\n"), encoding="utf-8")
        return 0
    # Status 3 says that a marker still waits for its answer.
    return cost_of([DOCEDIT, *shlex.split(command)], home / "project", environment(home), statuses=(0, 3)).cpu


def report(name: str, jobs: list[list[tuple[str, str]]]) -> list[str]:
    """Print the rows of one shape, and return those that grow too fast."""
    if name == "transcripts":
        rows = measure(make_transcripts, [MEMORY_JOB])
    else:
        allowed = [[step for step in job if step[0] not in SHAPES[name].refused] for job in jobs]
        rows = measure(partial(make_documents, SHAPES[name]), allowed)
    too_steep = []
    for command, small, large in rows:
        print(f"{name:12} {command:24} {small:6.2f} s {large:7.2f} s {large / small:6.1f} times\n", end="", flush=True)
        if large > small * MOST_GROWTH:
            too_steep.append(f"{command} on {name}")
    return too_steep


def main(*chosen: str) -> None:
    every_shape = [*SHAPES, "transcripts"]
    if unknown := set(chosen) - {*every_shape, *JOBS}:
        raise SystemExit(f"{', '.join(unknown)}: choose from {', '.join([*every_shape, *JOBS])}.")
    shapes = [name for name in every_shape if name in chosen] or every_shape
    jobs = [job for name, job in JOBS.items() if name in chosen] or list(JOBS.values())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        too_steep = [row for rows in pool.map(partial(report, jobs=jobs), shapes) for row in rows]
    if too_steep:
        raise SystemExit(f"Over {MOST_GROWTH} times: {'; '.join(too_steep)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
