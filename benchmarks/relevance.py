"""What a change that concerns 5 of 100 real pages sends, and misses: python -m benchmarks.relevance FOLDER

Each change renames a name in code that stands in exactly five of the folder's first 100 pages. A stand-in for the model
gives that name as its search term, and renames it in every page that it is shown.
"""

import json
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from docedit.engine.workspace import Workspace
from docedit.harness.request import Request, estimate_tokens
from docedit.job import Job
from docedit.models.base import Completion, OnProgress, Usage, ignore_progress
from docedit.project.files import markdown_files
from docedit.proposals.outcome import Outcome

PAGES, CONCERNED, CHANGES = 100, 5, 20
DOCS = Path("docs")
_NAME = re.compile(r"`([A-Za-z][\w.-]{3,}\w)`")
_SHOWN = re.compile(r'BEGIN DOCUMENT ("[^\n]*?")[^\n]*(\[\w+\])\n(.*?)\nEND \2', re.DOTALL)


class StandIn:
    name, small = "stand-in", False

    def __init__(self, old: str) -> None:
        self._old, self.tokens = old, 0

    def window(self, on_progress: OnProgress = ignore_progress) -> None:
        return None

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        text = request.as_text()
        self.tokens += estimate_tokens(text)
        if request.schema and "terms" in request.schema["properties"]:
            return Completion(json.dumps({"concerns": "some", "terms": [self._old]}), Usage())
        files = dict.fromkeys(json.loads(file) for file, _, part in _SHOWN.findall(text) if uses(self._old, part))
        rename = {"op": "replace_all", "find": self._old, "content": "renamed", "in_code": True}
        return Completion(json.dumps({"changes": [rename | {"file": file} for file in files]}), Usage())


def uses(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def rename(name: str, texts: dict[Path, str], together: bool) -> tuple[int, int]:
    """The tokens sent, and the pages that still use the name."""
    stand_in, outcomes = StandIn(name), list[Outcome]()
    workspace = Workspace()
    instruction = f"Rename {name} to renamed."
    job = Job(instruction=instruction, reach=[DOCS] * together, dry_run=True)
    with patch("docedit.engine.workspace.projects.choose_model", return_value=stand_in):
        if together:
            outcomes.append(workspace.process([], job))
        else:
            workspace.process_all(workspace.plan([DOCS], job), job, 1, outcomes.append)
    edits = (edit for outcome in outcomes for edit in outcome.edits)
    after = texts | {Path(os.path.relpath(edit.path)): edit.after for edit in edits}
    return stand_in.tokens, sum(uses(name, text) for text in after.values())


def main(source: Path) -> None:
    pages = list(markdown_files(source))[:PAGES]
    texts = {DOCS / page.relative_to(source): page.read_bytes().decode() for page in pages}
    total = sum(map(estimate_tokens, texts.values()))
    names = sorted({name for text in texts.values() for name in _NAME.findall(text)})
    names = [name for name in names if sum(name in text and uses(name, text) for text in texts.values()) == CONCERNED]
    names = random.Random(1).sample(names, min(CHANGES, len(names)))
    print(f"{len(texts)} pages, {total:,} tokens, {len(names)} changes")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DOCEDIT_HOME"] = f"{folder}/home"
        for page, copy in zip(pages, texts, strict=True):
            (folder / copy).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(page, folder / copy)
        os.chdir(folder)
        for label, together in (("--with", True), ("folder run", False)):
            results = {name: rename(name, texts, together) for name in names}
            shares = {name: tokens / total for name, (tokens, _) in results.items()}
            missed = {name: count for name, (_, count) in results.items() if count}
            over = {name: f"{share:.1%}" for name, share in shares.items() if share >= 0.1}
            print(f"{label}: median {statistics.median(shares.values()):.1%}, most {max(shares.values()):.1%}")
            print(f"  at 10% or over: {over or 'none'}; pages missed: {missed or 'none'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
