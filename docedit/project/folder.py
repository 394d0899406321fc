"""Where a document's project is, and where the user's own settings are."""

import os
from pathlib import Path

from docedit.storage.files import real_path as real_path
from docedit.storage.folder import PROJECT_FOLDER as PROJECT_FOLDER

# The folders that an editor has open. Each counts as a working folder.
editor_folders: list[Path] = []


def user_folder() -> Path:
    if home := os.environ.get("DOCEDIT_HOME"):
        return Path(home).expanduser()
    from platformdirs import user_config_path

    return user_config_path("docedit", appauthor=False)


def is_user_folder(folder: Path) -> bool:
    return real_path(folder) == real_path(user_folder())


def find_project(document: Path) -> Path:
    """The project of a file or folder. Links are followed, so that a file has one history under any name."""
    real = real_path(document)
    own = real if real.is_dir() else real.parent
    for folder in (own, *own.parents):
        data = folder / PROJECT_FOLDER
        if (folder / ".git").exists() or (data.is_dir() and not is_user_folder(data)):
            return folder
    working = [*sorted(editor_folders, reverse=True), real_path(Path.cwd())]
    return next((folder for folder in working if own.is_relative_to(folder)), own)


def project_name(path: Path, project: Path) -> str:
    """The path from the project's root, if the file is in the project."""
    real, root = real_path(path), real_path(project)
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else os.fspath(path)
