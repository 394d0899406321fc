"""Seeded runs over a project of several files. The tests run a few, and `benchmarks.history` runs thousands.

Words are unique: the author's start with t, and docedit rewrites only those that start with w.
"""

import os
import re
import signal
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count
from random import Random

from docedit.errors import DoceditError
from docedit.history.edits import FileEdit
from docedit.history.writer import HalfWrittenError
from docedit.job import new_run
from tests.history.desk import Desk, exit_status, file_edit, in_child

DISK_CALLS = {"mkdir", "chmod", "flush", "ftruncate", "fsync", "link", "rename", "replace", "unlink", "commit"}


def stopped_at(step, stop, job):
    """Run `job` in a child that calls `stop` right after its `step`th change to the disk or SQLite statement."""
    steps = count(1)

    def watch(frame, event, function):
        if event != "c_return" or isinstance(getattr(function, "__self__", None), str):
            return
        is_write = function.__name__ == "execute" and frame.f_code.co_name in ("writing", "insert", "_journal")
        if (is_write or function.__name__ in DISK_CALLS) and next(steps) == step:
            stop()

    def run():
        sys.setprofile(watch)
        try:
            job()
        except KeyboardInterrupt:
            return 130

    return exit_status(in_child(run))


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


class Site:
    def __init__(self, folder, seed):
        self.chance, self.numbers = Random(seed), count(100)
        self.desk, self.folder = Desk(folder, self.page()), folder
        (folder / "guide").mkdir()
        for name in ("a.md", "guide/b.md"):
            (folder / name).write_text(self.page())
        self.typed = set()
        # What happened, so that a run can show that it did something.
        self.counts = Counter()

    def page(self):
        return "".join(" ".join(self.word("w") for _ in range(4)) + "\n\n" for _ in range(4))

    def word(self, letter):
        return f"{letter}{next(self.numbers)}x"

    def gap(self):
        return self.chance.choice([" ", "\n", "\n\n"])

    def files(self):
        """Every file but docedit's own data, by its path in the project."""
        for folder, folders, names in os.walk(self.folder):
            folders[:] = set(folders) - {".docedit"}
            yield from (f"{folder}/{name}".removeprefix(f"{self.folder}/") for name in names)

    def texts(self):
        return {name: (self.folder / name).read_text() for name in self.names()}

    def names(self):
        return sorted(name for name in self.files() if name.endswith(".md"))

    def words(self):
        return [word for text in self.texts().values() for word in text.split()]

    def check(self):
        words = self.words()
        assert {word for word in words if word[0] == "t"} == self.typed, "typed text was lost, or came back"
        assert len(words) == len(set(words)), "text was doubled"
        assert sorted(self.files()) == self.names(), "a staged file was left"

    def type(self, over=False):
        """Returns the word typed."""
        path = self.folder / self.chance.choice(self.names())
        text, new = path.read_text(), self.word("t")
        old = self.chance.choice(text.split())
        path.write_text(text.replace(old, new if over else old + self.gap() + new))
        self.typed = self.typed - {old if over else None} | {new}
        return new

    def plan(self, file_operations=True):
        """The edits of one operation, numbered across its files. Some also create, move or delete a file."""
        texts, edits, numbers = self.texts(), [], count(1)
        for name in self.chance.sample(sorted(texts), self.chance.randint(1, min(len(texts), 4))):
            path, text = self.folder / name, texts[name]
            own = re.findall(r"\bw\w+", text)
            words = self.chance.sample(own, min(len(own), self.chance.randint(1, 2)))
            edit = file_edit(path, text, *((word, self.word("w") + self.gap() + self.word("w")) for word in words))
            edit = replace(edit, reverts={next(numbers): revert for revert in edit.reverts.values()})
            luck = self.chance.random() if file_operations else 1
            if luck < 0.1:
                edit = FileEdit.move(path, self.new_path(), text, edit.changes)
            elif luck < 0.2 and name != "spec.md" and len(own) == len(text.split()) and len(texts) > 2 and not edits:
                edit = FileEdit.delete(path, text)
            edits.append(edit)
        if file_operations and self.chance.random() < 0.2:
            edits.append(FileEdit.create(self.new_path(), self.page()))
        return edits

    def new_path(self):
        return self.folder / self.chance.choice(["", "guide", "new/deep"]) / f"{self.word('page')}.md"

    def attempt(self, name, job):
        """Whether it was carried out. A refusal must leave every file as it was."""
        before = self.texts()
        try:
            job()
        except DoceditError:
            assert self.texts() == before, "a refusal changed a file"
            self.counts[f"{name}s refused"] += 1
            return False
        self.counts[f"{name}s"] += 1
        return True

    def edit(self):
        edits = self.plan()
        typed = {self.type()} if self.chance.random() < 0.4 else set()
        before = set(self.words())
        if not self.attempt("edit", lambda: self.desk.commit(*edits)):
            assert typed, "an edit was refused though nothing was typed"
            return
        removed, added = ({word for edit in edits for word in getattr(edit, side).split()} for side in _SIDES)
        assert set(self.words()) == before - removed | added

    def folder_run(self):
        run = new_run()
        for edit in self.plan(file_operations=False):
            self.desk.commit(edit, run=run)
        self.counts["folder runs"] += 1

    def undo(self):
        history, chance = self.desk.history, self.chance
        path = self.folder / chance.choice(["", "", *self.names()])
        edits = [entry for entry in history.entries(path) if entry.in_force and not entry.target]
        entry = chance.choice(edits) if edits and chance.random() < 0.4 else None
        changes = [chance.choice(entry.changes)] if entry and entry.changes and chance.random() < 0.5 else []
        before, done = self.texts(), []
        self.attempt("undo", lambda: done.extend(history.undo(path, new_run(), entry and entry.id, changes)))
        if any(undo.id for undo in done) and chance.random() < 0.3:
            history.redo(self.folder, new_run())
            assert self.texts() == before, "a redo did not reverse the undo just before it"

    def redo(self):
        path = self.folder / self.chance.choice(["", *self.names()])
        self.attempt("redo", lambda: self.desk.history.redo(path, new_run()))


