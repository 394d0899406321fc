"""Writes an operation's files and its log together, all or nothing.

The order is: stage each new text beside its file; log the entries and a journal of the files; rename each; mark the
entries written and empty the journal. After an interruption, `recover` reads the journal and brings every file to the
same side. A file that moves unread is only renamed, so the disk shows its side, and it needs no journal.
"""

import os
import shutil
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.history import snapshots
from docedit.history.edits import FileEdit, Texts
from docedit.history.log import Log, reading, writing
from docedit.history.records import NewEntry
from docedit.history.renames import Rename
from docedit.storage.files import (
    Replacement,
    default_mode,
    explained,
    owner_of,
    read_text,
    real_path,
    remove_leftovers,
    rename,
    sync_folders,
)
from docedit.storage.folder import in_private_folder
from docedit.text.diff import between
from docedit.text.digest import digest


class HalfWrittenError(DoceditError):
    """An interrupted operation can be neither finished nor rolled back without losing typed text."""


class _JournalStep(NamedTuple):
    """One file of the journal. `switch` takes it to the other side: it adds the edit, or takes it out."""

    switch: Replacement
    has_edit: bool


class Writer:
    """The caller holds the project's lock."""

    def __init__(self, project: Path, texts: Texts) -> None:
        self._project, self._texts = project, texts

    def write(self, entries: Sequence[NewEntry]) -> list[int]:
        """Returns the entries' ids. Raises FileChangedError if a file is no longer as its edit expects."""
        entries = [replace(entry, edits=[self._with_mode(edit, entry) for edit in entry.edits]) for entry in entries]
        entries = [self._with_disk_noted(entry) for entry in entries]
        edits = [edit for entry in entries for edit in entry.edits if edit]
        in_editor = [edit for edit in edits if self._texts.is_open(edit.path)]
        on_disk = [edit for edit in edits if not self._texts.is_open(edit.path)]
        switches = [switch for edit in on_disk if not edit.is_unread for switch in _replacements(edit)]
        renames = _moves(edit for edit in on_disk if edit.is_unread)
        paths = [*(switch.path for switch in switches), *chain(*renames)]
        if len(set(paths)) < len(paths):
            raise DoceditError("The operation names one file twice, so nothing was changed.")
        new_folders = _new_folders(_moves(on_disk))
        ids: list[int] = []
        try:
            self._stage(switches)
            with writing(self._project) as log:
                ids = [log.append(entry, written=None) for entry in entries]
                _journal_entries(log, {switch.path: switch for switch in switches})
            _commit(switches)
            _rename(renames)
            if in_editor:
                self._texts.apply(in_editor)
        except BaseException as error:
            if not self._abort() or not isinstance(error, DoceditError):
                raise
            return ids
        _remove_renamed_folders(new_folders, self._project)
        self._remove_empty_folders(paths)
        # The edit is in and can be undone. If there is no room to say so, a later run will.
        with suppress(DoceditError), writing(self._project) as log:
            log.settle(written=True)
        return ids

    def recover(self, roll_back: bool = False) -> bool:
        """Settle an interrupted operation, and say whether it stands.

        One that reached only some files is rolled back, or finished if typing stands in the way of that.
        """
        with reading(self._project) as log:
            if not log.is_unfinished():
                return False
            steps, renames = self._read_journal(log), self._read_renames(log)
        paths = [*(step.switch.path for step in steps), *chain(*renames)]
        for written in (True,) if not roll_back and _is_complete(steps, renames) else (False, True):
            try:
                switches = [self._rebased(step.switch) for step in steps if step.has_edit != written]
            except DoceditError:
                continue
            if any(switches):
                self._switch(steps, [switch for switch in switches if switch], written)
            wanted = renames if written else [Rename(new, old) for old, new in renames]
            _rename([Rename(old, new) for old, new in wanted if old.is_file() and not os.path.lexists(new)])
            self._settle(written, paths)
            return written
        self._settle(True, paths)
        lacking = ", ".join(str(step.switch.path) for step in steps if not step.has_edit)
        raise HalfWrittenError(
            "An edit of several files was interrupted, and the files have since been edited in the same words, so it "
            f"can be neither finished nor taken back. It is missing from {lacking}. `docedit show` has all of it."
        )

    def is_complete(self, log: Log) -> bool:
        return _is_complete(self._read_journal(log), self._read_renames(log))

    def _with_disk_noted(self, entry: NewEntry) -> NewEntry:
        """So that an undo from outside the editor can tell whether the buffer has been saved since."""
        digests = []
        for edit in entry.edits:
            with suppress(DoceditError):
                if edit and self._texts.is_open(edit.path) and (text := read_text(edit.path)) != edit.after:
                    digests.append(digest(text).hex())
        if not digests or not entry.session:
            return entry
        return replace(entry, session=entry.session.copy_with(on_disk=tuple(digests)))

    def _with_mode(self, edit: FileEdit, entry: NewEntry) -> FileEdit:
        """A moved or deleted file's own. A new file is as private as the pages whose text it takes."""
        if edit.old_path == edit.new_path:
            return edit
        for path in filter(None, (edit.old_path, edit.new_path)):
            if not self._may_touch(path):
                raise DoceditError(f"{path} is outside the project, or in a folder of git's or docedit's own.")
        if edit.old_path and edit.old_path.is_file():
            return replace(edit, mode=stat.S_IMODE(edit.old_path.stat().st_mode), owner=owner_of(edit.old_path))
        if edit.mode is not None:
            return edit
        words, mode, owner = set(edit.after.split()), default_mode(is_folder=False), None
        for source in entry.edits:
            removed = (change.span.of(source.before) for change in source.changes.edits)
            if any(words.intersection(text.split()) for text in removed) and source.path.is_file():
                mode, owner = mode & _access(source.path, edit.path), owner_of(source.path)
        return replace(edit, mode=mode, owner=owner) if owner else edit

    def _may_touch(self, path: Path) -> bool:
        """The log may come from a stranger's clone, which must not steer a write to a hook or a setting."""
        real = real_path(path)
        return real.is_relative_to(self._project) and not in_private_folder(real.relative_to(self._project))

    def _stage(self, switches: Sequence[Replacement]) -> None:
        with writing(self._project) as log:
            _note_paths(log, [switch.path for switch in switches])
        for switch in switches:
            switch.stage()
        sync_folders(switch.path for switch in switches)

    def _abort(self) -> bool:
        """Roll back after a failure. True means that the operation could only be finished."""
        try:
            return self.recover(roll_back=True)
        except HalfWrittenError:
            raise
        except DoceditError:
            return False

    def _read_journal(self, log: Log) -> list[_JournalStep]:
        steps = []
        with explained("finish an interrupted edit"):
            for key, *ids, mode, has_edit, under_way in log.connection.execute("SELECT * FROM journal").fetchall():
                path = log.path(key)
                if not real_path(path).is_relative_to(self._project):
                    continue
                try:
                    old, new = (None if id is None else snapshots.load(log.connection, id).text for id in ids)
                except snapshots.DamagedError:
                    continue
                switch = Replacement(path, old, new, mode)
                if under_way:
                    switch.mend_links()
                    if switch.happened():
                        switch, has_edit = Replacement(path, switch.new, switch.old, mode), not has_edit
                steps.append(_JournalStep(switch, bool(has_edit)))
        return steps

    def _read_renames(self, log: Log) -> list[Rename]:
        """The files of the interrupted operation that move unread."""
        query = """
            SELECT old_path, new_path FROM parts JOIN texts ON texts.id = before
            WHERE entry IN (SELECT id FROM log WHERE written IS NULL)
            AND old_path != new_path AND after = before AND digest = ?"""
        renames = [Rename(*map(log.path, keys)) for keys in log.connection.execute(query, (digest(""),))]
        return [paths for paths in renames if all(map(self._may_touch, paths))]

    def _rebased(self, switch: Replacement) -> Replacement | None:
        """The same switch beside what has been typed since, or None if nothing is left to do."""
        path, old, new = switch.path, switch.old, switch.new
        if old is None:
            edit = FileEdit.create(path, new or "")
        elif new is None:
            edit = FileEdit.delete(path, old)
        else:
            edit = FileEdit.of(path, old, between(old, new))
        edit = replace(edit.rebase(Texts()), mode=switch.mode)
        if edit and not self._may_touch(path):
            raise DoceditError(f"{path} is in a folder of git's or docedit's own.")
        return next(_replacements(edit)) if edit else None

    def _switch(self, steps: Sequence[_JournalStep], switches: Sequence[Replacement], written: bool) -> None:
        # Staging overwrites the evidence of what has happened so far, so that is saved first.
        with writing(self._project) as log:
            for step in steps:
                _journal(log, step, under_way=False)
        self._stage(switches)
        with writing(self._project) as log:
            for switch in switches:
                _journal(log, _JournalStep(switch, has_edit=not written), under_way=True)
        _commit(switches)

    def _settle(self, written: bool, paths: Sequence[Path]) -> None:
        with writing(self._project) as log:
            log.settle(written)
            _note_paths(log, paths)
        with suppress(OSError):
            for path in paths:
                remove_leftovers(path)
        self._remove_empty_folders(paths)
        with writing(self._project) as log:
            log.settle(written)

    def _remove_empty_folders(self, files: Iterable[Path]) -> None:
        """As git does, so that undoing the creation of a file also takes away the folders made for it.

        One with permissions or an owner of its own stays, since an undo would make it again without them.
        """
        for file in files:
            with suppress(OSError):
                for folder in filter(Path.exists, file.parents):
                    is_ordinary = folder.stat().st_mode & 0o777 == default_mode(is_folder=True)
                    is_own = sys.platform == "win32" or folder.stat().st_uid == os.geteuid()
                    if folder in (self._project, Path.cwd()) or not is_ordinary or not is_own:
                        break
                    folder.rmdir()


