"""A project's private folder, `.docedit/`."""

from pathlib import Path

from docedit.errors import DoceditError
from docedit.storage.files import explained, write_private

PROJECT_FOLDER = ".docedit"
_GIT_IGNORE = "/*\n!/config.toml\n!/memory/\n/memory/*\n!/memory/items/\n"


def private_folder(project: Path, name: str = "") -> Path:
    """`.docedit/NAME`, made if absent. Only its owner can read it, and git ignores what is private in it."""
    root = project / PROJECT_FOLDER
    with explained(f"keep docedit's data in {root}"):
        refuse_link(root).mkdir(mode=0o700, exist_ok=True)
        if not (root / "history.db").exists():
            # A clone brings the folder with it, readable by all.
            root.chmod(0o700)
        if not (ignore := root / ".gitignore").exists():
            write_private(ignore, _GIT_IGNORE)
        refuse_link(root / name).mkdir(mode=0o700, exist_ok=True)
    return root / name


def refuse_link(path: Path) -> Path:
    # A clone could otherwise steer private text, or a deletion, to any place on the machine.
    if path.is_symlink():
        raise DoceditError(f"{path} is a symbolic link, and docedit keeps its data inside the project. Remove it.")
    return path
