"""A project's private folder, `.docedit/`."""

import os
from pathlib import Path

from docedit.errors import DoceditError
from docedit.storage.files import explained, write_private

PROJECT_FOLDER = ".docedit"
_GIT_IGNORE = "/*\n!/config.toml\n!/memory/\n/memory/*\n!/memory/items/\n"
_MEMORY_GIT_IGNORE = "/*\n!/items/\n"


def private_folder(project: Path, name: str = "") -> Path:
    """`.docedit/NAME`, made if absent. Only its owner can read it, and git ignores what is private in it."""
    root = project / PROJECT_FOLDER
    with explained(f"keep docedit's data in {root}"):
        refuse_link(root).mkdir(mode=0o700, exist_ok=True)
        if not (root / "history.db").exists():
            # A clone brings the folder with it, readable by all.
            root.chmod(0o700)
        _put_rules_first(root / ".gitignore", _GIT_IGNORE)
        # Git lets a file further down overrule that one.
        if os.path.lexists(inner := root / "memory" / ".gitignore") and not inner.parent.is_symlink():
            _put_rules_first(inner, _MEMORY_GIT_IGNORE)
        refuse_link(root / name).mkdir(mode=0o700, exist_ok=True)
    return root / name


def in_private_folder(name: Path) -> bool:
    """Whether a path from a project's root leads through a folder of git's or docedit's own."""
    return any(part.casefold() in (".git", PROJECT_FOLDER) for part in name.parts)


def refuse_link(path: Path) -> Path:
    # A clone could otherwise steer private text, or a deletion, to any place on the machine.
    if path.is_symlink():
        raise DoceditError(f"{path} is a symbolic link, and docedit keeps its data inside the project. Remove it.")
    return path


def _put_rules_first(path: Path, rules: str) -> None:
    """A clone may bring its own file. Lines that keep more out of git stay; those that let more in become comments."""
    # Git does not follow a link here.
    is_plain = path.is_file() and not path.is_symlink()
    old = path.read_bytes().decode("utf-8-sig", "replace").replace("\r\n", "\n") if is_plain else ""
    new = rules
    for line in old.removeprefix(rules).splitlines():
        lets_more_in = line.startswith("!") and line not in rules.splitlines()
        new += f"# {line}\n" if lets_more_in else f"{line}\n"
    if new != old:
        write_private(path, new)
