"""The view of a project that the checks get for a file on disk."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.checks.page import ProjectView
from docedit.errors import DoceditError
from docedit.project.folder import find_project
from docedit.storage.files import real_path

if TYPE_CHECKING:
    from docedit.sites.site import Site


def view_from(path: Path, read_site: "Callable[[], Site | None] | None" = None) -> ProjectView:
    """`read_site` is for a caller that has the project's site already."""

    def read_from_disk() -> "Site | None":
        from docedit.project.index import LinkIndex

        with suppress(DoceditError):
            return LinkIndex(find_project(path), is_kept=False).site()
        return None

    return ProjectView(real_path(path).as_posix(), read_site or read_from_disk)
