import pytest

from docedit.memory import editing, keeping, proposals
from docedit.memory.item import Item
from docedit.memory.shelf import tended


def entry(fact, quote, **more):
    return {"fact": fact, "quote": quote, "signal": "preference", "confidence": 0.9, **more}


class Desk:
    """A project's memory, with short ways to use it."""

    def __init__(self, project):
        self.project = project
        self.folder = project / ".docedit/memory"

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
