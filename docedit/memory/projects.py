"""The user's projects and their vaults. The list is the user's own, so that no clone can join a vault."""

import json
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.project.folder import real_path, user_folder
from docedit.storage.files import explained, write_private

FORMAT_VERSION = 1


class Project(NamedTuple):
    path: Path
    name: str
    vault: str = ""
    # Words that mark a session as this project's.
    keywords: tuple[str, ...] = ()
    description: str = ""


def known_projects() -> list[Project]:
    """Those whose folder is there. The others stay listed, since a disk may only be unplugged."""
    return [project for project in _listed() if project.path.is_dir()]


def project_at(folder: Path) -> Project:
    """As listed, or else as it would be."""
    path = real_path(folder)
    return next((project for project in _listed() if project.path == path), Project(path, path.name or str(path)))


def enrol(project: Project) -> None:
    """Add the project to the list, or update its entry."""
    if project in _listed():
        return
    from filelock import FileLock

    with explained(f"write {_file()}"):
        user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(_file().with_suffix(".lock")):
            projects = {one.path: one for one in (*_listed(), project)}.values()
            entries = [one._asdict() | {"path": str(one.path)} for one in projects]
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