_SIDES = ("before", "after")


def interleave(folder, seed, steps=12):
    """Any mix of typing, edits, undo and redo keeps every typed word."""
    site = Site(folder, seed)
    moves = [site.type, lambda: site.type(over=True), site.edit, site.edit, site.folder_run]
    moves += [site.undo, site.undo, site.undo, site.redo]
    for _ in range(steps):
        site.chance.choice(moves)()
        site.check()
    return site.counts


def kill_once(folder, seed):
    """Kill an edit or its undo, perhaps type, perhaps kill the recovery too. All of it must then stand, or none."""
    site = Site(folder, seed)
    desk, chance, edits = site.desk, site.chance, site.plan()
    old, new = ({word for edit in edits for word in getattr(edit, side).split()} for side in _SIDES)
    if undoing := chance.random() < 0.3:
        desk.commit(*edits)

    def job():
        return desk.history.undo(folder, new_run()) if undoing else desk.commit(*edits)

    # Half of the kills fall right after a rename, where the files disagree.
    if chance.random() < 0.5:
        status = killed_after_renames(chance.randint(1, len(edits)), job)
    else:
        status = stopped_at(chance.randint(1, 20 + 9 * len(edits)), kill, job)
    if status != -signal.SIGKILL:
        assert status == 0
        return Counter()
    words = set(site.words())
    counts = Counter({"kills": 1, "kills between files": bool(words & (old - new) and words & (new - old))})
    untyped = site.texts()
    for _ in range(chance.choice([0, 1, 1, 2])):
        site.type()
    typed_in = sum(text != untyped[name] for name, text in site.texts().items())

    def recover():
        with suppress(HalfWrittenError):
            desk.history.recover()

    if chance.random() < 0.3:
        counts["kills of the recovery"] += stopped_at(chance.randint(1, 20), kill, recover) < 0
    recover()
    words = site.words()
    if typed_in == 2 and (len(words) > len(set(words)) or set(words) & (old | new) not in (old, new)):
        # Typing stands in the way both of finishing and of rolling back, as in both copies of a file being moved.
        assert site.typed <= set(words), "typed text was lost"
        return counts + Counter(["left for the author"])
    site.check()
    stands = any(entry.in_force and not entry.target for entry in desk.history.entries(folder))
    assert set(site.words()) & (old | new) == (new if stands else old), "the log and the files disagree"
    return counts + Counter(["left done" if stands != undoing else "rolled back"])


def killed_after_renames(renames, job):
    def run():
        rename, counted = os.replace, count(1)

        def rename_and_die(source, target):
            rename(source, target)
            if str(target).endswith(".md") and next(counted) == renames:
                kill()

        os.replace = rename_and_die
        job()

    return exit_status(in_child(run))
