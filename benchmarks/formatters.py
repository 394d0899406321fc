"""Do edited pages still pass the site's real formatter?

    python -m benchmarks.formatters CHECKOUT "prettier --write" [COUNT] [SEED]

CHECKOUT is a git checkout, which is copied. The command formats the files that are added to it, in place. Each of COUNT
operations (200) starts from the last commit: an edit of a kind that models make, with their careless layout,
a renamed heading, a moved section or a moved page. Links follow. A page counts each time that an operation changes it,
if the formatter looks at it and it passed before. Each operation is run with the setting `layout` off, and on.
"""

import json
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from difflib import unified_diff
from pathlib import Path

from docedit.engine.workspace import Workspace
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.text.changeset import Span

SENTENCES = (
    "This is *usually* enough, but see [the upstream notes on it](https://example.com/notes) before you rely on it.",
    "Pass `--dry-run --verbose` first - it shows what would change, and takes about 1. 5 times as long.",
    "__Never__ do this on a shared machine.",
    "It is called 設定ファイル in Japanese, and naïve tools 🙂 miscount its width.",
    "It is off by default.",
)
SECTION = """\
## Troubleshooting {number}
{0} {1}
{2}

* {1}
* Check the following:
    * {0}
    * The log

1. Stop the server.
2. {0} {2}

| Symptom | What to do |
|---|:-:|
| Slow start | {4} |
| 設定 | Run `check` |

> {0} {1}
"""
KINDS = ("sentence", "words", "item", "cell", "row", "section", "delete", "rename", "move section", "move page")


def operations(kind: str, name: str, text: str, pages: list[str], chance: random.Random) -> list[dict] | None:
    structure = Document(text, Path(name).suffix).structure
    paths = [structure.path_at(leaf.start) for leaf in structure.root.leaves_near(Span(0, len(text)))]
    paths = [path for path in paths if text.count(path[-1].span.of(text)) == 1]
    wanted = {"cell": "table", "row": "table"}.get(kind, "paragraph" if kind in KINDS[:3] else "heading")
    paths = [path for path in paths if path[-1].kind == wanted and path[-1].level != 1]
    paths = [path for path in paths if kind != "item" or (len(path) > 2 and path[-2].kind == "item")]
    if not paths:
        return None
    path, sentence = chance.choice(paths), chance.choice(SENTENCES)
    old = path[-1].span.of(text)
    if kind == "sentence":
        return [{"op": "replace", "find": old, "content": old.replace(". ", f". {sentence} ", 1) + f" {sentence}"}]
    if kind == "words":
        return [{"op": "replace", "find": old, "content": re.sub(r" [a-z]+ [a-z]+ ", " ", old, count=1)}]
    if kind == "item":
        item, prefix = path[-2], structure.prefix_of(path[-2])
        return [{"op": "insert_after", "find": item.span.of(text), "content": f"\n{prefix}{item.name} {sentence}"}]
    if kind in ("cell", "row"):
        row = old.split("\n")[-1].lstrip("> ")
        new = f"{row.rstrip('| ')} {sentence} |" if kind == "cell" else f"{row}\n|" + " new |" * (row.count("|") - 1)
        return [{"op": "replace", "find": row, "content": new}]
    if kind == "section":
        section = SECTION.format(*chance.sample(SENTENCES, 5), number=chance.randrange(99))
        return [{"op": "insert_before", "find": old, "content": section + "\n"}]
    if kind == "delete":
        return [{"op": "delete_section", "heading": old}]
    if kind == "rename":
        return [{"op": "replace", "find": old, "content": re.sub(r"^#+ ", r"\g<0>A closer look at ", old)}]
    if kind == "move section":
        return [{"op": "move_section", "heading": old, "to_file": chance.choice(pages), "anchor": ""}]
    return [{"op": "move_file", "to_file": str(Path(name).parent / "in-more-depth" / Path(name).name)}]


def formatted(command: str, texts: dict[Path, str]) -> dict[Path, str]:
    """Each is written where it says, so that the site's own settings hold for it."""
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    subprocess.run([*shlex.split(command), *texts], capture_output=True)
    results = {path: path.read_text() for path in texts}
    subprocess.run("git checkout -q . && git clean -qfd", shell=True, check=True)
    return results


def main(command: str, count: int = 200, seed: int = 1) -> None:
    names = subprocess.run(["git", "ls-files", "*.md"], capture_output=True, text=True).stdout.splitlines()
    texts = {Path(name): Path(name).read_text() for name in names if not re.search(r"(^|/)\.", name)}
    # A page that the formatter ignores keeps the blank lines that are added here.
    checked = formatted(command, {path: text + "\n\n" for path, text in texts.items()})
    pages = [str(path) for path in texts if checked[path] == texts[path]]
    chance, done, workspace = random.Random(int(seed)), Counter(), Workspace()
    results: dict[bool, dict[Path, str]] = {False: {}, True: {}}
    while done.total() < int(count):
        kind, name = KINDS[done.total() % len(KINDS)], chance.choice(pages)
        if not (changes := operations(kind, name, texts[Path(name)], pages, chance)):
            continue
        reply = json.dumps({"changes": [change | {"file": name} for change in changes]})
        for layout in results:
            job = Job({"layout": layout, "memory": False}, reach=[Path()], dry_run=True, keep_history=False)
            outcome = workspace.apply([], reply, job)
            for edit in outcome.edits:
                if str(edit.path.resolve().relative_to(Path.cwd())) in pages:
                    copy = edit.new_path.with_stem(f"{edit.path.stem}-{done.total()}-{kind.replace(' ', '-')}")
                    results[layout][copy] = edit.after
        done[kind] += bool(outcome.edits)
    print(f"{done.total()} operations on {len(pages)} pages that passed")
    for layout, edited in results.items():
        wanted = formatted(command, edited)
        failed = [path for path in edited if wanted[path] != edited[path]]
        print(f"layout {'on' if layout else 'off'}: {len(edited) - len(failed)} of {len(edited)} changed pages pass")
        for path in failed if layout else ():
            lines = list(unified_diff(edited[path].split("\n"), wanted[path].split("\n"), n=1, lineterm=""))
            print(f"  {path.relative_to(Path.cwd())}", *(line[:130] for line in lines[3:13]), sep="\n    ")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(sys.argv[1], Path(folder, "site"), symlinks=True)
        with chdir(Path(folder, "site")):
            main(*sys.argv[2:])
