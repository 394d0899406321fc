import subprocess
from datetime import datetime, timedelta
from itertools import count

import pytest

from docedit.memory import ProjectMemory
from docedit.memory import forget as forgetting
from docedit.memory.db.store import open_store
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.items.model import Item
from docedit.memory.learn import approval
from docedit.memory.sessions.model import Action, SessionFile, SessionRecord
from docedit.memory.sessions.queries import add_session


def entry(fact, quote, **more):
    return {"fact": fact, "quote": quote, "signal": "preference", "confidence": 0.9, **more}


def ran(command, error=""):
    return Action(1, "command", "Bash", command, error)


def edited(file):
    return Action(1, "edit", "Edit", file)


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


class Desk:
    """A project's memory, with short ways to use it."""

    def __init__(self, project):
        self.project = project
        self.warnings = []
        self.memory = ProjectMemory(project, self.warnings.append)
        self.folder = self.memory.folder
        self.recorded = 0
        self._runs = count()

    def store(self):
        return open_store(self.project, "create")

    def add(self, text, **fields):
        with self.store() as store:
            saved = item_service.add(store, Item(text, **fields))
        self.memory.refresh()
        return saved

    def forget(self, *items):
        """Without any, all of them."""
        return self.memory.write(forgetting.forget, [item.ref for item in items or self.memory.read(vault.all_items)])

    def write(self, name, text, front=""):
        (self.folder / "items").mkdir(parents=True, exist_ok=True)
        (self.folder / "items" / name).write_text(f"---\n{front}\n---\n{text}\n", encoding="utf-8")

    def say(self, words, *entries, recalled=(), number=1, file="a.md", run=None):
        """Record an edit. Returns how many proposals then wait."""
        return self.memory.edits.record(
            run=run or f"run-{next(self._runs)}",
            edit_id=number,
            file=self.project / file,
            turns=[("user", words), ("assistant", "Switched to tabs everywhere")],
            used=recalled,
            proposed=entries,
            confidence=0.75,
            shares_instruction=bool(run),
        ).waiting

    def session(self, words="Carry on", *actions, reply="Done.", days_ago=0, **fields):
        """Each is a second later than the one before. `s3` holds the edit 3, if it has a `file`."""
        self.recorded += 1
        started = datetime.now().astimezone() - timedelta(days=days_ago, seconds=5000 - self.recorded)
        turns = (("user", words), ("assistant", reply))
        if "file" in fields:
            fields["edits"] = (SessionFile(self.recorded, fields["file"], (0, 1)),)
        self.record(SessionRecord(id=f"s{self.recorded}", started=started, turns=turns, actions=actions, **fields))
        return f"s{self.recorded}"

    def record(self, *sessions):
        for session in sessions:
            add_session(self.memory.project, session)

    def undo(self, session, event="undone", detail="the whole edit"):
        self.memory.edits.record_event([int(session.removeprefix("s"))], event, detail)

    def tier(self, name):
        """Brought up to date."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.memory.refresh()
        return (self.folder / f"{name}.md").read_text(encoding="utf-8")

    def recall(self, instruction, budget=2000, file=None):
        recalled = self.memory.edits.recall([instruction], budget, file and self.project / file)
        return [note.text for note in recalled.notes]

    def waiting(self):
        return [proposal.item for proposal in self.memory.read(approval.waiting)]

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.folder.rglob("*") if path.is_file()).lower()

    def files_holding(self, word):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        holding = (path for path in files if word.encode() in path.name.encode() + path.read_bytes().lower())
        return {path.relative_to(self.folder).parts[0] for path in holding}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr("docedit.memory.recall.search.has_semantic_extra", lambda: False)
    return Desk(tmp_path)
