from datetime import datetime, timedelta

import pytest

from docedit.memory import editing, keeping, proposals, sessions
from docedit.memory.item import Item
from docedit.memory.shelf import tended
from docedit.memory.store import opened


def entry(fact, quote, **more):
    return {"fact": fact, "quote": quote, "signal": "preference", "confidence": 0.9, **more}


def ran(command, error=""):
    return sessions.Action(1, "command", "Bash", command, error)


def edited(file):
    return sessions.Action(1, "edit", "Edit", file)


class Desk:
    """A project's memory, with short ways to use it."""

    def __init__(self, project):
        self.project = project
        self.folder = project / ".docedit/memory"
        self.recorded = 0

    def store(self):
        return tended(self.project, create=True)

    def add(self, text, **fields):
        with self.store() as store:
            return keeping.keep(store, Item(text, **fields))

    def write(self, name, text, front=""):
        (self.folder / "items").mkdir(parents=True, exist_ok=True)
        (self.folder / "items" / name).write_text(f"---\n{front}\n---\n{text}\n", encoding="utf-8")

    def say(self, words, *entries, recalled=(), number=1):
        turns = [("user", words), ("assistant", "Switched to tabs everywhere")]
        return editing.remember(self.project, number, self.project / "a.md", turns, recalled, entries, 0.75).proposals

    def session(self, words="Carry on", *actions, reply="Done.", days_ago=0, **fields):
        """Each is a second later than the one before."""
        self.recorded += 1
        started = datetime.now().astimezone() - timedelta(days=days_ago, seconds=5000 - self.recorded)
        turns = (("user", words), ("assistant", reply))
        with opened(self.project, create=True) as store:
            session = sessions.Session(f"s{self.recorded}", started, turns, actions=actions, **fields)
            return sessions.record(store, session).id

    def tier(self, name):
        """Brought up to date."""
        with self.store():
            pass
        return (self.folder / f"{name}.md").read_text(encoding="utf-8")

    def recall(self, instruction, budget=2000):
        return [memory.text for memory in editing.recall(self.project, [instruction], budget)]

    def waiting(self):
        with self.store() as store:
            return list(proposals.waiting(store).values())

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.folder.rglob("*") if path.is_file()).lower()


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr("docedit.memory.search.has_semantic_extra", lambda: False)
    return Desk(tmp_path)
