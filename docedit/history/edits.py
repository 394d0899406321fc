"""One file's part in an operation, and the texts that it is applied to."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.storage.files import Owner, check_absent, check_present, read_text, real_path
from docedit.text.changeset import ChangeSet, Edit


class SharedMarker(NamedTuple):
    """A marker that several changes served. It comes back when the last of them is undone."""

    changes: tuple[int, ...]
    # Over the edit's `base`.
    removal: ChangeSet


@dataclass(frozen=True)
class FileEdit:
    """Edits, creates, deletes or moves one file. Texts are raw: they keep their BOM and line endings."""

    # None for a file that is created.
    old_path: Path | None
    # None for a file that is deleted.
    new_path: Path | None
    # The text that the edit was made for. `before` is the same until the edit is rebased.
    base: str
    before: str
    changes: ChangeSet
    # What takes back each numbered change, over `after`. None where it cannot be taken back alone.
    reverts: Mapping[int, ChangeSet | None] = field(default_factory=dict)
    shared_markers: Sequence[SharedMarker] = ()
    # The permissions and the owner of a file that is created, or that an undo would create again.
    mode: int | None = None
    owner: Owner | None = None
    # For the links that follow, and not logged: see `Revision.retitled`.
    retitled: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, path: Path, text: str, changes: ChangeSet | None = None) -> "FileEdit":
        return cls(path, path, text, text, changes or ChangeSet(len(text)))

    @classmethod
    def create(cls, path: Path, text: str) -> "FileEdit":
        return cls(None, path, "", "", ChangeSet.of("", [Edit(0, 0, text)]))

    @classmethod
    def delete(cls, path: Path, text: str) -> "FileEdit":
        return cls.create(path, text).invert()

    @classmethod
    def move(cls, path: Path, new_path: Path, text: str, changes: ChangeSet | None = None) -> "FileEdit":
        return replace(cls.of(path, text, changes), new_path=new_path)

    def __bool__(self) -> bool:
        return self.old_path != self.new_path or self.before != self.after

    @property
    def is_unread(self) -> bool:
        """A move without text renames whatever the file holds, so it serves an image of any size.

        To edit such a file as it moves, make another `move`, with its text.
        """
        moves = bool(self.old_path and self.new_path) and self.old_path != self.new_path
        return moves and self.before == self.after == ""

    @property
    def path(self) -> Path:
        """Where the file is before the edit, or else after it."""
        path = self.old_path or self.new_path
        assert path
        return path

    @cached_property
    def after(self) -> str:
        return self.changes.apply(self.before)

    def invert(self) -> "FileEdit":
        inverse = self.changes.invert(self.before)
        return FileEdit(self.new_path, self.old_path, self.after, self.after, inverse, mode=self.mode, owner=self.owner)

    def rebase(self, texts: "Texts") -> "FileEdit":
        """The edit over the file as it is now. It is empty if its work is done. Raises if it would lose any text."""
        if self.old_path is None:
            if self.path.is_file() and texts.read(self.path) == self.after:
                return FileEdit.of(self.path, self.after)
            check_absent(self.path)
            return self
        if self.new_path is None and not self.path.exists():
            return FileEdit.of(self.path, "")
        if self.new_path not in (None, self.old_path):
            check_absent(self.new_path)
        if self.is_unread and not texts.is_open(self.old_path):
            check_present(self.old_path)
            return self
        return self.rebase_onto(texts.read(self.old_path))

    def is_absent_from(self, text: str) -> bool:
        """Whether a later text reads as if the edit had never been made, or had been taken back whole."""
        try:
            return not self.invert().rebase_onto(text)
        except TypingClashError:
            return False

    def rebase_onto(self, text: str) -> "FileEdit":
        if text == self.before:
            return self
        if self.new_path is None:
            raise DoceditError(f"{self.path} has been edited since, so it is not deleted. Move it away by hand first.")
        changes = Rebase(self.before, text).carry(self.changes)
        typing = Rebase(self.after, changes.apply(text))
        reverts: dict[int, ChangeSet | None] = dict.fromkeys(self.reverts)
        for number, revert in self.reverts.items():
            with suppress(TypingClashError):
                reverts[number] = None if revert is None else typing.carry(revert)
        return replace(self, before=text, changes=changes, reverts=reverts)


class Texts:
    """Where documents are read and written: an editor's buffer if it has the file open, and otherwise the disk."""

    def __init__(self, buffers: Mapping[Path, str] | None = None) -> None:
        # By real path.
        self.buffers = {real_path(path): text for path, text in (buffers or {}).items()}

    def is_open(self, path: Path) -> bool:
        return bool(self.buffers) and real_path(path) in self.buffers

    def exists(self, path: Path) -> bool:
        return self.is_open(path) or path.exists()

    def read(self, path: Path) -> str:
        return self.buffers[real_path(path)] if self.is_open(path) else read_text(path)

    def apply(self, edits: Sequence[FileEdit]) -> None:
        """Make the edits of open files. An editor overrides this, and raises FileChangedError if it rejects them."""
        for edit in edits:
            del self.buffers[real_path(edit.path)]
            if edit.new_path:
                self.buffers[real_path(edit.new_path)] = edit.after
