"""A project's history: the one way in for edits, undo and the log."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Literal

from docedit.errors import DoceditError, UsageError
from docedit.history import entries, pruning, snapshots
from docedit.history.database import Database
from docedit.history.entries import Draft, Row, Timeline, WayBack
from docedit.history.records import Committed, Detail, Entry, KnownReply, Pruned, Reversal, Session
from docedit.history.reversal import Plan, plan_redo, plan_undo
from docedit.history.writer import Writer
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.project.folder import real_path
from docedit.storage.files import explained, read_text, write_private
from docedit.text.changeset import ChangeSet


class History:
    """Safe to use from several threads and processes. Nothing is created until something is recorded."""

    def __init__(self, project: Path) -> None:
        self._project = real_path(project)
        self._database = Database(self._project)
        self.file = self._database.file

    def commit(
        self,
        path: Path,
        base: str,
        changes: ChangeSet,
        session: Session,
        reverts: Mapping[int, ChangeSet],
        check: Callable[[str, str], None] | None = None,
    ) -> Committed:
        """Write `changes`, made for the raw text `base`, beside whatever has been saved since.

        `reverts[k]` takes back change k alone, over `changes.apply(base)`. `check` gets the present text and the
        merged one, and may raise. Then, as on a TypingClashError, nothing is written or logged. With no net change
        the session is logged as not written.
        """

        def draft_for(current: str) -> Draft:
            edits = Rebase(base, current).carry(changes)
            after = edits.apply(current)
            if check:
                check(current, after)
            typing = Rebase(changes.apply(base), after)
            carried: dict[int, ChangeSet | None] = dict.fromkeys(sorted(reverts))
            for number, revert in reverts.items():
                with suppress(TypingClashError):
                    carried[number] = typing.carry(revert)
            return Draft(session.kind, current, edits, session, base, carried, changes=tuple(carried))

        key = self._key(path)
        with self._database.lock(key):
            id, before, after = Writer(self._database, key, path).write(draft_for)
        return Committed(id, before, after, merged_with_typing=before != base)

    def save_typing(self, path: Path, base: str, changes: ChangeSet) -> str:
        """Write the author's own `changes` as `commit` would, but unlogged. Returns the file's new text."""
        key = self._key(path)
        with self._database.lock(key):
            return Writer(self._database, key, path).write_unlogged(lambda now: Rebase(base, now).carry(changes))

    def check(self) -> None:
        """Raise now if the log is damaged or too new, rather than after a model has been paid."""
        with self._database.reading():
            pass

    def record(self, path: Path, base: str, session: Session) -> int:
        """Log a run that wrote nothing."""
        draft = Draft(session.kind, base, ChangeSet(len(base)), session)
        with self._database.writing() as connection:
            return entries.append(connection, self._key(path), draft, base)

    def save_reply(self, id: int, reply: str) -> Path:
        """Keep a reply of session `id` in a private file. `find_reply` knows it from then on."""
        self._key_of_entry(id)
        file = self._database.replies / f"{id}-{entries.reply_digest(reply).hex()[:6]}.txt"
        self._database.make_folder(file.parent)
        with explained(f"save the reply as {file}"):
            write_private(file, reply)
        with self._database.writing() as connection:
            entries.note_reply(connection, id, reply)
        return file

    def saved_reply(self, id: int) -> str | None:
        file = next(self._database.replies.glob(f"{id}-*.txt"), None)
        return read_text(file) if file and not file.is_symlink() else None

    def owner_of(self, reply_file: Path) -> Path | None:
        """The document that a file from `save_reply` was saved for."""
        id = reply_file.name.partition("-")[0]
        if real_path(reply_file).parent != real_path(self._database.replies) or not id.isdecimal():
            return None
        with self._database.reading() as connection:
            key = entries.file_of(connection, int(id))
        return None if key is None else self._path(key)

    def find_reply(self, path: Path, reply: str) -> KnownReply | None:
        """The session through which this reply is in the file, or else the last one in which a model gave it."""
        timeline = self._timeline(self._key(path))
        with self._database.reading() as connection:
            found = connection.execute("SELECT entry FROM replies WHERE digest = ?", (entries.reply_digest(reply),))
            ids = {id for (id,) in found}
            # An `apply` only passes a reply on, so its text is not the one that the reply was made for.
            rows = [row for row in timeline.rows if row.id in ids and (timeline.in_force(row) or row.kind != "apply")]
            if not rows:
                return None
            row = max(rows, key=lambda row: (timeline.in_force(row), row.id))
            base = snapshots.load(connection, row.base).text
            return KnownReply(row.id, timeline.in_force(row), base, entries.session_of(connection, row))

    def undo(self, path: Path, id: int | None = None, change: int | Sequence[int] | None = None) -> Reversal:
        """Take back session `id`, by default the last one still in the file, or only the changes named."""
        changes = [change] if isinstance(change, int) else change or ()
        return self._reverse(path, "undo", lambda reader, timeline: plan_undo(reader, timeline, path, id, changes))

    def redo(self, path: Path, id: int | None = None) -> Reversal:
        """Reverse the last undo of session `id`, by default the last undo since the last edit."""
        return self._reverse(path, "redo", lambda reader, timeline: plan_redo(reader, timeline, path, id))

    def log(self, path: Path) -> list[Entry]:
        """The file's entries, newest first."""
        timeline = self._timeline(self._key(path))
        with self._database.reading() as connection:
            return [self._entry(connection, timeline, row) for row in reversed(timeline.rows)]

    def get(self, id: int) -> Detail:
        timeline, row = self._find(id)
        with self._database.reading() as connection:
            before = snapshots.load(connection, row.before).text
            after = snapshots.load(connection, row.after).text if row.wrote else before
            return Detail(**vars(self._entry(connection, timeline, row)), before=before, after=after)

    def way_back(self, id: int) -> WayBack:
        _, row = self._find(id)
        with self._database.reading() as connection:
            return entries.way_back_of(connection, row)

    def latest(self) -> Detail | None:
        """The newest entry of any file in the project."""
        with self._database.reading() as connection:
            (id,) = connection.execute("SELECT max(id) FROM entries").fetchone()
        return None if id is None else self.get(id)

    def prune(self, older_than_days: float | None = None, keep: int | None = None) -> Pruned:
        """Forget the sessions that are older than so many days and not among a file's last `keep`."""
        with self._database.reading() as connection:
            query = "SELECT file FROM entries WHERE id NOT IN (SELECT entry FROM landings)"
            unsettled = connection.execute(query).fetchall()
        for (key,) in unsettled:
            self._timeline(key)
        return pruning.prune(self._database, older_than_days, keep)

    def _reverse(
        self, path: Path, kind: Literal["undo", "redo"], plan_for: Callable[[Connection, Timeline], Plan]
    ) -> Reversal:
        key = self._key(path)
        writer = Writer(self._database, key, path)

        def make_plan() -> Plan:
            with self._database.reading() as connection:
                return plan_for(connection, Timeline(entries.rows_of(connection, key)))

        def draft_for(current: str) -> Draft:
            try:
                edits = Rebase(plan.text, current).carry(plan.edits)
            except TypingClashError as clash:
                next_step = f"Change it by hand; `docedit show {plan.target}` has the whole edit."
                raise TypingClashError(clash.line, clash.ours, clash.theirs, next_step) from None
            inverse = None
            if not edits:
                # The author has done it by hand, and may still want to go the other way.
                with suppress(TypingClashError):
                    inverse = Rebase(plan.edits.apply(plan.text), current).carry(plan.edits.invert(plan.text))
            return Draft(
                kind, current, edits, target=plan.target, changes=plan.changes, whole=plan.whole, inverse=inverse
            )

        if not self._database.file.exists():
            make_plan()  # Refuses, before the lock would create the folder.
        with self._database.lock(key):
            writer.settle()
            plan = make_plan()
            id, before, after = writer.write(draft_for)
        return Reversal(id, before, after, before != plan.text, plan.target, plan.changes)

    def _find(self, id: int) -> tuple[Timeline, Row]:
        timeline = self._timeline(self._key_of_entry(id))
        row = next((row for row in timeline.rows if row.id == id), None)
        if row is None:
            raise _no_entry(id)
        return timeline, row

    def _timeline(self, key: bytes) -> Timeline:
        rows = self._rows(key)
        if any(row.landed is None for row in rows):
            # A write is under way, and the lock waits for it; or one was interrupted.
            writer = Writer(self._database, key, self._path(key))
            with self._database.lock(key):
                with suppress(DoceditError):  # On a full disk the truth is told all the same.
                    writer.settle()
                rows = self._rows(key)
                rows = [row._replace(landed=writer.landed(row)) if row.landed is None else row for row in rows]
        return Timeline(rows)

    def _rows(self, key: bytes) -> list[Row]:
        with self._database.reading() as connection:
            return entries.rows_of(connection, key)

    def _entry(self, connection: Connection, timeline: Timeline, row: Row) -> Entry:
        return Entry(
            id=row.id,
            path=self._path(row.file),
            time=datetime.fromtimestamp(row.time, UTC),
            kind=row.kind,
            state=timeline.state(row),
            session=entries.session_of(connection, row) if row.target is None else None,
            target=row.target,
            changes=row.changes,
            undone_changes=timeline.undone_changes(row),
        )

    def _key(self, path: Path) -> bytes:
        """Relative, so that the project can move; bytes, since a file's name need not be valid text."""
        real = real_path(path)
        return os.fsencode((real.relative_to(self._project) if real.is_relative_to(self._project) else real).as_posix())

    def _path(self, key: bytes) -> Path:
        return self._project / os.fsdecode(key)

    def _key_of_entry(self, id: int) -> bytes:
        with self._database.reading() as connection:
            if (key := entries.file_of(connection, id)) is None:
                raise _no_entry(id)
            return key


def _no_entry(id: int) -> UsageError:
    return UsageError(f"The history has no entry {id}. `docedit log FILE` lists a file's entries.")
