"""The user's projects and their vaults. The list is the user's own, so that no clone can join a vault.

A vault holds the facts that a group of projects share. It is a memory like any other, in the user's folder.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.project.folder import PROJECT_FOLDER, find_project, is_user_folder, real_path, user_folder
from docedit.storage.database import locked
from docedit.storage.files import explained, write_private

FORMAT_VERSION = 1


class Project(NamedTuple):
    path: Path
    name: str
    vault: str = ""
    # Words that mark an imported session as this project's.
    keywords: tuple[str, ...] = ()
    description: str = ""


def memory_folder(project: Path) -> Path:
    return project / PROJECT_FOLDER / "memory"


def has_memory(project: Path) -> bool:
    return memory_folder(project).is_dir()


def vault_folder(name: str) -> Path:
    return user_folder() / "vaults" / Path(name).name


def known_projects() -> list[Project]:
    """Those whose folder is there. The others stay listed, since a disk may only be unplugged."""
    return [project for project in _listed() if project.path.is_dir()]


def project_at(folder: Path) -> Project:
    """As listed, or else as it would be."""
    path = real_path(folder)
    return next((project for project in _listed() if project.path == path), Project(path, path.name or str(path)))


def project_for_import(folder: Path) -> Path | None:
    """The project of a folder. None where an import would make a project of the home folder, or of one above it."""
    found = find_project(folder)
    if has_own_folder(found) or (not holds_home(found) and (found / ".git").exists()):
        return found
    return None if holds_home(real_path(folder)) else real_path(folder)


def holds_home(folder: Path) -> bool:
    return real_path(Path.home()).is_relative_to(folder)


def has_own_folder(folder: Path) -> bool:
    # Unlike Path's, this check does not raise for a name that no file can have.
    return os.path.isdir(folder / PROJECT_FOLDER) and not is_user_folder(folder / PROJECT_FOLDER)  # noqa: PTH112


def register(project: Project) -> None:
    """Add the project to the list, or update its entry."""
    if project in _listed():
        return
    with explained(f"write {_file()}"):
        user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(_file().with_suffix(".lock")):
            projects = {listed.path: listed for listed in _listed()} | {project.path: project}
            entries = [listed._asdict() | {"path": str(path)} for path, listed in projects.items()]
            write_private(_file(), json.dumps({"version": FORMAT_VERSION, "projects": entries}, indent=2) + "\n")


def _file() -> Path:
    return user_folder() / "projects.json"


def _listed() -> list[Project]:
    if not _file().is_file():
        return []
    with explained(f"read {_file()}"):
        data = _file().read_bytes()
    try:
        given = json.loads(data)
        if given["version"] > FORMAT_VERSION:
            raise DoceditError(f"A newer docedit wrote {_file()}. Upgrade docedit.")
        return [
            Project(
                Path(entry["path"]),
                str(entry["name"]),
                str(entry["vault"]),
                tuple(map(str, entry["keywords"])),
                str(entry["description"]),
            )
            for entry in given["projects"]
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise DoceditError(
            f"{_file()} is not a list of projects. Correct it, or move it away and run `docedit memory init` in each."
        ) from error