def _is_complete(steps: Iterable[_JournalStep], renames: Iterable[Rename]) -> bool:
    return all(step.has_edit for step in steps) and all(os.path.lexists(new) for _, new in renames)


def _moves(edits: Iterable[FileEdit]) -> list[Rename]:
    ends = ((edit.old_path, edit.new_path) for edit in edits)
    return [Rename(real_path(old), real_path(new)) for old, new in ends if old and new and old != new]


def _rename(renames: Sequence[Rename]) -> None:
    for old, new in renames:
        rename(old, new)
    sync_folders(chain(*renames))


def _new_folders(moves: Iterable[Rename]) -> set[Rename]:
    """Each folder that the moves will make, with the one that its files come from."""
    pairs = {Rename(*pair) for old, new in moves for pair in zip(old.parents, new.parents, strict=False)}
    return {pair for pair in pairs if not pair.new.exists()}


def _remove_renamed_folders(pairs: set[Rename], project: Path) -> None:
    """A folder that has been emptied into one new folder hands on its permissions and its empty subfolders.

    An undo hands them back in the same way.
    """
    uses = Counter(chain(*pairs))
    for old, new in sorted(pairs, reverse=True):
        with suppress(OSError):
            is_empty = all(path.is_dir() and not path.is_symlink() and path not in uses for path in old.rglob("*"))
            is_renamed = uses[old] == uses[new] == 1 and is_empty
            if is_renamed and owner_of(old) == owner_of(new) and old not in (project, Path.cwd()):
                for folder in list(old.iterdir()):
                    folder.rename(new / folder.name)
                shutil.copymode(old, new)
                old.rmdir()


