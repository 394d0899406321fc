"""A document with a history, and short ways to edit it as docedit and as its author."""

import os
import traceback
from dataclasses import replace
from typing import NamedTuple

from docedit.history.edits import FileEdit, Texts
from docedit.history.records import NewEntry, Session
from docedit.history.store import History
from docedit.job import new_run
from docedit.text.changeset import ChangeSet, Edit

MARKER = "/@puffin: say how fast @/\n\n"
SPEC = f"# Kettle\n\nIt boils water quickly.\n\n{MARKER}The lid is made of steel.\n\nIt weighs 1.5 kilos.\n"


def changes_for(text, *pairs):
    """Each (old, new) as one change, with what takes it back, numbered from 1."""
    edits = [Edit(text.index(old), text.index(old) + len(old), new) for old, new in pairs]
    changes = ChangeSet.of(text, edits)
    inverse = dict(zip(changes.edits, changes.invert(text).edits, strict=True))
    reverts = {n: ChangeSet(changes.new_length, (inverse[edit],)) for n, edit in enumerate(edits, 1) if edit in inverse}
    return changes, reverts


def in_child(job):
    """Start `job` in a forked process, and return its id. It exits with what `job` returns, or 70 if that raises."""
    if child := os.fork():
        return child
    status = 70
    try:
        status = job() or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def exit_status(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def file_edit(path, text, *pairs):
    changes, reverts = changes_for(text, *pairs)
    return replace(FileEdit.of(path, text, changes), reverts=reverts)


class Done(NamedTuple):
    """What an operation did to the desk's document."""

    id: int | None
    before: str
    after: str
    merged_with_typing: bool
    changes: tuple

    @property
    def written(self):
        return self.before != self.after


class Desk:
    def __init__(self, folder, text=SPEC):
        folder.mkdir(exist_ok=True)
        self.folder, self.path = folder, folder / "spec.md"
        self.database = folder / ".docedit" / "history.db"
        self.save(text)

    @property
    def history(self):
        """A new one each time, as after a restart."""
        return History(self.folder)

    @property
    def text(self):
        return self.path.read_bytes().decode()

    def save(self, text):
        self.path.write_bytes(text.encode())

    def type(self, old, new):
        assert old in self.text
        self.save(self.text.replace(old, new, 1))

    def edit(self, *pairs, base=None, check=None, **options):
        edit = file_edit(self.path, self.text if base is None else base, *pairs)
        return self._done(self.commit(edit, check=check, **options))

    def commit(self, *edits, check=None, kind="process", run=None, **session):
        """One operation, rebased on the files as they are. `check` sees the first one's two texts."""

        def prepare():
            rebased = [edit.rebase(Texts()) for edit in edits]
            if check:
                check(rebased[0].before, rebased[0].after)
            numbers = tuple(sorted({number for edit in edits for number in edit.reverts}))
            return NewEntry(kind, rebased, run or new_run(), Session(**session), changes=numbers)

        return self.history.commit(prepare)

    def record(self, path, text, **session):
        return self.history.record(NewEntry("process", [FileEdit.of(path, text)], new_run(), Session(**session)))

    def undo(self, id=None, change=None):
        return self._done(*self.history.undo(self.path, new_run(), id, [change] if change else []))

    def redo(self, id=None):
        return self._done(*self.history.redo(self.path, new_run(), id))

    def entries(self):
        return self.history.entries(self.path)

    def stored(self, id):
        """The entry's session and edits."""
        with self.history.read() as log:
            return log.session(id), log.edits(id)

    def states(self):
        """Of the edits, oldest first."""
        return [entry.state for entry in self.entries() if not entry.target]

    def files(self):
        return sorted(path.name for path in self.folder.iterdir() if path.name != ".docedit")

    def _done(self, committed):
        (edit,) = committed.entry.edits or [FileEdit.of(self.path, self.text)]
        return Done(committed.id, edit.before, edit.after, edit.before != edit.base, committed.entry.changes)
