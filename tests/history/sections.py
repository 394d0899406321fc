"""Seeded runs in which sections move among pages, outright and as suggestions, beside typing and kills.

Every word is unique. Each must stand in the pages exactly once, whether the open suggestions are accepted or rejected.
"""

import json
import re
import signal
from collections import Counter
from contextlib import chdir, suppress
from itertools import count
from pathlib import Path
from random import Random

from click.testing import CliRunner

from docedit.cli.group import docedit
from docedit.engine.suggestions import Decisions
from docedit.engine.workspace import Workspace
from docedit.errors import DoceditError
from docedit.job import Job
from docedit.markdown.document import Document
from tests.history.sites import kill, killed_after_renames, stopped_at

WORD = re.compile(r"\b[wt]\d+x\b")
COMMANDS = (
    *("links .", "markers .", "suggestions .", "check a.md a.md", "prompt a.md -i shorten", "log ."),
    *("clean a.md", "accept . --all", "reject . --all", "undo .", "redo .", "move a.md#none b.md"),
)


class Pages:
    def __init__(self, seed):
        self.chance, self.numbers, self.counts = Random(seed), count(100), Counter()
        self.heading_of = {}
        # Typed words that an undo left right below a reopened move, so that the verdict decides their heading.
        self.beside_a_suggestion = set()
        Path(".docedit").mkdir()
        Path("guide").mkdir()
        ending = self.chance.choice(["\n", "\n", "\r\n"])
        for name in ("a.md", "b.md", "guide/c.md"):
            sections = "\n".join(self.section() for _ in range(3))
            Path(name).write_bytes(f"# Page\n\n{sections}".replace("\n", ending).encode())

    def word(self, letter, heading=None):
        word = f"{letter}{next(self.numbers)}x"
        self.heading_of[word] = heading or word
        return word

    def section(self):
        heading = self.word("w")
        lines = [" ".join(self.word("w", heading) for _ in range(3)) for _ in range(2)]
        return f"## {heading}\n\n" + self.chance.choice(["{}\n\n{}\n", "{}\n{}\n", "- {}\n- {}\n"]).format(*lines)

    def texts(self):
        return {str(path): path.read_bytes().decode() for path in sorted(Path().rglob("*.md"))}

    def words(self, accept):
        """Each with the heading that it stands under."""
        texts = (Document(text).settled(accept).text for text in self.texts().values())
        sections = (section for text in texts for section in re.split(r"^#+ ", text, flags=re.MULTILINE))
        return [(word, section.split()[0]) for section in sections for word in WORD.findall(section)]

    def check(self):
        for accept in (True, False):
            found = self.words(accept)
            assert Counter(word for word, _ in found) == Counter(list(self.heading_of)), "a word was lost or doubled"
            strayed = {word for word, heading in found if heading != self.heading_of[word]}
            assert strayed <= self.beside_a_suggestion, "a word left its section"
        assert not list(Path().rglob(".docedit-*")), "a staged file was left"

    def note_typing(self):
        """An undo leaves typing where it is, though it takes a heading away."""
        self.heading_of |= {word: heading for word, heading in self.words(True) if word[0] == "t"}
        self.beside_a_suggestion |= {word for word, _ in {*self.words(True)} - {*self.words(False)} if word[0] == "t"}

    def free_words(self):
        """With their files: those in sections that no suggestion touches."""
        texts = self.texts()
        documents = map(Document, texts.values())
        marked = (mark.span.of(document.text) for document in documents for mark in document.marks)
        busy = {self.heading_of[word] for word in WORD.findall(" ".join(marked))}
        return [
            (name, word) for name in texts for word in WORD.findall(texts[name]) if self.heading_of[word] not in busy
        ]

    def type(self, heading=None):
        places = [
            (name, word)
            for name, word in self.free_words()
            if word != self.heading_of[word] and heading in (None, self.heading_of[word])
        ]
        if places:
            name, word = places[-1] if heading and self.chance.random() < 0.5 else self.chance.choice(places)
            text = self.texts()[name]
            gap = self.chance.choice([" ", "\n", "\n\n"]).replace("\n", "\r\n" if "\r" in text else "\n")
            Path(name).write_bytes(text.replace(word, word + gap + self.word("t", self.heading_of[word])).encode())

    def heading(self, name, word):
        return re.search(f"#+ {word}", Path(name).read_text())[0]

    def plan(self, may_create):
        """Up to three moves, often of neighbouring sections."""
        headings = [(name, word) for name, word in self.free_words() if word == self.heading_of[word]]
        first = self.chance.randrange(len(headings) or 1)
        moved, changes = headings[first : first + self.chance.randint(1, 3)], []
        for name, word in moved:
            target = self.chance.choice([*self.texts(), *(["new/d.md"] if may_create else [])])
            anchors = [
                self.heading(file, other) for file, other in headings if file == target and (file, other) not in moved
            ]
            anchor, position = self.chance.choice(["", *anchors]), self.chance.choice(["before", "after"])
            change = {
                "op": "move_section",
                "file": name,
                "heading": self.heading(name, word),
                "to_file": target,
                "anchor": anchor,
            }
            changes.append(change | {"position": position if anchor else "after"})
        return changes

    def apply(self, changes, suggest=False, meanwhile=lambda: None):
        def approve(proposal):
            meanwhile()
            return proposal

        job = Job({"suggest": suggest, "memory": False}, reach=[Path()])
        return Workspace().apply([], json.dumps({"changes": changes}), job, approve=approve).written

    def count(self, name, is_done):
        self.counts[name if is_done else f"{name} refused"] += 1

    def move(self):
        self.count("moves", self.apply(self.plan(may_create=True)))

    def move_during_typing(self):
        changes = self.plan(may_create=True)
        heading = changes[0]["heading"].split()[1] if changes and self.chance.random() < 0.6 else None
        self.count("moves during typing", self.apply(changes, meanwhile=lambda: self.type(heading)))

    def suggest(self):
        self.count("suggestions", self.apply(self.plan(may_create=False), suggest=True))

    def settle(self, name, number, accept):
        decisions = Decisions(Path(name), Document(self.texts()[name]), {number: accept})
        return Workspace().suggestions.settle([decisions], Job({"memory": False}))[0].written

    def open_suggestions(self):
        workspace = Workspace()
        listed = {name: workspace.suggestions.of(workspace.inspect(Path(name), Job())) for name in self.texts()}
        return [(name, suggestion.number) for name in listed for suggestion in listed[name]]

    def verdict(self):
        if found := self.open_suggestions():
            assert self.settle(*self.chance.choice(found), self.chance.random() < 0.6), "a verdict was refused"
            self.counts["verdicts"] += 1

    def half(self):
        """One file of a suggested move is reverted, or settled in another tool. One verdict then keeps the text."""
        before, changes = self.texts(), self.plan(may_create=False)[:1]
        if self.open_suggestions() or changes[0]["file"] == changes[0]["to_file"] or not self.apply(changes, True):
            return
        gone, left = self.chance.sample([changes[0]["file"], changes[0]["to_file"]], 2)
        accept = self.chance.random() < 0.5
        Path(gone).write_bytes((Document(self.texts()[gone]).settled(True).text if accept else before[gone]).encode())
        assert not self.settle(left, 1, not accept), "half of a move was settled the other way"
        with suppress(DoceditError):
            if self.chance.random() < 0.5:
                Workspace().history.undo(Path(left))
        assert not self.open_suggestions() or self.settle(left, 1, accept)
        # An undo of that verdict would rightly bring the half back.
        Workspace().history.prune(Path(), None, keep=0)
        self.counts["halves refused"] += 1

    def reverse(self, name):
        history, path = Workspace().history, Path(self.chance.choice([".", *self.texts()]))
        arguments = []
        edits = [logged.entry for logged in history.log(path) if logged.entry.written and not logged.entry.target]
        if edits and self.chance.random() < 0.5:
            arguments = [(entry := self.chance.choice(edits)).id]
            if name == "undo" and entry.changes and self.chance.random() < 0.5:
                arguments.append([self.chance.choice(entry.changes)])
        before = self.texts()
        with suppress(DoceditError):
            getattr(history, name)(path, *arguments)
        self.count(f"{name}s", self.texts() != before)
        self.note_typing()

    def killed(self):
        step = self.chance.choice([self.move, self.suggest, self.verdict, lambda: self.reverse("undo")])
        if self.chance.random() < 0.7:
            status = killed_after_renames(self.chance.randint(1, 2), step)
        else:
            status = stopped_at(self.chance.randint(1, 50), kill, step)
        assert status in (0, -signal.SIGKILL)
        self.counts["kills"] += bool(status)
        if self.chance.random() < 0.3:
            # As `git clean` would.
            for leftover in list(Path().rglob(".docedit-*")):
                leftover.unlink()
        result = CliRunner().invoke(docedit, self.chance.choice(COMMANDS).split())
        assert isinstance(result.exception, SystemExit | None), result.exception
        self.note_typing()


def move_sections(folder, seed, steps=8):
    folder.mkdir(exist_ok=True)
    with chdir(folder):
        pages = Pages(seed)
        moves = [pages.type, pages.move, pages.move_during_typing, pages.suggest, pages.suggest, pages.half]
        moves += [pages.verdict, pages.verdict, pages.killed]
        moves += [lambda: pages.reverse("undo"), lambda: pages.reverse("undo"), lambda: pages.reverse("redo")]
        for _ in range(steps):
            pages.chance.choice(moves)()
            pages.check()
    return pages.counts
