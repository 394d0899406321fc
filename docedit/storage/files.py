"""Reading a document, and replacing it so that it is whole at every moment."""

import os
import shutil
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from tempfile import mkstemp
from typing import TextIO
from uuid import uuid4

from docedit.errors import DoceditError
from docedit.storage import platforms

MOST_BYTES = 20 * 1024 * 1024
_LIMIT = "the limit of 20 MB. Split it into smaller files."
# It can only be read by setting it.
_UMASK = os.umask(0o077)
os.umask(_UMASK)

# The ids of a user and a group.
Owner = tuple[int, int]


class FileChangedError(DoceditError):
    """Another program saved the file while its replacement was being prepared."""


def real_path(path: Path) -> Path:
    # Path.resolve raises on a loop of links, which is better reported by whoever opens the file.
    real = Path(os.path.realpath(path))
    # On Windows `realpath` has already corrected the letter case, and Linux tells the spellings apart.
    return platforms.as_stored(real) if platforms.MACOS else real


@contextmanager
def explained(job: str) -> Iterator[None]:
    """Report a failure of the file system as a failure to do `job`."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise DoceditError(f"Cannot {job}: {cause}. Check the path, its permissions and the free space.") from error


def read_text(path: Path) -> str:
    """The file as strict UTF-8, with its BOM and line endings left in."""
    with explained(f"read {path}"):
        if check_present(path).st_size > MOST_BYTES:
            raise DoceditError(f"{path} is over {_LIMIT}")
        data = path.read_bytes()
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise DoceditError(
            f"{path} is not UTF-8: line {line} has the byte 0x{data[error.start]:02X}. Save it as UTF-8 and run again."
        ) from error


def check_text(path: Path, text: str) -> None:
    """Refuse an editor's text that `read_text` could not have given."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise DoceditError(f"{path} is not Unicode: line {line} has half of a surrogate pair. Remove it.") from None
    if size > MOST_BYTES:
        raise DoceditError(f"{path} is over {_LIMIT}")


def check_writable(path: Path) -> None:
    """Refuse what is marked read-only, even where root, or a rename, could replace it."""
    with explained(f"write {path}"):
        check_present(path)
        real = real_path(path)
        for place, name in ((real, f"{path}"), (real.parent, f"The folder of {path}")):
            if not place.stat().st_mode & 0o222 or not os.access(place, os.W_OK):
                if place != real and sys.platform == "win32":
                    continue  # There, a folder's read-only attribute does not stop writes.
                raise DoceditError(f"{name} is read-only. Make it writable, or work on a copy.")


def create(path: Path, text: str) -> None:
    """Make a new document, and any folders above it. An existing file is never replaced."""
    Replacement(path, None, text.encode("utf-8", "replace").decode()).write()


def check_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise DoceditError(f"{path} already exists. Open it, or choose another name.")


def check_present(path: Path) -> os.stat_result:
    """Refuse what is not a regular file."""
    with explained(f"read {path}"):
        try:
            status = path.stat()
        except FileNotFoundError as error:
            raise DoceditError(f"{path} does not exist. Check the name.") from error
    if stat.S_ISDIR(status.st_mode):
        raise DoceditError(f"{path} is a folder. Name a file in it.")
    if not stat.S_ISREG(status.st_mode):
        raise DoceditError(f"{path} is not a regular file. Save its text to a file, and name that.")
    return status


def rename(old: Path, new: Path) -> None:
    """Move a file in one step, and make any folders above it. An existing file is never replaced."""
    check_absent(new)
    with explained(f"move {old} to {new}"):
        new.parent.mkdir(parents=True, exist_ok=True)
        platforms.patiently(lambda: old.rename(new))


