"""Renames 50 headings, and moves 50 sections and 50 pages, in a copy of a real site. Its own generator is the judge.

python -m benchmarks.links.sites PROJECT DOCS BUILD…

DOCS is the folder of pages within PROJECT. BUILD is the command that builds the site, where OUT stands for a folder.
"""

import gc
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from click.testing import CliRunner

from benchmarks.links.built import Links, read_links
from docedit.cli.group import docedit
from docedit.markdown.anchors import Anchor
from docedit.project.index import LinkIndex

EACH = 50
# The edits pile up, and the site is built after so many.
BETWEEN_BUILDS = 75
NEW_WORDS = (" & more", " (C++, café)", ": `a_b`", " — part 2", " in depth")


Step = tuple[list[str], str | None]


class Trial:
    """The working folder is the project."""

    def __init__(self, docs: Path) -> None:
        self._docs, self._index, self._random = docs, LinkIndex(Path.cwd()), random.Random(1)

    def steps(self) -> Iterator[tuple[str, Step]]:
        for number in range(EACH):
            yield "heading renames", self._rename()
            yield "section moves", self._move_section(number)
            yield "page moves", self._move_page(number)

    def _pages(self) -> list[Path]:
        """A page that is a link, or is only there to be included, or whose template shows no text, is left alone."""
        pages = (page for page in sorted(self._docs.rglob("*.md")) if not page.is_symlink())
        pages = (page for page in pages if not page.read_bytes().startswith(b"---\ntemplate:"))
        return [page for page in pages if not any(part[0] in "._" or part == "snippets" for part in page.parts)]

    def _heading(self) -> tuple[Path, Anchor, str]:
        """One that a link leads to, below its page's title. Also returns its id, or failing that GitHub's."""
        site, found = self._index.site(), set()
        pages = {page.resolve().as_posix(): page for page in self._pages()}
        for source in pages:
            for link in page.links if (page := site.page(source)) else ():
                if (target := site.resolve(source, link)) and target.anchor and target.path in pages:
                    found.add((target.path, target.anchor))
        while True:
            path, index = self._random.choice(sorted(found))
            page = site.page(path)
            assert page
            index += page.anchors[index].kind == "label" and index + 1 < len(page.anchors)
            anchor, text = page.anchors[index], pages[path].read_text(encoding="utf-8")
            if anchor.level > 1 and anchor.title.strip() and text.split("\n")[anchor.line - 1].startswith("#"):
                id = page.id_of(index, site.generator(path).id_styles[0]) or page.id_of(index, "github")
                return pages[path], anchor, id

    def _rename(self) -> Step:
        """One in five takes the name of another heading of its page, which shifts their ids."""
        page, heading, _ = self._heading()
        lines = page.read_text(encoding="utf-8").split("\n")
        old = re.sub(r"\s*\{.*\}$", "", heading.written)
        new = old + self._random.choice(NEW_WORDS)
        others = [line.lstrip("# ") for line in lines if re.fullmatch(r"##+ [\w ]+", line) and old not in line]
        if others and self._random.random() < 0.2:
            new = self._random.choice(others)
        change = {"op": "replace", "find": old, "content": new, "lines": [heading.line, heading.line]}
        return ["apply", str(page), "-", "--with", "."], json.dumps({"changes": [change]})

    def _move_section(self, number: int) -> Step:
        """One in four goes to a new page."""
        page, _, id = self._heading()
        other = self._random.choice([other for other in self._pages() if other != page])
        return ["move", f"{page}#{id}", str(other if number % 4 else other.with_name(f"split-{number}.md"))], None

    def _move_page(self, number: int) -> Step:
        page = self._random.choice([page for page in self._pages() if page.stem not in ("index", "README")])
        folder = self._random.choice(self._pages()).parent
        # The plugin literate-nav cannot read a link that is percent-encoded.
        space = "-" if Path("mkdocs.yml").exists() and b"literate-nav" in Path("mkdocs.yml").read_bytes() else " "
        name = self._random.choice(
            (f"{page.stem}-{number}.md", f"new{space}{number}/{page.name}", f"é{number}/index.md")
        )
        return ["move", str(page), str(folder / name)], None


def run(arguments: list[str], text: str | None = None) -> dict[str, Any]:
    result = CliRunner().invoke(docedit, [*arguments, "--json"], input=text, catch_exceptions=False)
    if not result.stdout:
        raise SystemExit(f"docedit {' '.join(arguments)} could not run:\n{result.stderr}")
    report: dict[str, Any] = json.loads(result.stdout.splitlines()[0])
    return report


def fingerprint(files: list[Path]) -> dict[Path, bytes]:
    return {file: sha256(file.read_bytes()).digest() for file in files if file.is_file()}


def all_files() -> list[Path]:
    return [file for file in Path().rglob("*") if not {".git", ".docedit", "__pycache__"} & set(file.parts)]


class Build(NamedTuple):
    status: int
    warnings: Counter[str]
    links: Links

    def __str__(self) -> str:
        links = f"{self.links.working} links work, {self.links.broken.total()} do not"
        return f"exit status {self.status}, {self.warnings.total()} warnings, {links}"


def build(command: list[str], out: Path) -> Build:
    shutil.rmtree(out, ignore_errors=True)
    done = subprocess.run([str(out) if word == "OUT" else word for word in command], capture_output=True, text=True)
    warnings = Counter(re.findall("(?:WARNING|ERROR).*", done.stderr))
    return Build(done.returncode, warnings, read_links(out))


def judge(docs: Path, command: list[str], out: Path) -> None:
    first_bytes, first = fingerprint(all_files()), build(command, out)
    print(f"At first: {first}")
    counts, done, last = Counter[str](), [], first
    for number, (kind, (arguments, text)) in enumerate(Trial(docs).steps(), 1):
        before = fingerprint(list(docs.rglob("*.md")))
        report = run(arguments, text)
        said = [problem["message"] for problem in report["problems"]]
        if report["written"]:
            counts.update({kind: 1, "links rewritten": len(report["links"]), "warnings": len(said)})
            done.append((report["session"], before))
        for line in said if report["written"] else [f"Refused: {report['error']}", *said]:
            if not line.startswith("The mention"):
                print(f"  {number} {' '.join(arguments[:3])}: {line}")
        if number % BETWEEN_BUILDS == 0:
            built = build(command, out)
            print(f"After {number}: {built}; {(first.links.aims - built.links.aims).total()} lost their aim")
            for news in (built.warnings - last.warnings, built.links.broken - last.links.broken):
                print(*(f"    {line}\n" for line in news), sep="", end="")
            last = built
    print(
        f"Of {first.links.aims.total()} aims, lost: {dict(first.links.aims - last.links.aims)}", dict(counts), sep="\n"
    )
    restored = 0
    for session, before in reversed(done):
        run(["undo", ".", "--id", str(session)])
        restored += fingerprint(list(docs.rglob("*.md"))) == before
    print(f"{restored} of {len(done)} undos restored every page.")
    print(f"Every file is as at first: {fingerprint(all_files()) == first_bytes}")


def main() -> None:
    gc.set_threshold(200_000)
    project, docs, *command = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copytree(
            project, Path(name, "project"), symlinks=True, ignore=shutil.ignore_patterns(".git", ".docedit")
        )
        (copy / ".git").mkdir()
        os.environ["DOCEDIT_HOME"] = str(Path(name, "home"))
        os.chdir(copy)
        judge(Path(docs), command, Path(name, "built"))


if __name__ == "__main__":
    main()
