"""An operation as a patch for `git apply`."""

import os
import stat
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from pathlib import Path

from docedit.engine.workspace import FileEdit
from docedit.project.folder import find_project, real_path
from docedit.project.git import repository


def as_patch(edits: Iterable[FileEdit]) -> str:
    """Paths start from the top of the repository, as git's own do, or else from the project's root."""
    return "".join(line for edit in edits if edit for line in _file_patch(edit))


def _file_patch(edit: FileEdit) -> Iterator[str]:
    top = repository(edit.path) or find_project(edit.path)
    old, new = (real_path(path or edit.path).relative_to(top).as_posix() for path in (edit.old_path, edit.new_path))
    yield f"diff --git {_quoted(f'a/{old}')} {_quoted(f'b/{new}')}\n"
    if edit.old_path is None:
        yield "new file mode 100644\n"
    elif edit.new_path is None:
        yield f"deleted file mode {_mode(edit.old_path)}\n"
    elif old != new:
        yield f"rename from {_quoted(old)}\nrename to {_quoted(new)}\n"
    source = _quoted(f"a/{old}") if edit.old_path else "/dev/null"
    target = _quoted(f"b/{new}") if edit.new_path else "/dev/null"
    for line in unified_diff(_lines(edit.before), _lines(edit.after), source, target):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    """Git ends a line only at a line feed."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def _mode(path: Path) -> str:
    return "100755" if path.exists() and path.stat().st_mode & stat.S_IXUSR else "100644"


def _quoted(name: str) -> str:
    """As a C string, where it holds anything but plain ASCII."""
    data = os.fsencode(name)
    plain = [0x20 <= byte < 0x7F and byte not in b'"\\' for byte in data]
    if all(plain) and " " not in name:
        return name
    return '"' + "".join(chr(byte) if ok else f"\\{byte:03o}" for byte, ok in zip(data, plain, strict=True)) + '"'