def write_private(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Create or replace a file that only its owner may read, whole or not at all."""
    descriptor, name = mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        platforms.patiently(lambda: Path(name).replace(path))
    finally:
        Path(name).unlink(missing_ok=True)


class Replacement:
    """Puts `new` in place of `old`, where None stands for no file. The caller holds the lock.

    There are two steps, `stage` and `commit`. The staged file exists until the commit, so after a crash it shows
    whether that happened.
    """

    def __init__(
        self,
        path: Path,
        old: str | None,
        new: str | None,
        mode: int | None = None,
        owner: Owner | None = None,
        moves_to: "Replacement | None" = None,
    ) -> None:
        """`mode` and `owner` are for a file that is created. In a move, the deletion `moves_to` the creation."""
        self.old, self.new, self.mode = old, new, mode
        self.path = real_path(path)
        self._name, self._owner, self._moves_to = path, owner, moves_to
        self._staged, self._original, self._displaced = (
            self.path.with_name(_prefix(self.path) + ending) for ending in ("staged.new", "link", "displaced")
        )
        try:
            self._old, self._new = (None if text is None else text.encode("utf-8") for text in (old, new))
        except UnicodeEncodeError as error:
            raise DoceditError(f"The new text of {path} is not valid Unicode. Ask for the edit again.") from error

    def write(self) -> None:
        """Both steps at once, where no log is kept between them."""
        try:
            self.stage()
            self.commit()
        except BaseException:
            with suppress(OSError):
                self.mend_links()
                remove_leftovers(self.path)
            raise
        sync_folders([self.path])

    def stage(self) -> None:
        if len(self._new or b"") > MOST_BYTES:
            raise DoceditError(f"The edit would take {self._name} over {_LIMIT}")
        if self.old is None:
            check_absent(self._name)
        else:
            check_writable(self._name)
        with explained(f"write {self._name}"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            for leftover in (self._staged, self._original, self._displaced):
                leftover.unlink(missing_ok=True)
            self._staged.touch(0o666 if self.old is None and self.mode is None else 0o600, exist_ok=False)
            if self.old is not None:
                self._set_owner(owner_of(self.path))
                shutil.copystat(self.path, self._staged)
            elif self.mode is not None:
                self._set_owner(self._owner)
            _overwrite(self._staged, self._new or b"")
            # Last, since the mode may forbid writing.
            if self.old is None and self.mode is not None:
                self._staged.chmod(self.mode & 0o777)

    def commit(self) -> None:
        """Raises FileChangedError, and changes nothing, if the file is no longer `old`."""
        with explained(f"write {self._name}"):
            if self._on_disk() != self._old:
                raise self._changed()
            if self._new is None:
                self._delete()
            else:
                self._replace(self._new)

    def happened(self) -> bool:
        """After an interruption, whether the commit went through, even if the file has been edited since."""
        present = self._on_disk()
        if present in (self._old, self._new):
            return present == self._new
        if any(self.path.parent.glob(f"{_prefix(self.path)}*.new")):
            return False
        # The staged file may also have been removed by hand, as `git clean` does. Then the text must tell.
        now, old, new = (Counter(pairwise((data or b"").split())) for data in (present, self._old, self._new))
        return (now - new).total() + (new - now).total() <= (now - old).total() + (old - now).total()

    def mend_links(self) -> None:
        """After an interruption, finish rewriting the original, unless it was edited under another name."""
        if self._original.is_file() and self.path.is_file() and not self._original.samefile(self.path):
            found, old, new = self._original.read_bytes(), self._old or b"", self._new or b""
            written = len(os.path.commonprefix([found, new]))  # noqa: RUF071
            if found[written:] == old[written:] or found == new or self.old is None:
                present = self.path.read_bytes()
                self._bring_back_original(present, present)

    def _replace(self, new: bytes) -> None:
        keep_original = self._needs_original()
        if not self._rename_over(self._staged, self._old, self._original):
            # It was saved just before the rename. That text goes back, and ours is the staged file again.
            if not self._rename_over(self._original, new, self._staged):
                raise self._kept_aside(self._staged)
            raise self._changed()
        if not keep_original or not self._original.exists():
            self._original.unlink(missing_ok=True)
            return
        # The original can only be rewritten in place. Meanwhile the staged copy stands in for it.
        try:
            self._bring_back_original(new, new)
        except OSError:
            self._bring_back_original(self._old or b"", new)
            raise

    def _delete(self) -> None:
        platforms.patiently(lambda: self.path.replace(self._displaced))
        if self._displaced.read_bytes() != self._old:
            if not self._rename_over(self._displaced, None, self._original):
                raise self._kept_aside(self._original)
            raise self._changed()
        copy = self._moves_to
        if copy and copy.path.stat().st_dev == self._displaced.stat().st_dev:
            # The file itself takes the place of its copy, so that it keeps its owner, attributes and hard links.
            self._displaced.replace(copy._original)
            copy._bring_back_original(copy._new or b"", copy._new)
        self._displaced.unlink(missing_ok=True)
        platforms.patiently(self._staged.unlink)

    def _bring_back_original(self, data: bytes, stand_in: bytes | None) -> None:
        _overwrite(self._original, data)
        if not self._rename_over(self._original, stand_in, self._displaced):
            raise self._kept_aside(self._displaced)
        self._displaced.unlink(missing_ok=True)

    def _rename_over(self, source: Path, expected: bytes | None, displaced: Path) -> bool:
        """Put `source` in the file's place, and say whether that held what was `expected`. It lives on as `displaced`.

        Editors take no lock, so only a look after the rename can tell.
        """

        def swap() -> None:
            displaced.unlink(missing_ok=True)
            with suppress(OSError):  # There may be no file yet. exFAT and some network drives have no hard links.
                os.link(self.path, displaced)
            source.replace(self.path)

        platforms.patiently(swap)
        return not displaced.exists() or displaced.read_bytes() == expected

    def _changed(self) -> FileChangedError:
        return FileChangedError(f"Another program keeps saving {self._name}. Run again when it has stopped.")

    def _kept_aside(self, saved: Path) -> DoceditError:
        copy = self.path.with_name(f"(conflicted copy {uuid4().hex[:8]}) {self.path.name[-50:]}")
        os.link(saved, copy)
        return DoceditError(
            f"Another program saved {self._name} just as it was being replaced. That text is kept in {copy}. "
            "Compare the two, and run again."
        )

    def _on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def _set_owner(self, owner: Owner | None) -> None:
        if owner and sys.platform != "win32":
            with suppress(OSError):  # If it cannot be given away, `commit` keeps the original file instead.
                os.chown(self._staged, *owner)

    def _needs_original(self) -> bool:
        """Whether a rename alone would lose the file's hard links, owner or attributes."""
        if self.old is None:
            return False
        # Python copies extended attributes, such as Finder's tags, only on Linux.
        return platforms.MACOS or self.path.stat().st_nlink > 1 or owner_of(self.path) != owner_of(self._staged)


def owner_of(path: Path) -> Owner:
    status = path.stat()
    return status.st_uid, status.st_gid


def default_mode(is_folder: bool) -> int:
    """The permissions that a new file or folder gets."""
    return (0o777 if is_folder else 0o666) & ~_UMASK


def remove_leftovers(path: Path) -> None:
    """Remove what an unfinished Replacement left beside the file."""
    real = real_path(path)
    for leftover in real.parent.glob(f"{_prefix(real)}*"):
        leftover.unlink(missing_ok=True)


def sync_folders(files: Iterable[Path]) -> None:
    """Make the names in these files' folders survive a power cut, where the system allows that."""
    for folder in {file.parent for file in files}:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _prefix(real: Path) -> str:
    # A digest, because the document's own name may leave no room for more.
    return f".docedit-{sha256(os.fsencode(real.name)).hexdigest()[:12]}-"


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as file:
        file.write(data)
        file.flush()
        os.ftruncate(file.fileno(), len(data))
        os.fsync(file.fileno())