def _access(source: Path, destination: Path) -> int:
    """The source's permissions, less those of the users who cannot enter a folder that the destination is not in."""
    mode = source.stat().st_mode
    for folder in {*real_path(source).parents} - {*real_path(destination).parents}:
        for may_enter, users in ((stat.S_IXGRP, stat.S_IRWXG), (stat.S_IXOTH, stat.S_IRWXO)):
            if not folder.stat().st_mode & may_enter:
                mode &= ~users
    return mode


def _replacements(edit: FileEdit) -> Iterator[Replacement]:
    """A move is a creation and then a deletion, so that the text is always in some file."""
    if edit.old_path == edit.new_path:
        yield Replacement(edit.path, edit.before, edit.after)
        return
    creation = Replacement(edit.new_path, None, edit.after, edit.mode, edit.owner) if edit.new_path else None
    if creation:
        yield creation
    if edit.old_path:
        yield Replacement(edit.old_path, edit.before, None, edit.mode, moves_to=creation)


def _commit(switches: Sequence[Replacement]) -> None:
    """Files that take text are written before those that give it up, so that a kill leaves it in some page."""
    for switch in sorted(switches, key=_share_removed) if len(switches) > 1 else switches:
        switch.commit()
    sync_folders(switch.path for switch in switches)


def _share_removed(switch: Replacement) -> float:
    """Of the words that come or go. A creation is first of all, and a deletion last."""
    if switch.old is None or switch.new is None:
        return -1 if switch.old is None else 2
    old, new = Counter(switch.old.split()), Counter(switch.new.split())
    removed, added = (old - new).total(), (new - old).total()
    return removed / (removed + added or 1)


def _note_paths(log: Log, paths: Iterable[Path]) -> None:
    """Journal only the names, so that whatever is staged beside them is removed after an interruption."""
    log.connection.executemany("INSERT OR IGNORE INTO journal (path) VALUES (?)", [(log.key(path),) for path in paths])


def _journal_entries(log: Log, switches: dict[Path, Replacement]) -> None:
    """Journal the files of the entries just appended, by the texts that those have stored."""
    query = """
        SELECT old_path, new_path, before, after FROM parts WHERE entry IN (SELECT id FROM log WHERE written IS NULL)"""
    for old_key, new_key, before, after in log.connection.execute(query).fetchall():
        for key in {old_key, new_key} - {None}:
            if switch := switches.get(log.path(key)):
                texts = (before if key == old_key else None, after if key == new_key else None)
                update = "UPDATE journal SET old = ?, new = ?, mode = ?, under_way = 1 WHERE path = ?"
                log.connection.execute(update, (*texts, switch.mode, key))


def _journal(log: Log, step: _JournalStep, under_way: bool) -> None:
    texts = (step.switch.old, step.switch.new)
    old, new = (None if text is None else snapshots.store(log.connection, text, None).id for text in texts)
    query = "UPDATE journal SET old = ?, new = ?, has_edit = ?, under_way = ? WHERE path = ?"
    log.connection.execute(query, (old, new, step.has_edit, under_way, log.key(step.switch.path)))
