"""A small site on disk, and a scripted model, for tests of several files that start no command."""

import json
import re
from pathlib import Path

from docedit.engine.workspace import Workspace
from docedit.harness.request import estimate_tokens
from docedit.job import Job
from docedit.models.base import Completion, Usage

DOCS = Path("docs")
PAGES = {
    "docs/guide.md": (
        "# Guide\n\nSee [setup](#setup).\n\n## Setup\n\nInstall the tool.[^1]\n\n"
        "## Limits\n\nUploads stop at ten files. Read [the FAQ](faq.md).\n\n[^1]: With pip.\n"
    ),
    "docs/faq.md": "# FAQ\n\n## Why\n\nSee [setup](guide.md#setup) and [limits](guide.md#limits).\n",
    "README.md": "Start with [setup](docs/guide.md#setup).\n",
}


class Site:
    name, small = "scripted", False

    def __init__(self, root):
        self.root, self.workspace = root, Workspace()
        self.replies, self.requests = [], []
        self.write(PAGES | {".git/HEAD": ""})

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def files(self):
        found = (path for path in self.root.rglob("*") if path.is_file())
        names = (path.relative_to(self.root).as_posix() for path in found)
        return {name: self.read(name) for name in names if not name.startswith((".docedit", ".git/"))}

    def apply(self, *changes, file="docs/guide.md", approve=None, markers=(), **job):
        text = json.dumps({"changes": changes, "markers": markers})
        job = Job(**{"reach": [DOCS]} | job)
        return self.workspace.apply([Path(file)] if file else [], text, job, approve=approve)

    def process(self, *paths, approve=None, **job):
        job = Job({"memory": False} | job.pop("flags", {}), **{"reach": [DOCS]} | job)
        return self.workspace.process(list(map(Path, paths)), job, approve)

    def window(self, on_progress):
        return None

    def complete(self, request, on_progress):
        """Each reply is given once, in order, except that the last one repeats."""
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return Completion(text, Usage(estimate_tokens(request.as_text()), estimate_tokens(text)))


def shown(request):
    return list(dict.fromkeys(re.findall(r'BEGIN DOCUMENT "(.*?)"', request.as_text())))


def change(op, file=None, **fields):
    return {"op": op, **({"file": file} if file else {}), **fields}


def swap(find, content, file=None, **fields):
    return change("replace", file, find=find, content=content, **fields)


def refusal(outcome):
    assert outcome.status == "failed", outcome
    return " ".join((outcome.error, *map(str, outcome.problems)))
