"""A document with a history, and short ways to edit it as docedit and as its author."""

import os
import traceback

from docedit.history.records import Session
from docedit.history.store import History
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

    def edit(self, *pairs, base=None, check=None, kind="process", **session):
        base = self.text if base is None else base
        changes, reverts = changes_for(base, *pairs)
        return self.history.commit(self.path, base, changes, Session(kind, **session), reverts, check)

    def undo(self, id=None, change=None):
        return self.history.undo(self.path, id, change)

    def redo(self):
        return self.history.redo(self.path)

    def states(self):
        """Of the sessions, oldest first."""
        return [entry.state for entry in reversed(self.history.log(self.path)) if entry.session]

    def files(self):
        return sorted(path.name for path in self.folder.iterdir() if path.name != ".docedit")
