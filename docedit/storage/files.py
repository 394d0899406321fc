"""Reading a document, and replacing it so that it is whole at every moment."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import mkstemp
from typing import TextIO

from docedit.errors import DoceditError

MOST_BYTES = 20 * 1024 * 1024
_LIMIT = "the limit of 20 MB. Split it into smaller files."


class FileChangedError(DoceditError):
    """Another program saved the file while its replacement was being prepared."""


def real_path(path: Path) -> Path:
    # Path.resolve raises on a loop of links, which is better reported by whoever opens the file.
    return Path(os.path.realpath(path))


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
        if _regular_file(path).st_size > MOST_BYTES:
            raise DoceditError(f"{path} is over {_LIMIT}")
        data = path.read_bytes()
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise DoceditError(
            f"{path} is not UTF-8: line {line} has the byte 0x{data[error.start]:02X}. Save it as UTF-8 and run again."
        ) from error


def check_writable(path: Path) -> None:
    """Refuse what is marked read-only, even where root, or a rename, could replace it."""
    with explained(f"write {path}"):
        _regular_file(path)
        real = real_path(path)
        for place, name in ((real, f"{path}"), (real.parent, f"The folder of {path}")):
            if not place.stat().st_mode & 0o222 or not os.access(place, os.W_OK):
                if place != real and sys.platform == "win32":
                    continue  # There, a folder's read-only attribute does not stop writes.
                raise DoceditError(f"{name} is read-only. Make it writable, or work on a copy.")


def create(path: Path, text: str) -> None:
    """Make a new document, and any folders above it. An existing file is never replaced."""
    data = text.encode("utf-8", "replace")
    if len(data) > MOST_BYTES:
        raise DoceditError(f"{path} would be over {_LIMIT}")
    if os.path.lexists(path):
        raise DoceditError(f"{path} already exists. Open it, or choose another name.")
    with explained(f"create {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        try:
            _overwrite(path, data)
        except OSError:
            path.unlink()
            raise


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
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


class Replacement:
    """The steps of putting `new` in place of `old`: stage, land, tidy. The caller holds the file's lock.

    The staged copy exists until the very rename that lands it, so after a crash it shows what happened.
    """

    def __init__(self, path: Path, old: str, new: str) -> None:
        self._name, self._path = path, real_path(path)
        self._prefix = _prefix(self._path)
        self._original = self._path.with_name(f"{self._prefix}link")
        self._old = old.encode("utf-8")
        try:
            self._new = new.encode("utf-8")
        except UnicodeEncodeError as error:
            raise DoceditError(f"The new text of {path} is not valid Unicode. Ask for the edit again.") from error

    def stage(self) -> None:
        if len(self._new) > MOST_BYTES:
            raise DoceditError(f"The edit would take {self._name} over {_LIMIT}")
        check_writable(self._name)
        with explained(f"write {self._name}"):
            descriptor, name = mkstemp(dir=self._path.parent, prefix=self._prefix, suffix=".new")
            os.close(descriptor)
            self._staged = Path(name)
            owner = self._path.stat()
            if sys.platform != "win32":
                with suppress(OSError):  # If it cannot be given away, `land` keeps the original file instead.
                    os.chown(self._staged, owner.st_uid, owner.st_gid)
            shutil.copystat(self._path, self._staged)
            _overwrite(self._staged, self._new)
            _sync_folder(self._path.parent)

    def land(self) -> None:
        with explained(f"write {self._name}"):
            original, staged = self._path.stat(), self._staged.stat()
            must_survive = original.st_nlink > 1 or (original.st_uid, original.st_gid) != (staged.st_uid, staged.st_gid)
            if must_survive:
                os.link(self._path, self._original)
            if self._path.read_bytes() != self._old:
                raise FileChangedError(f"Another program keeps saving {self._name}. Run again when it has stopped.")
            self._staged.replace(self._path)
            if must_survive:
                # The original can only be rewritten in place. Meanwhile the staged copy stands in for it.
                try:
                    self._bring_back_original(self._new)
                except OSError:
                    self._bring_back_original(self._old)
                    raise
            with suppress(OSError):  # The rename has happened, so this can no longer be called a failure.
                _sync_folder(self._path.parent)
            if self._path.read_bytes() != self._new:
                raise DoceditError(
                    f"{self._name} does not read back as it was written, so another program may have saved over it. "
                    "Look at the file; `docedit show` has the edit."
                )

    def landed(self) -> bool:
        """After an interruption, whether the new text went in, even if the file has been edited since."""
        present = self._path.read_bytes() if self._path.is_file() else None
        if present in (self._old, self._new):
            return present == self._new
        return not any(self._path.parent.glob(f"{self._prefix}*.new"))

    def mend_links(self) -> None:
        """After an interruption, finish rewriting the original, unless it was edited under another name."""
        if self._original.is_file() and self._path.is_file() and not self._original.samefile(self._path):
            found = self._original.read_bytes()
            written = len(os.path.commonprefix([found, self._new]))  # noqa: RUF071
            if found[written:] == self._old[written:] or found == self._new:
                self._bring_back_original(self._path.read_bytes())

    def _bring_back_original(self, data: bytes) -> None:
        _overwrite(self._original, data)
        self._original.replace(self._path)


def remove_leftovers(path: Path) -> None:
    """Remove what an unfinished Replacement left beside the file."""
    real = real_path(path)
    for leftover in real.parent.glob(f"{_prefix(real)}*"):
        leftover.unlink(missing_ok=True)


def _prefix(real: Path) -> str:
    # A digest, because the document's own name may leave no room for more.
    return f".docedit-{sha256(os.fsencode(real.name)).hexdigest()[:12]}-"


def _regular_file(path: Path) -> os.stat_result:
    try:
        status = path.stat()
    except FileNotFoundError as error:
        raise DoceditError(f"{path} does not exist. Check the name.") from error
    if stat.S_ISDIR(status.st_mode):
        raise DoceditError(f"{path} is a folder. Name a file in it.")
    if not stat.S_ISREG(status.st_mode):
        raise DoceditError(f"{path} is not a regular file. Save its text to a file, and name that.")
    return status


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as file:
        file.write(data)
        file.flush()
        os.ftruncate(file.fileno(), len(data))
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
