"""Transcripts as Claude Code writes them, and projects to receive them."""

import json
import uuid
from pathlib import Path

import pytest

from docedit.memory import ProjectMemory
from docedit.memory.importers import service
from docedit.memory.items import vault
from docedit.memory.projects import Project, memory_folder, register
from docedit.memory.sessions.model import parse

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


class Transcript:
    """Each method appends a record that follows the one before, and returns its id."""

    def __init__(self, folder, name="first", path=None):
        self.path = path or Path.home() / ".claude/projects/any" / f"{name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.folder, self.name, self.last, self.count = folder, name, None, 0

    def line(self, kind, content=None, **more):
        self.count += 1
        record = {"parentUuid": self.last, "sessionId": self.name, "type": kind}
        record |= {"cwd": str(self.folder)} if self.folder else {}
        record |= {} if content is None else {"message": {"role": kind, "content": content}}
        self.last = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.name} {self.count}"))
        stamp = f"2026-03-02T09:{self.count % 60:02}:00.000Z"
        return json.dumps(record | {"uuid": self.last, "timestamp": stamp} | more, ensure_ascii=False) + "\n"

    def write(self, text):
        with self.path.open("ab") as file:
            file.write(text.encode() if isinstance(text, str) else text)

    def add(self, kind, content=None, **more):
        self.write(self.line(kind, content, **more))
        return self.last

    def user(self, content, **more):
        return self.add("user", content, **more)

    def says(self, text, **more):
        return self.add("assistant", [{"type": "text", "text": text}], **more)

    def uses(self, tool, **given):
        call = f"call-{self.count}"
        self.add("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
        return call

    def result(self, call, output, failed=True):
        return self.user([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])


def listed(folder, vault="", keywords=()):
    folder.mkdir(parents=True, exist_ok=True)
    register(Project(folder, folder.name, vault, keywords))
    return folder


def stored(project):
    """In the order of their parts."""
    found = [parse(path.read_text()) for path in memory_folder(project).glob("sessions/*.jsonl")]
    return sorted(found, key=lambda one: (one.conversation, len(one.id), one.id))


def said(project, speaker="user"):
    return [text for session in stored(project) for who, text in session.turns if who == speaker]


def facts(project):
    return {item.text: item for item in ProjectMemory(project).read(vault.in_force)}


def imported(path=None, current=None, **options):
    report = service.import_path(path, current, **options) if path else service.import_usual(current, **options)
    assert not report.problems
    return report


@pytest.fixture
def project(tmp_path):
    return listed(tmp_path / "ledgerly")


@pytest.fixture
def transcript(project):
    return Transcript(project)
